// Puts the stack of a Vfs together, and lets each source say how it shows among the others.
import { pathWithin } from '../paths/path.js';
import type { StackedSource, Standing } from '../stacking.js';
import type { Layer } from './layer.js';
import type { SourceCore } from './source-core.js';

/** A layer as it is mounted, whatever its sources say. */
export interface MountedLayer extends StackedSource {
  readonly layer: Layer;
  /** Its source, and each `Vfs` around that, from the inside out. */
  readonly holders: readonly SourceCore[];
}

/** Winner first. What a nested `Vfs` shows by itself is of no use here, since more may lie below it. */
export function mountedLayers(core: SourceCore): MountedLayer[] {
  if (!core.mounts)
    return [{ source: core.source, at: '', checkBase: true, layer: core.stack.layers[0], holders: [core] }];
  return core.mounts.flatMap((mount) =>
    mountedLayers(mount.core).flatMap(({ source, checkBase, layer: inner, holders }) => {
      const layer = mount.place(inner);
      if (!layer) return [];
      checkBase &&= mount.options.checkBase !== false;
      return { source, at: layer.at, checkBase, layer, holders: [...holders, core] };
    }),
  );
}

function shownAs(layer: Layer, { refusal, keepsOutOf = [] }: Standing): Layer {
  const served = refusal ? layer.refusing(refusal) : layer;
  if (keepsOutOf.length === 0) return served;
  // A file or a mark on the way to a folder would hide it too.
  return served.confined((path, type) =>
    keepsOutOf.every(
      (folder) =>
        pathWithin(folder, path) === undefined &&
        (type === 'directory' || pathWithin(path, folder) === undefined),
    ),
  );
}

/** What a `Vfs` shows. */
export interface Settled {
  /** Winner first. */
  readonly layers: Layer[];
  /** For the innermost sources of which anything was said: that, and the source's own tree as it then shows. */
  readonly standings: Map<SourceCore, Standing & { own: Layer | undefined }>;
}

/** Asks from the lowest layer up, so that each learns what shows below it. */
export function settle(core: SourceCore): Settled {
  const all = mountedLayers(core);
  const serving: StackedSource[] = [];
  const below = (): StackedSource[] => serving.toReversed();
  const { layers, standings }: Settled = { layers: [], standings: new Map() };
  for (const mounted of all.toReversed()) {
    const { source, at, checkBase } = mounted;
    let standing: Standing | undefined;
    for (const { driver } of mounted.holders) {
      const said = driver.standingIn?.({ source, at, checkBase, all, below });
      if (said) standing = { ...standing, ...said };
    }
    const layer = standing ? (standing.hidden ? undefined : shownAs(mounted.layer, standing)) : mounted.layer;
    if (standing) standings.set(mounted.layer.core, { ...standing, own: layer?.unmounted() });
    if (layer) layers.push(layer);
    if (layer && !layer.refusal) serving.push(mounted);
  }
  return { layers: layers.reverse(), standings };
}
