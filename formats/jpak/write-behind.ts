/** How much may wait. It lets reading go on while the output is busy, so that the thread pool always has work. */
const WINDOW = { bytes: 48 * 2 ** 20, files: 4096 };

/** Files that have been read ahead. They are written in their order while further ones are read. */
export class WriteBehind<File extends { size: number }> {
  readonly #files: File[] = [];
  #bytes = 0;
  /** Settles when no file is left. After a failure it stays, and nothing more is written. */
  #writing: Promise<void> | undefined;
  #hasFailed = false;
  #onWritten: (() => void) | undefined;

  constructor(private readonly write: (file: File) => Promise<void>) {}

  /** Whether all that was added has been written. */
  get isIdle(): boolean {
    return !this.#writing;
  }

  /** False after a failure too, which `nextWritten` then throws. */
  hasRoomFor(size: number): boolean {
    return !this.#hasFailed && this.#files.length < WINDOW.files && this.#bytes + size <= WINDOW.bytes;
  }

  add(file: File): void {
    this.#files.push(file);
    this.#bytes += file.size;
    if (this.#writing) return;
    this.#writing = this.#writeAll();
    this.#writing.catch(() => {
      this.#hasFailed = true;
      this.#onWritten?.();
    });
  }

  async nextWritten(): Promise<void> {
    if (!this.#hasFailed) await new Promise<void>((resolve) => (this.#onWritten = resolve));
    if (this.#hasFailed) await this.#writing;
  }

  async allWritten(): Promise<void> {
    await this.#writing;
  }

  /** Drops what has not been begun, and waits for the file that has. */
  async stop(): Promise<void> {
    this.#files.length = 0;
    await this.#writing?.catch(() => {});
  }

  async #writeAll(): Promise<void> {
    for (let file = this.#files.shift(); file; file = this.#files.shift()) {
      await this.write(file);
      this.#bytes -= file.size;
      this.#onWritten?.();
    }
    this.#writing = undefined;
  }
}
