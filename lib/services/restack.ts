import type { FileSource } from '../file-source.js';
import { Mount } from '../layers/mount.js';
import { coreOf } from '../layers/core-of.js';
import type { MountOptions } from '../mount-options.js';
import type { Vfs } from '../vfs.js';

/**
 * Makes `wanted`, winner first, the lowest layers of a `Vfs`, in place of those for which `isOurs` holds. Their names
 * must be unique. Unlike a `mount` for each, it takes linear time, and watchers see one change and no state between.
 */
export function restack(
  vfs: Vfs,
  wanted: readonly { source: FileSource; options: MountOptions }[],
  isOurs: (source: FileSource) => boolean,
): void {
  const owner = coreOf(vfs);
  const mounts = owner.mounts!;
  const old = new Map(
    mounts.filter(({ core }) => isOurs(core.source)).map((mount) => [mount.core.source, mount]),
  );
  const next = mounts.filter(({ core }) => !old.has(core.source));
  for (const { source, options } of wanted) {
    const kept = old.get(source);
    if (kept && kept.options.from === options.from) {
      old.delete(source);
      next.push(kept);
    } else {
      next.push(new Mount(owner, coreOf(source), options));
      next.at(-1)!.attach();
    }
  }
  if (next.length === mounts.length && next.every((mount, rank) => mount === mounts[rank])) return;
  mounts.length = 0;
  for (const mount of next) mounts.push(mount);
  for (const mount of old.values()) mount.detach();
  owner.reshape();
}
