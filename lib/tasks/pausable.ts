import { batchSlice } from './time-slice.js';

/** Long work that never waits. It yields wherever the event loop may be given a turn. */
export type Pausable<Result> = Generator<void, Result, void>;

/** Does the work without a pause. */
export function atOnce<Result>(work: Pausable<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Does the work within the slices that batches have. Short work is done before this returns. */
export async function inSlices<Result>(
  work: Pausable<Result>,
  signal: AbortSignal | undefined,
): Promise<Result> {
  for (;;) {
    signal?.throwIfAborted();
    const step = work.next();
    if (step.done) return step.value;
    while (batchSlice.isSpent()) await batchSlice.renewal;
  }
}
