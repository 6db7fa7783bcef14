import type { SerialQueue } from '../../lib/tasks/serial-queue.js';
import type { OpenArchive } from '../../sources/storage/open-archive.js';
import type { CacheLedger } from './cache-ledger.js';
import type { Copy } from './cached-url.js';

/** What the URLs of one cache share. */
export interface CacheState {
  readonly ledger: CacheLedger;
  /** The origins that have sent a real file. A web page from one of them is not a Wi-Fi portal's. */
  readonly reached: Set<string>;
  readonly keyOf: (url: URL) => string;
  /** What each open archive reads. No update removes any of it. */
  readonly open: Map<OpenArchive, Copy>;
  /** By URL, so that two sources of one archive do not download its update twice. */
  readonly updating: Map<string, SerialQueue>;
}
