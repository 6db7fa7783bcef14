// Opening a whole stack of layers: a configuration, mods, or whatever a path turns out to be.
import type { LoadOptions } from '../configuration/load-vfs.js';
import { checkOptions } from '../lib/check-options.js';
import type { FileSource } from '../lib/file-source.js';
import type { StorageInput } from '../lib/plugins/plugin.js';
import type { Vfs } from '../lib/vfs.js';
import type { OpenSourceOptions } from '../packer/input/open-input.js';
import type { ModsFolder, ModsOptions } from '../sources/mods/mod-types.js';
import type { ModsSource } from '../sources/mods/mods-source.js';
import type { CheckPatchesOptions } from '../sources/patches/check-patches.js';
import { withAllBuiltIns } from './all-built-ins.js';
import { withBuiltIns } from './built-ins.js';
import { loaded } from './loaded.js';

export type { CheckPatchesOptions, LoadOptions, ModsOptions, ModsSource, OpenSourceOptions };

/** Builds a `Vfs` from a configuration XML at a path or URL. */
export async function loadVfs(location: string | URL, options: LoadOptions = {}): Promise<Vfs> {
  checkOptions(options, 'loadVfs');
  return (await loaded(import('../configuration/load-vfs.js'))).loadVfs(location, withAllBuiltIns(options));
}

/** Opens a folder, an archive, a configuration XML or a project's files, whichever `from` turns out to be. */
export async function openSource(from: StorageInput, options: OpenSourceOptions = {}): Promise<FileSource> {
  checkOptions(options, 'openSource');
  return (await loaded(import('../packer/input/open-input.js'))).openSource(from, withAllBuiltIns(options));
}

/** Mounts every archive and subfolder of a folder or a source, or of several, as a layer of its own. */
export async function openMods(
  from: ModsFolder | readonly ModsFolder[],
  options: ModsOptions = {},
): Promise<ModsSource> {
  checkOptions(options, 'openMods');
  return (await loaded(import('../sources/mods/open-mods.js'))).openMods(from, withBuiltIns(options));
}

/** Fails with `ERR_VFS_CHANGED` unless every patch in a `Vfs` has its base below it. `loadVfs` does this itself. */
export async function checkPatches(vfs: FileSource, options: CheckPatchesOptions = {}): Promise<void> {
  checkOptions(options, 'checkPatches');
  return (await loaded(import('../sources/patches/check-patches.js'))).checkPatches(vfs, options);
}
