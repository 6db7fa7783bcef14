import { fold } from '../paths/fold.js';
import type { Layer } from './layer.js';
import type { SourceCore } from './source-core.js';

/** A layer, and the plain folders in which it looks for a defined name. */
interface Search {
  layer: Layer;
  folders: string[];
  /** The layer, or a `Vfs` around it, defines the name itself, so definitions further out add nothing. */
  settled: boolean;
}

/** How a source answers a defined name: its searches, winner first, and every folder in it that has the name. */
function searchesOf(
  core: SourceCore,
  key: string,
  standings: SourceCore['standings'],
): { searches: Search[]; locations: string[] } {
  const layer = core.mounts
    ? undefined
    : standings.has(core)
      ? standings.get(core)!.own
      : core.stack.layers[0];
  let searches: Search[] = layer ? [{ layer, folders: [], settled: false }] : [];
  let locations: string[] = [];

  for (const mount of [...(core.mounts ?? [])].reverse()) {
    const inner = searchesOf(mount.core, key, standings);
    const locate = (folders: string[]): string[] => folders.flatMap((folder) => mount.locate(folder) ?? []);
    const placed = inner.searches.flatMap(({ layer, folders, settled }) => {
      const placedLayer = mount.place(layer);
      const inherited = settled ? [] : locations;
      return placedLayer
        ? [{ layer: placedLayer, folders: [...locate(folders), ...inherited], settled }]
        : [];
    });
    searches = [...placed, ...searches];
    locations = [...new Set([...locate(inner.locations), ...locations])];
  }

  const own = core.definitions.get(key)?.folder;
  if (own === undefined) return { searches, locations };
  return {
    searches: searches.map((search) =>
      search.settled ? search : { layer: search.layer, folders: [...search.folders, own], settled: true },
    ),
    locations: [...locations, own],
  };
}

/** The layers of a defined path, each rooted at a folder where it looks. `undefined` if nothing defines the name. */
export function definedLayers(core: SourceCore, key: string): Layer[] | undefined {
  const { searches, locations } = searchesOf(core, key, core.standings);
  if (locations.length === 0) return undefined;
  return searches.flatMap(({ layer, folders }) => {
    const distinct = new Map(folders.map((folder) => [fold(folder), folder]));
    return [...distinct.values()].flatMap((folder) => layer.within(folder) ?? []);
  });
}

/** Every name that is defined in a source, each once. */
export function definedNames(core: SourceCore): string[] {
  const definitions = core.family().flatMap((member) => [...member.definitions]);
  return [...new Map(definitions.reverse()).values()].map(({ name }) => name).sort();
}
