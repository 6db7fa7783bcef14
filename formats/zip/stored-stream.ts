import { type Bytes, copy } from '../../lib/bytes/bytes.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { SteppedStream } from '../../lib/streams/stepped-stream.js';
import { type Steps, reading } from '../../lib/streams/steps.js';
import { LARGEST_SMALL_ENTRY } from './codecs.js';
import { CrcCheck } from './crc-check.js';
import type { ZipEntry } from './zip-entry.js';

/** Up to this size, copying the data from behind its header costs less than a second read. */
const LARGEST_COPIED = 2 ** 13;

/** An entry that is neither compressed nor encrypted. Any range of a large one is read directly. */
export class StoredStream extends SteppedStream {
  private start: number | undefined;
  /** All of a small entry, checked, once a part of it has been asked for. */
  private held: Bytes | undefined;
  private check: CrcCheck | undefined;
  /** How far the asynchronous reads that were started reach without a gap. */
  private reach = 0;

  constructor(
    private readonly entry: ZipEntry,
    private readonly archive: VirtualStream,
  ) {
    super(entry.size);
  }

  override close(): Promise<void> {
    this.held = undefined;
    return super.close();
  }

  /** Only reads that carry the CRC forward need an order. */
  protected takesTurn(offset: number, count: number): boolean {
    if (this.size <= LARGEST_SMALL_ENTRY) return true;
    if (offset > Math.max(this.reach, this.check?.position ?? 0)) return false;
    this.reach = offset + count;
    return true;
  }

  protected *steps(offset: number, count: number): Steps<Bytes> {
    const { entry, archive, size } = this;
    if (count < size && size <= LARGEST_SMALL_ENTRY) {
      const held = (this.held ??= yield* this.steps(0, size));
      return copy(held.subarray(offset, offset + count));
    }
    let bytes: Bytes;
    if (count === size && size <= LARGEST_COPIED) {
      const record = yield reading(archive, entry.offset, entry.headerSize + size);
      const start = entry.measureHeader(record);
      bytes = copy(record.subarray(start, start + size));
    } else {
      this.start ??=
        entry.offset + entry.measureHeader(yield reading(archive, entry.offset, entry.headerSize));
      bytes = yield reading(archive, this.start + offset, count);
    }
    const startsOver = count === size || (offset === 0 && this.check?.position === size);
    if (!this.check || startsOver) this.check = new CrcCheck(entry);
    yield* this.check.follow(bytes, offset);
    return bytes;
  }
}
