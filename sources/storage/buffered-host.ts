import { type Bytes, allocate, exact } from '../../lib/bytes/bytes.js';
import type { ByteRange, ReadOptions, VirtualStream } from '../../lib/streams/virtual-stream.js';

/** Long stretches are read into memory of this size, which the next ones use again. Fresh memory costs a page fault every 4 kB. */
const SLAB_SIZE = 2 ** 20;

/** A stream that may be able to read into given memory. */
interface Host extends VirtualStream {
  readInto?(target: Bytes, offset: number, options?: ReadOptions): Promise<Bytes>;
}

/** Bytes of the host that are in memory. */
interface Stretch {
  readonly offset: number;
  readonly bytes: Bytes;
}

/**
 * An archive's bytes as its format reads them. While a batch holds stretches of them in memory, reads are
 * answered from there. The format cannot tell, so a file in a batch is checked and decoded like any other.
 */
export class BufferedHost implements VirtualStream {
  readonly size: number;
  readonly nesting: VirtualStream['nesting'];
  readonly isRemote: boolean;
  readonly readSync: VirtualStream['readSync'];
  readonly preload: VirtualStream['preload'];
  /** For each batch, its stretches. */
  readonly #held = new Set<Stretch[]>();
  /** Those that are being read too. */
  #batches = 0;
  #spareSlabs: Bytes[] = [];

  constructor(private readonly host: Host) {
    this.size = host.size;
    this.nesting = host.nesting;
    this.isRemote = host.isRemote === true;
    this.readSync =
      host.readSync &&
      ((offset = 0, length) => this.#copyOf(offset, length) ?? host.readSync!(offset, length));
    this.preload = host.preload?.bind(host);
  }

  read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    const bytes = !options?.signal?.aborted && this.#copyOf(offset, length);
    return bytes ? Promise.resolve(bytes) : this.host.read(offset, length, options);
  }

  /** Whether all of a range is in memory. */
  has({ offset, length }: ByteRange): boolean {
    return this.#stretchWith(offset, length) !== undefined;
  }

  /** Reads ranges, which are in order, and keeps them until the returned function is called. */
  async hold(ranges: readonly ByteRange[], options: ReadOptions): Promise<() => void> {
    const slabs: Bytes[] = [];
    const read = async ({ offset, length }: ByteRange): Promise<Stretch> => {
      const fitsSlab = length > SLAB_SIZE / 4 && length <= SLAB_SIZE && offset + length <= this.size;
      if (!fitsSlab || !this.host.readInto)
        return { offset, bytes: exact(await this.host.read(offset, length, options)) };
      const slab = this.#spareSlabs.pop() ?? allocate(SLAB_SIZE);
      slabs.push(slab);
      return { offset, bytes: await this.host.readInto(slab.subarray(0, length), offset, options) };
    };
    const release = (): void => {
      if (--this.#batches === 0) this.#spareSlabs = [];
    };
    this.#batches++;
    try {
      const stretches = await Promise.all(ranges.map(read));
      this.#held.add(stretches);
      return () => {
        this.#held.delete(stretches);
        this.#spareSlabs.push(...slabs);
        release();
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  close(): Promise<void> {
    return this.host.close();
  }

  #copyOf(offset: number, length = 0): Bytes | undefined {
    const stretch = length > 0 ? this.#stretchWith(offset, length) : undefined;
    return stretch?.bytes.slice(offset - stretch.offset, offset - stretch.offset + length);
  }

  #stretchWith(offset: number, length: number): Stretch | undefined {
    for (const stretches of this.#held) {
      for (const stretch of stretches) {
        if (offset < stretch.offset) break;
        if (offset + length <= stretch.offset + stretch.bytes.length) return stretch;
      }
    }
    return undefined;
  }
}
