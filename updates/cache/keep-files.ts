// Lays out the files that a new version takes over. Most stay in the cache's items where they lie.
import { storedLength } from '../../filters/blob/stored-blob.js';
import { encodeColumn } from '../../formats/jpak/encode-column.js';
import { type PlacedRow, encodePlacements } from '../../formats/jpak/encode-placements.js';
import { joinSections } from '../../formats/jpak/join-sections.js';
import type { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { type Placed, type Reuse, isCopy, isFailedReuse, writeReused } from '../reuse.js';
import { Sink } from '../../formats/jpak/sink.js';
import type { Item } from './cache-ledger.js';
import type { Segment } from './cached-file.js';
import { SEGMENT_SIZE } from './segment-writer.js';
import { type CachedUrl, warn } from './cached-url.js';
import type { Kept } from './records.js';
import { LOST } from '../../io/http/downloader.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { type Span, spanOf, totalOf, without } from '../../lib/bytes/spans.js';
import type { CachedStock } from './cached-stocks.js';
import type { NewVersion } from './take-over.js';

/** A reuse, with where its source lies in the cache. */
interface Located {
  readonly reuse: Reuse;
  readonly span: Span;
  readonly segments: readonly Segment[];
}

/** In the order of the stocks, and within each by offset. What has been evicted meanwhile is left out. */
function locate(reuses: readonly Reuse[], stocks: readonly CachedStock[]): Located[] {
  return stocks.flatMap(({ index, copy }) =>
    reuses
      .filter(({ from }) => from.index === index)
      .map((reuse) => {
        const span = spanOf(index.rangeOf(reuse.from.files[0]));
        return { reuse, span, segments: copy.file.under(span) };
      })
      .filter(({ span, segments }) => without(span, segments).length === 0)
      .sort((a, b) => a.span.start - b.span.start),
  );
}

/** Those that can stay where they lie. The rest of an item that is mostly unused is copied out, so that it can go. */
function staying(located: readonly Located[]): Located[] {
  const copies = located.filter(({ reuse, segments }) => segments.length > 0 && isCopy(reuse));
  const used = new Map<Segment, number>();
  for (const { span, segments } of copies) {
    for (const segment of segments) {
      const shared = Math.min(span.end, segment.end) - Math.max(span.start, segment.start);
      used.set(segment, (used.get(segment) ?? 0) + shared);
    }
  }
  const wasteOf = (segment: Segment): number => totalOf([segment]) - used.get(segment)!;
  const isDense = (segment: Segment): boolean => wasteOf(segment) <= used.get(segment)!;
  // A long file is not copied for what lies beside its ends.
  const outweighs = ({ span, segments }: Located): boolean =>
    segments.reduce((sum, segment) => sum + wasteOf(segment), 0) <= totalOf([span]);
  return copies.filter((one) => one.segments.every(isDense) || outweighs(one));
}

/** Writes into new items of the cache. One for which there is no room is listed all the same, and counts as evicted. */
function sinkInto(url: CachedUrl, items: Item[]): Sink {
  let hasFailed = false;
  const write = async (chunk: Uint8Array): Promise<void> => {
    for (let at = 0; at < chunk.length; at += SEGMENT_SIZE) {
      const [name, bytes] = [url.newName(), chunk.subarray(at, at + SEGMENT_SIZE)];
      items.push({ name, length: bytes.length });
      if (hasFailed) continue;
      await url.ledger.write(name, [bytes]).catch((error) => {
        hasFailed = true;
        url.onFailure(error);
      });
    }
  };
  const sink = new Sink({ write });
  sink.position = items.reduce((sum, { length }) => sum + length, 0);
  return sink;
}

function encodeTable({ table, chains }: JpakIndex, places: ReadonlyMap<Reuse, Placed>): Bytes {
  const rows = new Array<PlacedRow>(table.count).fill({ start: 0, size: 0 });
  for (const [{ wanted }, placed] of places)
    for (const { number, size } of wanted.files) rows[number] = { ...placed, size };
  const lengths = encodeColumn(rows, ({ record }) => (record ? storedLength(record) + 1 : 0));
  return joinSections(new Map([...encodePlacements(rows, chains), ['klen', [lengths]]]));
}

/** Gives what `CachedVersion.withKeptFiles` reads. A file that cannot be made is left to be fetched. */
export async function keepFiles(
  { index, version, visit: { url }, context }: NewVersion,
  reuses: readonly Reuse[],
  stocks: readonly CachedStock[],
): Promise<Kept | undefined> {
  const located = locate(reuses, stocks);
  if (located.length === 0) return undefined;
  const items: Item[] = [];
  const places = new Map<Reuse, Placed>();
  const starts = new Map<Segment, number>();
  let end = 0;
  for (const { reuse, span, segments } of staying(located)) {
    for (const segment of segments.filter((one) => !starts.has(one))) {
      starts.set(segment, end);
      end += totalOf([segment]);
      items.push({ name: segment.name, length: totalOf([segment]) });
    }
    const record = reuse.from.index.recordOf(reuse.from.files[0]);
    places.set(reuse, { start: starts.get(segments[0])! + span.start - segments[0].start, record });
  }

  const sink = sinkInto(url, items);
  const moving = located.filter(({ reuse }) => !places.has(reuse));
  for (const [step, { reuse, segments }] of moving.entries()) {
    try {
      places.set(reuse, await writeReused(reuse, sink, { signal: context.signal }));
    } catch (error) {
      if (!isFailedReuse(error)) throw error;
      if (reuse.delta && (error as Error).cause !== LOST)
        warn(version.stream.downloader.client, 'A delta fails, so its file is fetched whole', error);
    }
    // In a full cache, each write would otherwise evict just what is to be read next.
    const spent = segments.filter((one) => !starts.has(one) && !moving[step + 1]?.segments.includes(one));
    for (const { name } of spent) url.ledger.demote(name);
  }
  await sink.flush();
  const table = url.newName();
  await url.ledger.write(table, [encodeTable(index, places)], true).catch(url.onFailure);
  return { table, items };
}
