import { zlib } from '#zlib';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { fold } from '../../lib/paths/fold.js';
import { joinPath, partsOf } from '../../lib/paths/path.js';
import { loadReadingCode } from '../../lib/services/reading-code.js';
import { askForRoom } from '../../lib/services/room.js';
import { hurryWhenLeaving } from '../../lib/services/shared-files.js';
import type { Warning } from '../../lib/source-values.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { MemoryOutput } from '../../lib/streams/memory-output.js';
import type {
  OutputStream,
  PreloadOptions,
  ReadOptions,
  VirtualStream,
} from '../../lib/streams/virtual-stream.js';
import { NameTreeSource } from '../memory/name-tree-source.js';
import { preloadEach } from '../memory/preload-each.js';
import { refused } from './connection.js';
import { FileDatabase, type StoredEntry, type StoredName } from './file-database.js';
import { standIn } from './stand-in.js';

/** For `openIndexedDb`. */
export interface IndexedDbOptions {
  /** Default: the database's. */
  name?: string;
  /** Default: true. */
  writable?: boolean;
  /**
   * Whether contents are kept in memory too, as `readFileSync` and filters need. Default: true, which suits saves.
   * Turn it off for more than fits there, such as an `HttpCache`.
   */
  inMemory?: boolean;
  /**
   * Where the browser refuses storage: `fail` to open, which is the default; give an empty source whose writes
   * `reject`; or give one in `memory`, whose files go with the page.
   */
  ifRefused?: 'fail' | 'reject' | 'memory';
  /** Told when `ifRefused` takes effect. Default: `console.warn`. */
  onWarning?: (warning: Warning) => void;
}

function channelOf(database: string): BroadcastChannel {
  try {
    return new BroadcastChannel(`jade-vfs:${database}`);
  } catch (cause) {
    // Firefox does so in another site's frame, when cookies are blocked.
    throw refused(database, cause);
  }
}

/** Files in IndexedDB. Tabs that share a database tell each other what they write. */
class IndexedDbSource extends NameTreeSource<StoredEntry> {
  readonly #database: FileDatabase;
  readonly #inMemory: boolean;
  readonly #otherTabs: BroadcastChannel;
  #onError: ((error: unknown) => void) | undefined;

  constructor(location: string, options: IndexedDbOptions) {
    const { name, writable = true, inMemory = true } = options;
    super({ name, defaultName: location, location, writable });
    hurryWhenLeaving(this);
    this.#inMemory = inMemory;
    this.#database = new FileDatabase(location, inMemory, (entries) => this.#take('', entries));
    this.#otherTabs = channelOf(location);
    this.#otherTabs.onmessage = ({ data: path }) =>
      this.refresh(path).catch((error) => this.#onError?.(error));
  }

  /** Copies from the database what it has at and below one path. */
  async refresh(path: string): Promise<void> {
    const isNew = ({ path, version }: StoredName): boolean => this.names.get(path)?.version !== version;
    const entries = await this.#database.read(path, (name) => this.#inMemory && isNew(name));
    this.#take(path, entries);
  }

  /** Resolves once all names are known. */
  async connect(): Promise<void> {
    await this.#database.connect();
    for (const path of this.writable ? await this.#database.finishNoted() : []) {
      await this.refresh(path);
      this.#otherTabs.postMessage(path);
    }
  }

  protected openFound(file: StoredEntry): VirtualStream {
    if (file.bytes) return new BytesStream(file.bytes);
    // Asked for at once, so that the stream keeps its bytes if a write follows.
    const loading = this.#load(file).then((bytes) => new BytesStream(bytes));
    loading.catch(() => {});
    return {
      size: file.size!,
      read: async (offset, length, options) => (await loading).read(offset, length, options),
      async close() {},
    };
  }

  /** A file that is not in memory comes from the database anyway. */
  protected override refreshPath(path: string): Promise<void> | undefined {
    const spelled = partsOf(path).reduce(
      (folder, name) =>
        (this.names.get(joinPath(folder, name)) ?? this.names.spellings(folder, name)[0])?.path ??
        joinPath(folder, name),
      '',
    );
    const known = this.names.get(spelled);
    return known?.type === 'file' && !known.bytes ? undefined : this.refresh(spelled);
  }

  protected override async readFound(file: StoredEntry, options?: ReadOptions): Promise<Bytes> {
    if (file.bytes) return super.readFound(file, options);
    const stored = await this.#database.readFile(file.path);
    options?.signal?.throwIfAborted();
    if (stored?.version !== file.version) await this.refresh(file.path);
    if (!stored) throw new VfsError('ENOENT', 'Another tab has just removed the file.');
    return stored.bytes!;
  }

  protected override preloadFound(files: StoredEntry[], options: PreloadOptions): Promise<void> {
    return preloadEach(files, (file) => this.#load(file), options);
  }

  protected override unloadFound(files: StoredEntry[]): void {
    for (const file of this.#inMemory ? [] : files) file.bytes = undefined;
  }

  protected override createFile(path: string, options?: { exclusive: boolean }): OutputStream {
    return new MemoryOutput((bytes) => this.#write(path, bytes, options?.exclusive ? 'wx' : 'w'));
  }

  protected override extendFile(path: string, bytes: Bytes): Promise<void> {
    return this.#write(path, bytes, 'a');
  }

  protected override async replaceAtOnce(path: string, bytes: Bytes): Promise<void> {
    this.#landed(
      await this.#withRoom(bytes.length, () =>
        this.#database.writeAtOnce(path, bytes, !this.names.get(path)),
      ),
    );
  }

  /** A page that is served over plain HTTP from another machine has no locks. */
  protected override lockPath<T>(path: string, task: () => Promise<T>): Promise<T> {
    const run = (): Promise<T> => this.refresh(path).then(task);
    return navigator.locks?.request(JSON.stringify(['jade-vfs', this.location, fold(path)]), run) ?? run();
  }

  protected override async renameFound(found: StoredEntry, path: string): Promise<void> {
    const moved = await this.#withRoom(found.size ?? 0, () => this.#database.rename(found.path, path));
    this.names.delete(found.path);
    for (const entry of moved) this.names.set(entry);
    // The new name goes first, so that other tabs never have neither.
    for (const changed of [path, found.path]) this.#otherTabs.postMessage(changed);
  }

  protected override removeFound({ path }: StoredEntry): Promise<void> {
    return this.#remove(path, false);
  }

  protected override removeTree({ path }: StoredEntry): Promise<void> {
    return this.#remove(path, true);
  }

  protected override startWatching(onError: (error: unknown) => void): () => void {
    this.#onError = onError;
    return () => (this.#onError = undefined);
  }

  protected override release(): Promise<void> {
    this.#otherTabs.close();
    return this.#database.close();
  }

  async #write(path: string, bytes: Bytes, flag: 'w' | 'wx' | 'a'): Promise<void> {
    this.#landed(await this.#withRoom(bytes.length, () => this.#database.write(path, bytes, flag)));
  }

  #landed(file: StoredEntry): void {
    this.names.set(file);
    this.#otherTabs.postMessage(file.path);
  }

  /** Tries again for as long as a cache gives way, which is asked for twice as much each time. */
  async #withRoom<T>(bytes: number, change: () => Promise<T>): Promise<T> {
    try {
      return await change();
    } catch (error) {
      const wanted = Math.max(2 * bytes, 2 ** 20);
      if (codeOf(error) !== 'ENOSPC' || !(await askForRoom(this, wanted))) throw error;
      return this.#withRoom(wanted, change);
    }
  }

  async #remove(path: string, recursive: boolean): Promise<void> {
    await this.#database.remove(path, recursive);
    this.names.delete(path);
    this.#otherTabs.postMessage(path);
  }

  /** Makes the names at and below a path those of the database. A file that is unchanged keeps what was preloaded. */
  #take(path: string, entries: StoredEntry[]): void {
    const stored = new Set(entries.map((entry) => entry.path));
    const gone = this.names.subtree(path).filter((old) => old.path !== '' && !stored.has(old.path));
    const fresh = entries.filter(({ path, type, version }) => {
      const known = this.names.get(path);
      return known?.type !== type || known.version !== version;
    });
    for (const old of gone) this.names.delete(old.path);
    for (const entry of fresh) this.names.set(entry);
    if (gone.length + fresh.length > 0) this.changed(path);
  }

  async #load({ path, version }: StoredEntry): Promise<Bytes> {
    const stored = await this.#database.readFile(path);
    if (stored?.bytes && stored.version === version) return stored.bytes;
    throw new VfsError('ERR_VFS_CHANGED', 'Another tab has just changed the file. Read it again.');
  }
}

/** Opens the database, and makes it if it is not there. */
export async function openIndexedDb(database: string, options: IndexedDbOptions): Promise<FileSource> {
  if (typeof database !== 'string' || database === '') {
    const reason = 'Games on one site share its storage, so choose one that no other game has.';
    throw new VfsError('EINVAL', `An IndexedDB source needs the name of a database. ${reason}`);
  }
  const { ifRefused = 'fail' } = options;
  if (!['fail', 'reject', 'memory'].includes(ifRefused))
    throw new VfsError('EINVAL', 'The option "ifRefused" must be "fail", "reject" or "memory".');
  let source: IndexedDbSource | undefined;
  try {
    source = new IndexedDbSource(database, options);
    // What is not in memory is read synchronously only after `preload`, which fetches the inflater too.
    const code = options.inMemory === false ? [] : [zlib.prepareSync?.(), loadReadingCode()];
    await Promise.all([source.connect(), ...code]);
    return source;
  } catch (error) {
    await source?.close();
    if (ifRefused === 'fail' || codeOf(error) !== 'ERR_VFS_UNSUPPORTED') throw error;
    return standIn(error as VfsError, database, options);
  }
}
