import { runtime } from '#runtime';
import type { Pausable } from './pausable.js';

/** Bounds how long work that never waits may go on before the event loop gets a turn. */
export class TimeSlice {
  #end: number | undefined;
  /** Settles when the event loop has had its turn, and a new slice may begin. */
  renewal: Promise<unknown> | undefined;

  constructor(private readonly milliseconds: number) {}

  /** The first call in a turn of the event loop starts the slice. */
  isSpent(now = performance.now()): boolean {
    if (this.#end !== undefined) return now >= this.#end;
    this.#end = now + this.milliseconds;
    this.renewal = runtime.nextTurn().then(() => (this.#end = undefined));
    return false;
  }
}

/** All batches of reads share one, since they share the event loop. */
export const batchSlice = /* @__PURE__ */ new TimeSlice(3);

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
