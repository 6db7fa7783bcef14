// libarchive checks no CRC of gzip, and `DecompressionStream` takes neither padding nor a second member everywhere.
import { ZStream, zlibInflate, zlibInflateInit2, zlibInflateReset } from 'pako';

const GZIP_WINDOW = 16 + 15;
const [NO_FLUSH, OK, STREAM_END] = [0, 0, 1] as const;
const PIECE = 2 ** 18;

/** The contents of all members, piece by piece. Zeros may follow the last, as they do when a tar is written to a pipe. */
export function* gunzip(bytes: Uint8Array): Generator<Uint8Array> {
  const stream = new ZStream();
  zlibInflateInit2(stream, GZIP_WINDOW);
  Object.assign(stream, { input: bytes, next_in: 0, avail_in: bytes.length });
  const end = bytes.findLastIndex((byte) => byte !== 0) + 1;
  for (let output = new Uint8Array(); ;) {
    if (output.length === 0) output = new Uint8Array(PIECE);
    Object.assign(stream, { output, next_out: 0, avail_out: output.length });
    const status = zlibInflate(stream, NO_FLUSH);
    if (status !== OK && status !== STREAM_END) throw new Error(stream.msg || 'it is cut short');
    if (stream.next_out > 0) yield output.subarray(0, stream.next_out);
    output = output.subarray(stream.next_out);
    if (status === OK) continue;
    if (stream.next_in >= end) return;
    zlibInflateReset(stream);
  }
}
