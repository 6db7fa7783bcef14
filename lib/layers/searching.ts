import { nearestName } from '../paths/nearest-name.js';
import { fold } from '../paths/fold.js';
import { Glob } from '../paths/glob.js';
import { nameOf, pathWithin } from '../paths/path.js';
import type { GetFilesOptions } from '../source-values.js';
import type { Pausable } from '../tasks/pausable.js';
import { stemOf } from './find-file.js';
import { type Listed, listFolders, walkFolders } from './layer-stack.js';
import type { Place } from './layer.js';
import type { Request } from './request.js';

/** The files in the requested folder that match. */
export function matchingFiles(
  request: Request,
  { recurse = false, pattern, limits }: GetFilesOptions,
): Place[] {
  const glob = pattern === undefined ? undefined : new Glob(pattern, { limits });
  const files: Place[] = [];
  const collect = ({ place }: Listed): void => {
    if (place.type === 'file' && (!glob || glob.matches(pathWithin(request.path, place.path)!)))
      files.push(place);
  };
  const folders = request.stack.folderAt(request.path);
  if (recurse || /[/\\]/.test(pattern ?? '')) walkFolders(folders, collect);
  else listFolders(folders).forEach(collect);
  return files;
}

/** Visits the files in a folder at any depth and in no order, but for those in folders where `glob` cannot match. */
export function* eachFileIn(
  folders: readonly Place[],
  visit: (file: Place) => void,
  glob?: Glob,
): Pausable<void> {
  const pending = [folders];
  const take = (place: Place, parts?: readonly Place[]): void => {
    if (place.type === 'file') visit(place);
    else if (place.type === 'directory' && (!glob || glob.reachesInto(place.path)))
      pending.push(parts ?? [place]);
  };
  for (const parts of pending) {
    // Most folders lie in one layer, and need no merging.
    if (parts.length === 1) parts[0].layer.children(parts[0]).forEach((child) => take(child));
    else listFolders(parts).forEach((item) => take(item.place, item.folders));
    yield;
  }
}

/** The file that a missing path most likely meant: a near spelling, else the same or a near name elsewhere. */
export function nearestFile(request: Request): string | undefined {
  const paths = request.stack.filesAt('').map((place) => place.path);
  const nearPath = nearestName(request.path, paths);
  if (nearPath !== undefined) return nearPath;
  const name = nameOf(request.path);
  const stem = stemOf(fold(name));
  const nearName = nearestName(name, paths.map(nameOf));
  return (
    paths.find((path) => nameOf(path) === nearName) ??
    paths.find((path) => stemOf(fold(nameOf(path))) === stem)
  );
}
