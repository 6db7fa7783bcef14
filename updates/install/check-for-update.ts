import type { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { equalBytes } from '../../lib/bytes/bytes.js';
import { checkOptions } from '../../lib/check-options.js';
import { VfsError } from '../../lib/errors.js';
import { rangesOf } from '../plan.js';
import { releaseOf } from '../replaced-file.js';
import type { Update, UpdateOptions } from '../update.js';
import type { Installed } from './installed.js';
import type { PullOptions } from './pull-options.js';
import { type Attempt, isSameRelease, planFor, stage } from './staging.js';
import { Updater, adopt, applyNext, isDeclined, isReady } from './updater.js';

/** The build that a check found. */
interface Offer extends Pick<Update, 'release' | 'contentId' | 'bytes'> {
  readonly identity: Uint8Array;
}

/** A build of the installed release is news only if it is protected otherwise. */
async function isNews(installed: Installed, index: JpakIndex): Promise<boolean> {
  const { current } = installed;
  if (current && isSameRelease(current.index, index))
    return (
      !isReady(current, installed) ||
      JSON.stringify(releaseOf(current.index)) !== JSON.stringify(releaseOf(index))
    );
  return !(await isDeclined(installed, index));
}

async function findOffer(updater: Updater, attempt: Attempt): Promise<Offer | undefined> {
  const { installed } = attempt;
  const offerOf = ({ release, contentId }: JpakIndex, identity: Uint8Array, bytes: number): Offer => ({
    release,
    contentId,
    identity,
    bytes,
  });
  const confirmed = await updater.confirmed(attempt);
  if (confirmed && !(await isNews(installed, confirmed.index))) return undefined;
  if (confirmed && confirmed === (await installed.beside('next'))) {
    installed.assertReplaceableBy(confirmed.index);
    return offerOf(confirmed.index, confirmed.origin!, 0);
  }
  return updater.withPublished(attempt, async (published) => {
    if (!(await isNews(installed, published.index))) return undefined;
    const { plan } = await planFor(attempt, published);
    return offerOf(published.index, published.identity, await published.costOf(rangesOf(plan)));
  });
}

/** Has the offer in the slot `next`, unless it is in use already. Resolves to whether it is there. */
async function prepare(updater: Updater, attempt: Attempt, { identity }: Offer): Promise<boolean> {
  const { installed, stash } = attempt;
  if (isReady(installed.current, installed, identity)) return false;
  const next = await installed.beside('next');
  if (isReady(next, installed, identity)) await adopt(attempt, next);
  else {
    await updater.withPublished(attempt, async (published) => {
      if (!equalBytes(published.identity, identity))
        throw new VfsError(
          'ERR_VFS_CHANGED',
          'Another release has been published since the check. Check again.',
        );
      await stage(attempt, published, await planFor(attempt, published));
    });
  }
  await installed.place.housekeeping(() => stash.clear());
  return true;
}

async function discard({ installed, stash }: Attempt, { identity }: Offer): Promise<void> {
  const origin = (await installed.beside('next'))?.origin;
  await installed.close();
  if (!origin || equalBytes(origin, identity)) await installed.place.discardNext();
  if (stash.isEmpty || (await stash.holds(identity))) await stash.clear();
}

/** It changes nothing, and so waits for no other process. */
export async function checkForUpdate(
  from: string | URL,
  to: string | URL,
  options: PullOptions,
): Promise<Update | undefined> {
  const updater = new Updater(from, to, options, 'checkForUpdate');
  const check = { verb: 'compare', changes: false, signal: options.signal };
  const offer = await updater.run(check, (attempt) => findOffer(updater, attempt));
  if (!offer) return undefined;

  const change = async (
    verb: string,
    given: UpdateOptions = {},
    step: (attempt: Attempt) => Promise<unknown>,
  ): Promise<void> => {
    checkOptions(given, verb);
    await updater.run({ verb, changes: true, signal: given.signal, onProgress: given.onProgress }, step);
  };
  const { release, contentId, bytes } = offer;
  return {
    release,
    contentId,
    bytes,
    download: (given) => change('download', given, (attempt) => prepare(updater, attempt, offer)),
    apply: (given) =>
      change(
        'apply',
        given,
        async (attempt) => (await prepare(updater, attempt, offer)) && applyNext(attempt, offer),
      ),
    discard: () => change('discard the download of', {}, (attempt) => discard(attempt, offer)),
  };
}
