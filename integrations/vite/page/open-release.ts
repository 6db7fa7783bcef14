// `openVfs` in a build.
import type { LoadOptions, Vfs } from 'jade-vfs';
import type { ReleaseFeed } from '../../../io/http/release-feed.js';
import { checkOptions } from '../../../lib/check-options.js';
import { withCache } from './cache.js';
import { feedOf } from './feed.js';
import type { OpenVfsOptions } from './open-options.js';
import { withOpeningProgress } from './opening-progress.js';
import { loadOwnCode } from './own-code.js';
import type { ReleaseFacts } from './release-facts.js';
import type { ReleaseFile } from './release-file.js';

/** What the virtual module knows. */
export interface BuiltGame {
  facts(): ReleaseFacts;
  /** Of the cache. */
  database: string;
  mount(facts: ReleaseFacts, options: LoadOptions): Promise<Vfs>;
}

/** What keeps a game playable offline, in a build that has a Service Worker for that. */
export interface Keeper {
  onOpening(options: OpenVfsOptions): void;
  onOpened(vfs: Vfs): void;
  onFetched(release: ReleaseFile): void;
}

let hasStarted = false;

export async function mountRelease(
  game: BuiltGame,
  options: OpenVfsOptions,
  feed: ReleaseFeed,
): Promise<Vfs> {
  const facts = game.facts();
  const cached = await withCache(options, { database: game.database, maxBytes: facts.maxBytes });
  return game.mount(facts, { ...cached, feed });
}

/**
 * A browser may keep a page for longer than the host keeps its archives. Such a page moves on to the newest release, and
 * this then never resolves. A tab tries that once for each release, in case the reload brings the same page.
 */
async function leaveIfOutdated(
  { url, build }: ReleaseFacts,
  feed: ReleaseFeed,
  signal?: AbortSignal,
): Promise<void> {
  const latest = await feed.latest(signal);
  const [key, attempt] = [`jade-vfs: left ${url}`, [build, latest?.archives].join()];
  if (!latest || sessionStorage.getItem(key) === attempt) return;
  await latest.download!(signal);
  sessionStorage.setItem(key, attempt);
  await feed.apply!();
  await new Promise(() => {});
}

export async function openRelease(game: BuiltGame, options: OpenVfsOptions, keeper?: Keeper): Promise<Vfs> {
  checkOptions(options, 'openVfs');
  const facts = game.facts();
  const headersOrigin = new URL(facts.url).origin;
  const feed = feedOf(facts, { ...options, cache: undefined, headersOrigin }, keeper?.onFetched);
  keeper?.onOpening(options);
  try {
    const vfs = await withOpeningProgress(options, facts.headBytes, (all) => mountRelease(game, all, feed));
    hasStarted = true;
    keeper?.onOpened(vfs);
    loadOwnCode();
    return vfs;
  } catch (error) {
    if (!hasStarted && globalThis.document)
      await leaveIfOutdated(facts, feed, options.signal).catch(() => {});
    throw error;
  }
}
