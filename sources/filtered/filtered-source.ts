import { runtime } from '#runtime';
import { checkOptions, PROTECTIONS } from '../../lib/check-options.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { catchUpWith, hurryWhenLeaving, withLock, writeAtOnce } from '../../lib/services/shared-files.js';
import { givenNameOf } from '../../lib/services/source-facts.js';
import type { BatchOptions, EachWatched, Entry, WatchEvent } from '../../lib/source-values.js';
import { versionOf } from '../../lib/version-of.js';
import { type Limits, resolveLimits } from '../../lib/limits.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { cleanPath, folderOf, joinPath } from '../../lib/paths/path.js';
import type { Filter } from '../../lib/plugins/filter.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import {
  type OutputStream,
  type PreloadOptions,
  type ReadOptions,
  type VirtualStream,
  closeQuietly,
  readAndClose,
} from '../../lib/streams/virtual-stream.js';
import { isFiltered } from './envelope.js';
import { FileCodec, plainSizeOf } from './file-codec.js';
import { APPENDING, LogWriter } from './log-writer.js';

const litter = /* @__PURE__ */ new Glob(LITTER);

const innerPathOf = ({ path }: Found): string => `/${path}`;

/** A name of the inner source. Its size is read from the file's footer when it is asked for. */
class FilteredEntry implements Found {
  readonly path: string;
  readonly type: Found['type'];
  readonly modified: Date | undefined;
  readonly #inner: FileSource;
  #plainSize: number | undefined;
  #version: Found['version'];

  constructor(inner: FileSource, { path, type, modified }: Entry) {
    this.#inner = inner;
    this.path = cleanPath(path);
    this.type = type;
    this.modified = modified;
  }

  get size(): number {
    if (this.type !== 'file' || this.#plainSize !== undefined) return this.#plainSize ?? 0;
    // The version must be no newer than the size, for a pack to see that the file has changed since.
    this.#version = this.version;
    return (this.#plainSize = readAndClose(this.#inner.open(`/${this.path}`), plainSizeOf));
  }

  get version(): Found['version'] {
    return (this.#version ??= versionOf(this.#inner, `/${this.path}`));
  }
}

/**
 * Applies filters to each file of another source, which it takes over. Each file is self-contained, so it can be
 * renamed or copied to another machine. `stat` and `open` need an inner source that reads synchronously.
 */
export class FilteredSource extends FileSource {
  readonly #codec: FileCodec;
  readonly #logs: LogWriter;
  /** The source that holds the files as they are stored. */
  readonly inner: FileSource;
  /** In the order in which written data passes through them. */
  readonly filters: readonly Filter[];

  /** The name defaults to that of `source`. */
  constructor(
    source: FileSource,
    filters: readonly Filter[],
    options: { name?: string; limits?: Partial<Limits> } = {},
  ) {
    checkOptions(options, 'new FilteredSource', PROTECTIONS);
    const { name, limits } = options;
    const inheritedName = givenNameOf(source);
    super({
      name: name ?? inheritedName,
      defaultName: source.name,
      location: source.location,
      writable: source.writable,
    });
    hurryWhenLeaving(this);
    this.inner = source;
    this.#codec = new FileCodec(filters, resolveLimits(limits), source);
    this.#logs = new LogWriter(source, this.#codec);
    this.filters = this.#codec.filters;
    // Only a page has code to fetch, and is slow to stretch a password synchronously.
    if (runtime.platform === 'web') this.prepareFilters().catch(() => {});
    for (const [defined, folder] of Object.entries(source.definedPaths))
      this.definePath(defined, `/${folder}`);
  }

  /** @internal */
  prepareFilters(): Promise<void> {
    return this.#codec.prepare();
  }

  protected lookUp(path: string): Found | undefined {
    if (path === '') return undefined;
    try {
      const entry = this.inner.stat(`/${path}`);
      return entry && !this.#isLitter(entry) ? new FilteredEntry(this.inner, entry) : undefined;
    } catch {
      // A listing names even a file that is too damaged to tell its size, which can then be replaced or removed.
      return this.listFolder({ path: folderOf(path), type: 'directory' }).find(
        (found) => found.path === path,
      );
    }
  }

  protected listFolder({ path }: Found): Found[] {
    if (!this.inner.exists(`/${path}`)) return [];
    return this.inner
      .list(`/${path}`)
      .filter((entry) => !this.#isLitter(entry))
      .map((entry) => new FilteredEntry(this.inner, entry));
  }

  /** Asks for the one name, since a listing would cost as much as the folder is large. */
  protected override spellingsOf(folder: Found, name: string): readonly Found[] {
    const found = this.lookUp(joinPath(folder.path, name));
    const hasTwins = found?.type === 'file' && this.#isFolder(found.path);
    return hasTwins ? super.spellingsOf(folder, name) : found ? [found] : [];
  }

  protected openFound(file: Found): VirtualStream {
    const stored = this.inner.open(`/${file.path}`);
    try {
      return this.#codec.decode(stored);
    } catch (error) {
      closeQuietly(stored);
      throw error;
    }
  }

  protected override async readFound(file: Found, options?: ReadOptions): Promise<Bytes> {
    const stored = await this.inner.readFile(`/${file.path}`, { signal: options?.signal });
    return this.#codec.decode(new BytesStream(stored)).read(0, undefined, options);
  }

  protected override createFile(path: string, options?: { exclusive: boolean }): OutputStream {
    const stored = this.inner.openWrite(`/${path}`, { flag: options?.exclusive ? 'wx' : 'w' });
    return this.#codec.wrap(stored);
  }

  protected override extendFile(path: string, bytes: Bytes): Promise<void> {
    return this.#logs.append(`/${path}`, bytes);
  }

  protected override replaceAtOnce(path: string, bytes: Bytes): Promise<void> {
    return writeAtOnce(this.inner, `/${path}`, this.#codec.encodeAtOnce(bytes));
  }

  protected override lockPath<T>(path: string, task: () => Promise<T>): Promise<T> {
    // Filters around this source append through it, so their lock must not be the one that its own append takes.
    return withLock(this.inner, `/${path}${path.endsWith(APPENDING) ? APPENDING : ''}`, task);
  }

  protected override async linkFound(file: Found, path: string): Promise<boolean> {
    await this.inner.copy(innerPathOf(file), `/${path}`, { link: true });
    return true;
  }

  protected override refreshPath(path: string): Promise<unknown> | undefined {
    return catchUpWith(this.inner, `/${path}`);
  }

  protected override renameFound(found: Found, path: string): Promise<void> {
    return this.inner.rename(`/${found.path}`, `/${path}`);
  }

  protected override removeTree(folder: Found): Promise<void> {
    return this.inner.remove(`/${folder.path}`, { recursive: true });
  }

  protected override removeFound(found: Found): Promise<void> {
    const left = found.type === 'directory' ? this.inner.list(innerPathOf(found)) : [];
    const holdsOnlyLitter = left.length > 0 && left.every((entry) => this.#isLitter(entry));
    return this.inner.remove(innerPathOf(found), { recursive: holdsOnlyLitter });
  }

  protected override async preloadFound(files: Found[], options: PreloadOptions): Promise<void> {
    await this.inner.preload(files.map(innerPathOf), options);
    await this.#codec.prepare(files.map(innerPathOf));
  }

  protected override unloadFound(files: Found[]): void {
    this.inner.unload(files.map(innerPathOf));
  }

  protected override prefetchFound(files: Found[], options: BatchOptions): Promise<void> {
    return this.inner.prefetch(files.map(innerPathOf), options);
  }

  protected override evictFound(files: Found[]): Promise<void> {
    return this.inner.evict(files.map(innerPathOf));
  }

  protected override downloadSizeFound(files: Found[]): Promise<number> {
    return this.inner.downloadSize(files.map(innerPathOf));
  }

  protected override startWatching(onError: (error: unknown) => void, eachWatched?: EachWatched): () => void {
    const onChange = ({ path }: WatchEvent): void => this.changed(cleanPath(path));
    const watch = (path: string): (() => void) => this.inner.watch(`/${path}`, onChange, { onError });
    if (!eachWatched) return watch('');
    eachWatched(watch);
    return () => {};
  }

  protected override release(): Promise<void> {
    return this.inner.close();
  }

  /** Whether a folder has the name too, in another spelling. */
  #isFolder(path: string): boolean {
    try {
      return !!this.inner.list(`/${path}`);
    } catch {
      return false;
    }
  }

  /** What a file manager has left, and that no read could make sense of. */
  #isLitter({ path, type }: Entry): boolean {
    if (type !== 'file' || !litter.matches(cleanPath(path))) return false;
    try {
      return !readAndClose(this.inner.open(path), isFiltered);
    } catch {
      return false;
    }
  }
}
