import type { OlderFile, OlderVersion } from '../../formats/jpak/publish-job.js';
import { VfsError } from '../../lib/errors.js';
import { labelOf } from '../../lib/services/source-facts.js';
import { lineageOf } from '../../sources/patches/lineage.js';
import { hashFiles } from '../input/hash-files.js';
import { takeInventory } from '../input/inventory.js';
import { type InputOptions, type SourceInput, withInput } from '../input/open-input.js';

/** Runs `use` with the versions that `deltaFrom` names open. */
export function withOlderVersions<T>(
  [first, ...rest]: readonly SourceInput[],
  options: InputOptions,
  use: (versions: OlderVersion[]) => Promise<T>,
): Promise<T> {
  if (first === undefined) return use([]);
  return withInput(first, options, async (source) => {
    if (lineageOf(source).baseId !== undefined)
      throw new VfsError('EINVAL', `${labelOf(source)} is a patch, and "deltaFrom" takes whole versions.`);
    const files = new Map<string, OlderFile>();
    for (const [item, hash] of await hashFiles(takeInventory(source, { warn: () => {} }), options))
      files.set(item.path, { hash, open: () => item.open() });
    return withOlderVersions(rest, options, (others) => use([files, ...others]));
  });
}
