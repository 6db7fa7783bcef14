/** Runs at most `width` tasks at a time, in the order in which they were handed in. */
export class Gate {
  private running = 0;
  private waiting: (() => void)[] = [];
  private next = 0;

  constructor(private readonly width: number) {}

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.running < this.width) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await task();
    } finally {
      this.admitNext();
    }
  }

  private admitNext(): void {
    if (this.next < this.waiting.length) return this.waiting[this.next++]();
    this.running--;
    this.waiting = [];
    this.next = 0;
  }
}
