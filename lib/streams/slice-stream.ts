import type { Bytes } from '../bytes/bytes.js';
import {
  CLOSED_AT_ONCE,
  type ReadOptions,
  type VirtualStream,
  expectLength,
  lengthOfRead,
  readNow,
} from './virtual-stream.js';

/** A byte range of a host stream. Closing it leaves the host open, since all entries of an archive share that. */
export class SliceStream implements VirtualStream {
  constructor(
    private readonly host: VirtualStream,
    private readonly start: number,
    readonly size: number,
  ) {}

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    const count = lengthOfRead(this.size, offset, length);
    return expectLength(
      await this.host.read(this.start + Math.min(offset, this.size), count, options),
      count,
    );
  }

  readSync(offset = 0, length?: number): Bytes {
    const count = lengthOfRead(this.size, offset, length);
    return expectLength(readNow(this.host, this.start + Math.min(offset, this.size), count), count);
  }

  close(): Promise<void> {
    return CLOSED_AT_ONCE;
  }
}
