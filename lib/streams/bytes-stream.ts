import { type Bytes, copy } from '../bytes/bytes.js';
import { type ReadOptions, type VirtualStream, lengthOfRead } from './virtual-stream.js';

/** A stream on bytes in memory. It keeps the array that it is given, and each read returns a copy. */
export class BytesStream implements VirtualStream {
  readonly size: number;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.size = bytes.length;
  }

  async read(offset?: number, length?: number, options?: ReadOptions): Promise<Bytes> {
    options?.signal?.throwIfAborted();
    return this.readSync(offset, length);
  }

  readSync(offset = 0, length?: number): Bytes {
    return copy(this.#bytes.subarray(offset, offset + lengthOfRead(this.size, offset, length)));
  }

  async close(): Promise<void> {}
}
