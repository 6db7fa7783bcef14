import { ZStream, zlibInflate, zlibInflateInit2, zlibInflateReset } from 'pako';

const RAW_WINDOW = -15;
const FINISH = 4;
const STREAM_END = 1;

let stream: ZStream | undefined;

/** Inflates raw deflate into `size` bytes. pako's own calls would grow their output without bound. */
export function inflateInto(bytes: Uint8Array, size: number): Uint8Array {
  if (stream) zlibInflateReset(stream);
  else zlibInflateInit2((stream = new ZStream()), RAW_WINDOW);
  const output = new Uint8Array(size);
  Object.assign(stream, { input: bytes, next_in: 0, avail_in: bytes.length });
  Object.assign(stream, { output, next_out: 0, avail_out: size });
  const status = zlibInflate(stream, FINISH);
  Object.assign(stream, { input: null, output: null });
  if (status !== STREAM_END) throw new Error(stream.msg || 'The data does not end within its declared size.');
  return output.subarray(0, stream.next_out);
}
