import { type FileSource, type Limits, VfsError, normalizePath } from '../../index.js';
import { graphsOn } from '../live/held-assets.js';
import { identityOf } from './file-identity.js';
import { Load } from './load.js';
import type { LoaderSet } from './loader.js';
import { Reloader } from './reloader.js';
import { Slot } from './slot.js';

/** The slots and loads of one `Assets`, and what a change to a file means for them. */
export class AssetGraph {
  /** By exact spelling: two files of one source may differ only in letter case. */
  private readonly slots = new Map<string, Slot>();
  /** Loads that are up to date, by the identity of their file. */
  private readonly shared = new Map<string, Load>();
  private readonly reloader: Reloader;
  private isClosed = false;

  constructor(
    readonly source: FileSource,
    private readonly loaders: LoaderSet,
    readonly hotReload: boolean,
    readonly onError: (error: unknown) => void,
    readonly limits: Limits,
  ) {
    this.reloader = new Reloader(onError);
    graphsOn.get(source)?.add(this);
  }

  /** Each path, with how many handles and how many other assets hold it. */
  held(): { path: string; holders: number; dependents: number }[] {
    return [...this.slots.values()].map(({ path, holders, dependents }) => ({
      path,
      holders: holders.size,
      dependents: dependents.size,
    }));
  }

  /** The caller holds the slot at once, or collects it. */
  slotFor(asked: string): Slot {
    if (this.isClosed) throw assetsClosed();
    const path = normalizePath(asked);
    const slot = this.slots.get(path) ?? new Slot(this, path);
    this.slots.set(path, slot);
    return slot;
  }

  forget(slot: Slot): void {
    this.slots.delete(slot.path);
  }

  loadFor(slot: Slot): Load {
    const { path } = slot;
    const loader = this.loaders.for(path);
    const identity = identityOf(this.source, path);
    if (identity === undefined) return new Load(this, path, identity, loader);
    const known = this.shared.get(identity);
    // Sharing a load that was made from this very slot would close a cycle, which a new load finds and reports.
    const load =
      known && !known.chainTo((other) => other === slot) ? known : new Load(this, path, identity, loader);
    this.shared.set(identity, load);
    return load;
  }

  unshare(load: Load): void {
    if (load.identity !== undefined && this.shared.get(load.identity) === load) {
      this.shared.delete(load.identity);
    }
  }

  /** Something that went into the load has changed. */
  outdate(load: Load): void {
    load.isOutdated = true;
    this.unshare(load);
    for (const slot of load.slots) this.reloader.add(slot);
  }

  noticeChange(load: Load, path: string): void {
    const slot = this.slots.get(path);
    const leadsElsewhere = slot && load.slots.has(slot) && identityOf(this.source, path) !== load.identity;
    // Other spellings that still lead to the old file keep their value.
    if (leadsElsewhere && load.slots.size > 1) this.reloader.add(slot);
    else this.outdate(load);
  }

  /** Runs a user's callback whose failure must not stop the work around it. */
  guarded(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.onError(error);
    }
  }

  close(): void {
    this.isClosed = true;
    graphsOn.get(this.source)?.delete(this);
    const holders = [...this.slots.values()].flatMap((slot) => [...slot.holders]);
    holders.forEach((holder) => holder.release());
  }
}

/** The error of a load that comes after `close`, or that `close` cuts short. */
export function assetsClosed(): VfsError {
  return new VfsError('ERR_VFS_CLOSED', 'These Assets are closed. Make new ones to load more.');
}
