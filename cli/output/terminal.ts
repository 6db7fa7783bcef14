import { type Progress, VfsError, type Warning, printable } from '../../index.js';
import { ProgressBar } from './progress-bar.js';

/** Standard output, which carries results only, and standard error, which carries the rest. */
export class Terminal {
  /** All that `warn` has printed. */
  readonly warnings: Omit<Warning, 'cause'>[] = [];
  readonly #warned = new Set<string>();
  #bar: ProgressBar | undefined;
  #lastWrite: Promise<unknown> = Promise.resolve();
  #failure: NodeJS.ErrnoException | undefined;

  constructor(
    public json: boolean,
    private readonly signal: AbortSignal,
  ) {
    // A failed write also reaches its callback. Without a listener it would end the process.
    process.stdout.on('error', () => {});
    process.stderr.on('error', () => {});
  }

  /** Waits until the reader has taken the data. False means that it takes no more, and `flush` says if that is a fault. */
  write(data: string | Uint8Array): Promise<boolean> {
    const writing = new Promise<boolean>((resolve) => {
      // A reader that has stalled must not hold up Ctrl-C.
      const giveUp = (): void => resolve(false);
      if (this.signal.aborted) giveUp();
      this.signal.addEventListener('abort', giveUp);
      process.stdout.write(data, (error) => {
        this.signal.removeEventListener('abort', giveUp);
        this.#failure ??= error ?? undefined;
        resolve(!this.#failure);
      });
    });
    this.#lastWrite = writing;
    return writing;
  }

  /** Prints a result: `value` under `--json`, else the lines. */
  print(value: unknown, lines: readonly string[]): void {
    // What printable() puts in is also a JSON escape, so a program still gets the exact text.
    const text = this.json ? JSON.stringify(value, null, 2).split('\n') : lines;
    if (text.length > 0) void this.write(`${text.map(printable).join('\n')}\n`);
  }

  /** Prints one line to standard error. */
  note(line: string): void {
    this.#bar?.clear();
    process.stderr.write(`${printable(line)}\n`);
  }

  /** A source that is opened again, after a prompt, repeats its warnings. Each is printed once. */
  readonly warn = ({ message, path, source }: Warning): void => {
    const key = `${source}\0${message}`;
    if (this.#warned.has(key)) return;
    this.#warned.add(key);
    this.warnings.push({ message, path, source });
    this.note(`warning: ${message}`);
  };

  /** Shows a bar while `work` runs, if standard error is a terminal. */
  async withProgress<T>(
    label: string,
    work: (onProgress?: (progress: Progress) => void) => Promise<T>,
  ): Promise<T> {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work();
    const bar = (this.#bar = new ProgressBar(label, process.stderr));
    try {
      return await work((progress) => bar.update(progress));
    } finally {
      bar.clear();
    }
  }

  /** Fails if output was lost. A reader that has seen enough, as `head` has, is no failure. */
  async flush(): Promise<void> {
    await this.#lastWrite;
    const cause = this.#failure;
    if (!cause || cause.code === 'EPIPE' || cause.code === 'ECONNRESET') return;
    throw new VfsError(cause.code ?? 'EIO', `Cannot write to standard output: ${cause.message}.`, { cause });
  }
}
