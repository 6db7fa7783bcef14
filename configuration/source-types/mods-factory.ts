import { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { OptionValues } from '../../lib/plugins/options.js';
import { openMods } from '../../sources/mods/open-mods.js';
import { parseProvides } from '../../sources/mods/provided.js';
import { openIndexedDb } from '../../sources/web-sources.js';
import { globAdvice } from '../absence.js';
import { splitList } from '../grammar/attributes.js';
import type { BuiltInContext } from '../source-opener.js';
import { localPath } from './disk-factories.js';
import { keysFor } from './public-keys.js';

/** `Type="Mods"`. With `Optional`, a folder that is absent counts as empty. */
export async function createMods(
  { path, database, loadOrder, publicKey, provides, ...rest }: OptionValues,
  context: BuiltInContext,
): Promise<FileSource> {
  if ((path === undefined) === (database === undefined))
    throw new VfsError('EINVAL', 'Type="Mods" needs either the attribute "Path" or, in a page, "Database".');
  const folders = splitList(path ?? '').map((folder) => localPath(folder, 'Mods', context));
  if (path !== undefined && folders.length === 0)
    throw new VfsError('EINVAL', 'The attribute "Path" names no folder.');
  const options = {
    ...context,
    ...rest,
    // A path with a wildcard will never be there, and has a warning of its own.
    optional: context.optional && !folders.some(globAdvice),
    publicKey: keysFor(publicKey, context),
    loadOrder: loadOrder === undefined ? undefined : localPath(loadOrder, 'Mods', context),
    provides: parseProvides(splitList(provides ?? '')),
    game: await context.below(),
  };
  if (database === undefined) return openMods(folders, options);
  // A game must start where the browser refuses storage. Installing a mod then fails with that reason.
  const store = await openIndexedDb(String(database), { ifRefused: 'reject', onWarning: context.onWarning });
  try {
    return await openMods(store, { ...options, keepOpen: false });
  } catch (error) {
    await store.close();
    throw error;
  }
}
