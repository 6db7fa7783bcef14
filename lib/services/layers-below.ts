import type { FileSource } from '../file-source.js';
import type { MountOptions } from '../mount-options.js';
import { coreOf } from '../layers/core-of.js';
import { Vfs } from '../vfs.js';

/** The layers below one source, as they look from its mount point. It owns none of them. */
export class LayersBelow extends Vfs {
  readonly #folder: string | undefined;

  constructor(folder: string | undefined) {
    super({ defaultName: 'Layers below' });
    this.#folder = folder;
  }

  /** Adds a layer at the bottom. */
  add(source: FileSource, { at, from, include, exclude, limits, checkBase }: MountOptions): void {
    // A holder each, so that the view never numbers a source's default name.
    const holder = new Vfs();
    holder.mount(source, { at, from, include, exclude, limits, checkBase, keepOpen: true, anonymous: true });
    this.mount(holder, { from: this.#folder });
  }

  /** From now on shows whatever lies below `source` in `vfs`, since mods look again at every rescan. */
  follow(vfs: Vfs, source: FileSource): void {
    const core = coreOf(vfs);
    core.listeners.add((notice) => {
      const rank = vfs.sources.indexOf(source);
      if (notice.type !== 'change' || notice.core !== core || rank < 0 || coreOf(this).closing) return;
      for (const holder of this.sources) void this.unmount(holder.name).close();
      for (const mount of core.mounts!.slice(rank + 1)) {
        if (!mount.core.closing) this.add(mount.core.source, mount.options);
      }
    });
  }
}
