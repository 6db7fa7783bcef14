import { fold } from '../paths/fold.js';
import { compareText } from '../paths/path.js';
import { type Child, Layer, type Place } from './layer.js';
import { NameRouter, isIndexed } from './name-router.js';
import type { SourceCore } from './source-core.js';

/** Up to this many layers, asking each in turn costs less than merging their names. */
const MOST_ASKED_IN_TURN = 6;

/** A name in a merged listing. */
export interface Listed {
  readonly name: string;
  /** The winner. Only with `withHidden` is it ever `deleted` or `skipped`. */
  readonly place: Place;
  /** For a folder, every layer's part of it. */
  readonly folders: readonly Place[];
}

const NO_FOLDERS: readonly Place[] = [];

/** The parts that make up one folder: those above the first layer that has only a file or a mark in its place. */
function folderParts(places: readonly Place[]): Place[] {
  const hasFolder = (layer: Layer): boolean =>
    places.some((place) => place.layer === layer && place.type === 'directory');
  const cut = places.findIndex((place) => place.type !== 'directory' && !hasFolder(place.layer));
  return (cut < 0 ? places : places.slice(0, cut)).filter((place) => place.type === 'directory');
}

/** The children of the folders by folded name, each list winner first. */
export function groupChildren(
  folders: readonly Place[],
  onSkipped?: (place: Child) => void,
): Iterable<Child[]> {
  const groups = new Map<string, Child[]>();
  for (const folder of folders) {
    for (const child of folder.layer.children(folder)) {
      if (child.type === 'skipped') {
        onSkipped?.(child);
        continue;
      }
      const key = fold(child.name);
      const group = groups.get(key);
      if (group) group.push(child);
      else groups.set(key, [child]);
    }
  }
  return groups.values();
}

/** The merged contents of a folder, sorted by name. `withHidden` adds winning marks and what was skipped. */
export function listFolders(folders: readonly Place[], withHidden = false): Listed[] {
  const listed: Listed[] = [];
  const add = (place: Child, parts = NO_FOLDERS): void => {
    listed.push({ name: place.name, place, folders: parts });
  };
  for (const group of groupChildren(folders, withHidden ? add : undefined)) {
    let folder: Child | undefined;
    for (const place of group) {
      if (place.layer !== group[0].layer) break;
      if (place.type === 'file' || (place.type === 'deleted' && withHidden)) add(place);
      if (place.type === 'directory' && (!folder || place.path < folder.path)) folder = place;
    }
    if (folder) add(folder, folderParts(group));
  }
  return listed.sort((a, b) => compareText(a.name, b.name) || compareText(a.place.path, b.place.path));
}

/** Visits all that lies in a folder, at any depth: in name order, and each folder before its contents. */
export function walkFolders(
  folders: readonly Place[],
  visit: (item: Listed) => void,
  withHidden = false,
): void {
  for (const item of listFolders(folders, withHidden)) {
    visit(item);
    if (item.place.type === 'directory') walkFolders(item.folders, visit, withHidden);
  }
}

/** Layers in priority order, read as one tree. */
export class LayerStack {
  /** The ranks of the layers whose names could change when the stack was made. They are always asked. */
  readonly live: readonly number[];
  /** The layers that must catch up with other tabs before a read. */
  readonly shared: readonly Layer[];
  #router: NameRouter | undefined;
  #bySource: Map<SourceCore, Layer[]> | undefined;

  constructor(readonly layers: readonly Layer[]) {
    this.live = layers.flatMap((layer, rank) => (isIndexed(layer) ? [] : [rank]));
    this.shared = layers.filter((layer) => layer.core.driver.refreshPath);
  }

  /** The places at which one innermost source shows. */
  layersOf(core: SourceCore): readonly Layer[] {
    this.#bySource ??= this.layers.reduce(
      (groups, layer) => groups.set(layer.core, [...(groups.get(layer.core) ?? []), layer]),
      new Map<SourceCore, Layer[]>(),
    );
    return this.#bySource.get(core) ?? [];
  }

  /** The file or folder that a reader sees at a clean path. */
  resolve(path: string): Place | undefined {
    const place = this.answerFor(path);
    return place?.type === 'deleted' ? undefined : place;
  }

  /** What the first layer with anything to say about a clean path says. */
  answerFor(path: string): Place | undefined {
    const { layers, live } = this;
    const isRouted = layers.length - live.length > MOST_ASKED_IN_TURN;
    const first = isRouted ? (this.#router ??= new NameRouter(layers)).firstFor(path) : 0;
    let place: Place | undefined;
    if (isRouted) for (let i = 0; !place && live[i] < first; i++) place = layers[live[i]].find(path);
    for (let rank = first; !place && rank < layers.length; rank++) place = layers[rank].find(path);
    return place;
  }

  /** Every layer's part of the folder at a clean path. None if a reader sees no folder there. */
  folderAt(path: string): Place[] {
    const parts = folderParts(this.layers.flatMap((layer) => layer.findAll(path)));
    // A layer without names may have the folder. Listing its root says that nobody can know.
    const nameless =
      parts.length === 0 && this.layers.find((layer) => !layer.core.listable && layer.covers(path));
    return nameless ? new Layer(nameless.core).findAll('') : parts;
  }

  /** The file at a clean path, or all the files in the folder there. */
  filesAt(path: string): Place[] {
    const place = this.resolve(path);
    if (place?.type === 'file') return [place];
    const files: Place[] = [];
    walkFolders(this.folderAt(path), (item) => item.place.type === 'file' && files.push(item.place));
    return files;
  }
}
