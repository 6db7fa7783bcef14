import { type Bytes, allocate, exact } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import { PAUSE, type Step, type Steps, reading, runLater, runNow } from '../../lib/streams/steps.js';
import {
  type ByteRange,
  type ReadOptions,
  type VirtualStream,
  expectLength,
  lengthOfRead,
} from '../../lib/streams/virtual-stream.js';

/** Plain bytes in every block but the last. Part of the stored formats. */
export const BLOCK_SIZE = 65536;

/** Blocks taken from the input at a time. An async read takes few, so that no step holds up a frame. */
const SYNC_BATCH = 256;
const ASYNC_BATCH = { decodes: 32, checks: 128 };
const BLOCKS_PER_TURN = 16;

/** An empty stream has one empty block, so that there is something to authenticate. */
export function blockCount(size: number): number {
  return Math.max(1, Math.ceil(size / BLOCK_SIZE));
}

/** Gives the part of a read's result that a block fills, if it is wanted whole. */
export type BlockOutput = () => Uint8Array | undefined;

/** One read in progress: the bytes from `from` up to `to`, and the blocks that it still needs. */
interface Assembly {
  readonly from: number;
  readonly to: number;
  first: number;
  last: number;
  result: Bytes | undefined;
  /** All the input, if it came with the table. */
  input: Bytes | undefined;
}

/** True from the start for most small reads in a row, which kept blocks serve without any step. */
const isDone = (job: Assembly): boolean => job.first > job.last;
const resultOf = (job: Assembly): Bytes => job.result ?? allocate(0);

/** A seekable stream whose input holds its blocks one after another, each encoded on its own, and perhaps a table. */
export abstract class BlockStream implements VirtualStream {
  protected readonly count: number;
  /** The table at the end of the input, until it has been loaded. */
  protected table: ByteRange | undefined;
  /** Blocks that were decoded but only partly asked for: the latest, and the last two, where an outer table lies. */
  private kept: Map<number, Uint8Array> | undefined;

  /** A stream that only `checks` gives back the very blocks of its input, so what it reads can be the result. */
  constructor(
    protected readonly input: VirtualStream,
    readonly size: number,
    private readonly work: 'decodes' | 'checks',
  ) {
    this.count = blockCount(size);
  }

  protected abstract loadTable(bytes: Uint8Array): void;
  /** Where a block starts in the input. For `count`, where the last one ends. */
  protected abstract startOf(index: number): number;
  protected abstract decode(block: Uint8Array, index: number, output: BlockOutput): Uint8Array;
  protected abstract decodeAsync(
    block: Uint8Array,
    index: number,
    output: BlockOutput,
  ): Promise<Uint8Array> | Uint8Array;

  readSync(offset = 0, length?: number): Bytes {
    const job = this.#begin(offset, length);
    return isDone(job) ? resultOf(job) : runNow(this.#steps(job, SYNC_BATCH));
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    const job = this.#begin(offset, length);
    if (isDone(job)) return resultOf(job);
    // A read that fits in one batch may need no copy. A longer one is copied, which is best done in small steps.
    const most = ASYNC_BATCH[this.work];
    const batch = job.last - job.first < most ? most : BLOCKS_PER_TURN;
    return runLater(this.#steps(job, batch), options);
  }

  close(): Promise<void> {
    this.kept = undefined;
    return this.input.close();
  }

  /** How many plain bytes a block holds. */
  protected lengthOf(index: number): number {
    return Math.min(BLOCK_SIZE, this.size - index * BLOCK_SIZE);
  }

  /** The rest of a read, which takes up to `batch` blocks from the input at a time. */
  *#steps(job: Assembly, batch: number): Steps<Bytes> {
    const table = this.#tableRead(job, batch);
    if (table) this.#useTable(job, yield reading(this.input, table.offset, table.length));
    while (!isDone(job)) {
      const { offset, length } = this.#batchOf(job, batch);
      const raw = job.input
        ? expectLength(job.input.subarray(0, length), length)
        : yield reading(this.input, offset, length);
      const blocks = this.#split(raw, job, batch);
      const decoded: Uint8Array[] = [];
      while (decoded.length < blocks.length) {
        yield this.#decoding(job, blocks, decoded);
        if (job.first + decoded.length <= job.last) yield PAUSE;
      }
      this.#collect(job, raw, blocks, decoded);
    }
    return resultOf(job);
  }

  /** Adds the next turn's share of `blocks` to `decoded`. */
  #decoding(job: Assembly, blocks: Bytes[], decoded: Uint8Array[]): Step {
    const first = job.first + decoded.length;
    const share = blocks.slice(decoded.length, decoded.length + BLOCKS_PER_TURN);
    return {
      now: () =>
        share.forEach((block, step) =>
          decoded.push(this.decode(block, first + step, this.#outputOf(job, first + step))),
        ),
      later: async () => {
        const decoding = share.map((block, step) =>
          this.decodeAsync(block, first + step, this.#outputOf(job, first + step)),
        );
        // Most files are one block, for which `Promise.all` is a cost that shows.
        if (decoding.length === 1) decoded.push(await decoding[0]);
        else decoded.push(...(await Promise.all(decoding)));
      },
    };
  }

  /** What to read for the table, if it is still needed. Where all blocks fit in one batch, they come with it. */
  #tableRead(job: Assembly, batch: number): ByteRange | undefined {
    if (!this.table) return undefined;
    const isAll = this.work === 'decodes' && job.last - job.first === this.count - 1 && this.count <= batch;
    return isAll ? { offset: 0, length: this.input.size } : this.table;
  }

  #useTable(job: Assembly, bytes: Bytes): void {
    if (bytes.length === this.input.size) job.input = bytes;
    // Another read may have loaded it meanwhile.
    if (this.table) this.loadTable(bytes.subarray(-this.table.length));
    this.table = undefined;
  }

  #outputOf(job: Assembly, index: number): BlockOutput {
    const start = index * BLOCK_SIZE - job.from;
    const end = start + this.lengthOf(index);
    const length = job.to - job.from;
    return () =>
      start >= 0 && end <= length ? (job.result ??= allocate(length)).subarray(start, end) : undefined;
  }

  #begin(from: number, length: number | undefined): Assembly {
    const to = from + lengthOfRead(this.size, from, length);
    const job: Assembly = {
      from,
      to,
      first: 0,
      last: this.size === 0 && from === 0 ? 0 : -1,
      result: undefined,
      input: undefined,
    };
    if (to === from) return job;
    if (this.table && this.table.offset < 0) throw corrupt('The data is too short for its declared size');
    job.first = Math.floor(from / BLOCK_SIZE);
    job.last = Math.floor((to - 1) / BLOCK_SIZE);
    const { kept } = this;
    while (job.first <= job.last && kept?.has(job.first)) copyInto(job, job.first, kept.get(job.first++)!);
    while (job.first <= job.last && kept?.has(job.last)) copyInto(job, job.last, kept.get(job.last--)!);
    return job;
  }

  #batchOf(job: Assembly, most: number): ByteRange {
    const offset = this.startOf(job.first);
    return { offset, length: this.startOf(Math.min(job.last + 1, job.first + most)) - offset };
  }

  #split(raw: Bytes, job: Assembly, most: number): Bytes[] {
    if (job.first === job.last) return [raw];
    const base = this.startOf(job.first);
    return Array.from({ length: Math.min(job.last - job.first + 1, most) }, (_, step) =>
      raw.subarray(this.startOf(job.first + step) - base, this.startOf(job.first + step + 1) - base),
    );
  }

  #collect(job: Assembly, raw: Bytes, blocks: Bytes[], decoded: Uint8Array[]): void {
    const { first } = job;
    job.first += decoded.length;
    const isWholeRead =
      job.from === first * BLOCK_SIZE && job.to === Math.min(this.size, job.first * BLOCK_SIZE);
    if (isWholeRead && decoded.length === 1) {
      job.result = exact(decoded[0]);
    } else if (isWholeRead && decoded.every((block, step) => block === blocks[step])) {
      job.result = exact(raw);
    } else {
      decoded.forEach((block, step) => {
        if (copyInto(job, first + step, block) < block.length) this.#keep(first + step, block);
      });
    }
  }

  #keep(index: number, block: Uint8Array): void {
    this.kept ??= new Map();
    if (index < this.count - 2) {
      for (const older of this.kept.keys()) if (older < this.count - 2) this.kept.delete(older);
    }
    this.kept.set(index, exact(block));
  }
}

/** Copies the wanted part of a block to the result, and returns how many bytes that was. */
function copyInto(job: Assembly, index: number, block: Uint8Array): number {
  const start = index * BLOCK_SIZE;
  const part = block.subarray(Math.max(0, job.from - start), job.to - start);
  job.result ??= allocate(job.to - job.from);
  if (part.buffer !== job.result.buffer) job.result.set(part, Math.max(0, start - job.from));
  return part.length;
}
