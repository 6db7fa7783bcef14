import { VfsError, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { walkFolders } from '../../lib/layers/layer-stack.js';
import type { Layer, Place } from '../../lib/layers/layer.js';
import { type Notice, type SourceCore, coreOf } from '../../lib/layers/source-core.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import type { ReadOptions } from '../../lib/streams/virtual-stream.js';
import { contentIdOf } from '../../formats/jpak/content-id.js';
import { StorageSource } from '../storage/storage-source.js';

/** For `checkPatches`. */
export interface CheckPatchesOptions extends ReadOptions {
  /** Patches to take on trust, such as one whose base is a loose folder. */
  except?: readonly FileSource[];
}

/** The content id of an archive that records none, such as a ZIP. All of it is read. */
async function computeContentId(core: SourceCore, options: ReadOptions): Promise<string> {
  const litter = new Glob(LITTER);
  const places: Place[] = [];
  walkFolders(core.stack.folderAt(''), ({ place }) => litter.covers(place.path) || places.push(place));
  const contents = [];
  for (const { path, type, found } of places) {
    contents.push({
      path,
      hash: type === 'file' ? await hashStream(core.driver.openFound(found!), options) : undefined,
    });
  }
  return contentIdOf(contents);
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

/** `checkPatches` for layers, winner first, that need not be mounted yet. */
export async function checkLayers(layers: readonly Layer[], options: CheckPatchesOptions): Promise<void> {
  const below: Layer[] = [];
  for (const layer of [...layers].reverse()) {
    const { core, at } = layer;
    const from = options.except?.includes(core.source) ? undefined : core.lineage.from;
    const fits = (): boolean =>
      from === undefined || below.some((base) => base.core.lineage.to === from && fold(base.at) === fold(at));
    for (const { core: base } of from === undefined ? [] : below) {
      const canCompute =
        base.lineage.to === undefined && (base.source as Partial<StorageSource>).info?.listable;
      if (canCompute && !fits()) base.lineage.to = await computeContentId(base, options);
    }
    if (fits()) below.unshift(layer);
    else if (core.onMisfit) core.onMisfit(misfit(layer, below));
    else throw misfit(layer, below);
  }
}

/** The listener with which each checked source follows rebuilds. A later check replaces it. */
const rechecks = new WeakMap<SourceCore, (notice: Notice) => void>();

/** A rebuild is reported and not refused, or a base and its patch could never be replaced one after the other. */
function checkAfterRebuilds(core: SourceCore, except: CheckPatchesOptions['except']): void {
  const recheck = (notice: Notice): void => {
    if (notice.type !== 'change' || !(notice.core.source instanceof StorageSource)) return;
    checkLayers(core.stack.layers, { except }).catch((error) =>
      (core.isWatched ? core : notice.core).announce({ type: 'error', error }),
    );
  };
  const earlier = rechecks.get(core);
  if (earlier) core.listeners.delete(earlier);
  rechecks.set(core, recheck);
  core.listeners.add(recheck);
}

/**
 * Fails with `ERR_VFS_CHANGED` unless every patch in a `Vfs` has, somewhere below it and at the same mount point, an
 * archive or patch with the content that it starts from. After that, a watcher is told when a rebuild spoils the fit.
 */
export async function checkPatches(vfs: FileSource, options: CheckPatchesOptions = {}): Promise<void> {
  await checkLayers(coreOf(vfs).stack.layers, options);
  checkAfterRebuilds(coreOf(vfs), options.except);
}
