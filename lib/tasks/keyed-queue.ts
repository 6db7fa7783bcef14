const ignore = (): void => {};

/** Runs the tasks of each key one at a time, in the order in which they were handed in. */
export class KeyedQueue {
  readonly #lastOf = new Map<string, Promise<void>>();

  /** A task with several keys waits for each. */
  run<T>(keys: string | readonly string[], task: () => Promise<T>): Promise<T> {
    const all = [keys].flat();
    const result = Promise.all(all.map((key) => this.#lastOf.get(key))).then(task);
    const forget = (): void =>
      all.forEach((key) => this.#lastOf.get(key) === ended && this.#lastOf.delete(key));
    const ended: Promise<void> = result.then(forget, forget);
    for (const key of all) this.#lastOf.set(key, ended);
    return result;
  }

  /** Settles when the tasks handed in so far have ended. */
  idle(): Promise<void> {
    return Promise.all(this.#lastOf.values()).then(ignore);
  }
}
