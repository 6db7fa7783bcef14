import { BLOCK_SIZE } from '../../../filters/block/block-stream.js';
import { hexAt } from '../../../lib/bytes/hex.js';
import { corrupt } from '../../../lib/errors.js';
import type { JpakIndex } from '../jpak-index.js';
import { FIRST_CHAIN, HASH_SIZE } from '../layout.js';

/** The section `tabl`: by entry, the SHA-256 of its table of block hashes, for those that have one. */
export function tableRootsOf({ sections, table, chains }: JpakIndex): Map<number, string> {
  const section = sections.get('tabl')?.[0] ?? new Uint8Array();
  const roots = new Map<number, string>();
  for (let number = 1; number < table.count; number++) {
    if (table.sizes.get(number) <= BLOCK_SIZE || !chains[table.kinds.get(number) - FIRST_CHAIN]?.hashed)
      continue;
    if (roots.size * HASH_SIZE + HASH_SIZE > section.length)
      throw corrupt('The index lacks the hash of a table');
    roots.set(number, hexAt(section, roots.size * HASH_SIZE, HASH_SIZE));
  }
  return roots;
}
