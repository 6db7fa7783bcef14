const LARGEST_WINDOW = 4 * 2 ** 20;
/** Reads this close count as following each other: archives put small headers and tables between files. */
const SLACK = 512;
const MOST_RUNS = 16;

/** Reads that each began where the one before had ended. */
export interface Run {
  /** Where the latest read began, and ended. */
  start: number;
  next: number;
  /** Bytes read in all. */
  length: number;
  /** How far bytes have been asked for. */
  ahead: number;
}

/** Spots sequential readers. The window is twice what a run has read, so a short run wastes little. */
export class ReadAhead {
  readonly #runs: Run[] = [];

  /** The run that a read belongs to. Fetch up to its `ahead`, and give it back when the read is done. */
  begin(start: number, end: number): Run {
    const index = this.#runs.findIndex(
      ({ next, ahead }) => start >= next - SLACK && start <= ahead + SLACK && end > next,
    );
    if (index < 0) return { start, next: end, length: end - start, ahead: end };
    const [run] = this.#runs.splice(index, 1);
    const length = run.length + end - start;
    const window = Math.min(2 * length, LARGEST_WINDOW);
    return { start, next: end, length, ahead: run.ahead - end < window / 2 ? end + window : run.ahead };
  }

  /** Only a finished read can be followed: reads that are made together are a batch, and say all that they want. */
  finish(run: Run): void {
    // A batch of neighbours counts as one run for the batch that follows it.
    const index = this.#runs.findIndex(({ next }) => Math.abs(run.start - next) <= SLACK);
    if (index >= 0) {
      const [{ length, ahead }] = this.#runs.splice(index, 1);
      run.length += length;
      run.ahead = Math.max(run.ahead, ahead);
    }
    if (this.#runs.unshift(run) > MOST_RUNS) this.#runs.pop();
  }
}
