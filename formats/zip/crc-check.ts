import { runtime } from '#runtime';
import { corrupt } from '../../lib/errors.js';
import { PAUSE, type Steps } from '../../lib/streams/steps.js';

/** A few milliseconds of work where the CRC is not native. */
const BYTES_PER_TURN = 2 ** 22;

/** Follows an entry's contents from their start, and fails at their end if the CRC is not the directory's. */
export class CrcCheck {
  /** How many bytes it has seen. */
  position = 0;
  private crc = 0;

  constructor(private readonly entry: { size: number; checksum: number | undefined }) {}

  /** A failure leaves the check as it was, so that reading the same bytes again fails again. */
  add(bytes: Uint8Array): void {
    const { size, checksum } = this.entry;
    const crc = runtime.crc32(bytes, this.crc);
    if (this.position + bytes.length === size && crc !== (checksum ?? crc))
      throw corrupt('It fails its CRC check');
    this.crc = crc;
    this.position += bytes.length;
  }

  /** Adds what it has not seen of the bytes at `offset`, unless a gap lies before them. */
  *follow(bytes: Uint8Array, offset: number): Steps<void> {
    if (offset === this.position && bytes.length <= BYTES_PER_TURN) return this.add(bytes);
    const end = offset + bytes.length;
    while (offset <= this.position && this.position < end) {
      const start = this.position - offset;
      this.add(bytes.subarray(start, start + BYTES_PER_TURN));
      if (this.position < end) yield PAUSE;
    }
  }
}
