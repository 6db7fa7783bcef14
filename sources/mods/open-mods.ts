import { disk } from '#disk';
import { VfsError, quote } from '../../lib/errors.js';
import { cleanPath } from '../../lib/paths/path.js';
import { absolutePath, unlessMissing } from '../../io/disk/file-system.js';
import type { ModsOptions } from './mod-types.js';
import { ModsSource } from './mods-source.js';

function checkOptions({ manifest, readManifest }: ModsOptions): void {
  if (manifest !== undefined && (typeof manifest !== 'string' || cleanPath(manifest) === ''))
    throw new VfsError('EINVAL', '"manifest" is the path of a file in each mod, such as "mod.json".');
  if (readManifest !== undefined && typeof readManifest !== 'function')
    throw new VfsError('EINVAL', '"readManifest" is a function that takes the files of one mod.');
}

/** Mounts every archive and subfolder of the folders as a layer of its own. Each folder must exist. */
export async function openMods(
  from: string | URL | readonly (string | URL)[],
  options: ModsOptions,
): Promise<ModsSource> {
  checkOptions(options);
  // A mistyped key is the game's fault, and not each mod's.
  if (options.publicKey !== undefined)
    (await import('../../formats/jpak/signing/keys.js')).parsePublicKeys(options.publicKey);
  const folders = [from].flat().map(absolutePath);
  for (const path of folders) {
    const stats = unlessMissing(() => disk.fs.statSync(path));
    if (stats?.isDirectory()) continue;
    const [code, reason] = stats ? ['ENOTDIR', 'it is a file'] : ['ENOENT', 'there is no such folder'];
    throw new VfsError(code, `Cannot look for mods in ${quote(path)}: ${reason}.`, {
      path,
      source: options.name,
    });
  }
  const mods = new ModsSource(folders, options);
  await mods.rescan(options);
  return mods;
}
