import { nearestName } from '../paths/nearest-name.js';
import { fold } from '../paths/fold.js';
import { Glob } from '../paths/glob.js';
import { folderOf, nameOf, partsOf, pathWithin } from '../paths/path.js';
import type { FindFileOptions, GetFilesOptions } from '../source-values.js';
import type { Pausable } from '../tasks/pausable.js';
import { LayerStack, type Listed, listFolders, walkFolders } from './layer-stack.js';
import type { Layer, Place } from './layer.js';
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

/** Adds the files in a folder that match, at any depth and in no order. */
function* collectFiles(folders: readonly Place[], glob: Glob | undefined, files: Place[]): Pausable<Place[]> {
  const inner: (readonly Place[])[] = [];
  const take = (place: Place, parts?: readonly Place[]): void => {
    if (place.type === 'file') {
      if (!glob || glob.matches(place.path)) files.push(place);
    } else if (place.type === 'directory' && (!glob || glob.reachesInto(place.path))) {
      inner.push(parts ?? [place]);
    }
  };
  // Most folders lie in one layer, and need no merging.
  if (folders.length === 1) folders[0].layer.children(folders[0]).forEach((child) => take(child));
  else listFolders(folders).forEach((item) => take(item.place, item.folders));
  yield;
  for (const parts of inner) yield* collectFiles(parts, glob, files);
  return files;
}

/** A path names a file or all of a folder. If nothing has that path, it is taken as a glob. */
export function* filesNamedBy(request: Request): Pausable<Place[]> {
  const { stack, path } = request;
  const place = stack.resolve(path);
  if (place?.type === 'file') return [place];
  if (place || request.isRoot) return yield* collectFiles(stack.folderAt(path), undefined, []);
  if (!/[*?[{]/.test(path)) throw request.missing('read');
  request.assertReachable('read');
  return yield* collectFiles(stack.folderAt(''), new Glob(path), []);
}

/** The layers as `findFile` searches them: each alone, unless it is part of a source below. */
function wholeSources({ core: asked, stack }: Request): Layer[][] {
  const groups: Layer[][] = [];
  for (const layer of stack.layers.toReversed()) {
    const whole = asked.standings?.get(layer.core)?.partOf;
    const base = whole && groups.find((group) => group.some(({ core }) => core.source === whole));
    if (base) base.unshift(layer);
    else groups.unshift([layer]);
  }
  return groups;
}

const withoutExtension = (name: string): string => name.replace(/(?<=.)\.[^.]*$/, '');

/** Tests for a file, from the best match to the loosest. `wanted` may end with folders, as in `ui/button.png`. */
function nameTests(wanted: string, ignoreExtension: boolean): ((item: Listed) => boolean)[] {
  const spelled = nameOf(wanted);
  const name = fold(spelled);
  const stem = withoutExtension(name);
  const tests = [(other: string) => other === spelled, (other: string) => fold(other) === name];
  if (ignoreExtension) {
    tests.push((other) => withoutExtension(fold(other)) === name);
    tests.push((other) => withoutExtension(fold(other)) === stem);
  }
  const folders = fold(folderOf(wanted));
  const inFolders = (path: string): boolean =>
    folders === '' || `/${fold(folderOf(path))}`.endsWith(`/${folders}`);
  return tests.map(
    (test) => (item) => item.place.type === 'file' && test(item.name) && inFolders(item.place.path),
  );
}

/** The first file of the name in the requested folder: source by source, and a folder's files before its folders. */
export function findByName(request: Request, wanted: string, options: FindFileOptions): Place | undefined {
  const tests = nameTests(wanted, options.ignoreExtension ?? false);
  const visible = (item: Listed): Place | undefined => {
    const place = request.stack.resolve(item.place.path);
    return place?.type === 'file' ? place : undefined;
  };
  const search = (folders: readonly Place[], depthLeft: number): Place | undefined => {
    const items = listFolders(folders);
    for (const test of tests) {
      const match = items.find((item) => test(item) && visible(item));
      if (match) return visible(match);
    }
    for (const item of depthLeft > 0 ? items : []) {
      const place = item.place.type === 'directory' ? search(item.folders, depthLeft - 1) : undefined;
      if (place) return place;
    }
    return undefined;
  };
  const depth = (options.recurse ?? true) ? Infinity : partsOf(wanted).length - 1;
  for (const group of wholeSources(request)) {
    const place = search(new LayerStack(group).folderAt(request.path), depth);
    if (place) return place;
  }
  return undefined;
}

/** The file that a missing path most likely meant: a near spelling, else the same or a near name elsewhere. */
export function nearestFile(request: Request): string | undefined {
  const paths = request.stack.filesAt('').map((place) => place.path);
  const nearPath = nearestName(request.path, paths);
  if (nearPath !== undefined) return nearPath;
  const name = nameOf(request.path);
  const stem = withoutExtension(fold(name));
  const nearName = nearestName(name, paths.map(nameOf));
  return (
    paths.find((path) => nameOf(path) === nearName) ??
    paths.find((path) => withoutExtension(fold(nameOf(path))) === stem)
  );
}
