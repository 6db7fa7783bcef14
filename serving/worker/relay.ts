// The worker's side of `serveThroughWorker`.
import { Heartbeat } from './heartbeat.js';
import { askSite, unlessSiteHasIt } from './site-files.js';
import {
  DEFAULT_PREFIX,
  HELLO,
  PING,
  type RelayedChunk,
  type RelayedHead,
  type RelayedRequest,
  type Welcome,
  lockName,
  nextMessage,
  resolvePrefix,
} from './worker-protocol.js';

// TypeScript cannot load its types for workers beside those for pages, so here is the little that is used.

interface LastingEvent {
  waitUntil(work: Promise<unknown>): void;
}

interface FetchEvent extends LastingEvent {
  request: Request;
  clientId: string;
  respondWith(response: Promise<Response>): void;
}

interface PageMessageEvent extends LastingEvent {
  data: unknown;
  source: Client;
  ports: MessagePort[];
}

interface Client {
  id: string;
  postMessage(message: unknown, transfer?: Transferable[]): void;
}

declare const self: {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void>; matchAll(): Promise<Client[]> };
  addEventListener(type: 'fetch', listener: (event: FetchEvent) => void): void;
  addEventListener(type: 'message', listener: (event: PageMessageEvent) => void): void;
};

/**
 * The page that serves a URL: the one that asks if it does, else the one that had the focus last, because a request
 * from a page's own worker or frame does not name the page. Of its prefixes the longest wins.
 */
async function findServer({
  request,
  clientId,
}: FetchEvent): Promise<{ page: Client; lock: string } | undefined> {
  const [{ held = [] }, pages] = await Promise.all([navigator.locks.query(), self.clients.matchAll()]);
  const locks = held.map(({ name = '' }) => name).sort((a, b) => b.length - a.length);
  for (const page of [...pages.filter(({ id }) => id === clientId), ...pages]) {
    const lock = locks.find(
      (name) => name.startsWith(lockName(page.id, '')) && lockName(page.id, request.url).startsWith(name),
    );
    if (lock) return { page, lock };
  }
  return undefined;
}

/** Resolves if the page is closed or stops serving before `signal` is aborted. A port gives no sign of either. */
function whenGone(lock: string, signal: AbortSignal): Promise<undefined> {
  return new Promise((resolve) => {
    navigator.locks.request(lock, { mode: 'shared', signal }, () => resolve(undefined)).catch(() => {});
  });
}

/** Pulls a body from the page, and calls `end` when that is over, well or badly. */
function receiveBody(port: MessagePort, broken: Promise<Error>, end: () => void): ReadableStream<Uint8Array> {
  const cancel = (): void => {
    port.postMessage('cancel');
    end();
  };
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start: (controller) => void broken.then((error) => (cancel(), controller.error(error))),
    async pull(controller) {
      port.postMessage('pull');
      const { bytes, error } = await nextMessage<RelayedChunk>(port);
      if (bytes) return controller.enqueue(bytes);
      end();
      if (error === undefined) controller.close();
      else controller.error(new Error(error));
    },
    cancel,
  };
  // With nothing read ahead, no piece is left in the worker after `end`, when it may be stopped.
  return new ReadableStream(source, { highWaterMark: 0 });
}

/** `undefined` if no page serves it. */
async function askPage(event: FetchEvent, heartbeat: Heartbeat): Promise<Response | undefined> {
  const { request } = event;
  const server = await findServer(event);
  if (!server) return undefined;
  const { port1, port2 } = new MessageChannel();
  const { url, method } = request;
  const message: RelayedRequest = { lock: server.lock, url, method, headers: [...request.headers] };
  server.page.postMessage(message, [port2]);

  const exchange = new AbortController();
  // WebKit's worker hangs for good if a request for a lock is aborted while a stream is being cancelled.
  const end = (): void => void setTimeout(() => exchange.abort());
  const ended = new Promise((resolve) => (exchange.signal.onabort = resolve));
  event.waitUntil(ended.then(() => port1.close()));
  const gone = whenGone(server.lock, exchange.signal);
  const stopping = heartbeat.whenStopping(server.page, exchange.signal);
  const head = await Promise.race([nextMessage<RelayedHead>(port1), gone, stopping]);
  const isAnswered = head && !(head instanceof Error);
  if (isAnswered && head.hasBody) {
    const broken = Promise.race([
      gone.then(() => new Error('The page no longer serves the file.')),
      stopping,
    ]);
    return new Response(receiveBody(port1, broken, end), head);
  }
  // A page that has only stopped serving may still open the file.
  if (!isAnswered) port1.postMessage('cancel');
  end();
  if (head instanceof Error) throw head;
  return head && new Response(null, head);
}

/** The prefixes that the worker relays. Its scripts may hold several copies of this file. */
function relayedRoots(): Set<string> {
  const shared = globalThis as Record<symbol, Set<string> | undefined>;
  return (shared[Symbol.for('jade-vfs.relayed')] ??= new Set());
}

export function relay(prefix: string): void {
  const { scope } = self.registration;
  const root = resolvePrefix(prefix, scope);
  if (relayedRoots().has(root)) return;
  relayedRoots().add(root);
  const mayBeTheSites = root !== resolvePrefix(DEFAULT_PREFIX, scope);
  const heartbeat = new Heartbeat();
  self.addEventListener('message', (event) => {
    if (event.data === PING) heartbeat.heard();
    // A game's own call may follow the one that a build adds, and then counts.
    if (event.data !== HELLO || (!mayBeTheSites && relayedRoots().size > 1)) return;
    const welcome: Welcome = { root, pageId: event.source.id };
    event.waitUntil(self.clients.claim().then(() => event.ports[0].postMessage(welcome)));
  });
  const answer = async (event: FetchEvent): Promise<Response> => {
    const response = await askPage(event, heartbeat);
    if (!response) return askSite(event.request);
    return response.status === 404 && mayBeTheSites ? unlessSiteHasIt(event.request, response) : response;
  };
  self.addEventListener('fetch', (event) => {
    if (event.request.url.startsWith(root)) event.respondWith(answer(event));
  });
}

/** For a worker that may have called `relayRequests` itself. */
export function relayByDefault(): void {
  if (relayedRoots().size === 0) relay(DEFAULT_PREFIX);
}
