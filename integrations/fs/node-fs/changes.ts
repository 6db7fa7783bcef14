import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { type FileSource, pathKey } from '../../../index.js';
import { Call, optionsOf, textOf } from './call.js';
import type { FileOptions } from './descriptors.js';
import { FileSink, bytesOf, flagOf } from './file-sink.js';
import type { Names } from './names.js';

const codeOf = (error: unknown): string | undefined => (error as { code?: string })?.code;

const liesIn = (folder: string, path: string): boolean =>
  pathKey(path).startsWith(folder === '/' ? '' : `${pathKey(folder)}/`) && pathKey(path) !== pathKey(folder);

/** The calls that change names and files. Each refuses what Node refuses, where a source would make folders or give way. */
export class Changes {
  /** By key, the folders that are being made. */
  readonly #making = new Set<string>();

  constructor(
    private readonly source: FileSource,
    private readonly names: Names,
  ) {}

  async openSink(path: unknown, flags: string | number): Promise<FileSink> {
    const { source } = this;
    const { call, inSource, flag } = this.#target(path, flags);
    if (flag === 'w' || flag === 'wx')
      return new FileSink(
        source,
        inSource,
        call.run(() => source.openWrite(inSource, { flag })),
        0,
      );
    await call.run(() => source.writeFile(inSource, '', { flag: flag === 'ax' ? 'wx' : 'a' }));
    return new FileSink(
      source,
      inSource,
      undefined,
      call.run(() => source.stat(inSource)?.size ?? 0),
    );
  }

  async writeFile(
    path: unknown,
    data: unknown,
    options: FileOptions | undefined,
    usualFlag: string,
  ): Promise<void> {
    const { encoding, signal, flag: flags = usualFlag } = optionsOf(options);
    signal?.throwIfAborted();
    if (typeof data !== 'object' || ArrayBuffer.isView(data)) {
      const bytes = bytesOf(data, encoding);
      const { call, inSource, flag } = this.#target(path, flags);
      return call.run(() => this.source.writeFile(inSource, bytes, { flag: flag === 'ax' ? 'wx' : flag }));
    }
    const sink = await this.openSink(path, flags);
    try {
      await sink.writeAll(data, encoding, signal);
    } catch (error) {
      await sink.abort();
      throw error;
    }
    await sink.close();
  }

  /** With `recursive`, gives the first folder that it made. */
  async mkdir(path: unknown, options?: number | { recursive?: boolean }): Promise<string | undefined> {
    const call = new Call('mkdir', textOf(path));
    const recursive = typeof options === 'object' && options?.recursive;
    let spot;
    try {
      spot = this.names.locate(call);
    } catch (error) {
      const parent = call.path!.replace(/[/\\]*[^/\\]*[/\\]*$/, '');
      if (!recursive || codeOf(error) !== 'ENOENT' || parent === '') throw error;
      const first = await this.mkdir(parent, options);
      const last = await this.mkdir(call.path, options);
      return first ?? last;
    }
    if (spot.entry && recursive && spot.entry.type === 'directory') return undefined;
    if (spot.entry) throw call.error(recursive && spot.mustBeFolder ? 'ENOTDIR' : 'EEXIST');
    const key = pathKey(spot.path);
    if (!recursive && this.#making.has(key)) throw call.error('EEXIST');
    this.#making.add(key);
    // A source makes a folder only for a file. Its name is unique, since two calls may make one folder at once.
    const placeholder = `${spot.path}/.jade-empty-${randomUUID().slice(0, 8)}`;
    await call
      .run(() => Promise.all([this.source.writeFile(placeholder, ''), this.source.remove(placeholder)]))
      .finally(() => this.#making.delete(key));
    if (!this.source.exists(spot.path))
      throw call.error('ERR_VFS_UNSUPPORTED', 'this source has no empty folders');
    return recursive ? call.path : undefined;
  }

  async unlink(path: unknown): Promise<void> {
    const call = new Call('unlink', textOf(path));
    const spot = this.names.find(call);
    if (spot.entry.type === 'directory') throw call.error('EISDIR');
    await call.run(() => this.source.remove(spot.path));
  }

  async rmdir(path: unknown, options?: { recursive?: boolean }): Promise<void> {
    const call = new Call('rmdir', textOf(path));
    const spot = this.names.find(call);
    if (spot.entry.type === 'file') throw call.error('ENOTDIR');
    if (!options?.recursive && this.#isFull(call, spot.path)) throw call.error('ENOTEMPTY');
    await call.run(() => this.source.remove(spot.path, { recursive: options?.recursive }));
  }

  async rm(path: unknown, { recursive = false, force = false } = {}): Promise<void> {
    const call = new Call('rm', textOf(path));
    try {
      const spot = this.names.find(new Call('lstat', call.path));
      if (spot.entry.type === 'directory' && !recursive) {
        const error = call.error('EISDIR') as Error & { errno: number };
        throw Object.assign(error, { code: 'ERR_FS_EISDIR', errno: -error.errno });
      }
      await call.run(() => this.source.remove(spot.path, { recursive }));
    } catch (error) {
      if (!force || codeOf(error) !== 'ENOENT') throw error;
    }
  }

  async rename(from: unknown, to: unknown): Promise<void> {
    const call = new Call('rename', textOf(from), textOf(to));
    const [old, next] = [this.names.locate(call), this.names.locate(call, call.dest)];
    if (!old.entry) throw call.error('ENOENT');
    const isFile = old.entry.type === 'file';
    if (isFile && (old.mustBeFolder || next.mustBeFolder)) throw call.error('ENOTDIR');
    if (liesIn(old.path, next.path)) throw call.error('EINVAL');
    if (liesIn(next.path, old.path)) throw call.error('ENOTEMPTY');
    if (next.entry && next.entry.type !== old.entry.type) throw call.error(isFile ? 'EISDIR' : 'ENOTDIR');
    await call.run(() => this.source.rename(old.path, next.path));
  }

  async copyFile(from: unknown, to: unknown, mode = 0): Promise<void> {
    const call = new Call('copyfile', textOf(from), textOf(to));
    const original = this.names.find(call);
    const { path, entry, mustBeFolder } = this.names.locate(call, call.dest);
    if (entry && !mustBeFolder && mode & constants.COPYFILE_EXCL) throw call.error('EEXIST');
    if (mustBeFolder || entry?.type === 'directory' || original.entry.type === 'directory')
      throw call.error('EISDIR');
    if (!(mode & constants.COPYFILE_EXCL)) return call.run(() => this.source.copy(original.path, path));
    await call.run(async () =>
      this.source.writeFile(path, await this.source.readFile(original.path), { flag: 'wx' }),
    );
  }

  async truncate(path: unknown, length = 0): Promise<void> {
    const call = new Call('open', textOf(path));
    const spot = this.names.find(call);
    if (spot.entry.type === 'directory') throw call.error('EISDIR');
    await call.run(async () => {
      const kept = await this.source.readFile(spot.path);
      await this.source.writeFile(spot.path, Buffer.concat([kept], Math.max(0, length)));
    });
  }

  #isFull(call: Call, folder: string): boolean {
    return call.run(() => this.source.list(folder)).length > 0;
  }

  #target(
    path: unknown,
    flags: string | number,
  ): { call: Call; inSource: string; flag: 'w' | 'wx' | 'a' | 'ax' } {
    const call = new Call('open', textOf(path));
    const flag = flagOf(call, flags);
    if (flag === 'r') throw new Call('write').error('EBADF');
    const { path: inSource, entry, mustBeFolder } = this.names.locate(call);
    if (entry && !mustBeFolder && flag.endsWith('x')) throw call.error('EEXIST');
    if (mustBeFolder || entry?.type === 'directory') throw call.error('EISDIR');
    return { call, inSource, flag };
  }
}
