// The entry `jade-vfs/service-worker`: the worker's side of `serveThroughWorker`.
import { checkOptions } from '../../lib/check-options.js';
import { Heartbeat } from './heartbeat.js';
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

async function askPage(event: FetchEvent, heartbeat: Heartbeat): Promise<Response> {
  const { request } = event;
  const server = await findServer(event);
  if (!server) return fetch(request);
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
  return head ? new Response(null, head) : fetch(request);
}

/**
 * Call it at the top of a Service Worker script. Requests below `prefix`, which is relative to the worker's scope, go
 * to the page that serves them, or to the network if none does. Other requests are left to other listeners.
 */
export function relayRequests(options: { prefix?: string } = {}): void {
  checkOptions(options, 'relayRequests');
  const { prefix = DEFAULT_PREFIX } = options;
  const root = resolvePrefix(prefix, self.registration.scope);
  const heartbeat = new Heartbeat();
  self.addEventListener('message', (event) => {
    if (event.data === PING) heartbeat.heard();
    if (event.data !== HELLO) return;
    const welcome: Welcome = { root, pageId: event.source.id };
    event.waitUntil(self.clients.claim().then(() => event.ports[0].postMessage(welcome)));
  });
  self.addEventListener('fetch', (event) => {
    if (event.request.url.startsWith(root)) event.respondWith(askPage(event, heartbeat));
  });
}
