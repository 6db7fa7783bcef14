import { MemorySource, openMods } from '../../index.js';
import { packed, tempFolder } from './trees.js';

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((mods) => mods.close())));

/** Opens a folder of mods until the test ends, and collects its warnings. */
export async function modsAt(folder, options = {}) {
  const warnings = [];
  const mods = await openMods(folder, { onWarning: ({ message }) => warnings.push(message), ...options });
  opened.push(mods);
  return { folder, mods, warnings };
}

/** The same for a new folder with these files. */
export const modsIn = (files, options = {}) => modsAt(tempFolder(files), options);

/** Folder mods, from a record of name to manifest. Each has a file `x` that holds its name. */
export const withManifests = (manifests) =>
  Object.fromEntries(
    Object.entries(manifests).flatMap(([name, manifest]) => [
      [`${name}/mod.json`, JSON.stringify(manifest)],
      [`${name}/x`, name],
    ]),
  );

/** The mounted layers, lowest first. */
export const loadedIn = (mods) => mods.sources.map(({ name }) => name).reverse();

/** By name, the code of the reason for each mod that is not loaded. */
export const reasonsIn = (mods) =>
  Object.fromEntries(mods.mods.flatMap(({ name, reason }) => (reason ? [[name, reason.code]] : [])));

/** The bytes of a ZIP with these files and, if one is given, this manifest. */
export const zipOf = (files, manifest = undefined) =>
  packed(new MemorySource({ ...files, ...(manifest && { 'mod.json': JSON.stringify(manifest) }) }), {
    format: 'zip',
  });

/** The same as a `File`, as a player drops it. */
export const fileOf = async (name, files, manifest = undefined) =>
  new File([await zipOf(files, manifest)], name);
