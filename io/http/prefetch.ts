// Fetching for the cache alone, and telling what that would take.
import { type Span, merged, overlapping, totalOf, without } from '../../lib/bytes/spans.js';
import type { PreloadOptions } from '../../lib/streams/virtual-stream.js';
import type { Downloader } from './downloader.js';

/** So many batches of this size are in memory at most, and no more is lost when the process is killed. */
const LANES = 3;
const BATCH_SIZE = 2 * 2 ** 20;
/** Where only one request may be under way, a read has to wait for this much. */
const SMALL_BATCH_SIZE = 128 * 1024;

function inBatches(spans: readonly Span[], size: number): Span[][] {
  const batches: Span[][] = [];
  let room = 0;
  for (const span of spans) {
    for (let { start } = span; start < span.end;) {
      if (room === 0) batches.push([]);
      room ||= size;
      const length = Math.min(room, span.end - start);
      batches.at(-1)!.push({ start, end: (start += length) });
      room -= length;
    }
  }
  return batches;
}

/** How many bytes reading these spans together would fetch, with the gaps and whole parts that come along. */
export function downloadSize(downloader: Downloader, spans: readonly Span[]): number {
  const holes = merged(spans).flatMap((span) =>
    downloader.lacking(span, (piece) => piece.bytes !== undefined),
  );
  const cut = holes.flatMap((hole) =>
    overlapping(downloader.origins, hole).map(({ start, end }) => ({
      start: Math.max(start, hole.start),
      end: Math.min(end, hole.end),
    })),
  );
  const requests = inBatches(cut, BATCH_SIZE)
    .flatMap((batch) => downloader.plan(batch))
    .map((group) => ({ start: group[0].start, end: group.at(-1)!.end }));
  const whole = cut
    .flatMap((hole) => overlapping(downloader.origins, hole))
    .filter(({ comesWhole }) => comesWhole);
  return totalOf(merged([...requests, ...new Set(whole)]));
}

/** `onArrival` gets the length of each piece. */
async function storeBatch(
  downloader: Downloader,
  batch: readonly Span[],
  signal: AbortSignal | undefined,
  onArrival: (length: number) => void,
): Promise<void> {
  const { cached, pieces, origins } = downloader;
  downloader.signal.throwIfAborted();
  // A part that came whole may have brought some of it since.
  const rest = batch.flatMap((span) => without(span, cached!.under(span)));
  const held = [...new Set(rest.flatMap(({ start, end }) => downloader.ask(start, end, true)))];
  for (const piece of held) {
    pieces.use(piece, 1);
    // It may have been evicted while it stayed in memory.
    if (piece.bytes) cached!.add(piece.start, piece.bytes);
  }
  const failures = await downloader.wait(held, signal, onArrival).then(
    () => [],
    (error: unknown) => [error],
  );
  for (const piece of held) pieces.use(piece, -1);
  if (failures.length > 0) {
    downloader.prune();
    await downloader.recover(failures[0], origins, signal);
    return storeBatch(downloader, batch, signal, onArrival);
  }
  await cached!.saved();
  for (const piece of held) if (piece.users === 0) pieces.drop(piece);
}

/** Stores the spans in the downloader's cache. Resolves to whether it now holds them all. */
export async function prefetch(
  downloader: Downloader,
  spans: readonly Span[],
  { signal, onProgress }: PreloadOptions,
): Promise<boolean> {
  const cached = downloader.cached!;
  const uncached = (): Span[] => merged(spans).flatMap((span) => without(span, cached.under(span)));
  await cached.saved();
  const { damage } = cached;
  // Bytes that failed their check in the cache may still be in memory.
  if (damage) downloader.pieces.clear((piece) => piece.users > 0);
  const holes = uncached();
  const total = totalOf(holes);
  let loaded = 0;
  onProgress?.({ loaded, total });
  const failures: unknown[] = [];
  const isAlone = downloader.client.options.concurrency === 1;
  const batches = inBatches(holes, isAlone ? SMALL_BATCH_SIZE : BATCH_SIZE).values();
  const fetchAll = async (): Promise<void> => {
    for (const batch of batches) {
      if (failures.length > 0) return;
      signal?.throwIfAborted();
      let left = totalOf(batch);
      const advance = (bytes: number): void => {
        const step = Math.min(bytes, left);
        left -= step;
        if (failures.length === 0) onProgress?.({ loaded: (loaded += step), total });
      };
      await storeBatch(downloader, batch, signal, advance);
      if (left > 0) advance(left);
    }
  };
  await Promise.all(Array.from({ length: LANES }, () => fetchAll().catch((error) => failures.push(error))));
  await cached.saved();
  if (failures.length > 0) throw failures[0];
  const isWhole = uncached().length === 0;
  if (!isWhole && cached.damage !== damage) throw cached.damage;
  return isWhole;
}
