import { checkOptions } from '../../lib/check-options.js';
import { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { CacheLedger } from './cache-ledger.js';
import type { HttpClient } from '../../io/http/http-client.js';
import type { Visit } from './open-cached.js';

/** For `HttpCache`. */
export interface HttpCacheOptions {
  /** The most that the cache's files take in the store. */
  maxBytes: number;
  /** What a URL is cached under. Default: all of it. Each set of `headers` has its own copy. For signed URLs, leave the signature out. */
  keyOf?: (url: URL) => string;
}

/**
 * Keeps what is fetched in a writable source, so that a later visit fetches none of it again, and starts offline.
 * After an update it fetches only the files that changed. Pass it as `cache` to `openStorage` or `loadVfs`. All the archives that share it share its bound.
 */
export class HttpCache {
  readonly #ledger: CacheLedger;
  readonly #reached = new Set<string>();
  readonly #keyOf: (url: URL) => string;

  /** `store` is usually `openIndexedDb(name, { inMemory: false })` or a folder. The caller closes it, last. */
  constructor(store: FileSource, options: HttpCacheOptions) {
    checkOptions(options, 'new HttpCache');
    if (!store?.writable)
      throw new VfsError('EINVAL', 'An HttpCache needs a writable source to keep its files in.');
    if (!(options?.maxBytes >= 0))
      throw new VfsError('EINVAL', 'An HttpCache needs "maxBytes", the most that it may keep.');
    this.#ledger = new CacheLedger(store, options.maxBytes);
    this.#keyOf = options.keyOf ?? String;
  }

  /** How many bytes it holds. */
  get size(): number {
    return this.#ledger.size;
  }

  /** Removes all that it holds. Other files in the store stay. */
  clear(): Promise<void> {
    return this.#ledger.remove();
  }

  /** @internal */
  async open(client: HttpClient): Promise<Visit> {
    const { openCached } = await import('./open-cached.js');
    // A host may answer each login with a file of its own. The game's own version must not cost it its copy.
    const login = [...new Headers(client.headers)].filter(([name]) => name !== 'user-agent');
    const key = [this.#keyOf(new URL(client.url)), ...login].join('\n');
    return openCached({ ledger: this.#ledger, reached: this.#reached }, key, client);
  }
}
