/// <reference lib="esnext.disposable" preserve="true" />
import type { Bytes } from './bytes/bytes.js';
import { checkOptions } from './check-options.js';
import { VfsError, quote } from './errors.js';
import type { FileGroup, Found } from './found.js';
import { whenCaughtUp } from './layers/catching-up.js';
import { copyEntry } from './layers/copying.js';
import type { Driver } from './layers/driver.js';
import { findByName } from './layers/find-file.js';
import { listFolders } from './layers/layer-stack.js';
import { CORE, coreOf } from './layers/core-of.js';
import { downloadSizeOf, evictPaths, fetchPaths, unloadPaths } from './layers/preloading.js';
import { providersOf } from './layers/providers.js';
import { openFile, readWhole, readWholeSync } from './layers/reading.js';
import { removeEntry } from './layers/removing.js';
import { renameEntry } from './layers/renaming.js';
import type { MergeOptions } from './layers/merging.js';
import { Request } from './layers/request.js';
import { matchingFiles, nearestFile } from './layers/searching.js';
import { SourceCore } from './layers/source-core.js';
import { Watcher } from './layers/watcher.js';
import { flagOf, openOutput, writeWhole } from './layers/writing.js';
import { fold } from './paths/fold.js';
import { cleanPath, joinPath, nameOf, parsePath } from './paths/path.js';
import type * as Types from './source-values.js';
import type { Stacking, Standing } from './stacking.js';
import {
  type OutputStream,
  type PreloadOptions,
  type ReadOptions,
  type VirtualStream,
  readAndClose,
  readNow,
  withStream,
} from './streams/virtual-stream.js';
import type { WriteData } from './streams/write-data.js';
import { decodeFile } from './bytes/encodings.js';

/** What a subclass tells `FileSource` about itself. */
export interface SourceSetup {
  /** The name that the user gave, if any. */
  name?: string;
  /** Used otherwise, and made unique in a `Vfs`. */
  defaultName?: string;
  /** Where the bytes are, such as a path or URL. Error messages show it. */
  location?: string;
  writable?: boolean;
}

type TextOptions = string | (Types.ReadFileOptions & { encoding: string });
type BytesOptions = null | (Types.ReadFileOptions & { encoding?: null });

function readOptions(
  options: string | Types.ReadFileOptions | null | undefined,
  call: string,
): Types.ReadFileOptions | undefined {
  if (typeof options === 'string') return { encoding: options };
  checkOptions(options ?? undefined, call);
  return options ?? undefined;
}

/**
 * A tree of files: a folder, an archive, memory, or a `Vfs` that layers them.
 *
 * A new kind of source implements `lookUp`, `listFolder` and `openFound`, on clean paths in their stored spelling.
 * The path grammar, letter case, defined paths, searching and layering are done for it.
 */
export abstract class FileSource<F extends Found = Found> {
  constructor({ name, defaultName, location, writable = false }: SourceSetup = {}) {
    if (name !== undefined && (typeof name !== 'string' || name === '')) {
      throw new VfsError('EINVAL', "A source's name must be text that is not empty.");
    }
    const core = new SourceCore(this as FileSource, this as unknown as Driver);
    Object.assign(core, {
      name: name ?? (defaultName || 'Source'),
      hasDefaultName: !name,
      location,
      writable,
    });
    Object.defineProperty(this, CORE, { value: core });
  }

  // Plain JavaScript lets a subclass leave these out. The constructor cannot tell, since they may be fields.
  static {
    for (const method of ['lookUp', 'listFolder', 'openFound']) {
      const value = (): never => {
        throw new VfsError('EINVAL', `Its class has no ${method}() method, which every FileSource needs.`);
      };
      Object.defineProperty(this.prototype, method, { value, writable: true, configurable: true });
    }
  }

  get name(): string {
    return coreOf(this).name;
  }

  /** Where its bytes are: a path as it was given, or a URL without its credentials and query. A `Vfs` has none. */
  get location(): string | undefined {
    return coreOf(this).location;
  }

  /** For a `Vfs`, whether any layer is. */
  get writable(): boolean {
    return coreOf(this).stack.layers.some((layer) => layer.core.writable);
  }

  /** The defined paths that this source itself declares, by name. */
  get definedPaths(): Record<string, string> {
    return Object.fromEntries(
      [...coreOf(this).definitions.values()].map(({ name, folder }) => [name, folder]),
    );
  }

  stat(path: string): Types.Entry | undefined {
    const request = new Request(coreOf(this), path);
    if (request.isRoot) return { path: '', name: '', type: 'directory', size: 0, source: this };
    const place = request.current();
    return place && request.entryOf(place);
  }

  exists(path: string): boolean {
    const request = new Request(coreOf(this), path);
    return request.isRoot || request.stack.resolve(request.path) !== undefined;
  }

  /** The folder's entries, sorted by name. Throws `ENOENT` for a missing folder. */
  list(dir = ''): Types.Entry[] {
    const request = new Request(coreOf(this), dir);
    return listFolders(request.folder()).map(({ place }) => request.listedEntryOf(place));
  }

  /** Paths that `open` accepts, in name order. None for a missing folder. */
  getFiles(dir = '', options: Types.GetFilesOptions = {}): string[] {
    // Node's spelling would otherwise give too few files without a word.
    checkOptions(options, 'getFiles', ['recursive']);
    const request = new Request(coreOf(this), dir);
    return matchingFiles(request, options).map((place) => request.format(place.path));
  }

  /** The path of a file whose folder is not known. A folder's files come before its subfolders. */
  findFile(name: string, options: Types.FindFileOptions = {}): string | undefined {
    checkOptions(options, 'findFile');
    const { defined, path } = parsePath(name);
    const request = new Request(coreOf(this), defined === undefined ? (options.dir ?? '') : `${defined}:`);
    const place = findByName(request, path, options);
    return place && request.format(place.path);
  }

  /** Every innermost layer that has or deletes the path, winner first. */
  which(path: string): Types.Provider[] {
    const request = new Request(coreOf(this), path);
    return providersOf(request.stack, request.path);
  }

  /** For an error message: the file that a missing path most likely meant. It looks at every name, so it is slow. */
  suggest(path: string): string | undefined {
    const request = new Request(coreOf(this), path);
    const nearest = nearestFile(request);
    return nearest && request.format(nearest);
  }

  /** The caller closes the stream. It keeps its bytes even if the file is replaced by a write. */
  open(path: string): VirtualStream {
    return openFile(new Request(coreOf(this), path));
  }

  /** Finds a file, then opens it. For writing, a file that is not found is made in `dir`. */
  getFile(dir: string, name: string, options?: { recurse?: boolean; access?: 'read' }): VirtualStream;
  getFile(dir: string, name: string, options: { recurse?: boolean; access: 'write' }): Types.FileOutput;
  getFile(
    dir: string,
    name: string,
    options: { recurse?: boolean; access?: string } = {},
  ): VirtualStream | Types.FileOutput {
    checkOptions(options, 'getFile', ['recursive']);
    const { recurse = false, access = 'read' } = options;
    if (access !== 'read' && access !== 'write') {
      throw new VfsError(
        'EINVAL',
        `The access ${quote(String(access))} is not known. Use "read" or "write".`,
      );
    }
    const folder = new Request(coreOf(this), dir);
    const direct =
      parsePath(name).defined === undefined ? folder.format(joinPath(folder.path, cleanPath(name))) : name;
    const path = (recurse ? this.findFile(name, { dir }) : undefined) ?? direct;
    return access === 'write' ? this.openWrite(path) : this.open(path);
  }

  /** The whole file. With an encoding, its text without a byte-order mark. */
  readFile(path: string, options?: BytesOptions): Promise<Bytes>;
  readFile(path: string, options: TextOptions): Promise<string>;
  async readFile(path: string, options?: TextOptions | BytesOptions): Promise<Bytes | string> {
    const settings = readOptions(options, 'readFile');
    const core = coreOf(this);
    const held = core.supervisor?.hold(path, settings?.signal);
    if (held) await held;
    const request = new Request(core, path);
    const bytes = await whenCaughtUp(request, () => readWhole(request, settings));
    return settings?.encoding ? decodeFile(bytes, settings.encoding) : bytes;
  }

  /** That JSON file of every layer, merged from the lowest up by JSON Merge Patch (RFC 7396). */
  async readMerged(path: string, options?: MergeOptions): Promise<unknown> {
    checkOptions(options, 'readMerged');
    const { readMerged } = await import('./layers/merging.js');
    const request = new Request(coreOf(this), path);
    return whenCaughtUp(request, () => readMerged(request, options));
  }

  /** Like `readFile`. Throws `ERR_VFS_NOT_SYNC` for remote bytes that are not preloaded. */
  readFileSync(path: string, options?: BytesOptions): Bytes;
  readFileSync(path: string, options: TextOptions): string;
  readFileSync(path: string, options?: TextOptions | BytesOptions): Bytes | string {
    const encoding = readOptions(options, 'readFileSync')?.encoding;
    const bytes = readWholeSync(new Request(coreOf(this), path));
    return encoding ? decodeFile(bytes, encoding) : bytes;
  }

  /**
   * Atomic and durable. Parents are made, and `data` is taken at once. This call and those below take effect in call
   * order wherever they touch the same file or folder.
   */
  async writeFile(path: string, data: WriteData, options?: Types.WriteOptions): Promise<void> {
    return writeWhole(new Request(coreOf(this), path), data, flagOf(options, 'writeFile'));
  }

  /** Adds to the end of a file, or makes it. A crash may leave a part of `data`, but never costs earlier bytes. */
  async appendFile(path: string, data: WriteData): Promise<void> {
    return writeWhole(new Request(coreOf(this), path), data, 'a');
  }

  /** Like `writeFile`, in pieces. An output that is still open when the source closes is aborted. */
  openWrite(path: string, options?: Types.WriteOptions): Types.FileOutput {
    return openOutput(new Request(coreOf(this), path), flagOf(options, 'openWrite'));
  }

  /** Moves a file or folder within one source, atomically. A file replaces a file, and parents are made. */
  async rename(from: string, to: string): Promise<void> {
    return renameEntry(new Request(coreOf(this), from), new Request(coreOf(this), to));
  }

  /** Copies a file or folder from whichever layers have it. Each file is written as by `writeFile`. */
  async copy(from: string, to: string, options?: Types.CopyOptions): Promise<void> {
    checkOptions(options, 'copy');
    return copyEntry(new Request(coreOf(this), from), new Request(coreOf(this), to), options?.link);
  }

  /** Removes a file or an empty folder, or with `recursive` any folder. What it hid in lower layers comes back. */
  async remove(path: string, options?: { recursive?: boolean }): Promise<void> {
    checkOptions(options, 'remove');
    return removeEntry(new Request(coreOf(this), path), options?.recursive);
  }

  /**
   * Reads files, folders and globs: each file once, in whatever order is fastest. It runs only a little ahead of the
   * loop, and leaving the loop stops it.
   */
  async *readFiles(
    paths: string | readonly string[],
    options: Types.BatchOptions = {},
  ): AsyncIterableIterator<Types.FileContents> {
    checkOptions(options, 'readFiles', ['encoding']);
    const batch = await (await import('./layers/batch.js')).Batch.start(coreOf(this), paths, options);
    try {
      while (batch.left > 0) {
        const obstacle = batch.obstacle();
        if (obstacle) await obstacle;
        else yield batch.take();
      }
    } finally {
      batch.end();
    }
  }

  /** Makes remote files readable synchronously. Takes files, folders and globs. */
  async preload(paths: string | readonly string[], options: Types.BatchOptions = {}): Promise<void> {
    checkOptions(options, 'preload');
    return fetchPaths(coreOf(this), 'preloadFound', paths, options);
  }

  /** Undoes `preload`, and frees the memory. */
  unload(paths: string | readonly string[], options: Pick<Types.BatchOptions, 'onWarning'> = {}): void {
    checkOptions(options, 'unload');
    unloadPaths(coreOf(this), paths, options);
  }

  /** Fetches remote files into their `HttpCache`, and keeps nothing in memory. */
  async prefetch(paths: string | readonly string[], options: Types.BatchOptions = {}): Promise<void> {
    checkOptions(options, 'prefetch');
    return fetchPaths(coreOf(this), 'prefetchFound', paths, options);
  }

  /** Undoes `prefetch`, and frees the room in the cache. */
  async evict(
    paths: string | readonly string[],
    options: Pick<Types.BatchOptions, 'onWarning'> = {},
  ): Promise<void> {
    checkOptions(options, 'evict');
    return evictPaths(coreOf(this), paths, options);
  }

  /** How many bytes reading these files would still fetch. */
  async downloadSize(
    paths: string | readonly string[],
    options: Pick<Types.BatchOptions, 'onWarning'> = {},
  ): Promise<number> {
    checkOptions(options, 'downloadSize');
    return downloadSizeOf(coreOf(this), paths, options);
  }

  /** Lets `name:file` stand for a file in `dir`, which need not exist. Defining a name again moves it. */
  definePath(name: string, dir: string): void {
    if (typeof name !== 'string' || !/^[^/\\:]+$/.test(name)) {
      throw new VfsError(
        'EINVAL',
        `${quote(String(name))} cannot name a path: it is empty, or has "/", "\\" or ":".`,
      );
    }
    const { defined, path } = parsePath(dir);
    if (defined !== undefined) {
      throw new VfsError('EINVAL', `${quote(name)} must be defined as a plain folder, not as ${quote(dir)}.`);
    }
    coreOf(this).definitions.set(fold(name), { name, folder: path });
    coreOf(this).reshape();
  }

  /** Reports each file in `dir`, at any depth, whose readers see a change. Returns a function that stops it. */
  watch(
    dir: string,
    listener: (event: Types.WatchEvent) => void,
    options: Types.WatchOptions = {},
  ): () => void {
    checkOptions(options, 'watch');
    return new Watcher(coreOf(this), dir, listener, options).stop;
  }

  /** Reports each read that is made through this source. Returns a function that stops it. */
  onRead(listener: (event: Types.ReadEvent) => void): () => void {
    const { readListeners } = coreOf(this);
    const own = (event: Types.ReadEvent): void => listener(event);
    readListeners.add(own);
    return () => void readListeners.delete(own);
  }

  /** Waits for pending writes, then ends open streams and watchers. Closing twice is harmless. */
  close(): Promise<void> {
    return coreOf(this).close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** What is stored under exactly this path; `''` is the root. After `undefined`, other spellings are tried. */
  protected abstract lookUp(path: string): F | undefined;

  /** What lies directly in a folder, in any order, deletion marks included. */
  protected abstract listFolder(folder: F): Iterable<F>;

  /** Opens a file that `lookUp` or `listFolder` gave. */
  protected abstract openFound(file: F): VirtualStream;

  /** The folder's entries that equal `name` but for case. Override it if there is a faster way than listing. */
  protected spellingsOf(folder: F, name: string): readonly F[] {
    const key = fold(name);
    return [...this.listFolder(folder)].filter((found) => fold(nameOf(found.path)) === key);
  }

  /** Reads a whole file. Override it to bound how many are open at once. */
  protected readFound(file: F, options?: ReadOptions): Promise<Bytes> {
    return withStream(this.openFound(file), (stream) => stream.read(0, stream.size, options));
  }

  /** The synchronous twin of `readFound`. Override it if there is a faster way than through a stream. */
  protected readFoundSync(file: F): Bytes {
    return readAndClose(this.openFound(file), readNow);
  }

  /**
   * Lets `pack` read a small file into a buffer of its own, which the source must not keep. False if the file has not
   * exactly that many bytes, or cannot be read so: it is then opened.
   */
  protected readFoundInto?(file: F, target: Uint8Array): boolean;

  /**
   * For `readFiles` and other batches: sorts files into groups that are read together, in the fastest order. Each
   * file is still read by `readFound` or `openFound`. Those that are in no group are read alone. A generator
   * with much to sort can yield `undefined` meanwhile, which lets the event loop have a turn.
   */
  protected groupFound?(files: readonly F[]): Iterable<FileGroup<F> | undefined>;

  /** The file's SHA-256 in lower-case hex, if it is on record. `diff` then reads less, and `verify` checks it. */
  protected hashFound?(file: F, options?: ReadOptions): Promise<string> | undefined;

  /** The absolute path, with links resolved, of a file or folder on disk. By it, `pack` leaves out its own output. */
  protected locateFound?(found: F): string | undefined;

  /** The absolute path of a file that `node:fs` can read, and that holds just these bytes. Other threads may read it. */
  protected locateBytes?(file: F): string | undefined;

  /** True promises that files change only together with a call to `changed`. A `Vfs` then indexes their names. */
  protected get namesAreFixed(): boolean {
    return false;
  }

  /** Says that something at or below a path may have changed from outside. Saying so too often is harmless. */
  protected changed(path = ''): void {
    coreOf(this).announceChange(path);
  }

  /**
   * For a writable source: starts a file, making its parents. Closing the output replaces the file atomically. With
   * `exclusive`, a source that other programs write to as well fails with `EEXIST` in place of replacing.
   */
  protected createFile?(path: string, options?: { exclusive: boolean }): OutputStream;

  /** Adds bytes, which it may keep, to the end of a file, or makes the file. Otherwise all of it is written again. */
  protected extendFile?(path: string, bytes: Bytes): Promise<void>;

  /**
   * For `writeAtOnce`: replaces or makes a file with bytes that it may keep. When it returns, the write must need no
   * more of the program's code to run. A promise says when it has landed.
   */
  protected replaceAtOnce?(path: string, bytes: Bytes): Promise<void> | void;

  /** For `withLock`: runs `task` while no other process or tab does so for the path, and sees what they left there. */
  protected lockPath?<T>(path: string, task: () => Promise<T>): Promise<T>;

  /** For `copy` with `link`: gives a file's stored bytes a second, unused path. After false, the file is copied. */
  protected linkFound?(file: F, path: string): Promise<boolean>;

  /** For names that are kept in memory while others write: learns what is at or below a path, before an awaited read. */
  protected refreshPath?(path: string): Promise<unknown> | undefined;

  /** Moves a file or folder atomically, making its parents. At `path` is nothing, a file, or itself in another case. */
  protected renameFound?(found: F, path: string): Promise<void>;

  /** Removes a folder with all that is in it. Otherwise `removeFound` gets each entry. */
  protected removeTree?(folder: F): Promise<void>;

  /** For a writable source: removes a file or an empty folder. */
  protected removeFound?(found: F): Promise<void>;

  /** For a remote source: makes these files readable synchronously. */
  protected preloadFound?(files: F[], options: PreloadOptions): Promise<void>;

  /** Undoes `preloadFound`. Some of the files may never have been preloaded. */
  protected unloadFound?(files: F[]): void;

  /** For a remote source with a persistent cache: fetches these files into it. */
  protected prefetchFound?(files: F[], options: Types.BatchOptions): Promise<void>;

  /** Undoes `prefetchFound`. Some of the files may not be in the cache. */
  protected evictFound?(files: F[]): Promise<void>;

  /** For a remote source: how many bytes reading these files would still fetch. */
  protected downloadSizeFound?(files: F[]): Promise<number> | number;

  /**
   * For a source that answers names from memory: looks whether the file has changed or gone. If so, it brings its names
   * up to date, calls `changed`, and returns true. Asked by `stat`, and after a read has failed.
   */
  protected recheckFound?(file: F): boolean;

  /** The file of another source that reading this one needs. `preload` and its kin then fetch that too. */
  protected madeFrom?(file: F): { source: FileSource; path: string } | undefined;

  /**
   * Says how the source shows among the layers of a `Vfs`. It is asked before the first use of that `Vfs` after a change
   * of mounts, and must not use it. A `Vfs` is asked for each layer inside it.
   */
  protected standingIn?(stacking: Stacking): Standing | undefined;

  /**
   * Called when the first watcher comes. From then on, until the returned function runs, call `changed`: for
   * everything, or only for the paths that `eachWatched` names.
   */
  protected startWatching?(
    onError: (error: unknown) => void,
    eachWatched?: Types.EachWatched,
  ): () => void | Promise<void>;

  /** Called once, when the source is closed and its writes have landed. */
  protected release?(): Promise<void> | void;
}
