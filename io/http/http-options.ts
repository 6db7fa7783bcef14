import type { ReleaseFeed } from './release-feed.js';

/** How a URL is fetched. */
export interface RequestOptions {
  /** Sent to the origin of the URL that you give, and to no other. In a browser, most headers make cross-origin requests need a preflight. */
  headers?: Record<string, string>;
  /** How many requests one archive may have under way. Default: 6. */
  concurrency?: number;
  /** Milliseconds without a byte after which a request counts as failed. Default: 30,000. */
  timeout?: number;
  /** How often a request is repeated after a network error, a time-out, 408, 429 or 5xx. Default: 4. */
  retries?: number;
  /** @internal Counts what is received. */
  onBytes?: (length: number) => void;
  /** @internal The origin that `headers` are for, where the URLs come from a file and not from the caller. */
  headersOrigin?: string | undefined;
  /** @internal Where each release has new URLs. */
  feed?: ReleaseFeed | undefined;
}

/** Those of the caller's headers that an absolute URL gets. */
export function headersFor(
  url: string,
  { headers = {}, headersOrigin }: RequestOptions,
): Record<string, string> {
  return headersOrigin === undefined || headersOrigin === new URL(url).origin ? headers : {};
}
