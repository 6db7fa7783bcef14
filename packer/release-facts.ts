// What a tool that builds releases must know, and the public API does not tell.
import { placeParts } from '../io/parts.js';
import { overlapping } from '../lib/bytes/spans.js';
import { formatPath } from '../lib/paths/path.js';
import { allEntriesOf } from '../lib/services/stored-entry.js';
import type { StorageSource } from '../sources/storage/storage-source.js';

export { publicKeyOf } from '../formats/jpak/signing/keys.js';

/** By the name of each part of an archive, the paths of the files that lie in it. A part of deltas has none. */
export function filesByPart(storage: StorageSource): Map<string, string[]> {
  const { parts = [], size } = storage.info;
  const placed = placeParts(parts, size);
  const paths = new Map(parts.map(({ name }) => [name, [] as string[]]));
  for (const { type, path, found } of allEntriesOf(storage)) {
    if (type !== 'file') continue;
    const { offset, length } = storage.archive.index.rangeOf(found!)!;
    for (const { name } of overlapping(placed, { start: offset, end: offset + length }))
      paths.get(name)!.push(formatPath(path));
  }
  return paths;
}
