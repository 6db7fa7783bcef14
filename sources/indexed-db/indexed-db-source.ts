import { digest } from '#digest';
import { zlib } from '#zlib';
import { type Bytes, toHex } from '../../lib/bytes/bytes.js';
import { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { MemoryOutput } from '../../lib/streams/memory-output.js';
import type { OutputStream, PreloadOptions, VirtualStream } from '../../lib/streams/virtual-stream.js';
import { NameTreeSource } from '../memory/name-tree-source.js';
import { preloadEach } from '../memory/preload-each.js';
import { FileDatabase, type StoredEntry } from './file-database.js';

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
}

/** Files in IndexedDB. Tabs that share a database tell each other what they write. */
class IndexedDbSource extends NameTreeSource<StoredEntry> {
  readonly #database: FileDatabase;
  readonly #inMemory: boolean;
  readonly #otherTabs: BroadcastChannel;
  #onError: ((error: unknown) => void) | undefined;

  constructor(database: FileDatabase, location: string, options: IndexedDbOptions) {
    const { name, writable = true, inMemory = true } = options;
    super({ name, defaultName: location, location, writable });
    this.#database = database;
    this.#inMemory = inMemory;
    this.#otherTabs = new BroadcastChannel(`jade-vfs:${location}`);
    this.#otherTabs.onmessage = ({ data: path }) =>
      this.refresh(path).then(
        () => this.changed(path),
        (error) => this.#onError?.(error),
      );
  }

  /** Copies from the database what it has of one path, or everything. */
  async refresh(path?: string): Promise<void> {
    const entries = await this.#database.read(path, this.#inMemory);
    for (const entry of entries) this.names.set(entry);
    if (path !== undefined && entries.at(-1)?.path !== path) this.names.delete(path);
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

  protected override preloadFound(files: StoredEntry[], options: PreloadOptions): Promise<void> {
    return preloadEach(files, (file) => this.#load(file), options);
  }

  protected override createFile(path: string): OutputStream {
    return new MemoryOutput(async (bytes) => {
      const version = toHex(digest.random(8));
      const file = { path, type: 'file', size: bytes.length, modified: new Date(), version } as const;
      await this.#database.write(file, bytes);
      this.names.set(this.#inMemory ? { ...file, bytes } : file);
      this.#otherTabs.postMessage(path);
    });
  }

  protected override async removeFound({ path }: StoredEntry): Promise<void> {
    await this.#database.remove(path);
    this.names.delete(path);
    this.#otherTabs.postMessage(path);
  }

  protected override startWatching(onError: (error: unknown) => void): () => void {
    this.#onError = onError;
    return () => (this.#onError = undefined);
  }

  protected override release(): void {
    this.#otherTabs.close();
    this.#database.close();
  }

  async #load({ path, version }: StoredEntry): Promise<Bytes> {
    const stored = (await this.#database.read(path, true)).at(-1);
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
  const source = new IndexedDbSource(await FileDatabase.open(database), database, options);
  try {
    await Promise.all([source.refresh(), zlib.prepareSync?.()]);
    return source;
  } catch (error) {
    await source.close();
    throw error;
  }
}
