import { digest } from '#digest';
import { BLOCK_SIZE } from '../../../filters/block/block-stream.js';
import type { Bytes } from '../../../lib/bytes/bytes.js';
import { fromHex } from '../../../lib/bytes/hex.js';

/** The table of a file's block hashes, and its own hash. */
export interface HashTable {
  table: Bytes;
  root: string;
}

/** Works out that table as a file goes by. */
export class BlockHasher {
  readonly #hashes: string[] = [];

  /** Every chunk but the last is a whole number of blocks. */
  async add(chunk: Uint8Array): Promise<void> {
    for (let at = 0; at < chunk.length; at += BLOCK_SIZE)
      this.#hashes.push(await digest.sha256(chunk.subarray(at, at + BLOCK_SIZE) as Bytes));
  }

  /** `undefined` for a file of one block, which has no table. */
  async finish(): Promise<HashTable | undefined> {
    if (this.#hashes.length < 2) return undefined;
    const table = fromHex(this.#hashes.join(''));
    return { table, root: await digest.sha256(table) };
  }
}
