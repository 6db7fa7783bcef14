// How one mod takes the place of others in a single step, though any of them may be a folder or have another name.
// The new one is written as `.installing`, and each old one is renamed `.replaced.<name>`. Those count as installed
// for as long as `.installing` is there, so the rename that gives the new mod its name also retires them.
import type { ModFolder } from './mod-folder.js';

const STAGED = '.installing';
const REPLACED = '.replaced.';

/** By the name that a mod goes by, the name that it lies under. They differ only during an install, or after a kill. */
export function entriesIn(folder: ModFolder): Map<string, string> {
  const entries = new Map(folder.names().map((name) => [name, name]));
  for (const entry of entries.has(STAGED) ? [...entries.keys()] : []) {
    const name = entry.slice(REPLACED.length);
    if (entry.startsWith(REPLACED) && !entries.has(name)) entries.set(name, entry);
  }
  return entries;
}

/** Undoes an install that did not reach its last step, and clears up after one that did. */
async function settle(folder: ModFolder): Promise<void> {
  for (const [name, entry] of entriesIn(folder)) if (entry !== name) await folder.rename(entry, name);
  const names = folder.names();
  for (const name of names) if (name.startsWith(REPLACED)) await folder.remove(name);
  if (names.includes(STAGED)) await folder.remove(STAGED);
}

/** Runs a change to the folder's mods, while no other process or tab makes one. */
export function changeFolder<T>(folder: ModFolder, change: () => Promise<T>): Promise<T> {
  return folder.locked('mods', () => settle(folder).then(change));
}

/** Within `changeFolder`. `stage` writes the new mod under the name that it is given. */
export async function replaceMods(
  folder: ModFolder,
  name: string,
  retired: readonly string[],
  stage: (name: string) => Promise<void>,
): Promise<void> {
  try {
    await stage(STAGED);
    for (const old of retired) await folder.rename(old, REPLACED + old);
    await folder.rename(STAGED, name);
  } finally {
    // Readers see the same mods without it, and the next change tries again.
    await settle(folder).catch(() => {});
  }
}
