// Makes an archive on disk read as a published one, fetching only what it lacks.
import { equalBytes } from '../../lib/bytes/bytes.js';
import { VfsError } from '../../lib/errors.js';
import { type StoredContent, rangeOf } from '../contents.js';
import { type Plan, rangesOf } from '../plan.js';
import type { Copy } from './copy.js';
import { isSameForm } from './form.js';
import type { Published } from './published.js';
import type { PullOptions, PullResult } from './pull-options.js';
import { type Attempt, planFor, stage } from './staging.js';
import { Updater, adopt, applyNext, isDeclined, isReady } from './updater.js';

type Outcome = Omit<PullResult, 'downloaded'> & { toCome?: number };

const lengthOf = (contents: readonly StoredContent[]): number =>
  contents.reduce((sum, content) => sum + rangeOf(content).length, 0);

async function outcomeWith(copy: Copy, changed: boolean): Promise<Outcome> {
  const { contentId, release } = copy.index;
  return { reused: lengthOf((await copy.stock()).contents), contentId, release, changed };
}

/** Downloads of releases that the host no longer offers go. One for another choice of this release's files stays. */
async function unchanged({ installed, stash, options }: Attempt): Promise<Outcome> {
  const { place } = installed;
  const current = installed.current!;
  const next = await installed.beside('next');
  const outcome = await outcomeWith(current, false);
  await installed.close();
  if (!options.dryRun) {
    await place.housekeeping(async () => {
      if (!next?.origin || !equalBytes(next.origin, current.origin!)) await place.discardNext();
      if (!(await stash.holds(current.origin!))) await stash.clear();
    });
  }
  return outcome;
}

/** The host has only the release that the install was rolled back from, so nothing can be fetched for the one in use. */
function keepToRollback(attempt: Attempt): Promise<Outcome> {
  const { installed, options } = attempt;
  const why =
    'The host has only the release that was rolled back. To take that again, set "force" (--force).';
  if (!installed.current!.isWhole)
    throw new VfsError('ERR_VFS_CHANGED', `The installed release is damaged. ${why}`);
  if (!isSameForm(installed.current!.form, installed.form))
    options.onWarning?.({ message: `The install keeps its files as they are. ${why}` });
  return unchanged(attempt);
}

async function takeDownloaded(attempt: Attempt, next: Copy): Promise<Outcome> {
  await adopt(attempt, next);
  const outcome = await outcomeWith(next, true);
  await applyNext(attempt, next.index);
  return outcome;
}

async function update(attempt: Attempt, published: Published): Promise<Outcome> {
  const { installed, options } = attempt;
  const { index, identity } = published;
  if (isReady(installed.current, installed, identity)) return unchanged(attempt);
  if (await isDeclined(installed, index)) return keepToRollback(attempt);

  const { contentId, release } = index;
  const outcomeOf = ({ reuses }: Plan): Outcome => ({
    reused: lengthOf(reuses.map(({ wanted }) => wanted)),
    contentId,
    release,
    changed: true,
  });
  const planned = await planFor(attempt, published);
  if (options.dryRun)
    return { ...outcomeOf(planned.plan), toCome: await published.costOf(rangesOf(planned.plan)) };
  const outcome = outcomeOf(await stage(attempt, published, planned));
  await published.close();
  await applyNext(attempt, index);
  return outcome;
}

/** Install, update, resume and repair. Whatever fails, the old archive or the new one is whole. */
export async function pull(from: string | URL, to: string | URL, options: PullOptions): Promise<PullResult> {
  const updater = new Updater(from, to, options, 'pull');
  const { signal, onProgress, dryRun } = options;
  const step = { verb: 'pull', changes: !dryRun, isCareful: true, signal, onProgress };
  const { toCome = 0, ...outcome } = await updater.run(step, async (attempt) => {
    const { installed } = attempt;
    const confirmed = await updater.confirmed(attempt);
    if (confirmed && confirmed === installed.current) return unchanged(attempt);
    if (confirmed && (await isDeclined(installed, confirmed.index))) return keepToRollback(attempt);
    if (confirmed && !dryRun && confirmed === (await installed.beside('next'))) {
      await confirmed.scan({ signal });
      if (confirmed.isWhole) return takeDownloaded(attempt, confirmed);
    }
    return updater.withPublished(attempt, (published) => update(attempt, published));
  });
  return { downloaded: updater.downloaded + toCome, ...outcome };
}
