// Whether each patch among some layers lies over the content that it was made for.
import { VfsError, quote } from '../errors.js';
import type { FileSource } from '../file-source.js';
import type { Layer } from '../layers/layer.js';
import type { Mount } from '../layers/mount.js';
import { coreOf } from '../layers/package-copies.js';
import type { Notice, SourceCore } from '../layers/source-core.js';
import { fold } from '../paths/fold.js';

/** How bases are checked. */
export interface BaseCheck {
  /** Patches to take on trust. */
  except?: readonly FileSource[];
  /** Works out the content id of a source that records none, where that can be done. */
  identify(source: FileSource): Promise<string> | undefined;
}

function misfit({ core: patch, at }: Layer, below: Layer[]): VfsError {
  const short = (id: string | undefined): string => id?.slice(0, 12) ?? 'no content id';
  const { from } = patch.lineage;
  const misplaced = below.find(({ core }) => core.lineage.to === from);
  const found = below.map(({ core }) => `${core.label} has ${short(core.lineage.to)}`).join(', ');
  const message = misplaced
    ? `is mounted at ${quote(`/${at}`)}, but its base ${misplaced.core.label} at ${quote(`/${misplaced.at}`)}. Give both the same mount point.`
    : `starts from content ${short(from)}, but below it ${found || 'nothing is mounted'}. ` +
      'Mount the base and the earlier patches that it was made for. For a base that is a loose folder, ' +
      'turn the check off: CheckBase="false" on the patch in XML, or "except" in code.';
  return new VfsError('ERR_VFS_CHANGED', `The patch ${patch.label} ${message}`, { source: patch.name });
}

function included({ core: patch }: Layer, { core: base }: Layer): VfsError {
  const message = `The patch ${patch.label} is not needed, since ${base.label} already includes it.`;
  return new VfsError('ERR_VFS_CHANGED', message, { source: patch.name });
}

/** A layer, with the `Vfs` that holds its source and the mount there, unless it stands alone. */
interface Mounted {
  layer: Layer;
  owner?: SourceCore;
  mount?: Mount;
}

/** Winner first, with the patches that an earlier check passed over. */
function layersIn(owner: SourceCore): Mounted[] {
  if (!owner.mounts) return owner.stack.layers.map((layer) => ({ layer }));
  return owner.mounts.flatMap((mount) =>
    layersIn(mount.core).flatMap((inner) => {
      // A Vfs of the first release passes over nothing.
      const layer = (mount.position ?? mount.place).call(mount, inner.layer);
      return layer ? { owner, mount, ...inner, layer } : [];
    }),
  );
}

const liesWith = (a: Layer, b: Layer): boolean => fold(a.at) === fold(b.at);

/** The layer below that already has what the patch leads to, at once or through further patches. */
function includerOf(patch: Layer, all: readonly Mounted[], below: readonly Layer[]): Layer | undefined {
  const steps = all.filter(({ layer }) => liesWith(layer, patch)).map(({ layer }) => layer.core.lineage);
  const reached = new Set([patch.core.lineage.to]);
  for (const id of reached) for (const { from, to } of steps) if (from === id) reached.add(to);
  reached.delete(undefined);
  return below.findLast((base) => liesWith(base, patch) && reached.has(base.core.lineage.to));
}

function passOver({ owner, mount }: Mounted, isPassedOver: boolean): void {
  if (!mount || Boolean(mount.isPassedOver) === isPassedOver) return;
  mount.isPassedOver = isPassedOver;
  owner!.reshape();
}

/**
 * Fails unless every patch in the sources, winner first, has its base below it. They need not be mounted yet. A patch
 * that a layer below already includes is passed over.
 */
export async function checkBases(sources: readonly FileSource[], check: BaseCheck): Promise<void> {
  const all = sources.flatMap((source) => layersIn(coreOf(source))).reverse();
  const trusted = new Set(check.except);
  const below: Layer[] = [];
  for (const mounted of all) {
    const { layer } = mounted;
    const { core } = layer;
    const { from } = core.lineage;
    if (from === undefined || trusted.has(core.source)) {
      if (from === undefined) passOver(mounted, false);
      if (!mounted.mount?.isPassedOver) below.push(layer);
      continue;
    }
    const fits = (): boolean => below.some((base) => base.core.lineage.to === from && liesWith(base, layer));
    for (const { core: base } of below.toReversed()) {
      const computed = base.lineage.to === undefined && !fits() && check.identify(base.source);
      if (computed) base.lineage.to = await computed;
    }
    if (fits()) {
      passOver(mounted, false);
      below.push(layer);
      continue;
    }
    const includer = includerOf(layer, all, below);
    const error = includer ? included(layer, includer) : misfit(layer, below.toReversed());
    if (core.onMisfit) core.onMisfit(error, includer !== undefined);
    else if (includer) passOver(mounted, true);
    else throw error;
  }
}

/** For a patch that a game can do without: `onMisfit` is told, and decides what becomes of it. */
export function excuseMisfit(patch: FileSource, onMisfit: NonNullable<SourceCore['onMisfit']>): void {
  coreOf(patch).onMisfit = onMisfit;
}

/** The listener with which each checked source follows rebuilds. A later check replaces it. */
const rechecks = new WeakMap<SourceCore, (notice: Notice) => void>();

/**
 * Checks again whenever an archive in the source changes. Watchers are told of a misfit, and the rebuild is not
 * refused, or a base and its patch could never be replaced one after the other.
 */
export function checkAfterRebuilds(
  source: FileSource,
  check: BaseCheck,
  isArchive: (changed: FileSource) => boolean,
): void {
  const core = coreOf(source);
  const recheck = (notice: Notice): void => {
    if (notice.type !== 'change' || !isArchive(notice.core.source)) return;
    checkBases([source], check).catch((error) =>
      (core.isWatched ? core : notice.core).announce({ type: 'error', error }),
    );
  };
  const earlier = rechecks.get(core);
  if (earlier) core.listeners.delete(earlier);
  rechecks.set(core, recheck);
  core.listeners.add(recheck);
}
