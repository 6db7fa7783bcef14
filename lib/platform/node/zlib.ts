import { promisify } from 'node:util';
import { type ZlibOptions, deflateRaw, deflateRawSync, inflateRaw, inflateRawSync } from 'node:zlib';
import type { Zlib } from '../contracts.js';

const inflateOnPool = promisify(inflateRaw);
const deflateOnPool = promisify(deflateRaw);

/** Below this many bytes of output, the trip to the thread pool costs the main thread more than inflating does. */
const SMALLEST_FOR_POOL = 48 * 1024;

/** One output chunk with room to spare lets zlib finish in a single call. */
const inflateOptions = (size: number): ZlibOptions => ({
  chunkSize: size + 64,
  maxOutputLength: Math.max(1, size),
});
const deflateOptions = (size: number, level: number): ZlibOptions => ({ chunkSize: size + 1024, level });

export const zlib: Zlib = {
  inflateSync: (bytes, size) => inflateRawSync(bytes, inflateOptions(size)),
  inflate: async (bytes, size) =>
    (size < SMALLEST_FOR_POOL ? inflateRawSync : inflateOnPool)(bytes, inflateOptions(size)),
  deflateSync: (bytes, level) => deflateRawSync(bytes, deflateOptions(bytes.length, level)),
  deflate: (bytes, level) => deflateOnPool(bytes, deflateOptions(bytes.length, level)),
};
