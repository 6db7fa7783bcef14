import { disk } from '#disk';
import { VfsError, quote } from '../../lib/errors.js';
import { cleanPath } from '../../lib/paths/path.js';
import { absolutePath, unlessMissing } from '../../io/disk/file-system.js';
import { resolveLimits } from '../../lib/limits.js';
import { isFileSource } from '../../lib/services/source-facts.js';
import { isLocation } from '../storage/open-storage.js';
import { LOAD_ORDER_FILE, OrderFile } from './choices/order-file.js';
import { DiskModFolder } from './folders/disk-mod-folder.js';
import type { ModFolder } from './folders/mod-folder.js';
import { SourceModFolder } from './folders/source-mod-folder.js';
import type { ModsFolder, ModsOptions } from './mod-types.js';
import { ModsSource } from './mods-source.js';

function checkOptions({ manifest, readManifest }: ModsOptions): void {
  if (manifest !== undefined && (typeof manifest !== 'string' || cleanPath(manifest) === ''))
    throw new VfsError('EINVAL', '"manifest" is the path of a file in each mod, such as "mod.json".');
  if (readManifest !== undefined && typeof readManifest !== 'function')
    throw new VfsError('EINVAL', '"readManifest" is a function that takes the files of one mod.');
}

function diskFolderAt(location: string | URL, { name, optional }: ModsOptions): ModFolder {
  const path = absolutePath(location);
  const stats = unlessMissing(() => disk.fs.statSync(path));
  if (stats ? stats.isDirectory() : optional) return new DiskModFolder(path);
  const [code, reason] = stats ? ['ENOTDIR', 'it is a file'] : ['ENOENT', 'there is no such folder'];
  throw new VfsError(code, `Cannot look for mods in ${quote(path)}: ${reason}.`, { path, source: name });
}

function folderFor(from: ModsFolder, options: ModsOptions): ModFolder {
  if (isFileSource(from)) return new SourceModFolder(from);
  if (!from || isLocation(from)) return diskFolderAt(from, options);
  throw new VfsError('EINVAL', 'Mods lie in a folder or a FileSource. If the source is a promise, await it.');
}

/** Folders that are optional come and go, so of those the first that has a load order keeps it. */
function orderFileFor(
  folders: ModFolder[],
  { loadOrder, optional, limits }: ModsOptions,
): OrderFile | undefined {
  if (loadOrder !== undefined) {
    const path = absolutePath(loadOrder);
    return new OrderFile(
      new DiskModFolder(disk.path.dirname(path)),
      disk.path.basename(path),
      resolveLimits(limits),
    );
  }
  const folder = folders.find((one) => optional && one.names().includes(LOAD_ORDER_FILE)) ?? folders[0];
  return folder && new OrderFile(folder, LOAD_ORDER_FILE, resolveLimits(limits));
}

/** Mounts every archive and subfolder of the folders as a layer of its own. Each folder must exist. */
export async function openMods(
  from: ModsFolder | readonly ModsFolder[],
  options: ModsOptions,
): Promise<ModsSource> {
  checkOptions(options);
  // A mistyped key is the game's fault, and not each mod's.
  if (options.publicKey !== undefined)
    (await import('../../formats/jpak/signing/keys.js')).parsePublicKeys(options.publicKey);
  const folders = [from].flat().map((one) => folderFor(one, options));
  const mods = new ModsSource({ folders, orderFile: orderFileFor(folders, options) }, options);
  await mods.rescan(options);
  return mods;
}
