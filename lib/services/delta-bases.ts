import type { FileSource } from '../file-source.js';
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
export function deltaBaseOf(patch: FileSource, path: string): StoredEntry | undefined {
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
    if (place?.type === 'file') return new StoredEntry(core.source, place);
  }
  return undefined;
}
