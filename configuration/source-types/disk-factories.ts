// The factories of the source types that need a disk. A page that only mounts archives never loads them.
import { disk } from '#disk';
import { splitList } from '../grammar/attributes.js';
import { VfsError, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { displayUrl, isRemote } from '../../lib/paths/location.js';
import type { OptionValue, OptionValues } from '../../lib/plugins/options.js';
import type { SourceContext } from '../../lib/plugins/plugin.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { HardDiskSource } from '../../sources/hard-disk/hard-disk-source.js';
import { openMods } from '../../sources/mods/open-mods.js';
import type { BuiltInContext } from '../source-opener.js';
import { keysFor } from './public-keys.js';

function localPath(written: OptionValue, type: string, context: SourceContext): string {
  const path = context.resolvePath(String(written));
  if (!isRemote(path)) return path;
  const advice = 'Pack the folder and use Type="Storage", or mark the source with Platform="node".';
  throw new VfsError(
    'EINVAL',
    `The source type ${quote(type)} needs a folder on disk, and ${quote(displayUrl(path))} is a URL. ${advice}`,
  );
}

/** `Type="HardDisk"`. */
export function createHardDisk({ path, ...options }: OptionValues, context: SourceContext): FileSource {
  return new HardDiskSource(localPath(path, 'HardDisk', context), {
    ...options,
    name: context.name,
    onWarning: context.onWarning,
  });
}

/** `Type="Mods"`. With several folders, `Optional` excuses each one that is absent. */
export async function createMods(
  { path, loadOrder, publicKey, ...options }: OptionValues,
  context: BuiltInContext,
): Promise<FileSource> {
  const folders = splitList(path).map((folder) => localPath(folder, 'Mods', context));
  if (folders.length === 0) throw new VfsError('EINVAL', 'The attribute "Path" names no folder.');
  const present = folders.filter((folder) => unlessMissing(() => disk.fs.statSync(folder)));
  return openMods(context.optional && present.length > 0 ? present : folders, {
    ...context,
    ...options,
    publicKey: keysFor(publicKey, context),
    loadOrder: loadOrder === undefined ? undefined : localPath(loadOrder, 'Mods', context),
    game: await context.below(),
  });
}
