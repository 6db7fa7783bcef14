import type { FileGroup } from '../found.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { batchSlice } from './time-slice.js';

/** While one group is decoded, the next few are on their way. */
export const GROUPS_AT_ONCE = 6;

/** Loads a group, calls `visit` for one file after another with pauses for the event loop, and lets the group go. */
export async function readGroup<File>(
  group: FileGroup<File>,
  visit: (file: File) => Promise<unknown> | undefined,
  options: ReadOptions,
): Promise<void> {
  // Each file's own read then meets the fault, if it is one of that file, and names it.
  const release = group.load && (await load(group, options).catch(() => {}));
  try {
    for (const file of group.files) {
      while (batchSlice.isSpent()) await batchSlice.renewal;
      options.signal?.throwIfAborted();
      await visit(file);
    }
  } finally {
    release?.();
  }
}

const load = async (group: FileGroup<unknown>, options: ReadOptions): Promise<(() => void) | void> =>
  group.load!(options);
