import { constants } from 'node:fs';
import { join } from 'node:path';
import { type Entry, type FileSource, pathKey } from '../../../index.js';
import { Call, optionsOf, textOf } from './call.js';
import { Dirent, Stats } from './stats.js';

/** Where a path leads. The folder around it exists. */
export interface Spot {
  /** For the source: plain, with a slash in front. */
  path: string;
  entry: Entry | undefined;
  /** Whether it ends with a slash, which only a folder's path may. */
  mustBeFolder: boolean;
}

type Encoding = BufferEncoding | 'buffer' | null;
export type NameOptions =
  string | null | { encoding?: Encoding; withFileTypes?: boolean; recursive?: boolean };
export type StatOptions = { bigint?: boolean; throwIfNoEntry?: boolean };

const encoded = (name: string, encoding?: Encoding): string | Buffer =>
  encoding === 'buffer' ? Buffer.from(name) : encoding ? Buffer.from(name).toString(encoding) : name;

/** On Windows, `path.resolve` puts a drive before the root. */
export const stepsOf = (path: string): string[] =>
  (process.platform === 'win32' ? path.replace(/^[a-z]:/i, '') : path)
    .split(/[/\\]/)
    .filter((step) => step !== '');

/** The calls that look only at names, which every source answers synchronously. */
export class Names {
  /** Libraries tell files apart by their inodes, so each path gets a number. */
  readonly #inodes = new Map<string, number>();

  constructor(private readonly source: FileSource) {}

  /** Follows a path as the system does: even a step that `..` takes back must be a folder. */
  locate(call: Call, text = call.path!): Spot {
    if (text === '') throw call.error('ENOENT');
    const parts: string[] = [];
    const look = (depth: number): Entry | undefined =>
      call.run(() => this.source.stat(`/${parts.slice(0, depth).join('/')}`));
    const assertFolder = (depth: number): void => {
      const type = depth === 0 ? 'directory' : look(depth)?.type;
      if (!type) assertFolder(depth - 1);
      if (type !== 'directory') throw call.error(type ? 'ENOTDIR' : 'ENOENT');
    };
    for (const step of stepsOf(text)) {
      if (step === '.' || step === '..') assertFolder(parts.length);
      if (step === '..') parts.pop();
      else if (step !== '.') parts.push(step);
    }
    const entry = look(parts.length);
    if (!entry) assertFolder(parts.length - 1);
    return { path: `/${parts.join('/')}`, entry, mustBeFolder: /[/\\]$/.test(text) };
  }

  /** The same, for what must exist. */
  find(call: Call, text = call.path!): Spot & { entry: Entry } {
    const { entry, ...spot } = this.locate(call, text);
    if (!entry) throw call.error('ENOENT');
    if (spot.mustBeFolder && entry.type === 'file') throw call.error('ENOTDIR');
    return { ...spot, entry };
  }

  statsOf(entry: Entry, options?: StatOptions): Stats {
    const key = pathKey(entry.path);
    if (!this.#inodes.has(key)) this.#inodes.set(key, this.#inodes.size + 1);
    return new Stats(entry, this.#inodes.get(key)!, options?.bigint);
  }

  stat(syscall: 'stat' | 'lstat', path: unknown, options?: StatOptions): Stats | undefined {
    try {
      return this.statsOf(this.find(new Call(syscall, textOf(path))).entry, options);
    } catch (error) {
      if (options?.throwIfNoEntry === false && /^ENO(ENT|TDIR)$/.test((error as { code: string }).code))
        return undefined;
      throw error;
    }
  }

  exists(path: unknown): boolean {
    try {
      this.access(path);
      return true;
    } catch {
      return false;
    }
  }

  access(path: unknown, mode = constants.F_OK): void {
    const call = new Call('access', textOf(path));
    const { entry } = this.find(call);
    if (mode & constants.W_OK && !this.source.writable) throw call.error('EROFS');
    if (mode & constants.X_OK && entry.type === 'file') throw call.error('EACCES');
  }

  /** In the stored spelling. */
  realpath(path: unknown, options?: NameOptions): string | Buffer {
    const { entry } = this.find(new Call('realpath', textOf(path)));
    return encoded(entry.path.replace(/^\/?/, '/'), optionsOf(options).encoding);
  }

  readlink(path: unknown): never {
    const call = new Call('readlink', textOf(path));
    this.find(call);
    throw call.error('EINVAL');
  }

  readdir(path: unknown, options?: NameOptions, syscall = 'scandir'): (string | Buffer | Dirent)[] {
    const { encoding, withFileTypes, recursive } = optionsOf(options);
    const call = new Call(syscall, textOf(path));
    const top = this.find(call);
    if (top.entry.type === 'file') throw call.error('ENOTDIR');
    const listed = [];
    const folders = [{ inSource: top.path, below: '' }];
    for (const { inSource, below } of folders) {
      for (const entry of call.run(() => this.source.list(inSource))) {
        const rest = join(below, entry.name);
        const parent = below === '' ? call.path! : join(call.path!, below);
        listed.push(
          withFileTypes ? new Dirent(entry, encoded(entry.name, encoding), parent) : encoded(rest, encoding),
        );
        if (recursive && entry.type === 'directory') folders.push({ inSource: entry.path, below: rest });
      }
    }
    return listed;
  }
}
