// What `paths` means to every call that takes files, folders and globs.
import { quote } from '../errors.js';
import type { Found } from '../found.js';
import { resolveLimits } from '../limits.js';
import { Glob } from '../paths/glob.js';
import { joinPath } from '../paths/path.js';
import type { BatchOptions } from '../source-values.js';
import { type Pausable, atOnce } from '../tasks/pausable.js';
import type { LayerStack } from './layer-stack.js';
import type { Place } from './layer.js';
import { Request } from './request.js';
import { eachFileIn } from './searching.js';
import type { SourceCore } from './source-core.js';

/** A file that a caller's path named. */
export interface SelectedFile {
  /** It gives the file's path the form that was asked for: plain, or through a defined path. */
  readonly request: Request;
  readonly place: Place;
}

type Select = (request: Request, place: Place) => void;

/** A glob may have this many alternatives, however many others there are. */
const ALTERNATIVES = 16;

/** One walk serves all the globs of a stack. Returns those that match nothing. */
function* selectByGlobs(requests: readonly Request[], select: Select): Pausable<Request[]> {
  const patterns = requests.map(({ path }) => path);
  const globSize =
    resolveLimits().globSize + (patterns.length > 1 ? ALTERNATIVES * patterns.join().length : 0);
  const glob = new Glob(patterns, { limits: { globSize } });
  const unmatched = new Set(requests);
  const visit = (place: Place): void => {
    const numbers = glob.matching(place.path);
    for (const number of numbers) unmatched.delete(requests[number]);
    if (numbers.length > 0) select(requests[numbers[0]], place);
  };
  yield* eachFileIn(requests[0].stack.folderAt(''), visit, glob);
  return [...unmatched];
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
  const select: Select = (request, place) => {
    if (list.length === 1 || isNew(place)) files.push({ request, place });
  };
  const globs = new Map<LayerStack, Request[]>();
  for (const asked of list) {
    // A path names a file or all of a folder. If nothing has that path, it is taken as a glob.
    const request = new Request(core, asked);
    const { stack, path } = request;
    const place = stack.resolve(path);
    if (place?.type === 'file') {
      select(request, place);
    } else if (place || request.isRoot) {
      yield* eachFileIn(stack.folderAt(path), (file) => select(request, file));
    } else {
      if (!/[*?[{]/.test(path)) throw request.missing('read');
      request.assertReachable('read');
      if (!globs.get(stack)?.push(request)) globs.set(stack, [request]);
    }
    yield;
  }
  for (const requests of globs.values()) {
    for (const { asked } of yield* selectByGlobs(requests, select)) {
      const message = `The glob ${quote(asked)} matches no file in ${core.label}.`;
      onWarning({ message, path: asked, source: core.name });
    }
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
