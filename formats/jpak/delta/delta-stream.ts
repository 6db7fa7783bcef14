import { type Bytes, allocate } from '../../../lib/bytes/bytes.js';
import { VfsError, corrupt } from '../../../lib/errors.js';
import { SteppedStream } from '../../../lib/streams/stepped-stream.js';
import { type Steps, reading } from '../../../lib/streams/steps.js';
import type { VirtualStream } from '../../../lib/streams/virtual-stream.js';
import { DELTA_HEAD, MOST_STEPS_SIZE } from './delta-layout.js';

/** Copies are read from the base together across a gap of this size, up to this length. */
const RUN = { gap: 65536, length: 2 ** 22 };

/** For each step: where it ends in the result, where its literal bytes end among all of them, and where it copies from. */
interface Plan {
  count: number;
  ends: Float64Array;
  literalEnds: Float64Array;
  sources: Float64Array;
  literalsStart: number;
}

/** `length` bytes from `from` in an input go to `to` in the result of a read. */
interface Piece {
  from: number;
  to: number;
  length: number;
}

/** Checks every step, so that no read can leave the base, the literals or the declared size. */
function parseSteps(bytes: Uint8Array, size: number, baseSize: number, deltaSize: number): Plan {
  let at = 0;
  const next = (): number => {
    for (let value = 0, scale = 1; at < bytes.length && scale < 2 ** 50; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
    throw corrupt('A step of the delta is cut short');
  };
  const most = Math.floor(bytes.length / 3);
  const [ends, literalEnds, sources] = [0, 1, 2].map(() => new Float64Array(most));
  const literalsStart = DELTA_HEAD.size + bytes.length;
  let [count, end, literals, copied] = [0, 0, 0, 0];
  for (; at < bytes.length; count++) {
    const [literal, copy, jump] = [next(), next(), next()];
    const source = copied + (jump % 2 === 0 ? jump / 2 : -(jump + 1) / 2);
    copied = source + copy;
    if (source < 0 || copied > baseSize) throw corrupt('The delta copies from outside its base');
    ends[count] = end += literal + copy;
    literalEnds[count] = literals += literal;
    sources[count] = source;
  }
  if (end !== size || literalsStart + literals !== deltaSize)
    throw corrupt('The delta does not give its declared size');
  return { count, ends, literalEnds, sources, literalsStart };
}

/** The pieces of the delta's own bytes, and of the base, that make up a range of the result. */
function piecesOf(plan: Plan, offset: number, count: number): { literals: Piece[]; copies: Piece[] } {
  const { ends, literalEnds, sources } = plan;
  let step = 0;
  for (let high = plan.count; step < high;) {
    const middle = (step + high) >>> 1;
    if (ends[middle] > offset) high = middle;
    else step = middle + 1;
  }
  const add = (pieces: Piece[], from: number, start: number, end: number): void => {
    const first = Math.max(start, offset);
    const length = Math.min(end, offset + count) - first;
    if (length > 0) pieces.push({ from: from + first - start, to: first - offset, length });
  };
  const [literals, copies]: Piece[][] = [[], []];
  for (let start = ends[step - 1] ?? 0; start < offset + count; start = ends[step++]) {
    const before = literalEnds[step - 1] ?? 0;
    const middle = start + literalEnds[step] - before;
    add(literals, plan.literalsStart + before, start, middle);
    add(copies, sources[step], middle, ends[step]);
  }
  return { literals, copies: copies.sort((a, b) => a.from - b.from) };
}

/** Reads pieces, which are in order, in few runs. */
function* gather(input: VirtualStream, pieces: readonly Piece[], result: Bytes): Steps<void> {
  for (let first = 0, last = 0; first < pieces.length; first = last) {
    const start = pieces[first].from;
    let end = start;
    for (; pieces[last]?.from <= end + RUN.gap && end - start < RUN.length; last++)
      end = Math.max(end, pieces[last].from + pieces[last].length);
    const run = yield reading(input, start, end - start);
    for (const { from, to, length } of pieces.slice(first, last))
      result.set(run.subarray(from - start, from - start + length), to);
  }
}

/** What a delta makes of its base, read at any offset. It takes both streams over. Its result needs checking. */
export class DeltaStream extends SteppedStream {
  #plan: Plan | undefined;

  constructor(
    private readonly delta: VirtualStream,
    private readonly base: VirtualStream,
    size: number,
  ) {
    super(size);
  }

  override async close(): Promise<void> {
    await Promise.all([this.delta.close(), this.base.close()]);
  }

  protected *steps(offset: number, count: number): Steps<Bytes> {
    this.#plan ??= yield* this.#load();
    const result = allocate(count);
    const { literals, copies } = piecesOf(this.#plan, offset, count);
    yield* gather(this.delta, literals, result);
    yield* gather(this.base, copies, result);
    return result;
  }

  protected takesTurn(): boolean {
    return !this.#plan;
  }

  *#load(): Steps<Plan> {
    const { baseSize, stepsSize } = DELTA_HEAD.read(yield reading(this.delta, 0, DELTA_HEAD.size));
    if (stepsSize > MOST_STEPS_SIZE) throw corrupt('The delta has more steps than the format allows');
    if (baseSize !== this.base.size) {
      const message = `It is a delta from a file of ${baseSize} bytes, but the one below has ${this.base.size}. Mount the patch over the version that it was made for.`;
      throw new VfsError('ERR_VFS_CHANGED', message);
    }
    const steps = yield reading(this.delta, DELTA_HEAD.size, stepsSize);
    return parseSteps(steps, this.size, baseSize, this.delta.size);
  }
}
