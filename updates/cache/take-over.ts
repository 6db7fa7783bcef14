// What a cache does when it first opens a version: it makes sure that the version is all there and no older, and
// takes over every file whose content it holds already.
import type { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { merged, spanOf } from '../../lib/bytes/spans.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { abortable } from '../../lib/tasks/abortable.js';
import { Gate } from '../../lib/tasks/gate.js';
import { blobsOf } from '../contents.js';
import { type Plan, deltaRangesOf, planUpdate } from '../plan.js';
import { isOlder } from '../release-rules.js';
import { CachedStock, openStocks } from './cached-stocks.js';
import type { CachedVersion } from './cached-version.js';
import { keepFiles } from './keep-files.js';
import type { Visit } from './open-cached.js';
import { worthwhileContents } from './worthwhile-hashes.js';

/** A version that has just been opened for the first time. */
export interface Update {
  readonly index: JpakIndex;
  readonly version: CachedVersion;
  readonly visit: Visit;
  readonly context: ArchiveContext;
  warn(what: string, cause: unknown): void;
}

/** Only a release number that the same keys have signed counts, or a false one could stop all updates. */
async function refuseOlder({ index, version, visit, context }: Update, earlier: JpakIndex): Promise<void> {
  if (!index.isVerified || !isOlder(index, earlier)) return;
  if (!(await CachedStock.open(visit.url.previous()!, version.stream.downloader.client, context))) return;
  const message = `The server has release ${index.release ?? 0}, which is older than release ${earlier.release}.`;
  throw new VfsError('ERR_VFS_CHANGED', message);
}

/** Asks for one byte of each new part, since a head may be uploaded before its parts. */
async function requireParts({ index, version, context }: Update, earlier: JpakIndex): Promise<void> {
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

async function planFor({ index, version, context }: Update, stocks: readonly CachedStock[]): Promise<Plan> {
  const lacking = blobsOf(index).filter(([file]) => !version.holds(index, file));
  const candidates = stocks.flatMap((stock) => stock.candidatesFor(lacking, index.sections.has('dlst')));
  try {
    return await planUpdate(
      index,
      await worthwhileContents(index, lacking, candidates, context),
      stocks,
      context,
    );
  } catch (error) {
    // Hashes that came wrong would otherwise fail every later visit too.
    if (codeOf(error) === 'ERR_VFS_CORRUPT')
      version.stream.forget({ offset: 0, length: version.stream.size });
    throw error;
  }
}

/** Resolves to whether the cache has switched to the new version. */
async function switchOver(update: Update, stocks: readonly CachedStock[]): Promise<boolean> {
  const { url, copy } = update.visit;
  const plan = await planFor(update, stocks);
  const deltas = deltaRangesOf(plan);
  await update.version.stream.prefetch(deltas, { signal: update.context.signal });
  const kept = await keepFiles(update, plan.reuses, stocks);
  await copy.file.saved();
  // Without these two, the next visit could use neither version. The store's failure has been told.
  if (copy.file.lacksIndex || (kept && !url.ledger.has(kept.table))) return false;
  await url.settle(kept);
  for (const span of merged(deltas.map(spanOf))) {
    const inside = copy.file.under(span).filter(({ start, end }) => start >= span.start && end <= span.end);
    if (inside.length > 0) copy.file.drop({ start: inside[0].start, end: inside.at(-1)!.end });
  }
  return true;
}

/**
 * Gives the index to read by. Until this has succeeded, the earlier version stays whole, and a later visit goes on from
 * what was fetched.
 */
export async function takeOver(update: Update): Promise<JpakIndex> {
  const { index, version, visit, context } = update;
  const { url, copy } = visit;
  const stocks = await openStocks(url, version.stream.downloader.client, context);
  const earlier = stocks.find(({ isEarlierVersion }) => isEarlierVersion)?.index;
  if (earlier) await refuseOlder(update, earlier).then(() => requireParts(update, earlier));
  const hasSwitched = await version.withoutReadAhead(() => switchOver(update, stocks));
  return hasSwitched ? version.withKeptFiles(index, { ...url.latest()!, file: copy.file }) : index;
}
