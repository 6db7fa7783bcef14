import { ZStream, zlibInflate, zlibInflateInit2, zlibInflateReset } from 'pako';
import { VfsError } from '../../errors.js';
import type { Zlib } from '../contracts.js';

const RAW_WINDOW = -15;
const FINISH = 4;
const STREAM_END = 1;

/** From this many bytes of output on, `DecompressionStream` repays what it costs to set up. */
const SMALLEST_FOR_NATIVE = 32 * 1024;

let inflater: ZStream | undefined;
let compressor: typeof import('pako/browser/deflate') | undefined;

const tooLong = (): Error => new Error('The data does not end within its declared size.');

function inflateSync(bytes: Uint8Array, size: number): Uint8Array {
  if (inflater) zlibInflateReset(inflater);
  else zlibInflateInit2((inflater = new ZStream()), RAW_WINDOW);
  const output = new Uint8Array(size);
  Object.assign(inflater, { input: bytes, next_in: 0, avail_in: bytes.length });
  Object.assign(inflater, { output, next_out: 0, avail_out: size });
  const status = zlibInflate(inflater, FINISH);
  Object.assign(inflater, { input: null, output: null });
  if (status !== STREAM_END) throw inflater.msg ? new Error(inflater.msg) : tooLong();
  return output.subarray(0, inflater.next_out);
}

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
    if (filled + step.value.length > size) throw tooLong();
    output.set(step.value, filled);
    filled += step.value.length;
  }
  return output.subarray(0, filled);
}

async function inflate(bytes: Uint8Array, size: number): Promise<Uint8Array> {
  if (size < SMALLEST_FOR_NATIVE) return inflateSync(bytes, size);
  // pako has the last word: older browsers lack the native format, and all refuse padding that zlib accepts.
  return inflateNatively(bytes, size).catch(() => inflateSync(bytes, size));
}

function deflateSync(bytes: Uint8Array, level: number): Uint8Array {
  if (compressor) return compressor.deflateRaw(bytes, { level });
  throw new VfsError('ERR_VFS_NOT_SYNC', 'The compressor is not loaded yet. Await a write first.');
}

export const zlib: Zlib = {
  inflateSync,
  inflate,
  deflateSync,
  async deflate(bytes, level) {
    compressor ??= await import('pako/browser/deflate');
    return deflateSync(bytes, level);
  },
};
