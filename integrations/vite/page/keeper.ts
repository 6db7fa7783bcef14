// The page's side of `worker/install-gate.ts`: it fetches the next release's files when that release's worker asks.
import { type Vfs, type VfsError, checkForUpdate } from 'jade-vfs';
import { archivesOf, feedOf, isOwn } from './feed.js';
import { type GateAnswer, type GateQuestion, keeperLock } from './gate-protocol.js';
import type { OpenVfsOptions } from './open-options.js';
import { type BuiltGame, type Keeper, mountRelease } from './open-release.js';
import type { ReleaseFile } from './release-file.js';
import { findRegistration } from './switching.js';

/**
 * What a failing line, or an upload that is under way, gives. Any other failure, such as a lack of room, would recur,
 * and keep the player from the release for good.
 */
const PASSING = ['ERR_VFS_HTTP', 'ENOENT', 'ERR_VFS_CORRUPT', 'ERR_VFS_CHANGED'];

/** Some hosts answer with a page for a head that they lack. */
const isPassing = ({ code, cause }: VfsError): boolean =>
  PASSING.includes(code) || (cause as VfsError | undefined)?.code === ('ERR_NOT_AN_ARCHIVE' as string);

/** It opens the game for itself, since the page may have closed it, or not have opened it yet. */
async function fetchFiles(game: BuiltGame, options: OpenVfsOptions, release: ReleaseFile): Promise<void> {
  const facts = game.facts();
  if (isOwn(release, facts)) return;
  const feed = { ...feedOf(facts, {}), latest: async () => archivesOf(release, facts) };
  const quiet = { ...options, signal: undefined, onProgress: undefined, onWarning: () => {} };
  // Of a release that does not open there is nothing to keep.
  const vfs = await mountRelease(game, quiet, feed).catch(() => undefined);
  try {
    if (vfs) await (await checkForUpdate(vfs))?.download();
  } finally {
    await vfs?.close();
  }
}

/** A worker that has been let in takes over at the next start, so what is prefetched meanwhile is fetched for it too. */
function prefetchForBoth(vfs: Vfs): void {
  const prefetch = vfs.prefetch.bind(vfs);
  vfs.prefetch = async (paths, options) => {
    await prefetch(paths, options);
    const registration = await findRegistration();
    if (!registration?.active || !(registration.waiting ?? registration.installing)) return;
    const signal = options?.signal;
    // Offline, a prefetch that found all in the cache still succeeds.
    const update = await checkForUpdate(vfs, { signal }).catch(() => signal?.throwIfAborted());
    if (update && update.bytes > 0) await update.download({ signal });
  };
}

async function answerWorkers(mayInstall: (release: ReleaseFile) => Promise<boolean>): Promise<void> {
  const container = navigator.serviceWorker;
  const answers = new WeakMap<MessageEventSource, Promise<boolean>>();
  container.addEventListener('message', async ({ data, source }: MessageEvent<GateQuestion | undefined>) => {
    if (!data?.jadeVfsRelease || !source) return;
    // Firefox stops a worker that has had no event for a while.
    source.postMessage({} satisfies GateAnswer);
    if (answers.has(source)) return;
    answers.set(source, mayInstall(data.jadeVfsRelease));
    source.postMessage({ jadeVfsMayInstall: await answers.get(source) } satisfies GateAnswer);
  });
  container.startMessages();
  const { scope } = await container.ready;
  await navigator.locks.request(keeperLock(scope), { mode: 'shared' }, () => new Promise(() => {}));
}

/** Call it as the page loads. */
export function keepPlayable(game: BuiltGame): Keeper {
  let options: OpenVfsOptions = {};
  const fetched = new Set<string>();
  const mayInstall = async (release: ReleaseFile): Promise<boolean> => {
    if (fetched.has(release.build)) return true;
    // Every tab is asked. Those that come later find the files in the cache.
    const fetching = navigator.locks.request(`jade-vfs: ${game.database} is updated`, () =>
      fetchFiles(game, options, release),
    );
    return fetching.then(
      () => true,
      (error) => !isPassing(error),
    );
  };
  // It fails where the browser forbids workers.
  answerWorkers(mayInstall).catch(() => {});
  return {
    onOpening: (given) => void (options = given),
    onOpened: prefetchForBoth,
    onFetched: ({ build }) => void fetched.add(build),
  };
}
