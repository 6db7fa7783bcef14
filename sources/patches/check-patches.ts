import type { FileSource } from '../../lib/file-source.js';
import { type BaseCheck, checkAfterRebuilds, checkBases } from '../../lib/services/patch-bases.js';
import { allEntriesOf } from '../../lib/services/stored-entry.js';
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
async function computeContentId(source: FileSource, options: ReadOptions): Promise<string> {
  const litter = new Glob(LITTER);
  const contents = [];
  for (const entry of allEntriesOf(source)) {
    const { path, type } = entry;
    if (litter.covers(path) || (type !== 'file' && type !== 'directory')) continue;
    contents.push({ path, hash: type === 'file' ? await hashStream(entry.open(), options) : undefined });
  }
  return contentIdOf(contents);
}

function checkFor({ except, ...options }: CheckPatchesOptions): BaseCheck {
  const identify = (source: FileSource): Promise<string> | undefined =>
    (source as Partial<StorageSource>).info?.listable ? computeContentId(source, options) : undefined;
  return { except, identify };
}

/** `checkPatches` for sources, winner first, that need not be mounted yet. */
export function checkLayers(sources: readonly FileSource[], options: CheckPatchesOptions): Promise<void> {
  return checkBases(sources, checkFor(options));
}

/**
 * Fails with `ERR_VFS_CHANGED` unless every patch in a `Vfs` has, somewhere below it and at the same mount point, an
 * archive or patch with the content that it starts from. After that, a watcher is told when a rebuild spoils the fit.
 */
export async function checkPatches(vfs: FileSource, options: CheckPatchesOptions = {}): Promise<void> {
  await checkLayers([vfs], options);
  checkAfterRebuilds(vfs, checkFor({ except: options.except }), (source) => source instanceof StorageSource);
}
