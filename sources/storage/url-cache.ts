import type { RequestOptions } from '../../io/http/http-options.js';
import type { Found } from '../../lib/found.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { HostStream, OpenArchive } from './open-archive.js';

/** @internal How `openStorage` reads an archive's index, once it has the bytes. */
export interface Opening {
  readonly context: ArchiveContext;
  probe(host: HostStream): Promise<OpenArchive>;
}

/** An `HttpCache`, as the calls that take one see it. */
export interface UrlCache {
  /** How many bytes it holds. */
  readonly size: number;
  /** Removes all that it holds. Other files in the store stay. */
  clear(): Promise<void>;
  /** @internal */
  openFile(url: string | URL, options: CommonOptions & RequestOptions): Promise<VirtualStream>;
  /** @internal */
  openArchive(
    url: string | URL,
    options: CommonOptions & RequestOptions,
    opening: Opening,
  ): Promise<OpenArchive>;
  /** @internal */
  evict(archive: OpenArchive, files: readonly Found[]): Promise<void>;
}

/** How archives at a URL are fetched. */
export interface HttpOptions extends RequestOptions {
  /** An `HttpCache`, which keeps what is fetched for later visits. */
  cache?: UrlCache;
}
