import { runtime } from '#runtime';
import { equalBytes, viewOf } from '../../lib/bytes/bytes.js';
import { BLOCK_SIZE } from '../block/block-stream.js';

/** Works out the checksums of bytes as they are written. */
export class Checksummer {
  private readonly checksums: number[] = [0];
  #filled = 0;

  add(chunk: Uint8Array): void {
    const { checksums } = this;
    for (let offset = 0; offset < chunk.length;) {
      if (this.#filled === BLOCK_SIZE) {
        checksums.push(0);
        this.#filled = 0;
      }
      const part = chunk.subarray(offset, offset + BLOCK_SIZE - this.#filled);
      checksums.push(runtime.crc32(part, checksums.pop()));
      this.#filled += part.length;
      offset += part.length;
    }
  }

  /** The blob's checksum, and the table to write after it, if it needs one. */
  finish(): { checksum: number; table?: Uint8Array } {
    if (this.checksums.length === 1) return { checksum: this.checksums[0] };
    const table = new Uint8Array(this.checksums.length * 4);
    const view = viewOf(table);
    this.checksums.forEach((checksum, index) => view.setUint32(index * 4, checksum, true));
    return { checksum: runtime.crc32(table), table };
  }
}

/** Whether a blob in memory, `size` bytes and then any table, has the checksums that it should. */
export function hasChecksums(stored: Uint8Array, size: number, expected: number): boolean {
  const checksummer = new Checksummer();
  checksummer.add(stored.subarray(0, size));
  const { checksum, table } = checksummer.finish();
  return checksum === expected && (!table || equalBytes(table, stored.subarray(size)));
}
