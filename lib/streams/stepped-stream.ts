import type { Bytes } from '../bytes/bytes.js';
import { SerialQueue } from '../tasks/serial-queue.js';
import { type Steps, runLater, runNow } from './steps.js';
import { CLOSED_AT_ONCE, type ReadOptions, type VirtualStream, lengthOfRead } from './virtual-stream.js';

/**
 * An entry whose reads take several steps and share state. Asynchronous reads take turns, but a synchronous one may
 * run at any `yield` of another, so the state must be sound there.
 */
export abstract class SteppedStream implements VirtualStream {
  private queue: SerialQueue | undefined;

  constructor(readonly size: number) {}

  readSync(offset = 0, length?: number): Bytes {
    const count = lengthOfRead(this.size, offset, length);
    if (count === 0 && this.size > 0) return new Uint8Array(0);
    return runNow(this.steps(Math.min(offset, this.size), count));
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    const count = lengthOfRead(this.size, offset, length);
    if (count === 0 && this.size > 0) return new Uint8Array(0);
    const run = (): Promise<Bytes> => runLater(this.steps(Math.min(offset, this.size), count), options);
    return this.takesTurn(offset, count) ? (this.queue ??= new SerialQueue()).run(run) : run();
  }

  /** The archive stays open: all its entries share it. */
  close(): Promise<void> {
    return CLOSED_AT_ONCE;
  }

  /** The range lies within the stream. It is empty only if the stream is. */
  protected abstract steps(offset: number, count: number): Steps<Bytes>;

  /** Whether an asynchronous read must wait for those that were started before it. */
  protected abstract takesTurn(offset: number, count: number): boolean;
}
