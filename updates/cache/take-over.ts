// What a cache does with a version that is new to it: it makes sure that the version is all there and may follow the
// earlier one, and takes over every file whose content it holds already.
import type { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { merged, spanOf } from '../../lib/bytes/spans.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { abortable } from '../../lib/tasks/abortable.js';
import { Gate } from '../../lib/tasks/gate.js';
import { blobsOf } from '../blobs.js';
import { type Plan, deltaRangesOf, planUpdate } from '../plan.js';
import { type Release, isOlder, lossesOfReplacing } from '../release-rules.js';
import { CachedStock, type Stocks, openStocks } from './cached-stocks.js';
import type { CachedVersion } from './cached-version.js';
import { keepFiles } from './keep-files.js';
import type { Visit } from './open-cached.js';
import type { Kept } from './records.js';
import { worthwhileContents } from './worthwhile-hashes.js';

/** A version that is open, and has yet to take over from earlier ones. */
export interface NewVersion {
  readonly index: JpakIndex;
  readonly version: CachedVersion;
  readonly visit: Visit;
  readonly context: ArchiveContext;
}

/** Why a signed archive may not follow another. */
function objectionTo(next: JpakIndex, earlier: JpakIndex): string | undefined {
  if (isOlder(next, earlier))
    return `The server has release ${next.release ?? 0}, which is older than release ${earlier.release}.`;
  const factsOf = ({ id }: JpakIndex): Release => ({ encrypted: false, signed: true, id });
  const [loss] = lossesOfReplacing(
    'The cached copy',
    { ...factsOf(earlier), kind: 'archive' },
    factsOf(next),
  );
  return loss && `${loss.reason} ${loss.advice}`;
}

/** Only what the same keys have signed counts, or a false number or id could stop all updates. */
export async function refuseStranger(
  { index, version, context }: NewVersion,
  earlier: CachedStock,
): Promise<void> {
  const objection = index.isVerified && objectionTo(index, earlier.index);
  if (objection && (await CachedStock.open(earlier.copy, version.stream.downloader.client, context)))
    throw new VfsError('ERR_VFS_CHANGED', objection);
}

/** Asks for one byte of each new part, since a head may be uploaded before its parts. */
async function requireParts({ index, version, context }: NewVersion, earlier: JpakIndex): Promise<void> {
  const known = new Set(earlier.parts?.map(({ name }) => name));
  const { origins, client } = version.stream.downloader;
  const gate = new Gate(client.options.concurrency ?? 6);
  const stop = new AbortController();
  const fresh = origins
    .slice(1)
    .filter((origin, number) => !known.has(index.parts![number].name) && !origin.comesWhole);
  const asking = fresh.map((part) =>
    gate.run(() => part.download(part.start, part.start + 1, () => {}, stop.signal)),
  );
  await abortable(Promise.all(asking), context.signal).finally(() => stop.abort());
}

/** What the stocks can give of the files that the version lacks. With `isLocal`, it needs nothing of the server. */
export async function planTakeOver(
  { index, version, context }: NewVersion,
  { own, all }: Stocks,
  isLocal = false,
): Promise<Plan> {
  const absent = blobsOf(index).filter(([file]) => !version.holds(index, file));
  const staged = own?.takenOver(index, absent) ?? [];
  const lacking = absent
    .map((files) => files.filter(({ number }) => !own?.index.isMoved(number)))
    .filter((files) => files.length > 0);
  const candidates = all.flatMap((stock) => stock.candidatesFor(lacking, index.sections.has('dlst')));
  try {
    const held = isLocal ? own?.index : undefined;
    const sought = await worthwhileContents(index, lacking, candidates, context, held);
    const { wanted, reuses } = await planUpdate(index, sought, all, context);
    return { wanted, reuses: [...staged, ...reuses.filter(({ delta }) => !(delta && isLocal))] };
  } catch (error) {
    // Hashes that came wrong would otherwise fail every later visit too.
    if (codeOf(error) === 'ERR_VFS_CORRUPT')
      version.stream.forget({ offset: 0, length: version.stream.size });
    throw error;
  }
}

/** Carries out a plan whose deltas have been fetched. Resolves to whether `record` has stored the result. */
export async function keepPlanned(
  next: NewVersion,
  plan: Plan,
  { own, all }: Stocks,
  record: (kept: Kept | undefined) => Promise<unknown>,
): Promise<boolean> {
  const { url, copy } = next.visit;
  const kept = await keepFiles(next, plan.reuses, own ? [own, ...all] : all);
  await copy.file.saved();
  // Without these two, the next visit could use neither version. The store's failure has been told.
  if (copy.file.lacksIndex || (kept && !url.ledger.has(kept.table))) return false;
  if ((await record(kept)) === false) return false;
  for (const span of merged(deltaRangesOf(plan).map(spanOf))) {
    const inside = copy.file.under(span).filter(({ start, end }) => start >= span.start && end <= span.end);
    if (inside.length > 0) copy.file.drop({ start: inside[0].start, end: inside.at(-1)!.end });
  }
  return true;
}

/**
 * Gives the index to read by. Until this has succeeded, the earlier version stays whole, and a later visit goes on from
 * what was fetched.
 */
export async function takeOver(next: NewVersion): Promise<JpakIndex> {
  const { index, version, visit, context } = next;
  const { url, copy } = visit;
  const stocks = await openStocks(visit, version.stream.downloader.client, context);
  if (stocks.previous) await refuseStranger(next, stocks.previous);
  if (stocks.previous && !url.isDownloaded) await requireParts(next, stocks.previous.index);
  const hasSwitched = await version.withoutReadAhead(async () => {
    const plan = await planTakeOver(next, stocks, url.isDownloaded);
    await version.stream.prefetch(deltaRangesOf(plan), { signal: context.signal });
    // If the store does not take the record, it still holds for this visit.
    return keepPlanned(next, plan, stocks, async (kept) => void (await url.settle(kept)));
  });
  return version.withKeptFiles(index, hasSwitched ? { ...url.latest()!, file: copy.file } : copy);
}
