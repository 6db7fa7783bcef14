/** Long work that never waits. It yields wherever the event loop may be given a turn. */
export type Pausable<Result> = Generator<void, Result, void>;

/** Does the work without a pause. */
export function atOnce<Result>(work: Pausable<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
