// What a page and its Service Worker say to each other. The worker keeps no state, since a browser stops it at will:
// a page shows that it serves a URL prefix by holding a Web Lock of that name, which ends with the page.

/** Relative to the worker's scope. */
export const DEFAULT_PREFIX = 'vfs/';

/** The `rel` of a `<link>` to the page's own worker, if that relays too. It then serves in place of ours. */
export const WORKER_LINK = 'jade-vfs-worker';

/** The page's id is in the name, because the `clientId` that Chromium reports for a lock is another one. */
export const lockName = (pageId: string, url: string): string => `jade-vfs: ${pageId} serves ${url}`;

/** From a page, with a port: asks the worker to take control. It answers with a `Welcome`. */
export const HELLO = 'jade-vfs:hello';

/**
 * From the worker to a page whose answer is under way, which sends it back. Firefox stops a worker that has had no
 * event for a minute, and ends its bodies as if they were whole. A message on a port is no such event, but this is.
 */
export const PING = 'jade-vfs:ping';

/** What only the worker knows. */
export interface Welcome {
  /** The absolute URL prefix that it relays. */
  root: string;
  pageId: string;
}

/** From the worker, with a port. The page answers with a `RelayedHead`. */
export interface RelayedRequest {
  /** The lock that the worker chose. */
  lock: string;
  url: string;
  method: string;
  headers: [string, string][];
}

/** If there is a body, the worker then sends `'pull'` for each `RelayedChunk`, or `'cancel'`. */
export interface RelayedHead {
  status: number;
  headers: [string, string][];
  hasBody: boolean;
}

/** With neither member, the body has ended. */
export interface RelayedChunk {
  bytes?: Uint8Array;
  error?: string;
}

/** The next message on a port. */
export function nextMessage<T>(port: MessagePort): Promise<T> {
  return new Promise((resolve) => (port.onmessage = ({ data }) => resolve(data)));
}

/** A URL prefix, absolute and with its last slash. */
export function resolvePrefix(prefix: string, base: string): string {
  return new URL(prefix.replace(/(?<=[^/])$/, '/'), base).href;
}
