/** Lands the writes to one path in call order, and knows when all writes have landed. */
export class WriteQueue {
  readonly #lastByKey = new Map<string, Promise<unknown>>();
  readonly #pending = new Set<Promise<unknown>>();

  /** Runs `task` after every earlier task with the same key has ended, well or badly. */
  run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const result = (this.#lastByKey.get(key) ?? Promise.resolve()).then(task);
    const forget = (): void => {
      if (this.#lastByKey.get(key) === ended) this.#lastByKey.delete(key);
    };
    const ended = result.then(forget, forget);
    this.#lastByKey.set(key, ended);
    return this.track(result);
  }

  /** Makes `idle` wait for work that is ordered elsewhere. */
  track<T>(work: Promise<T>): Promise<T> {
    const forget = (): boolean => this.#pending.delete(work);
    this.#pending.add(work);
    work.then(forget, forget);
    return work;
  }

  async idle(): Promise<void> {
    await Promise.allSettled([...this.#pending]);
  }
}
