import type { FileGroup } from '../found.js';
import { batchSlice } from './time-slice.js';

/** While one group is decoded, so many are on their way. */
const GROUPS_AHEAD = 5;
/** Enough to keep the thread pool busy, for files that only wait to be decoded. */
const VISITS_AT_ONCE = 8;
/** Files that no group loads, as those of a folder, each wait for their own bytes. */
export const READS_AT_ONCE = 32;

/** A group from the start of its load until its last file is done. */
export class Loading {
  /** Settles when the load has ended, well or not. It is absent from then on. */
  pending: Promise<void> | undefined;
  /** Whether the group is `synchronous`, and loaded. */
  isAtHand = false;
  #release: (() => void) | undefined;
  #filesLeft: number;

  constructor(group: FileGroup<unknown>, signal: AbortSignal) {
    this.#filesLeft = group.files.length;
    this.pending = this.#load(group, signal).then(() => (this.pending = undefined));
  }

  /** Counts files as done. Without a count, all that are left. */
  finish(count = this.#filesLeft): void {
    if (count > 0 && (this.#filesLeft -= count) === 0) this.#release?.();
  }

  async #load(group: FileGroup<unknown>, signal: AbortSignal): Promise<void> {
    try {
      this.#release = await group.load?.({ signal });
      this.isAtHand = group.synchronous === true;
      if (this.#filesLeft === 0) this.#release?.();
    } catch {
      // Each file's own read meets the fault, if it is one of that file, and names it.
    }
  }
}

/** Goes through the files of groups in their order, and keeps the next few groups loading. No group may be empty. */
export class GroupWalk<File> {
  readonly #loadings: Loading[] = [];
  #group = 0;
  #next = 0;

  constructor(
    private readonly groups: readonly FileGroup<File>[],
    private readonly signal: AbortSignal,
  ) {}

  /** The group of `file`, or `undefined` at the end. */
  loading(): Loading | undefined {
    const loadings = this.#loadings;
    while (loadings.length < Math.min(this.groups.length, this.#group + 1 + GROUPS_AHEAD))
      loadings.push(new Loading(this.groups[loadings.length], this.signal));
    return loadings[this.#group];
  }

  get file(): File {
    return this.groups[this.#group].files[this.#next];
  }

  /** Gives `file`, and moves on. The caller tells its group when it is done. */
  take(): File {
    const { file } = this;
    if (++this.#next === this.groups[this.#group].files.length)
      [this.#group, this.#next] = [this.#group + 1, 0];
    return file;
  }

  /** Releases every group that is still loaded. */
  end(): void {
    for (const loading of this.#loadings) loading.finish();
  }
}

/**
 * Calls `visit` for the files in their order, several at a time, each while its group is loaded, and with pauses for
 * the event loop. A failure aborts `stop`, after which no visit starts.
 */
export async function visitGroups<File>(
  groups: readonly FileGroup<File>[],
  visit: (file: File) => Promise<unknown> | undefined,
  stop: AbortController,
): Promise<void> {
  const { signal } = stop;
  const walk = new GroupWalk(groups, signal);
  const work = async (): Promise<void> => {
    for (let loading; !signal.aborted && (loading = walk.loading());) {
      const file = walk.take();
      if (loading.pending) await loading.pending;
      while (batchSlice.isSpent()) await batchSlice.renewal;
      if (!signal.aborted) await visit(file);
      loading.finish(1);
    }
  };
  const length = groups.every((group) => group.load) ? VISITS_AT_ONCE : READS_AT_ONCE;
  await Promise.all(Array.from({ length }, () => work().catch((error) => stop.abort(error))));
  walk.end();
}
