// A worker that is installed takes over at the next start, which may be offline, and it holds only the scripts. So it
// is not installed until a page has fetched the files that go with them. Until then the release before stays whole.
import { type GateAnswer, type GateQuestion, keeperLock } from '../page/gate-protocol.js';
import type { ReleaseFile } from '../page/release-file.js';

const PERIOD_MS = 250;
/** For a page to load. One that is broken, or is not the game's, never answers, and must not keep its fix out. */
const MOST_PERIODS_UNKEPT = 20;

declare const self: {
  registration: ServiceWorkerRegistration;
  clients: { matchAll(options: object): Promise<{ url: string; postMessage(message: unknown): void }[]> };
  addEventListener(
    type: 'install',
    listener: (event: { waitUntil(work: Promise<void>): void }) => void,
  ): void;
  addEventListener(type: 'message', listener: (event: MessageEvent<GateAnswer | undefined>) => void): void;
};

async function mayInstall(question: GateQuestion, answer: () => boolean | undefined): Promise<boolean> {
  const { scope } = self.registration;
  let wasKept = false;
  for (let unkept = 0; unkept < MOST_PERIODS_UNKEPT;) {
    const all = await self.clients.matchAll({ includeUncontrolled: true });
    const pages = all.filter(({ url }) => url.startsWith(scope));
    if (pages.length === 0) return false;
    for (const page of pages) page.postMessage(question);
    await new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
    if (answer() !== undefined) return answer()!;
    const { held = [] } = await navigator.locks.query();
    const isKept = held.some(({ name }) => name === keeperLock(scope));
    wasKept ||= isKept;
    unkept = isKept ? 0 : unkept + 1;
  }
  return !wasKept;
}

/** An install that fails is tried again at the next visit, and the download then goes on. */
export function gateInstall(release: ReleaseFile): void {
  let answer: boolean | undefined;
  self.addEventListener('message', ({ data }) => (answer ??= data?.jadeVfsMayInstall));
  const pass = async (): Promise<void> => {
    if (!(await mayInstall({ jadeVfsRelease: release }, () => answer)))
      throw new Error("jade-vfs: this release's files have not all come, so the one before stays for now.");
  };
  self.addEventListener('install', (event) => {
    if (self.registration.active && navigator.locks) event.waitUntil(pass());
  });
}
