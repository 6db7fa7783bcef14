import type { Bytes } from '../../lib/bytes/bytes.js';
import { drain } from '../../lib/streams/drain.js';
import {
  CHUNK_SIZE,
  type ReadOptions,
  type VirtualStream,
  lengthOfRead,
  readAndClose,
  readNow,
} from '../../lib/streams/virtual-stream.js';

/** The entries that have been read to their end, and found whole. */
const whole = new WeakSet<object>();

/** A large entry. Its one CRC covers all of it, so before the first range is given, the entry is read through once. */
export class CheckedStream implements VirtualStream {
  readonly size: number;
  readonly #stream: VirtualStream;
  /** Reads that come meanwhile wait for it, and do not check again. */
  #checking: Promise<unknown> | undefined;

  constructor(
    private readonly entry: object,
    private readonly open: () => VirtualStream,
  ) {
    this.#stream = open();
    this.size = this.#stream.size;
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    while (!options?.readsToEnd && this.#needsCheck(offset, length)) {
      if (this.#checking) await this.#checking;
      else await this.#check(options);
    }
    return this.#stream.read(offset, length, options);
  }

  readSync(offset = 0, length?: number): Bytes {
    if (this.#needsCheck(offset, length)) {
      readAndClose(this.open(), (stream) => {
        for (let at = 0; at < this.size; at += CHUNK_SIZE) readNow(stream, at, CHUNK_SIZE);
      });
      whole.add(this.entry);
    }
    return readNow(this.#stream, offset, length);
  }

  close(): Promise<void> {
    return this.#stream.close();
  }

  #needsCheck(offset: number, length: number | undefined): boolean {
    const count = lengthOfRead(this.size, offset, length);
    return count > 0 && count < this.size && !whole.has(this.entry);
  }

  async #check(options: ReadOptions | undefined): Promise<void> {
    const checking = drain(this.open(), options)
      .then(() => void whole.add(this.entry))
      .finally(() => (this.#checking = undefined));
    this.#checking = checking.catch(() => {});
    await checking;
  }
}
