// To tell which files of a new version a cache holds takes their hashes. A player who holds little of a large game
// would spend more on all of those than they save, so each block of them is fetched only if it is likely to pay.
import { BLOCK_SIZE } from '../../filters/block/block-stream.js';
import type { JpakEntry, JpakIndex } from '../../formats/jpak/jpak-index.js';
import { HASH_SIZE } from '../../formats/jpak/layout.js';
import { type StoredContent, recordedContents } from '../contents.js';
import type { ReadOptions } from '../../lib/streams/virtual-stream.js';

type Blobs = readonly JpakEntry[][];

const blockOf = ({ number }: JpakEntry): number => Math.floor((number * HASH_SIZE) / BLOCK_SIZE);

/** Files that agree in this are most likely the same, also after their folder was renamed. */
const lookOf = ({ index, number, size }: JpakEntry): string =>
  `${size} ${(index as JpakIndex).table.name(number)}`;

function worthwhileBlocks(index: JpakIndex, lacking: Blobs, held: Blobs): Set<number> {
  const end = index.table.count * HASH_SIZE;
  const all = Array.from({ length: Math.ceil(end / BLOCK_SIZE) }, (_, block) => block);
  // A signed version has fetched them already.
  if (index.isVerified) return new Set(held.length > 0 ? all : []);
  const costs = all.map((block) => Math.min(BLOCK_SIZE, end - block * BLOCK_SIZE));
  const savings = all.map(() => 0);
  const heldLooks = held.map((blob) => blob.map(lookOf));
  const isMatched = new Map(heldLooks.flat().map((look) => [look, false]));
  for (const file of lacking.flat()) {
    const look = lookOf(file);
    if (!isMatched.has(look)) continue;
    isMatched.set(look, true);
    savings[blockOf(file)] += file.size;
  }
  const paying = new Set(all.filter((block) => savings[block] > costs[block]));
  // What has been renamed, or is a delta's base, may serve a file of any block.
  const unmatched = held.filter((_, at) => !heldLooks[at].some((look) => isMatched.get(look)));
  const elsewhere = unmatched.reduce((sum, [file]) => sum + file.size, 0);
  const loss = all.reduce((sum, block) => (paying.has(block) ? sum : sum + costs[block] - savings[block]), 0);
  return elsewhere > loss ? new Set(all) : paying;
}

/**
 * Those of the `lacking` blobs whose hashes are worth fetching, given the `held` ones that might serve them. With
 * `offline`, the same index with no server behind it, only the hashes that the cache has are used.
 */
export async function worthwhileContents(
  index: JpakIndex,
  lacking: Blobs,
  held: Blobs,
  options: ReadOptions,
  offline?: JpakIndex,
): Promise<StoredContent[]> {
  const blocks = worthwhileBlocks(index, lacking, held);
  if (blocks.size === 0) return [];
  const stream = (offline ?? index).openHashes();
  const hashes = new Uint8Array(stream.size);
  await Promise.all(
    [...blocks].map((block) =>
      stream.read(block * BLOCK_SIZE, BLOCK_SIZE, options).then(
        (bytes) => hashes.set(bytes, block * BLOCK_SIZE),
        (error) => (offline ? blocks.delete(block) : Promise.reject(error)),
      ),
    ),
  );
  const known = lacking.map((files) => files.filter((file) => blocks.has(blockOf(file))));
  return recordedContents(index, known, hashes);
}
