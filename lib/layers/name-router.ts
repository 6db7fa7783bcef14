import { fold } from '../paths/fold.js';
import { nameOf, partsOf } from '../paths/path.js';
import type { Layer, Place } from './layer.js';

/** A folder of the merged index. Layers are counted from the winner, as 0. */
interface Folder {
  /** The first layer that has the folder. */
  first: number;
  /** The layer that answers for every name inside that is not indexed: the first with a file or mark on the way. */
  cut: number;
  places: { rank: number; place: Place }[];
  /** By folded name. A number is the first layer that has a file or mark of that name. */
  children?: Map<string, Folder | number>;
}

/**
 * One index over all the layers whose names cannot change, so that a look-up under 200 mods asks one of them.
 * A folder is merged when a path first goes through it.
 */
export class NameRouter {
  readonly #root: Folder;

  constructor(layers: readonly Layer[]) {
    // The lowest is mostly the game itself, and by far the largest. It is asked last anyway, so it needs no index.
    const lowest = layers.findLastIndex((layer) => layer.core.driver.namesAreFixed);
    this.#root = { first: 0, cut: lowest, places: [] };
    layers.slice(0, lowest).forEach((layer, rank) => {
      if (layer.core.driver.namesAreFixed)
        layer.findAll('').forEach((place) => include(this.#root, rank, place));
    });
  }

  /** No layer with fixed names above the returned one has an answer for the path. */
  firstFor(path: string): number {
    let node: Folder | number = this.#root;
    for (const part of partsOf(fold(path))) {
      if (typeof node === 'number') break;
      node = (node.children ??= merge(node)).get(part) ?? node.cut;
    }
    return typeof node === 'number' ? node : node.first;
  }
}

function include(folder: Folder, rank: number, place: Place): void {
  if (rank >= folder.cut) return;
  if (place.type === 'directory') folder.places.push({ rank, place });
  else folder.cut = rank;
}

function merge(folder: Folder): Map<string, Folder | number> {
  const children = new Map<string, Folder | number>();
  for (const { rank, place } of folder.places.splice(0)) {
    for (const child of place.layer.children(place)) {
      const key = fold(nameOf(child.path));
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
