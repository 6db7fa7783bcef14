// What a cache does when it first opens a version: it makes sure that the version is all there and no older, and
// takes over every file whose content it holds already.
import type { JpakEntry, JpakIndex } from '../../formats/jpak/jpak-index.js';
import { type Reuse, planReuse } from '../reuse.js';
import {
  type StoredContent,
  actualContents,
  blobsOf,
  recordedContents,
} from '../contents.js';
import type { HttpStream } from '../../io/http/http-stream.js';
import type { Visit } from './open-cached.js';
import { merged, spanOf } from '../../lib/bytes/spans.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { abortable } from '../../lib/tasks/abortable.js';
import { Gate } from '../../lib/tasks/gate.js';
import { type CachedStock, isHeld, openCopy, openStocks } from './cached-stocks.js';
import { keepFiles } from './keep-files.js';
import { useKeptFiles } from './cached-version.js';
import { worthwhileContents } from './worthwhile-hashes.js';

/** A version that has just been opened for the first time. */
export interface Update {
  readonly index: JpakIndex;
  readonly stream: HttpStream;
  readonly visit: Visit;
  readonly context: ArchiveContext;
  warn(what: string, cause: unknown): void;
}

/** Only a release number that the same keys have signed counts, or a false one could stop all updates. */
async function refuseOlder({ index, stream, visit, context }: Update, earlier: JpakIndex): Promise<void> {
  const [offered, held] = [index.release ?? 0, earlier.release ?? 0];
  if (!index.isVerified || offered >= held) return;
  if (await openCopy(visit.url.previous()!, stream.downloader.client, context))
    throw new VfsError(
      'ERR_VFS_CHANGED',
      `The server has release ${offered}, which is older than release ${held}.`,
    );
}

/** Asks for one byte of each new part, since a head may be uploaded before its parts. */
async function requireParts({ index, stream, context }: Update, earlier: JpakIndex): Promise<void> {
  const known = new Set(earlier.parts?.map(({ name }) => name));
  const { origins, client } = stream.downloader;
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

/** A URL's own hashes are believed, if the cache has them. Another archive could claim any, so its files are hashed. */
async function contentsOf(
  { index, isOwn, blobs }: CachedStock,
  context: ArchiveContext,
): Promise<StoredContent[]> {
  const hashes = isOwn && (await (async () => index.openHashes().read())().catch(() => undefined));
  return hashes ? recordedContents(index, blobs, hashes) : actualContents(index, blobs, context);
}

async function plan({ index, stream, context }: Update, stocks: readonly CachedStock[]): Promise<Reuse[]> {
  const lacking = blobsOf(index).filter(([file]) => !isHeld(index, stream, file));
  let needsBases = index.sections.has('dlst');
  const candidatesIn = ({ blobs }: CachedStock, sought: readonly JpakEntry[][]): JpakEntry[][] => {
    const sizes = new Set(sought.map(([file]) => file.size));
    return sizes.size === 0 ? [] : blobs.filter(([file]) => needsBases || sizes.has(file.size));
  };
  const candidates = stocks.flatMap((stock) => candidatesIn(stock, lacking));
  const wanted = await worthwhileContents(index, lacking, candidates, context);
  if (wanted.length === 0) return [];

  const held: StoredContent[][] = [];
  let sought = wanted;
  // Several may be versions of one game. Each is searched only for what those before it lack.
  for (const stock of stocks) {
    const blobs = candidatesIn(
      stock,
      sought.map(({ files }) => files),
    );
    held.push(await contentsOf({ ...stock, blobs }, context));
    const found = new Set(held.at(-1)!.map(({ hash }) => hash));
    const rest = sought.filter(({ hash }) => !found.has(hash));
    if (stock.isOwn || 2 * rest.length < sought.length) needsBases = false;
    sought = rest;
  }
  return planReuse(index, wanted, held.flat(), context);
}

/** Until this has succeeded, the earlier version stays whole, and a later visit goes on from what was fetched. */
export async function takeOver(update: Update): Promise<void> {
  const { index, stream, visit, context } = update;
  const { downloader } = stream;
  const { url, copy } = visit;
  const stocks = await openStocks(url, downloader.client, context);
  const earlier = stocks.find(({ isOwn }) => isOwn)?.index;
  if (earlier) await refuseOlder(update, earlier).then(() => requireParts(update, earlier));

  downloader.wanted = () => [];
  try {
    const reuses = await plan(update, stocks).catch((error) => {
      // Hashes that came wrong would otherwise fail every later visit too.
      if (codeOf(error) === 'ERR_VFS_CORRUPT') stream.forget({ offset: 0, length: stream.size });
      throw error;
    });
    const deltas = reuses.flatMap(({ delta }) => delta?.range ?? []);
    await stream.prefetch(deltas, { signal: context.signal });
    const kept = await keepFiles(update, reuses, stocks);
    await copy.file.saved();
    // Without these two, the next visit could use neither version. The store's failure has been told.
    if (copy.file.lacksIndex || (kept && !url.ledger.has(kept.table))) return;
    await url.settle(kept);
    for (const span of merged(deltas.map(spanOf))) {
      const inside = copy.file.under(span).filter(({ start, end }) => start >= span.start && end <= span.end);
      if (inside.length > 0) copy.file.drop({ start: inside[0].start, end: inside.at(-1)!.end });
    }
  } finally {
    downloader.wanted = undefined;
  }
  await useKeptFiles(index, stream, { ...url.latest()!, file: copy.file });
}
