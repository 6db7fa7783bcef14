// fossil-delta finds the matches. Its own format must be applied whole, so they are written in one that can seek.
import { runtime } from '#runtime';
import { type Bytes, concat } from '../../../lib/bytes/bytes.js';
import type { ReadOptions, VirtualStream } from '../../../lib/streams/virtual-stream.js';
import { DELTA_HEAD, MOST_STEPS_SIZE } from './delta-layout.js';
import { findMatches } from './find-matches.js';

/** The library needs about nine times a window's size in memory. Data that has moved further than the base's reaches is not found. */
const WINDOW = { target: 16 * 2 ** 20, base: 64 * 2 ** 20 };

/** A delta is made in memory. */
export const MOST_LITERALS = 128 * 2 ** 20;

class DeltaBuilder {
  /** Where in the base the latest copy ended. */
  copied = 0;
  literalsSize = 0;
  readonly #steps: number[] = [];
  readonly #literals: Uint8Array[] = [];
  #pending = 0;

  get isTooLarge(): boolean {
    return this.literalsSize > MOST_LITERALS || this.#steps.length > MOST_STEPS_SIZE - 64;
  }

  addLiteral(bytes: Uint8Array): void {
    this.#literals.push(bytes);
    this.#pending += bytes.length;
    this.literalsSize += bytes.length;
  }

  /** Joins what came since the last call, so that it no longer keeps its window alive. */
  settle(first: number): number {
    return this.#literals.push(concat(this.#literals.splice(first)));
  }

  addCopy(source: number, length: number): void {
    const jump = source - this.copied;
    for (let value of [this.#pending, length, jump < 0 ? -2 * jump - 1 : 2 * jump]) {
      for (; value > 127; value = Math.floor(value / 128)) this.#steps.push((value % 128) + 128);
      this.#steps.push(value);
    }
    this.#pending = 0;
    this.copied = source + length;
  }

  finish(baseSize: number): Bytes {
    if (this.#pending > 0) this.addCopy(this.copied, 0);
    const head = DELTA_HEAD.write({ baseSize, stepsSize: this.#steps.length });
    return concat([head, Uint8Array.from(this.#steps), ...this.#literals]);
  }
}

/** What else a delta's maker does with the target. */
export interface TargetListener {
  /** Gets all of the target, a whole number of blocks at a time. */
  onChunk(chunk: Bytes): Promise<void>;
  /** Bytes that the delta's result has after the target's. */
  ending(): Promise<Uint8Array | undefined>;
}

/** The delta that makes `target` of `base`, or `undefined` if it would be too large to hold. */
export async function createDelta(
  base: VirtualStream,
  target: VirtualStream,
  listener: TargetListener,
  options: ReadOptions,
): Promise<Bytes | undefined> {
  const builder = new DeltaBuilder();
  let window = { start: -1, bytes: new Uint8Array() };
  /** How much further on in the base than in the target the longest match of the last window lay. */
  let drift = 0;
  for (let offset = 0, settled = 0; offset < target.size; offset += WINDOW.target) {
    await runtime.nextTurn();
    const chunk = await target.read(offset, WINDOW.target, options);
    await listener.onChunk(chunk);
    const centred = offset + drift - (WINDOW.base - WINDOW.target) / 2;
    const start = Math.max(0, Math.min(centred, base.size - WINDOW.base));
    if (start !== window.start) window = { start, bytes: await base.read(start, WINDOW.base, options) };

    let [position, longest] = [0, 0];
    for (const { source, length } of findMatches(window.bytes, chunk)) {
      if (source === undefined) builder.addLiteral(chunk.subarray(position, position + length));
      else builder.addCopy(start + source, length);
      if (source !== undefined && length > longest)
        [longest, drift] = [length, start + source - offset - position];
      position += length;
    }
    if (builder.isTooLarge) return undefined;
    settled = builder.settle(settled);
  }
  const ending = await listener.ending();
  if (ending) builder.addLiteral(ending);
  return builder.finish(base.size);
}
