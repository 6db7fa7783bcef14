import { runtime } from '#runtime';
import type { Bytes } from '../bytes/bytes.js';
import { type ReadOptions, type VirtualStream, expectLength, readNow } from './virtual-stream.js';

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

/** Takes every step in its synchronous form. */
export function runNow<Result>(steps: Steps<Result>): Result {
  let next = steps.next();
  while (!next.done) next = steps.next(next.value.now() as Bytes);
  return next.value;
}

/** Takes every step in its asynchronous form, and stops between two if the read is cancelled. */
export async function runLater<Result>(
  steps: Steps<Result>,
  options: ReadOptions | undefined,
): Promise<Result> {
  let result: Bytes | void = undefined;
  for (;;) {
    options?.signal?.throwIfAborted();
    const next = steps.next(result as Bytes);
    if (next.done) return next.value;
    result = await next.value.later(options);
  }
}
