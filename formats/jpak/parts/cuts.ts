// Where the parts of a fresh build are cut. Filling each part to the brim would let one file that grows move every
// later cut. So each file has a rank that only its path decides, and a run of files that is too long for a part is cut
// before its highest, again and again. An edit then changes only the run that holds it.
import { runtime } from '#runtime';
import { encodeText } from '../../../lib/bytes/bytes.js';
import type { PackItem } from '../../../lib/plugins/archive-format.js';

/** At most what the built-in filters, checksums and signing add to a file that does not shrink. */
const storedAtMost = (size: number): number => size + 28 + Math.floor(size / 512);

/** The files that begin a part. It goes by their plain sizes, which are known before any is read. */
export function filesThatBeginParts(files: readonly PackItem[], capacity: number): Set<PackItem> {
  const cuts = new Set<PackItem>();
  /** The files that no higher one has followed yet, highest first. Each is the highest from the one before it on. */
  const peaks: { file: PackItem; rank: number; start: number }[] = [];
  let position = 0;
  const endRunsBelow = (rank: number): void => {
    while (peaks.length > 0 && peaks.at(-1)!.rank < rank) {
      const { file } = peaks.pop()!;
      if (position - (peaks.at(-1)?.start ?? 0) > capacity) cuts.add(file);
    }
  };
  for (const file of files) {
    const rank = runtime.crc32(encodeText(file.path));
    endRunsBelow(rank);
    peaks.push({ file, rank, start: position });
    position += storedAtMost(file.size);
  }
  endRunsBelow(Infinity);
  return cuts;
}
