// Finds a file by its name alone: source by source, and a folder's files before its folders.
import { fold } from '../paths/fold.js';
import { folderOf, nameOf, partsOf, pathWithin } from '../paths/path.js';
import type { FindFileOptions } from '../source-values.js';
import { LayerStack, listFolders } from './layer-stack.js';
import type { Layer, Place } from './layer.js';
import type { Request } from './request.js';

/** A name without its extension. */
export const stemOf = (name: string): string => {
  const dot = name.lastIndexOf('.');
  return dot > 0 ? name.slice(0, dot) : name;
};

/** The paths of each folder's files, in the order of the search. */
function* filesByFolder(folders: readonly Place[], depthLeft = Infinity): Generator<string[], void> {
  const items = listFolders(folders);
  yield items.filter(({ place }) => place.type === 'file').map(({ place }) => place.path);
  for (const item of depthLeft > 0 ? items : [])
    if (item.place.type === 'directory') yield* filesByFolder(item.folders, depthLeft - 1);
}

/** The files of layers whose names cannot change, by the folded stems of their names. */
class StemIndex {
  /** In the order of the search. */
  readonly #paths: string[] = [];
  /** For each stem its last file, and for each file the one before it with that stem. Lists would take twice the memory. */
  readonly #last = new Map<string, number>();
  readonly #previous: number[] = [];

  constructor(stack: LayerStack) {
    for (const paths of filesByFolder(stack.folderAt(''))) {
      for (const path of paths) {
        const stem = stemOf(fold(nameOf(path)));
        this.#previous.push(this.#last.get(stem) ?? -1);
        this.#last.set(stem, this.#paths.push(path) - 1);
      }
    }
  }

  /** What `filesByFolder` gives for a folder, less the files that cannot match the name. */
  filesByFolder(folder: string, name: string): Iterable<string[]> {
    const numbers: number[] = [];
    for (const stem of new Set([fold(name), stemOf(fold(name))]))
      for (let at = this.#last.get(stem) ?? -1; at >= 0; at = this.#previous[at]) numbers.push(at);
    const byFolder = new Map<string, string[]>();
    for (const path of numbers.sort((a, b) => a - b).map((at) => this.#paths[at])) {
      const key = fold(folderOf(path));
      if (pathWithin(folder, path) && !byFolder.get(key)?.push(path)) byFolder.set(key, [path]);
    }
    return byFolder.values();
  }
}

/** A source with the layers that are part of it, such as its patches. */
interface WholeSource {
  readonly stack: LayerStack;
  index?: StemIndex;
}

/** A stack is replaced whenever a mount or a fixed name changes. */
const wholesByStack = /* @__PURE__ */ new WeakMap<LayerStack, WholeSource[]>();

function wholeSources({ core: asked, stack }: Request): WholeSource[] {
  if (wholesByStack.has(stack)) return wholesByStack.get(stack)!;
  const groups: Layer[][] = [];
  for (const layer of stack.layers.toReversed()) {
    const whole = asked.standings?.get(layer.core)?.partOf;
    const base = whole && groups.find((group) => group.some(({ core }) => core.source === whole));
    if (base) base.unshift(layer);
    else groups.unshift([layer]);
  }
  const wholes = groups.map((layers) => ({ stack: new LayerStack(layers) }));
  wholesByStack.set(stack, wholes);
  return wholes;
}

/** Tests for a path, from the best match to the loosest. `wanted` may end with folders, as in `ui/button.png`. */
function pathTests(wanted: string, ignoreExtension: boolean): ((path: string) => boolean)[] {
  const spelled = nameOf(wanted);
  const name = fold(spelled);
  const stem = stemOf(name);
  const tests = [(other: string) => other === spelled, (other: string) => fold(other) === name];
  if (ignoreExtension) {
    tests.push((other) => stemOf(fold(other)) === name);
    tests.push((other) => stemOf(fold(other)) === stem);
  }
  const folders = fold(folderOf(wanted));
  const inFolders = (path: string): boolean =>
    folders === '' || `/${fold(folderOf(path))}`.endsWith(`/${folders}`);
  return tests.map((test) => (path) => test(nameOf(path)) && inFolders(path));
}

/** The first file of the name in the requested folder that a reader can see. */
export function findByName(request: Request, wanted: string, options: FindFileOptions): Place | undefined {
  const { recurse = true, ignoreExtension = false } = options;
  const tests = pathTests(wanted, ignoreExtension);
  for (const whole of wholeSources(request)) {
    const { stack } = whole;
    const folders = stack.folderAt(request.path);
    const candidates =
      recurse && stack.live.length === 0 && folders.length > 0
        ? (whole.index ??= new StemIndex(stack)).filesByFolder(request.path, nameOf(wanted))
        : filesByFolder(folders, recurse ? Infinity : partsOf(wanted).length - 1);
    for (const paths of candidates) {
      for (const path of tests.flatMap((test) => paths.filter(test))) {
        const place = request.stack.resolve(path);
        if (place?.type === 'file') return place;
      }
    }
  }
  return undefined;
}
