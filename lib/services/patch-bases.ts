// Whether each patch among some layers lies over the content that it was made for.
import { VfsError, quote } from '../errors.js';
import type { FileSource } from '../file-source.js';
import type { Layer } from '../layers/layer.js';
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

/** Fails unless every patch in the sources, winner first, has its base below it. They need not be mounted yet. */
export async function checkBases(sources: readonly FileSource[], check: BaseCheck): Promise<void> {
  const below: Layer[] = [];
  for (const layer of sources.flatMap((source) => coreOf(source).stack.layers).reverse()) {
    const { core, at } = layer;
    const from = check.except?.includes(core.source) ? undefined : core.lineage.from;
    const fits = (): boolean =>
      from === undefined || below.some((base) => base.core.lineage.to === from && fold(base.at) === fold(at));
    for (const { core: base } of from === undefined ? [] : below) {
      const computed = base.lineage.to === undefined && !fits() && check.identify(base.source);
      if (computed) base.lineage.to = await computed;
    }
    if (fits()) below.unshift(layer);
    else if (core.onMisfit) core.onMisfit(misfit(layer, below));
    else throw misfit(layer, below);
  }
}

/** For a patch that a game can do without: a missing base is told to `onMisfit`, and fails no check. */
export function excuseMisfit(patch: FileSource, onMisfit: (error: VfsError) => void): void {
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
