import type { VfsError } from '../../index.js';
import type { AssetGraph } from './asset-graph.js';
import type { Load } from './load.js';

/** Someone outside the graph who holds a slot. */
export interface Holder {
  reloaded(value: unknown): void;
  /** Returns whether anyone listened. */
  failed(error: VfsError): boolean;
  release(): void;
}

/**
 * One spelling of a path, and the load that it shows. Slots that lead to one file share a load, and part again when
 * an override makes them lead to different files.
 */
export class Slot {
  load: Load;
  /** Why the value is not that of the file as it is now. */
  error: VfsError | undefined;
  readonly holders = new Set<Holder>();
  readonly dependents = new Set<Load>();
  /** A reload that is under way, or one that failed and now watches for its cause to be mended. */
  private attempt: Load | undefined;
  private isGone = false;

  constructor(
    private readonly graph: AssetGraph,
    readonly path: string,
  ) {
    this.load = this.join();
  }

  /** Ends the slot if nothing holds it any more. */
  collect(): void {
    if (this.isGone || this.holders.size > 0 || this.dependents.size > 0) return;
    this.isGone = true;
    this.graph.forget(this);
    this.leave(this.attempt);
    this.leave(this.load);
  }

  /** The paths by which this slot, as it is or as it is about to be, leads to one that `isGoal` accepts. */
  chainTo(isGoal: (slot: Slot) => boolean, seen = new Set<Load>()): string[] | undefined {
    return isGoal(this) ? [] : (this.load.chainTo(isGoal, seen) ?? this.attempt?.chainTo(isGoal, seen));
  }

  /** Loads the file again. If that fails, the value stays and the error is returned. */
  async reload(): Promise<VfsError | undefined> {
    await this.load.done.catch(() => {});
    if (this.isGone) return undefined;
    try {
      const earlier = this.attempt;
      this.attempt = this.join();
      if (earlier !== this.attempt && earlier !== this.load) this.leave(earlier);
      await this.attempt.done;
    } catch (error) {
      return this.isGone ? undefined : (error as VfsError);
    }
    if (!this.isGone) this.show(this.attempt);
    return undefined;
  }

  /** The error of this slot, or else of one that its value was made from. */
  findError(): VfsError | undefined {
    let found: VfsError | undefined;
    this.chainTo((slot) => (found = slot.error) !== undefined);
    return found;
  }

  /** Tells why a reload failed to all who hold this slot or a dependent. If none of them listens, `onError` does. */
  report(error: VfsError): void {
    if (this.isGone) return;
    const isKnown = error.code === 'ERR_VFS_CYCLE' && error.message === this.error?.message;
    this.error = error;
    if (isKnown) return;
    const heard = this.allHolders().filter((holder) => holder.failed(error));
    if (heard.length === 0) this.graph.onError(error);
  }

  private allHolders(): Holder[] {
    const slots = new Set<Slot>([this]);
    for (const { dependents } of slots) {
      for (const dependent of dependents) dependent.slots.forEach((slot) => slots.add(slot));
    }
    return [...slots].flatMap((slot) => [...slot.holders]);
  }

  private show(next: Load): void {
    const previous = this.load;
    this.load = next;
    this.attempt = undefined;
    this.error = undefined;
    if (next === previous) return;
    for (const dependent of this.dependents) this.graph.outdate(dependent);
    for (const holder of [...this.holders]) holder.reloaded(next.value);
    // Last, so that the holders have let go of the old value before it is disposed.
    previous.unwatch(this.path);
    this.leave(previous);
  }

  private join(): Load {
    const load = this.graph.loadFor(this);
    load.slots.add(this);
    load.watch(this.path);
    return load;
  }

  private leave(load: Load | undefined): void {
    load?.slots.delete(this);
    load?.collect();
  }
}
