import { promisify } from 'node:util';
import { type ZlibOptions, deflateRaw, deflateRawSync, inflateRaw, inflateRawSync } from 'node:zlib';
import { allocate } from '../../bytes/bytes.js';
import { mayShrink } from '../compressibility.js';
import { Gate } from '../../tasks/gate.js';
import { batchSlice } from '../../tasks/time-slice.js';
import type { Zlib } from '../contracts.js';
import { hasInflater, inflateExactly } from './inflater.js';

const inflateOnPool = promisify(inflateRaw);
const deflateOnPool = promisify(deflateRaw);

/** Below this many bytes of output, inflating holds up nothing. */
const SMALLEST_TO_WAIT = 16 * 1024;

/** Up to this many, the trip to the thread pool costs the main thread about as much as inflating does. */
const LARGEST_OFF_POOL = 64 * 1024;

const SMALLEST_TO_DEFLATE_ON_POOL = 2048;

/** Each holds some 300 kB from the moment it is queued. */
const deflaters = new Gate(128);

/**
 * One output chunk with room to spare lets zlib finish in a single call. For a large result a chunk of the very size
 * is worth a second call, since it need not be copied.
 */
const inflateOptions = (size: number): ZlibOptions => ({
  chunkSize: size > 65536 ? size : size + 64,
  maxOutputLength: Math.max(1, size),
});
const deflateOptions = (size: number, level: number): ZlibOptions => ({ chunkSize: size + 1024, level });

function inflateSync(bytes: Uint8Array, size: number, output?: Uint8Array): Uint8Array {
  const result =
    (hasInflater && inflateExactly(bytes, output ?? allocate(size))) ||
    inflateRawSync(bytes, inflateOptions(size));
  // `maxOutputLength` cannot be 0.
  if (result.length > size) throw new RangeError('The data is longer than declared.');
  return result;
}

export const zlib: Zlib = {
  inflateSync,
  mayShrink,

  async inflate(bytes, size, output) {
    if (size > LARGEST_OFF_POOL) return inflateOnPool(bytes, inflateOptions(size));
    while (size >= SMALLEST_TO_WAIT && batchSlice.isSpent()) await batchSlice.renewal;
    return inflateSync(bytes, size, output);
  },

  // A deflater is never used twice: what its window still holds can change its output, which must be repeatable.
  deflateSync: (bytes, level) => deflateRawSync(bytes, deflateOptions(bytes.length, level)),

  async deflate(bytes, level) {
    const options = deflateOptions(bytes.length, level);
    if (bytes.length < SMALLEST_TO_DEFLATE_ON_POOL) return deflateRawSync(bytes, options);
    return deflaters.run(() => deflateOnPool(bytes, options));
  },
};
