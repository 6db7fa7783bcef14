// pako is as large as a third of the rest, so a page loads it only for synchronous reads, many small ones, and writes.
import { VfsError } from '../../errors.js';
import type { Zlib } from '../contracts.js';

/** Below this many bytes of output, pako is done before a `DecompressionStream` is set up. */
const SMALLEST_FOR_NATIVE = 32 * 1024;
/** After so many of those, pako is worth its download. */
const MOST_SMALL_FOR_NATIVE = 200;

let smallOnes = 0;
let inflater: typeof import('./pako-inflate.js') | undefined;
let compressor: typeof import('./compressor.js') | undefined;

function notLoaded(): never {
  throw new VfsError('ERR_VFS_NOT_SYNC', 'Deflate is not loaded yet. Await the call, or preload() first.');
}

async function prepareSync(): Promise<void> {
  inflater ??= await import('./pako-inflate.js');
}

async function prepareToDeflate(): Promise<void> {
  // What a page has written, it can read back synchronously.
  if (!compressor) [compressor] = await Promise.all([import('./compressor.js'), prepareSync()]);
}

const inflateSync: Zlib['inflateSync'] = (bytes, size) => (inflater ?? notLoaded()).inflateInto(bytes, size);
const deflateSync: Zlib['deflateSync'] = (bytes, level) =>
  (compressor ?? notLoaded()).deflateRaw(bytes, { level });

async function inflateNatively(bytes: Uint8Array, size: number): Promise<Uint8Array> {
  const { readable, writable } = new DecompressionStream('deflate-raw');
  const writer = writable.getWriter();
  const reader = readable.getReader();
  // The stream inflates all of a piece before it is read from, so small pieces bound what a bomb can take.
  const feed = async (): Promise<void> => {
    for (let at = 0; at < bytes.length; at += 65536)
      await writer.write(bytes.subarray(at, at + 65536) as Uint8Array<ArrayBuffer>);
    await writer.close();
  };
  // The reader meets the same failure.
  feed().catch(() => {});
  const output = new Uint8Array(size);
  let filled = 0;
  for (let step = await reader.read(); !step.done; step = await reader.read()) {
    if (filled + step.value.length > size) throw new Error('The data is longer than declared.');
    output.set(step.value, filled);
    filled += step.value.length;
  }
  return output.subarray(0, filled);
}

export const zlib: Zlib = {
  prepareSync,
  inflateSync,
  prepareToDeflate,
  mayShrink: (block) => (compressor ?? notLoaded()).mayShrink(block),
  deflateSync,

  async inflate(bytes, size) {
    if (size < SMALLEST_FOR_NATIVE && ++smallOnes === MOST_SMALL_FOR_NATIVE) prepareSync().catch(() => {});
    try {
      if (!inflater || size >= SMALLEST_FOR_NATIVE) return await inflateNatively(bytes, size);
    } catch {
      // pako has the last word: older browsers lack the native format, and all refuse padding that zlib accepts.
      await prepareSync();
    }
    return inflateSync(bytes, size);
  },

  async deflate(bytes, level) {
    await prepareToDeflate();
    return deflateSync(bytes, level);
  },
};
