import { runtime } from '#runtime';
import type { Bytes } from '../bytes/bytes.js';
import {
  type ReadOptions,
  type VirtualStream,
  expectLength,
  lengthOfRead,
  readNow,
} from './virtual-stream.js';

/** A piece of a read that has a synchronous and an asynchronous form. */
export interface Step {
  now(): Bytes | void;
  later(options: ReadOptions | undefined): Promise<Bytes | void>;
}

/** A read, written once for both forms. It yields each step and gets the step's result back. */
export type Steps<Result> = Generator<Step, Result, Bytes>;

/** Gives the event loop a turn, if the read is asynchronous. */
export const PAUSE: Step = { now: () => {}, later: () => runtime.nextTurn() };

/** Reads bytes that the format says are there. */
export function reading(archive: VirtualStream, offset: number, length: number): Step {
  return {
    now: () => expectLength(readNow(archive, offset, length), length),
    later: async (options) => expectLength(await archive.read(offset, length, options), length),
  };
}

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
    const steps = this.steps(Math.min(offset, this.size), count);
    let next = steps.next();
    while (!next.done) next = steps.next(next.value.now() as Bytes);
    return next.value;
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    const count = lengthOfRead(this.size, offset, length);
    if (count === 0 && this.size > 0) return new Uint8Array(0);
    const run = (): Promise<Bytes> => this.run(Math.min(offset, this.size), count, options);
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

  private async run(offset: number, count: number, options: ReadOptions | undefined): Promise<Bytes> {
    const steps = this.steps(offset, count);
    let result: Bytes | void = undefined;
    for (;;) {
      options?.signal?.throwIfAborted();
      const next = steps.next(result as Bytes);
      if (next.done) return next.value;
      result = await next.value.later(options);
    }
  }
}
