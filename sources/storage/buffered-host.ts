import { type Bytes, copy } from '../../lib/bytes/bytes.js';
import type { ByteRange, ReadOptions, VirtualStream } from '../../lib/streams/virtual-stream.js';

/** Bytes of the host that are in memory. */
interface Stretch {
  readonly offset: number;
  readonly bytes: Bytes;
}

/**
 * An archive's bytes as its format reads them. While a batch holds stretches of them in memory, async reads are
 * answered from there. The format cannot tell, so a file in a batch is checked and decoded like any other.
 */
export class BufferedHost implements VirtualStream {
  readonly size: number;
  readonly nesting: VirtualStream['nesting'];
  readonly readSync: VirtualStream['readSync'];
  readonly preload: VirtualStream['preload'];
  /** For each batch, its stretches. */
  readonly #held = new Set<Stretch[]>();

  constructor(private readonly host: VirtualStream) {
    this.size = host.size;
    this.nesting = host.nesting;
    this.readSync = host.readSync?.bind(host);
    this.preload = host.preload?.bind(host);
  }

  read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    const bytes = length! > 0 && !options?.signal?.aborted && this.find(offset, length!);
    return bytes ? Promise.resolve(copy(bytes)) : this.host.read(offset, length, options);
  }

  /** A view on a range, if all of it is in memory. */
  find(offset: number, length: number): Uint8Array | undefined {
    for (const stretches of this.#held) {
      for (const stretch of stretches) {
        const start = offset - stretch.offset;
        if (start < 0) break;
        if (start + length <= stretch.bytes.length) return stretch.bytes.subarray(start, start + length);
      }
    }
    return undefined;
  }

  /** Reads ranges, which are in order, and keeps them until the returned function is called. */
  async hold(ranges: readonly ByteRange[], options: ReadOptions): Promise<() => void> {
    const stretches = await Promise.all(
      ranges.map(async ({ offset, length }) => ({
        offset,
        bytes: await this.host.read(offset, length, options),
      })),
    );
    this.#held.add(stretches);
    return () => void this.#held.delete(stretches);
  }

  close(): Promise<void> {
    return this.host.close();
  }
}
