import { TimeSlice } from '../../lib/tasks/time-slice.js';

/** From the page cache this takes some 20 µs, which is what the trip to the thread pool costs the main thread. */
const LARGEST_READ = 128 * 1024;
/** A read that takes longer came from the disk itself. */
const SLOW_MS = 0.25;
/** After a slow read, so many go to the pool before the next one is tried. */
const READS_AFTER_SLOW = 64;
/** How long reads that never wait may follow one another before the event loop must get a turn. */
const SLICE_MS = 2;

/**
 * Decides when a small async read is better done at once than on the thread pool: while the system answers from
 * memory, and only for a slice of each turn of the event loop. The loop is the process's, so this state is too.
 */
class ReadShortcut {
  readonly #slice = new TimeSlice(SLICE_MS);
  #detours = 0;
  #startedAt = 0;

  admits(length: number): boolean {
    if (length > LARGEST_READ || this.#detours-- > 0) return false;
    this.#detours = 0;
    this.#startedAt = performance.now();
    return !this.#slice.isSpent(this.#startedAt);
  }

  /** Runs the read that was just admitted. */
  time<T>(read: () => T): T {
    const result = read();
    if (performance.now() - this.#startedAt > SLOW_MS) this.#detours = READS_AFTER_SLOW;
    return result;
  }
}

export const shortcut = /* @__PURE__ */ new ReadShortcut();
