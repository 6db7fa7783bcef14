import type { FileGroup } from '../found.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { batchSlice } from './time-slice.js';

/** While one group is decoded, so many are on their way. */
const GROUPS_AHEAD = 5;
/** Enough to keep the thread pool busy, for files that only wait to be decoded. */
const VISITS_AT_ONCE = 8;

/** A group from the start of its load until its last file is done. */
class Loading {
  isDone = false;
  readonly done: Promise<(() => void) | void>;
  #filesLeft: number;

  constructor(group: FileGroup<unknown>, options: ReadOptions) {
    this.#filesLeft = group.files.length;
    const load = async (): Promise<(() => void) | undefined> => group.load?.(options);
    // After a failure each file's own read meets the fault, if it is one of that file, and names it.
    this.done = load()
      .catch(() => {})
      .finally(() => (this.isDone = true));
  }

  /** Counts files as done. Without a count, all that are left. */
  finish(count = this.#filesLeft): void {
    if (count > 0 && (this.#filesLeft -= count) === 0) void this.done.then((release) => release?.());
  }
}

/**
 * Calls `visit` for the files in their order, `width` at a time, each while its group is loaded, and with pauses for
 * the event loop. No group may be empty. A failure aborts `stop`, after which no visit starts.
 */
export async function readGroups<File>(
  groups: readonly FileGroup<File>[],
  visit: (file: File) => Promise<unknown> | undefined,
  stop: AbortController,
  width = VISITS_AT_ONCE,
): Promise<void> {
  const { signal } = stop;
  const loadings: Loading[] = [];
  let group = 0;
  let next = 0;
  const work = async (): Promise<void> => {
    while (group < groups.length && !signal.aborted) {
      while (loadings.length < Math.min(groups.length, group + 1 + GROUPS_AHEAD)) {
        loadings.push(new Loading(groups[loadings.length], { signal }));
      }
      const loading = loadings[group];
      const file = groups[group].files[next++];
      if (next === groups[group].files.length) [group, next] = [group + 1, 0];
      if (!loading.isDone) await loading.done;
      while (batchSlice.isSpent()) await batchSlice.renewal;
      if (!signal.aborted) await visit(file);
      loading.finish(1);
    }
  };
  await Promise.all(Array.from({ length: width }, () => work().catch((error) => stop.abort(error))));
  for (const loading of loadings) loading.finish();
}
