import { runtime } from '#runtime';
import { checkOptions } from '../../lib/check-options.js';
import { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { offerRoom } from '../../lib/services/room.js';
import { writeAtOnce } from '../../lib/services/shared-files.js';
import type { RequestOptions } from '../../io/http/http-options.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { OpenArchive } from '../../sources/storage/open-archive.js';
import type { Opening, UrlCache } from '../../sources/storage/url-cache.js';
import { CacheLedger, type CacheStore } from './cache-ledger.js';
import type { CacheState } from './cache-state.js';

/** For `HttpCache`. */
export interface HttpCacheOptions {
  /** The most that the cache's files take in the store. */
  maxBytes: number;
  /** What a URL is cached under. Default: all of it. Each set of `headers` has its own copy. For signed URLs, leave the signature out. */
  keyOf?: (url: URL) => string;
}

/** An ordinary write to IndexedDB waits for answers, each of which takes a frame of a busy game, and holds up the next. */
function committingAtOnce(store: FileSource): CacheStore {
  return {
    list: () => store.list(),
    readFile: (name) => store.readFile(name),
    remove: (name) => store.remove(name),
    writeFile(name, bytes) {
      try {
        return writeAtOnce(store, name, bytes);
      } catch {
        // Not every source can.
        return store.writeFile(name, bytes);
      }
    },
  };
}

/**
 * Keeps what is fetched in a writable source, so that a later visit fetches none of it again, and starts offline.
 * After an update it fetches only the files that changed. Pass it as `cache` to `openStorage` or `loadVfs`. All the archives that share it share its bound.
 */
export class HttpCache implements UrlCache {
  /** @internal */
  readonly state: CacheState;

  /** `store` is usually `openIndexedDb(name, { inMemory: false })` or a folder. The caller closes it, last. */
  constructor(store: FileSource, options: HttpCacheOptions) {
    checkOptions(options, 'new HttpCache');
    if (!store?.writable)
      throw new VfsError('EINVAL', 'An HttpCache needs a writable source to keep its files in.');
    if (!(options?.maxBytes >= 0))
      throw new VfsError('EINVAL', 'An HttpCache needs "maxBytes", the most that it may keep.');
    const ledger = new CacheLedger(
      runtime.platform === 'web' ? committingAtOnce(store) : store,
      options.maxBytes,
    );
    this.state = {
      ledger,
      reached: new Set(),
      keyOf: options.keyOf ?? String,
      open: new Map(),
      updating: new Map(),
    };
    offerRoom(store, (bytes) => ledger.giveWay(bytes));
  }

  /** How many bytes it holds. */
  get size(): number {
    return this.state.ledger.size;
  }

  /** Removes all that it holds. Other files in the store stay. */
  clear(): Promise<void> {
    return this.state.ledger.remove();
  }

  /** @internal */
  async openFile(url: string | URL, options: CommonOptions & RequestOptions): Promise<VirtualStream> {
    return (await import('./cached-archive.js')).openCachedFile(this.state, url, options);
  }

  /** @internal */
  async openArchive(
    url: string | URL,
    options: CommonOptions & RequestOptions,
    opening: Opening,
  ): Promise<OpenArchive> {
    return (await import('./cached-archive.js')).openCachedArchive(this.state, url, options, opening);
  }

  /** @internal */
  async evict(archive: OpenArchive, files: readonly Found[]): Promise<void> {
    return (await import('./cached-archive.js')).evictFiles(this.state, archive, files);
  }
}
