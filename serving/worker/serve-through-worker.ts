import { checkOptions } from '../../lib/check-options.js';
import { VfsError, messageOf } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { displayUrl } from '../../lib/paths/location.js';
import { type RequestHandlerOptions, createRequestHandler } from '../request-handler.js';
import {
  HELLO,
  PING,
  type RelayedChunk,
  type RelayedHead,
  type RelayedRequest,
  WORKER_LINK,
  type Welcome,
  lockName,
  nextMessage,
  resolvePrefix,
} from './worker-protocol.js';

const LONGEST_SILENCE_MS = 15_000;

/** For `serveThroughWorker`. */
export interface ServeThroughWorkerOptions extends Omit<RequestHandlerOptions, 'prefix'> {
  /** The URL of a worker script that calls `relayRequests`, or its registration if you make that yourself. */
  worker: string | URL | { readonly scope: string };
  /** Where the source's root lies, relative to the worker's scope. Default: the worker's prefix. It may lie below that. */
  prefix?: string;
}

/** A source that is being served. */
export interface ServedSource {
  /** Absolute, and ends with a slash: add a file's path. */
  readonly url: string;
  /** Requests go to the network again, and bodies under way break off. The source stays open. */
  close(): Promise<void>;
}

/** What this page serves, since two sources at one prefix would both answer. */
const heldLocks = /* @__PURE__ */ new Set<string>();

async function register(worker: ServeThroughWorkerOptions['worker']): Promise<ServiceWorkerRegistration> {
  try {
    if (!globalThis.navigator?.serviceWorker || !navigator.locks)
      throw new Error('it needs HTTPS or localhost');
    await navigator.locks.query();
    if (typeof worker === 'object' && 'scope' in worker) return worker as ServiceWorkerRegistration;
    const link = document.querySelector<HTMLLinkElement>(`link[rel=${WORKER_LINK}]`);
    const script = new URL(
      link && String(worker).endsWith(`${WORKER_LINK}.js`) ? link.href : worker,
      document.baseURI,
    );
    // `register` would wait for an update that is being installed.
    const known = await navigator.serviceWorker.getRegistration();
    return known?.active?.scriptURL === script.href ? known : await navigator.serviceWorker.register(script);
  } catch (cause) {
    const advice = 'If the script is in place, the browser forbids workers here: use createObjectUrls.';
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      `No Service Worker can be started (${messageOf(cause)}). ${advice}`,
      {
        cause,
      },
    );
  }
}

async function activeWorker(registration: ServiceWorkerRegistration): Promise<ServiceWorker> {
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (worker && worker.state !== 'activated' && worker.state !== 'redundant')
    await new Promise((resolve) => worker.addEventListener('statechange', resolve, { once: true }));
  if (registration.active) return registration.active;
  throw new VfsError('ERR_VFS_UNSUPPORTED', 'The Service Worker failed to install. Its console says why.');
}

/** Has the worker take control of this page, which it lacks on a first visit and after a forced reload. */
async function greet(worker: ServiceWorker): Promise<Welcome> {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(HELLO, [port2]);
  let timer: number | undefined;
  const silence = new Promise<undefined>(
    (resolve) => (timer = window.setTimeout(resolve, LONGEST_SILENCE_MS)),
  );
  const welcome = await Promise.race([nextMessage<Welcome>(port1), silence]);
  clearTimeout(timer);
  port1.close();
  if (!welcome) {
    const advice = 'Its script must call relayRequests() from "jade-vfs/service-worker".';
    throw new VfsError(
      'EINVAL',
      `The Service Worker ${displayUrl(worker.scriptURL)} does not answer. ${advice}`,
    );
  }
  const container = navigator.serviceWorker;
  if (container.controller !== worker)
    await new Promise((resolve) => container.addEventListener('controllerchange', resolve, { once: true }));
  return welcome;
}

/** Sends the body as the worker asks for it, so that a long file is read no faster than it is played. */
function relay(response: Response, port: MessagePort, onError: RequestHandlerOptions['onError']): void {
  const body = response.body?.getReader();
  const pull = async (): Promise<RelayedChunk> => {
    try {
      return { bytes: (await body!.read()).value };
    } catch (error) {
      onError?.(error);
      return { error: messageOf(error) };
    }
  };
  port.onmessage = async ({ data }) => {
    if (data !== 'pull') return body?.cancel().catch(() => {});
    const chunk = await pull();
    port.postMessage(chunk, chunk.bytes ? [chunk.bytes.buffer] : []);
  };
  const head: RelayedHead = {
    status: response.status,
    headers: [...response.headers],
    hasBody: Boolean(body),
  };
  port.postMessage(head);
}

/** Resolves once the lock is held, to a function that gives it up. */
function holdLock(name: string): Promise<() => Promise<unknown>> {
  return new Promise((resolve, reject) => {
    const hold = (): Promise<void> => new Promise((release) => resolve(() => (release(), holding)));
    const holding: Promise<unknown> = navigator.locks.request(name, hold).catch(reject);
  });
}

/**
 * Serves a source of this page at a URL prefix, through a Service Worker, so that engines, `<img>` and `<audio>` load
 * from it unchanged. It works once the promise resolves, on a first visit too.
 */
export async function serveThroughWorker(
  source: FileSource,
  options: ServeThroughWorkerOptions,
): Promise<ServedSource> {
  checkOptions(options, 'serveThroughWorker', ['include', 'exclude']);
  if (!options?.worker)
    throw new VfsError('EINVAL', 'serveThroughWorker needs "worker", the URL of the script.');
  const registration = await register(options.worker);
  const { scope } = registration;
  if (!location.href.startsWith(scope)) {
    const advice = 'Put its script beside the page, or in a folder above it.';
    throw new VfsError('EINVAL', `The Service Worker reaches only pages in ${scope}. ${advice}`);
  }
  const nearest = await navigator.serviceWorker.getRegistration();
  if (nearest && nearest.scope !== scope) {
    const advice = 'A page has only one: call relayRequests() in that one, or unregister it.';
    throw new VfsError('EINVAL', `Another Service Worker has the pages in ${nearest.scope}. ${advice}`);
  }
  const { root, pageId } = await greet(await activeWorker(registration));
  const url = resolvePrefix(options.prefix ?? root, scope);
  const lock = lockName(pageId, url);
  if (!url.startsWith(root))
    throw new VfsError('EINVAL', `The Service Worker relays ${root}, and the prefix ${url} is not in that.`);
  if (heldLocks.has(lock)) throw new VfsError('EINVAL', `This page serves ${url} already. Close that first.`);
  heldLocks.add(lock);

  const handle = createRequestHandler(source, { ...options, prefix: new URL(url).pathname });
  const onMessage = async (event: MessageEvent<RelayedRequest | typeof PING | undefined>): Promise<void> => {
    const { data, ports } = event;
    if (data === PING) event.source?.postMessage(PING);
    else if (data?.lock === lock) relay(await handle(new Request(data.url, data)), ports[0], options.onError);
  };
  const container = navigator.serviceWorker;
  container.addEventListener('message', onMessage);
  container.startMessages();
  const release = await holdLock(lock);
  let closing: Promise<void> | undefined;
  const stop = (): void => {
    container.removeEventListener('message', onMessage);
    heldLocks.delete(lock);
  };
  return { url, close: () => (closing ??= release().then(stop)) };
}
