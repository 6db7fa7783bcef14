const ignore = (): void => {};

/** Runs tasks one at a time, in the order in which they were handed in. One that fails does not stop the next. */
export class SerialQueue {
  /** Settles when the tasks handed in so far have ended. It never rejects, and keeps no result in memory. */
  idle: Promise<void> = Promise.resolve();

  /** The task never starts before this returns. */
  run<T>(task: () => T | PromiseLike<T>): Promise<T> {
    const result = this.idle.then(task);
    this.idle = result.then(ignore, ignore);
    return result;
  }
}
