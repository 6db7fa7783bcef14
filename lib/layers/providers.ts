import { compareText, formatPath } from '../paths/path.js';
import type { Conflict, Provider } from '../source-values.js';
import { type LayerStack, groupChildren } from './layer-stack.js';
import type { Place } from './layer.js';

function providerOf({ layer, found, type }: Place): Provider {
  return { source: layer.core.source, path: formatPath(found?.path ?? ''), deleted: type === 'deleted' };
}

/** Every layer that has or deletes the path, winner first. */
export function providersOf(stack: LayerStack, path: string): Provider[] {
  return stack.layers.flatMap((layer) => layer.find(path) ?? []).map(providerOf);
}

/** Every file that one layer has and another has or deletes. */
export function conflictsIn(stack: LayerStack): Conflict[] {
  const conflicts: Conflict[] = [];
  const ranks = new Map(stack.layers.map((layer, rank) => [layer, rank]));
  /** `cuts` are the marks and files further up, each of which hides all that lower layers have here. */
  const visit = (places: Place[], cuts: Place[]): void => {
    const folders = places.filter((place) => place.type === 'directory');
    const innerCuts = places
      .filter((place) => place.type !== 'directory' && !folders.some(({ layer }) => layer === place.layer))
      .map((place): Place => ({ ...place, type: 'deleted' }))
      .concat(cuts);
    for (const group of groupChildren(folders)) {
      const file = group.find((place) => place.type === 'file');
      const lowest = ranks.get(group.at(-1)!.layer)!;
      const parties = [...group, ...innerCuts.filter(({ layer }) => ranks.get(layer)! < lowest)]
        .sort((a, b) => ranks.get(a.layer)! - ranks.get(b.layer)!)
        .filter((place, index, all) => place.layer !== all[index - 1]?.layer);
      if (file && parties.length > 1)
        conflicts.push({ path: formatPath(file.path), layers: parties.map(providerOf) });
      if (group.some((place) => place.type === 'directory')) visit(group, innerCuts);
    }
  };
  visit(
    stack.layers.flatMap((layer) => layer.findAll('')),
    [],
  );
  return conflicts.sort((a, b) => compareText(a.path, b.path));
}
