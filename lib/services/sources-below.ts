import type { FileSource } from '../file-source.js';
import { coreOf } from '../layers/core-of.js';
import type { SourceCore } from '../layers/source-core.js';

function coresBelow(core: SourceCore): SourceCore[] {
  return [...(core.owners ?? [])].flatMap((owner) => {
    const mounts = owner.mounts ?? [];
    const lower = mounts.slice(mounts.findIndex((mount) => mount.core === core) + 1);
    const inner = lower.flatMap((mount) => mount.core.family());
    const shown = inner.filter(
      (one) => one !== core && !one.mounts && !one.closing && !owner.standings?.get(one)?.hidden,
    );
    return [...shown, ...coresBelow(owner)];
  });
}

/** The open innermost sources that show below one, nearest first, in every `Vfs` that holds it. */
export const sourcesBelow = (source: FileSource): FileSource[] =>
  coresBelow(coreOf(source)).map((core) => core.source);
