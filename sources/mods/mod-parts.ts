// A mod in parts is a head, `x.jpak`, and files `x-<hash>.bin` beside it. The parts are no mods of their own.
import { disk } from '#disk';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { Part } from '../../lib/plugins/publishing.js';
import type { Warning } from '../../lib/source-values.js';
import { stemOf as stemOfPart } from '../../formats/jpak/parts/part-list.js';
import { eventualRealPath, unlessMissing } from '../../io/disk/file-system.js';
import { missingPart, wrongPart } from '../../io/parts.js';
import { StorageSource } from '../storage/storage-source.js';

/** Whether a file's name is that of a part. */
export const isPart = (name: string): boolean => stemOfPart(name) !== undefined;

/** Empty for all but a mod in parts. */
export const partsOf = (source: FileSource | undefined): readonly Part[] =>
  (source instanceof StorageSource && source.info.parts) || [];

/** A head opens without its parts. It would then hide the game's files, and fail in their place. */
export function assertPartsBeside(head: string, source: FileSource): void {
  const parts = partsOf(source);
  if (parts.length === 0) return;
  const folder = disk.path.dirname(eventualRealPath(disk.fs, head));
  for (const part of parts) {
    const path = disk.path.join(folder, part.name);
    const stats = unlessMissing(() => disk.fs.statSync(path));
    if (!stats) throw missingPart(path, undefined);
    if (stats.size !== PART_SIGNATURE.length + part.size) throw wrongPart(path, part, stats.size);
  }
}

/** The names in a folder, less the parts that lie beside a file that is named like their head, loaded or not. */
export function withoutOwnedParts(names: readonly string[]): string[] {
  const stems = new Set(
    names.flatMap((name) => [...name.matchAll(/\.|$/g)].map(({ index }) => name.slice(0, index))),
  );
  return names.filter((name) => !stems.has(stemOfPart(name)!));
}

/** One warning for each set of parts that no mod reads. A head may have been renamed, and still names its parts. */
export function warnOfLooseParts(
  parts: readonly { path: string }[],
  mods: readonly { source?: FileSource }[],
): Warning[] {
  const seen = new Set(mods.map(({ source }) => stemOfPart(partsOf(source)[0]?.name ?? '')));
  return parts.flatMap(({ path }) => {
    const name = disk.path.basename(path);
    const stem = stemOfPart(name);
    if (seen.has(stem)) return [];
    seen.add(stem);
    const advice = 'Put that beside it, or remove the parts.';
    return {
      message: `${quote(name)} is a part of a mod whose ${quote(`${stem}.jpak`)} is missing. ${advice}`,
      path,
    };
  });
}
