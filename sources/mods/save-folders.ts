import { pathWithin } from '../../lib/paths/path.js';
import type { StackedSource, Stacking } from '../../lib/stacking.js';

/** Worked out once for a stack, since it may have thousands of mods. */
const mountPoints = new WeakMap<readonly StackedSource[], string[]>();

/** The folders below a mod's own root at which a writable source is mounted. They are the player's. */
export function saveFoldersAround({ all, at }: Stacking): string[] {
  if (!mountPoints.has(all))
    mountPoints.set(
      all,
      all.flatMap((layer) => (layer.source.writable ? layer.at : [])),
    );
  return mountPoints.get(all)!.filter((folder) => pathWithin(at, folder));
}
