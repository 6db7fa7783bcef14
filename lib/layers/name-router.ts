import { fold } from '../paths/fold.js';
import { partsOf } from '../paths/path.js';
import type { Child, Layer, Place } from './layer.js';

/** A folder of the merged index. Layers are counted from the winner, as 0. */
interface Folder {
  /** The first layer that has the folder. */
  first: number;
  /** The layer that answers for every name inside that is not indexed: the first with a file, mark or fault on the way. */
  cut: number;
  places: { rank: number; place: Place }[];
  /** By folded name. */
  children?: Map<string, Node>;
}

/** A number is the first layer that has a file or mark of that name. */
type Node = Folder | number;

/** Some 300 kB at ordinary path lengths. */
const FOLDERS_REMEMBERED = 2048;

/** A writable source is asked each time, or every save would have its folders indexed again. */
export const isIndexed = ({ core }: Layer): boolean => core.driver.namesAreFixed && !core.writable;

/**
 * One index over all the layers whose names cannot change, so that a look-up under 200 mods asks one of them.
 * A folder is merged when a path first goes through it.
 */
export class NameRouter {
  readonly #root: Folder;
  /** By folded path, the folders that paths have lately gone through. */
  readonly #recent = new Map<string, Node>();

  constructor(layers: readonly Layer[]) {
    // The lowest is mostly the game itself, and by far the largest. It is asked last anyway, so it needs no index.
    const lowest = layers.findLastIndex(isIndexed);
    this.#root = { first: 0, cut: lowest, places: [] };
    layers.slice(0, lowest).forEach((layer, rank) => {
      if (isIndexed(layer)) layer.findAll('').forEach((place) => include(this.#root, rank, place));
    });
  }

  /** No indexed layer above the returned one has an answer for the path. */
  firstFor(path: string): number {
    const key = fold(path);
    const slash = key.lastIndexOf('/');
    const parent = slash < 0 ? this.#root : this.#nodeAt(key.slice(0, slash));
    const node = key === '' ? parent : childOf(parent, key.slice(slash + 1));
    return typeof node === 'number' ? node : node.first;
  }

  #nodeAt(key: string): Node {
    let node = this.#recent.get(key);
    if (node !== undefined) return node;
    node = partsOf(key).reduce(childOf, this.#root);
    if (this.#recent.size >= FOLDERS_REMEMBERED) this.#recent.clear();
    this.#recent.set(key, node);
    return node;
  }
}

function childOf(node: Node, name: string): Node {
  return typeof node === 'number' ? node : ((node.children ??= merge(node)).get(name) ?? node.cut);
}

function include(folder: Folder, rank: number, place: Place): void {
  if (rank >= folder.cut) return;
  if (place.type === 'directory') folder.places.push({ rank, place });
  else folder.cut = rank;
}

function merge(folder: Folder): Map<string, Node> {
  const children = new Map<string, Node>();
  for (const { rank, place } of folder.places.splice(0)) {
    let listed: Child[];
    try {
      listed = place.layer.children(place);
    } catch {
      // Nobody knows what this layer has here, so every look-up asks it, and gets its own answer or error.
      for (const node of [folder, ...children.values()])
        if (typeof node !== 'number') node.cut = Math.min(node.cut, rank);
      break;
    }
    for (const child of listed) {
      const key = fold(child.name);
      let node = children.get(key);
      if (node === undefined) {
        node = child.type === 'directory' ? { first: rank, cut: folder.cut, places: [] } : rank;
        children.set(key, node);
      }
      if (typeof node !== 'number') include(node, rank, child);
    }
  }
  return children;
}
