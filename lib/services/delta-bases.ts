import type { FileSource } from '../file-source.js';
import type { Found } from '../found.js';
import type { Place } from '../layers/layer.js';
import { coreOf } from '../layers/package-copies.js';
import type { SourceCore } from '../layers/source-core.js';
import { StoredEntry } from './stored-entry.js';

/** The innermost sources below one, nearest first, in every `Vfs` that holds it. */
function coresBelow(core: SourceCore): SourceCore[] {
  return [...(core.owners ?? [])].flatMap((owner) => {
    const mounts = owner.mounts ?? [];
    const lower = mounts.slice(mounts.findIndex((mount) => mount.core === core) + 1);
    const inner = lower.filter((mount) => !mount.isPassedOver).flatMap((mount) => mount.core.family());
    return [...inner.filter(({ mounts }) => !mounts), ...coresBelow(owner)];
  });
}

/**
 * The file that a patch's delta at `path` starts from. The archives that the patch was made for are asked first, so
 * that a mod between them does no harm. A base without a content id, such as a folder, is the lowest that has the file.
 */
function basePlaceOf(patch: FileSource, path: string): Place | undefined {
  const below = coresBelow(coreOf(patch)).filter((core) => !core.closing);
  const lineage: SourceCore[] = [];
  let wanted = coreOf(patch).lineage.from;
  for (const core of below) {
    if (wanted === undefined || core.lineage.to !== wanted) continue;
    lineage.push(core);
    wanted = core.lineage.from;
  }
  for (const core of [...lineage, ...below.reverse()]) {
    const place = core.stack.resolve(path);
    if (place?.type === 'file') return place;
  }
  return undefined;
}

/** Lets `preload` and its kin fetch the bases of a patch's deltas too. Returns what finds the base at a path. */
export function declareDeltas(
  patch: FileSource,
  isDelta: (file: Found) => boolean,
): (path: string) => StoredEntry | undefined {
  coreOf(patch).baseOf = (file) => (isDelta(file) ? basePlaceOf(patch, file.path) : undefined);
  return (path) => {
    const place = basePlaceOf(patch, path);
    return place && new StoredEntry(place.layer.core.source, place);
  };
}
