// Keeping a copy of what is published: in a cache, or installed on a disk.
import { checkOptions } from '../lib/check-options.js';
import type { PullOptions, PullResult, RollBackOptions } from '../updates/install/pull-options.js';
import type { FileSource } from '../lib/file-source.js';
import { isFileSource } from '../lib/services/source-facts.js';
import type { Update, UpdateOptions } from '../updates/update.js';
import { withAllBuiltIns } from './all-built-ins.js';
import { loaded } from './loaded.js';

export { HttpCache, type HttpCacheOptions } from '../updates/cache/http-cache.js';
export type { PullOptions, PullResult, RollBackOptions, Update, UpdateOptions };

/** Asks whether the archives of a source that was opened with a cache have a newer release. It reads only their heads. */
export function checkForUpdate(
  game: FileSource,
  options?: { signal?: AbortSignal },
): Promise<Update | undefined>;
/** Asks whether `from` has another release than the archive at the path `to`. It reads only their heads. */
export function checkForUpdate(
  from: string | URL,
  to: string | URL,
  options?: PullOptions,
): Promise<Update | undefined>;
export async function checkForUpdate(
  from: FileSource | string | URL,
  to?: string | URL | { signal?: AbortSignal },
  options: PullOptions = {},
): Promise<Update | undefined> {
  if (isFileSource(from)) {
    const own = to as { signal?: AbortSignal } | undefined;
    checkOptions(own, 'checkForUpdate');
    return (await loaded(import('../updates/cache/check-for-update.js'))).checkForUpdate(from, own?.signal);
  }
  checkOptions(options, 'checkForUpdate');
  const desktop = await loaded(import('../updates/install/check-for-update.js'));
  return desktop.checkForUpdate(from, to as string | URL, withAllBuiltIns(options));
}

/**
 * Makes the archive at the path `to` read as the one at `from`, fetching only what it lacks. This installs, updates,
 * resumes and repairs. Whatever fails, the old archive or the new one is whole.
 */
export async function pull(
  from: string | URL,
  to: string | URL,
  options: PullOptions = {},
): Promise<PullResult> {
  checkOptions(options, 'pull');
  return (await loaded(import('../updates/install/pull.js'))).pull(from, to, withAllBuiltIns(options));
}

/**
 * Returns the archive at the path `to` to the release before its last update, with no network. The release that it
 * leaves is not offered again.
 */
export async function rollBack(to: string | URL, options: RollBackOptions = {}): Promise<void> {
  checkOptions(options, 'rollBack');
  return (await loaded(import('../updates/install/roll-back.js'))).rollBack(to, options);
}
