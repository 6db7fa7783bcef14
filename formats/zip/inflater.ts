import { ZStream, Z_BUF_ERROR, Z_NO_FLUSH, Z_OK, Z_STREAM_END, zlibInflate, zlibInflateInit2 } from 'pako';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import type { Decompressor } from './codecs.js';

/** zlib's way to ask for no header and a 32 KiB window. */
const RAW_WINDOW = -15;

/** Deflate in pieces, on every platform: Node's own zlib cannot stream synchronously. */
export class Inflater implements Decompressor {
  hasEnded = false;
  private readonly stream = new ZStream();

  constructor() {
    zlibInflateInit2(this.stream, RAW_WINDOW);
  }

  feed(input: Uint8Array): void {
    Object.assign(this.stream, { input, next_in: 0, avail_in: input.length });
  }

  decompress(output: Bytes): number {
    const { stream } = this;
    Object.assign(stream, { output, next_out: 0, avail_out: output.length });
    const status = zlibInflate(stream, Z_NO_FLUSH);
    this.hasEnded = status === Z_STREAM_END;
    if (this.hasEnded || status === Z_OK || status === Z_BUF_ERROR) return stream.next_out;
    throw corrupt(`It cannot be inflated (${stream.msg})`);
  }
}
