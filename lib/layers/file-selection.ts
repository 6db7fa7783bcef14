// What `paths` means to every call that takes files, folders and globs.
import { quote } from '../errors.js';
import type { Found } from '../found.js';
import { joinPath } from '../paths/path.js';
import type { BatchOptions } from '../source-values.js';
import { type Pausable, atOnce } from '../tasks/pausable.js';
import type { Place } from './layer.js';
import { Request } from './request.js';
import { filesNamedBy } from './searching.js';
import type { SourceCore } from './source-core.js';

/** A file that a caller's path named. */
export interface SelectedFile {
  /** It gives the file's path the form that was asked for: plain, or through a defined path. */
  readonly request: Request;
  readonly place: Place;
}

/** The files that the paths name, each once. A missing path is an error, and a glob that matches nothing a warning. */
export function* selectFiles(
  core: SourceCore,
  paths: string | readonly string[],
  { signal, onWarning = ({ message }) => console.warn(message) }: BatchOptions,
): Pausable<SelectedFile[]> {
  signal?.throwIfAborted();
  core.assertOpen();
  const list = [paths].flat();
  const files: SelectedFile[] = [];
  // A defined path may show another source's file at the same plain path.
  const seen = new Map<SourceCore, Set<string>>();
  const isNew = ({ layer, path }: Place): boolean => {
    if (!seen.has(layer.core)) seen.set(layer.core, new Set());
    const plainPaths = seen.get(layer.core)!;
    return plainPaths.size < plainPaths.add(joinPath(layer.origin, path)).size;
  };
  for (const asked of list) {
    const request = new Request(core, asked);
    const places = yield* filesNamedBy(request);
    if (places.length === 0 && !request.isRoot && !request.stack.resolve(request.path)) {
      const message = `The glob ${quote(asked)} matches no file in ${core.label}.`;
      onWarning({ message, path: asked, source: core.name });
    }
    places.forEach((place) => (list.length === 1 || isNew(place)) && files.push({ request, place }));
    yield;
  }
  return files;
}

/** The same files, by the innermost source that serves them. One that shows in two places counts once. */
export function selectFilesBySource(
  core: SourceCore,
  paths: string | readonly string[],
  options: BatchOptions,
): Map<SourceCore, Found[]> {
  const shares = new Map<SourceCore, Map<string, Found>>();
  for (const { place } of atOnce(selectFiles(core, paths, options))) {
    const holder = place.layer.core;
    if (!shares.has(holder)) shares.set(holder, new Map());
    shares.get(holder)!.set(place.found!.path, place.found!);
  }
  return new Map([...shares].map(([holder, files]) => [holder, [...files.values()]]));
}
