// Fetching for the cache alone, and telling what that would take.
import { type Span, merged, overlapping, totalOf, without } from '../../lib/bytes/spans.js';
import type { PreloadOptions } from '../../lib/streams/virtual-stream.js';
import type { Downloader } from './downloader.js';

/** So many batches of this size are in memory at most, and no more is lost when the process is killed. */
const LANES = 3;
const BATCH_SIZE = 2 * 2 ** 20;

/** How many bytes reading these spans would fetch. */
export function downloadSize(downloader: Downloader, spans: readonly Span[]): number {
  const holes = merged(spans).flatMap((span) =>
    downloader.lacking(span, (piece) => piece.bytes !== undefined),
  );
  const whole = new Set(
    holes.flatMap((hole) => overlapping(downloader.origins, hole)).filter((origin) => origin.comesWhole),
  );
  return totalOf(merged([...holes, ...whole]));
}

function inBatches(spans: readonly Span[]): Span[][] {
  const batches: Span[][] = [];
  let room = 0;
  for (const span of spans) {
    for (let { start } = span; start < span.end;) {
      if (room === 0) batches.push([]);
      room ||= BATCH_SIZE;
      const length = Math.min(room, span.end - start);
      batches.at(-1)!.push({ start, end: (start += length) });
      room -= length;
    }
  }
  return batches;
}

/** Stores the spans in the downloader's cache. Resolves to whether it now holds them all. */
export async function prefetch(
  downloader: Downloader,
  spans: readonly Span[],
  { signal, onProgress }: PreloadOptions,
): Promise<boolean> {
  const { cached, pieces } = downloader;
  const uncached = (): Span[] => merged(spans).flatMap((span) => without(span, cached!.under(span)));
  await cached!.saved();
  const holes = uncached();
  const total = totalOf(holes);
  let loaded = 0;
  onProgress?.({ loaded, total });
  const failures: unknown[] = [];
  const batches = inBatches(holes).values();
  const fetchAll = async (): Promise<void> => {
    for (const batch of batches) {
      if (failures.length > 0) return;
      signal?.throwIfAborted();
      // A part that came whole may have brought some of it since.
      const rest = batch.flatMap((span) => without(span, cached!.under(span)));
      const held = [...new Set(rest.flatMap(({ start, end }) => downloader.ask(start, end)))];
      let left = totalOf(batch);
      const advance = (bytes: number): void => {
        const step = Math.min(bytes, left);
        left -= step;
        if (failures.length === 0) onProgress?.({ loaded: (loaded += step), total });
      };
      for (const piece of held) pieces.use(piece, 1);
      try {
        await downloader.wait(held, signal, advance);
      } finally {
        for (const piece of held) pieces.use(piece, -1);
      }
      await cached!.saved();
      for (const piece of held) if (piece.users === 0) pieces.drop(piece);
      if (left > 0) advance(left);
    }
  };
  await Promise.all(Array.from({ length: LANES }, () => fetchAll().catch((error) => failures.push(error))));
  await cached!.saved();
  if (failures.length > 0) throw failures[0];
  return uncached().length === 0;
}
