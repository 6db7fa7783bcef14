import { type Bytes, copy } from '../../lib/bytes/bytes.js';
import {
  CHUNK_SIZE,
  type ReadOptions,
  type VirtualStream,
  lengthOfRead,
  readNow,
} from '../../lib/streams/virtual-stream.js';

/** Up to this size, the stream that checks an entry keeps it, so that reading on does not decode it again. */
const LARGEST_KEPT = 2 ** 24;

/** The entries that have been read to their end, and found whole. */
const whole = new WeakSet<object>();

/** A large entry. Its one CRC covers all of it, so before the first range is given, the entry is read through once. */
export class CheckedStream implements VirtualStream {
  readonly size: number;
  readonly #stream: VirtualStream;
  #kept: Bytes | undefined;
  /** Reads that come meanwhile wait for it, and do not check again. */
  #checking: Promise<unknown> | undefined;

  constructor(
    private readonly entry: object,
    stream: VirtualStream,
  ) {
    this.#stream = stream;
    this.size = this.#stream.size;
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    while (!options?.readsToEnd && this.#needsCheck(offset, length)) {
      // A check that another read began may end with that read's signal, so its failure is not this one's.
      if (this.#checking) await this.#checking.catch(() => {});
      else await (this.#checking = this.#check(options).finally(() => (this.#checking = undefined)));
    }
    return this.#fromKept(offset, length) ?? this.#stream.read(offset, length, options);
  }

  readSync(offset = 0, length?: number): Bytes {
    if (this.#needsCheck(offset, length)) {
      if (this.size <= LARGEST_KEPT) this.#kept = readNow(this.#stream);
      else for (let at = 0; at < this.size; at += CHUNK_SIZE) readNow(this.#stream, at, CHUNK_SIZE);
      whole.add(this.entry);
    }
    return this.#fromKept(offset, length) ?? readNow(this.#stream, offset, length);
  }

  close(): Promise<void> {
    this.#kept = undefined;
    return this.#stream.close();
  }

  #fromKept(offset: number, length: number | undefined): Bytes | undefined {
    return this.#kept && copy(this.#kept.subarray(offset, offset + lengthOfRead(this.size, offset, length)));
  }

  #needsCheck(offset: number, length: number | undefined): boolean {
    const count = lengthOfRead(this.size, offset, length);
    return count > 0 && count < this.size && !whole.has(this.entry);
  }

  async #check(options: ReadOptions | undefined): Promise<void> {
    if (this.size <= LARGEST_KEPT) this.#kept = await this.#stream.read(0, this.size, options);
    else for (let at = 0; at < this.size; at += CHUNK_SIZE) await this.#stream.read(at, CHUNK_SIZE, options);
    whole.add(this.entry);
  }
}
