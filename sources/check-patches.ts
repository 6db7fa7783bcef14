import { VfsError } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import { walkFolders } from '../lib/layers/layer-stack.js';
import type { Place } from '../lib/layers/layer.js';
import { type SourceCore, coreOf } from '../lib/layers/source-core.js';
import { Glob } from '../lib/paths/glob.js';
import { LITTER } from '../lib/paths/litter.js';
import { hashStream } from '../lib/streams/hash-stream.js';
import type { ReadOptions } from '../lib/streams/virtual-stream.js';
import { contentIdOf } from './jpak/content-id.js';
import type { StorageSource } from './storage/storage-source.js';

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

function misfit(patch: SourceCore, below: SourceCore[]): VfsError {
  const short = (id: string | undefined): string => id?.slice(0, 12) ?? 'no content id';
  const found =
    below.map((core) => `${core.label} has ${short(core.lineage.to)}`).join(', ') || 'nothing is mounted';
  const advice =
    'Mount the base and the earlier patches that it was made for. For a base that is a loose folder, turn the check off.';
  return new VfsError(
    'ERR_VFS_CHANGED',
    `The patch ${patch.label} starts from content ${short(patch.lineage.from)}, but below it ${found}. ${advice}`,
    {
      source: patch.name,
    },
  );
}

/**
 * Fails with `ERR_VFS_CHANGED` unless every patch in a `Vfs` has, somewhere below it, an archive or patch with the
 * content that it starts from. `loadVfs` does this itself.
 */
export async function checkPatches(vfs: FileSource, options: CheckPatchesOptions = {}): Promise<void> {
  const below: SourceCore[] = [];
  for (const { core } of [...coreOf(vfs).stack.layers].reverse()) {
    const { from } = core.lineage;
    const fits = (): boolean => from === undefined || below.some(({ lineage }) => lineage.to === from);
    const isChecked = !options.except?.includes(core.source);
    for (const base of isChecked ? below : []) {
      const canCompute =
        base.lineage.to === undefined && (base.source as Partial<StorageSource>).info?.listable;
      if (canCompute && !fits()) base.lineage.to = await computeContentId(base, options);
    }
    if (!isChecked || fits()) below.unshift(core);
    else if (core.onMisfit) core.onMisfit(misfit(core, below));
    else throw misfit(core, below);
  }
}
