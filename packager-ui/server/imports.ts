// Edits are made before importers run, so what an importer made can be changed only through the file that it came from.
import { VfsError } from '../../index.js';
import { addTo, coveredBy } from './chains.js';
import { describe } from './listed-paths.js';
import type { Work } from './work.js';

/** The files that importers made, by the file that they came from. */
export function importedIn({ catalogue, project }: Work): Map<string, string[]> {
  const made = new Map<string, string[]>();
  for (const { path, importedFrom } of project.imports?.length ? catalogue.files.values() : [])
    if (importedFrom !== undefined) addTo(made, importedFrom, path);
  return made;
}

function refuse(made: string, from: string, advice: string): never {
  throw new VfsError('EINVAL', `${describe([made])} is made from ${describe([from])}. ${advice}`);
}

/** Refuses to move imported files, unless they go in a folder with the file that they came from. */
export function assertNotImported(work: Work, paths: string[]): void {
  const isMoving = coveredBy(paths);
  for (const [from, made] of importedIn(work)) {
    const stray = isMoving(from) ? undefined : made.find(isMoving);
    if (stray) refuse(stray, from, 'Choose its name and its folder under Import.');
  }
}

/** The paths, with each file of which they cover all that was made. Refuses to cover only a part of that. */
export function deletionsFor(work: Work, paths: string[]): string[] {
  const isGoing = coveredBy(paths);
  const all = new Set(paths);
  for (const [from, made] of importedIn(work)) {
    const going = made.filter(isGoing);
    if (going.length === 0) continue;
    if (going.length < made.length)
      refuse(going[0], from, 'Delete all that is made from it, or choose what is made under Import.');
    made.forEach((path) => all.delete(path));
    if (!isGoing(from)) all.add(from);
  }
  return [...all];
}
