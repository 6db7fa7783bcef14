import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { HardDiskSource, VfsError, normalizePath, openStorage } from '../../index.js';
import type { Settings } from './inputs.js';
import { isSameFile } from './losses.js';

/** A drop that was kept beside another project file, which may itself be a temporary one. */
const isKeptDrop = (path: string): boolean =>
  /^dropped-\w{6}$/.test(basename(path)) && dirname(path).endsWith('.files');

/** A copy that was edited after its original is the user's work, and stays. */
function needsCopying(from: string, to: string): boolean {
  const copy = statSync(to, { throwIfNoEntry: false });
  return !copy?.isFile() || statSync(from).ctimeMs > copy.ctimeMs;
}

/** Copies of the files that were dropped on the page. A browser hands over their bytes, but never their paths. */
export class Drops {
  readonly #folders = new Map<string, HardDiskSource>();

  /** Makes the folder for one drop. */
  begin(): string {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'dropped-')));
    this.#folders.set(folder, new HardDiskSource(folder, { writable: true }));
    return folder;
  }

  /** A path that ends with a slash makes a folder. */
  async receive(folder: string, path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const source = this.#folders.get(folder);
    if (!source) throw new VfsError('ENOENT', 'This drop is over. Drop the files again.');
    if (path.endsWith('/'))
      return void mkdirSync(join(folder, normalizePath(`/${path}`)), { recursive: true });
    const output = source.openWrite(`/${path}`);
    try {
      for await (const chunk of chunks) await output.write(chunk);
      await output.close();
    } catch (error) {
      await output.abort(error);
      throw error;
    }
  }

  /** Whether a path is that of a dropped file. */
  holds(path: string | undefined): boolean {
    return path !== undefined && this.#folders.has(dirname(path));
  }

  /** The path of the archive that is all there is in a drop, be it locked or damaged. */
  async soleArchiveIn(folder: string, settings: Settings): Promise<string | undefined> {
    const [entry, ...others] = this.#folders.has(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    if (!entry?.isFile() || others.length > 0) return undefined;
    const path = join(folder, entry.name);
    const failure = await openStorage(path, { ...settings, onWarning: () => {} }).then(
      (archive) => archive.close(),
      (error) => error,
    );
    return failure?.cause?.code === 'ERR_NOT_AN_ARCHIVE' ? undefined : path;
  }

  /** Where an added or opened path will last: its own place, or for a drop a copy in `home`. */
  keep(path: string, home: string): string {
    if (this.holds(path) || isKeptDrop(dirname(path)))
      return join(this.keep(dirname(path), home), basename(path));
    if (!this.#folders.has(path) && !isKeptDrop(path)) return path;
    const copy = join(home, basename(path));
    // One that is missing from the disk must not keep the rest of the work from being saved.
    if (!existsSync(path)) return existsSync(copy) ? copy : path;
    if (!isSameFile(path, copy)) cpSync(path, copy, { recursive: true, filter: needsCopying });
    return copy;
  }

  async close(): Promise<void> {
    for (const [folder, source] of this.#folders) {
      await source.close();
      rmSync(folder, { recursive: true, force: true });
    }
  }
}
