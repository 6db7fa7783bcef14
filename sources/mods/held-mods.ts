// A 7z, RAR or tar is decoded into memory. Only mods that are loaded stay there, and together they have a limit.
import { type VfsError, explain, quote } from '../../lib/errors.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import type { HeldContents } from '../../lib/plugins/archive-format.js';
import { StorageSource } from '../storage/storage-source.js';
import type { Mod } from './mod.js';
import type { Fault } from './mod-contents.js';

/** What a mod keeps in memory, if it is of such a format. */
export const heldBy = ({ source }: Mod): HeldContents | undefined =>
  source instanceof StorageSource ? source.archive.index.held : undefined;

/** Shares out `limits.heldSize` among mods, in the order in which they ask. */
export class MemoryBudget {
  #used = 0;

  constructor(private readonly limits: Limits) {}

  /** Counts the mod in, or says why there is no room for it. */
  admit(mod: Mod): Fault | undefined {
    const used = this.#used + (heldBy(mod)?.size ?? 0);
    try {
      enforceLimit(this.limits, 'heldSize', used);
    } catch (cause) {
      const action = `Unpack ${quote(mod.name)} into a folder, since it does not fit in memory beside the other mods`;
      return {
        code: 'unreadable',
        error: explain(cause, action, { path: mod.path, source: mod.name }) as VfsError,
      };
    }
    this.#used = used;
    return undefined;
  }
}
