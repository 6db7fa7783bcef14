import type { FileSource } from '../../lib/file-source.js';
import { onChangeIn, outdateStandings, stackedIn } from '../../lib/services/stacks.js';
import type { StackedSource } from '../../lib/stacking.js';
import { allEntriesOf } from '../../lib/services/stored-entry.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import type { ReadOptions } from '../../lib/streams/virtual-stream.js';
import { contentIdOf } from '../../formats/jpak/content-id.js';
import { StorageSource } from '../storage/storage-source.js';
import { baseAmong, misfitOf, needsBase } from './fit.js';
import { contentOf, lineageOf } from './lineage.js';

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

/** Whether the source is an archive whose content id is not on record, but can be worked out. */
const isUnidentified = (source: FileSource): boolean =>
  contentOf(source) === undefined && (source as Partial<StorageSource>).info?.listable === true;

/** `checkPatches` for sources, winner first, that need not be mounted yet. */
export async function checkLayers(
  sources: readonly FileSource[],
  { except = [], ...options }: CheckPatchesOptions,
): Promise<void> {
  const all = sources.flatMap(stackedIn);
  const serving: StackedSource[] = [];
  const below = (): StackedSource[] => serving.toReversed();
  for (const layer of all.toReversed()) {
    const lacksBase = (): boolean =>
      needsBase(layer) && !except.includes(layer.source) && !baseAmong(serving, layer);
    for (const { source } of lacksBase() ? below() : []) {
      if (!isUnidentified(source) || !lacksBase()) continue;
      lineageOf(source).computedId = await computeContentId(source, options);
      outdateStandings(source);
    }
    if (!lacksBase()) {
      serving.push(layer);
      continue;
    }
    const { error, isIncluded } = misfitOf({ ...layer, all, below });
    const { optional } = lineageOf(layer.source);
    optional?.onMisfit(error, isIncluded);
    if (!isIncluded && (!optional || optional.isRequired)) throw error;
  }
}

/** What ends the following of rebuilds in each checked source. A later check replaces it. */
const rechecks = new WeakMap<FileSource, () => void>();

/**
 * Fails with `ERR_VFS_CHANGED` unless every patch in a `Vfs` has, somewhere below it and at the same mount point, an
 * archive or patch with the content that it starts from. After that, a watcher is told when a rebuild spoils the fit.
 * The rebuild is not refused, or a base and its patch could never be replaced one after the other.
 */
export async function checkPatches(
  vfs: FileSource,
  { except = [], signal }: CheckPatchesOptions = {},
): Promise<void> {
  rechecks.get(vfs)?.();
  for (const { source } of stackedIn(vfs)) {
    const lineage = lineageOf(source);
    const isTrusted = lineage.baseId !== undefined && except.includes(source);
    if (isTrusted === Boolean(lineage.isTrusted)) continue;
    lineage.isTrusted = isTrusted;
    outdateStandings(source);
  }
  await checkLayers([vfs], { signal });
  rechecks.get(vfs)?.();
  rechecks.set(
    vfs,
    onChangeIn(vfs, (changed) => (changed instanceof StorageSource ? checkLayers([vfs], {}) : undefined)),
  );
}
