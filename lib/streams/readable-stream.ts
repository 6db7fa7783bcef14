import { checkOptions } from '../check-options.js';
import type { Bytes } from '../bytes/bytes.js';
import { type VirtualStream, lengthOfRead } from './virtual-stream.js';

const PIECE_SIZE = 256 * 1024;

/**
 * A web stream of the bytes from `start` up to, but not including, `end`. For a Node stream, pass it to
 * `Readable.fromWeb`. It takes `stream` over, and closes it at the end, on an error, or when cancelled.
 */
export function toReadableStream(
  stream: VirtualStream,
  options: { start?: number; end?: number } = {},
): ReadableStream<Bytes> {
  checkOptions(options, 'toReadableStream');
  const { start = 0, end = Infinity } = options;
  const stop = start + lengthOfRead(stream.size, start, Math.max(0, end - start));
  const cancelled = new AbortController();
  const readsToEnd = start === 0 && stop === stream.size;
  let position = start;
  return new ReadableStream<Bytes>({
    async pull(controller) {
      try {
        const length = Math.min(PIECE_SIZE - (position % PIECE_SIZE), stop - position);
        const piece = await stream.read(position, length, { signal: cancelled.signal, readsToEnd });
        position += length;
        if (piece.length > 0) controller.enqueue(piece);
        if (position < stop) return;
        await stream.close();
        controller.close();
      } catch (error) {
        await stream.close();
        throw error;
      }
    },
    cancel() {
      cancelled.abort();
      return stream.close();
    },
  });
}
