// Takes a page to the newest release. A reload changes scripts and assets together, once any Service Worker has changed too.
import { VfsError } from 'jade-vfs';
import { abortable } from '../../../lib/tasks/abortable.js';

/** What Workbox's workers take over on. */
const SKIP_WAITING = 'SKIP_WAITING';

/** A worker of the game's own may not know that message. */
const LONGEST_TAKE_OVER_MS = 10_000;

/** There is none where the browser forbids workers, as in some frames. */
export async function findRegistration(): Promise<ServiceWorkerRegistration | undefined> {
  try {
    return await navigator.serviceWorker.getRegistration();
  } catch {
    return undefined;
  }
}

async function whileIn(worker: ServiceWorker, ...states: ServiceWorkerState[]): Promise<void> {
  while (states.includes(worker.state))
    await new Promise((resolve) => worker.addEventListener('statechange', resolve, { once: true }));
}

/** Resolves to whether the host's worker is now installed. */
async function install(registration: ServiceWorkerRegistration): Promise<boolean> {
  await registration.update();
  const worker = registration.installing;
  if (worker) await whileIn(worker, 'parsed', 'installing');
  return worker?.state !== 'redundant';
}

/** Has the browser install the newest Service Worker, which holds the new scripts, beside the one in use. */
export async function fetchScripts(signal?: AbortSignal): Promise<void> {
  const registration = await findRegistration();
  if (!registration) return;
  let cause: unknown;
  // Offline, one that was fetched earlier will do.
  const installing = install(registration).catch((error) => ((cause = error), Boolean(registration.waiting)));
  if (await abortable(installing, signal)) return;
  const advice = 'Check the connection, and that all of the build is on the host.';
  throw new VfsError('ERR_VFS_HTTP', `The new release's Service Worker did not install. ${advice}`, {
    cause,
  });
}

/** A web worker cannot reload its page, so there it does nothing. */
export async function reload(): Promise<void> {
  if (!globalThis.document) return;
  const waiting = (await findRegistration())?.waiting;
  if (waiting) {
    waiting.postMessage({ type: SKIP_WAITING });
    const impatience = new Promise((resolve) => setTimeout(resolve, LONGEST_TAKE_OVER_MS));
    await Promise.race([whileIn(waiting, 'installed', 'activating'), impatience]);
  }
  location.reload();
}
