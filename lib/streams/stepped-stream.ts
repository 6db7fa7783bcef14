import type { Bytes } from '../bytes/bytes.js';
import { type Steps, runLater, runNow } from './steps.js';
import { type ReadOptions, type VirtualStream, lengthOfRead } from './virtual-stream.js';

const DONE = Promise.resolve();

/**
 * An entry whose reads take several steps and share state. Asynchronous reads take turns, but a synchronous one may
 * run at any `yield` of another, so the state must be sound there.
 */
export abstract class SteppedStream implements VirtualStream {
  private queue: Promise<unknown> = DONE;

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
    if (!this.takesTurn(offset, count)) return run();
    const result = this.queue.then(run);
    // The queue must hold neither the bytes nor the failure.
    this.queue = result.then(
      () => {},
      () => {},
    );
    return result;
  }

  /** The archive stays open: all its entries share it. */
  close(): Promise<void> {
    return DONE;
  }

  /** The range lies within the stream. It is empty only if the stream is. */
  protected abstract steps(offset: number, count: number): Steps<Bytes>;

  /** Whether an asynchronous read must wait for those that were started before it. */
  protected abstract takesTurn(offset: number, count: number): boolean;
}
