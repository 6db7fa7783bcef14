import { digest } from '#digest';
import { PART_SIGNATURE } from '../../../lib/bytes/signatures.js';
import { codeOf, messageOf, quote } from '../../../lib/errors.js';
import type { Part } from '../../../lib/plugins/publishing.js';
import { drain } from '../../../lib/streams/drain.js';
import { SliceStream } from '../../../lib/streams/slice-stream.js';
import type { ReadOptions } from '../../../lib/streams/virtual-stream.js';
import type { JpakIndex } from '../jpak-index.js';
import { partName, stemOf } from './part-list.js';

/** Reads the parts of an archive that `picks` does. Gives what is wrong with each that is missing, or is not what its name says. */
export async function damagedParts(
  index: JpakIndex,
  options: ReadOptions,
  picks: (part: Part) => boolean = () => true,
): Promise<Map<Part, string>> {
  const problems = new Map<Part, string>();
  let end = index.archive.size;
  for (const part of index.parts ?? []) {
    const start = end;
    end += part.size;
    if (!picks(part)) continue;
    const hasher = await digest.createSha256();
    hasher.update(PART_SIGNATURE);
    try {
      await drain(new SliceStream(index.data, start, part.size), options, (chunk) => hasher.update(chunk));
      if (partName(stemOf(part.name)!, hasher.finish()) !== part.name)
        problems.set(part, `The part ${quote(part.name)} does not hold what its name says. Upload it again.`);
    } catch (error) {
      if (codeOf(error) !== 'ERR_VFS_CORRUPT') throw error;
      problems.set(part, messageOf(error));
    }
  }
  return problems;
}
