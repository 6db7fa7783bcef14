import { type Bytes, allocate } from '../../lib/bytes/bytes.js';

const SLAB_SIZE = 4 * 2 ** 20;
const LARGEST_PIECE = SLAB_SIZE / 4;

/**
 * Memory for pieces that are given back in the order in which they were taken. A new array for every file would cost
 * a page fault for every 4 KiB, and have the whole heap collected for every 64 MiB.
 */
export class Slabs {
  /** Oldest first. */
  readonly #inUse: Bytes[] = [];
  readonly #free: Bytes[] = [];
  #filled = Infinity;

  take(length: number): Bytes {
    if (length > LARGEST_PIECE) return allocate(length);
    if (this.#filled + length > SLAB_SIZE) {
      this.#inUse.push(this.#free.pop() ?? allocate(SLAB_SIZE));
      this.#filled = 0;
    }
    this.#filled += length;
    return this.#inUse.at(-1)!.subarray(this.#filled - length, this.#filled);
  }

  /** Gives back a piece, and all that were taken before it. */
  release(piece: Bytes): void {
    if (piece.length > LARGEST_PIECE) return;
    while (this.#inUse[0].buffer !== piece.buffer) this.#free.push(this.#inUse.shift()!);
  }
}
