/** Runs at most `width` tasks at a time, in the order in which they were handed in. */
export class Gate {
  #running = 0;
  #waiting: (() => void)[] = [];
  #next = 0;

  constructor(private readonly width: number) {}

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.#running < this.width) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await task();
    } finally {
      this.#admitNext();
    }
  }

  #admitNext(): void {
    if (this.#next < this.#waiting.length) return this.#waiting[this.#next++]();
    this.#running--;
    this.#waiting = [];
    this.#next = 0;
  }
}
