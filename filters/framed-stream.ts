import { viewOf } from '../lib/bytes.js';
import { VfsError, corrupt, messageOf, quote } from '../lib/errors.js';
import type { VirtualStream } from '../lib/streams/virtual-stream.js';
import type { BlockContext, BlockFilter } from './block-filter.js';
import { BLOCK_SIZE, BlockStream } from './block-stream.js';
import { TABLE_ROW, evenGrowth } from './framing.js';

/** Reads what a `BlockFilter` wrote. */
export class FramedStream extends BlockStream {
  readonly #growth: number | undefined;
  #starts: Float64Array | undefined;

  constructor(
    input: VirtualStream,
    size: number,
    private readonly filter: BlockFilter,
    private readonly binding: Uint8Array,
  ) {
    super(input, size);
    this.#growth = evenGrowth(size, input.size);
    if (this.#growth !== undefined) return;
    const length = this.count * TABLE_ROW;
    this.table = { offset: input.size - length, length };
  }

  protected loadTable(bytes: Uint8Array): void {
    const view = viewOf(bytes);
    const starts = new Float64Array(this.count + 1);
    for (let index = 0; index < this.count; index++) {
      starts[index + 1] = starts[index] + view.getUint32(index * TABLE_ROW, true);
    }
    const unpadded = starts[this.count] + bytes.length;
    if (unpadded + (evenGrowth(this.size, unpadded) === undefined ? 0 : 1) !== this.input.size) {
      throw corrupt(`The table of ${quote(this.filter.id)} blocks does not fit the data`);
    }
    this.#starts = starts;
  }

  protected startOf(index: number): number {
    if (this.#starts) return this.#starts[index];
    return index === this.count ? this.input.size : index * (BLOCK_SIZE + this.#growth!);
  }

  protected decode(block: Uint8Array, index: number): Uint8Array {
    try {
      return this.#checked(this.filter.decode(block, this.#contextOf(index)), index);
    } catch (error) {
      throw this.#failure(error, index);
    }
  }

  protected async decodeAsync(block: Uint8Array, index: number): Promise<Uint8Array> {
    if (!this.filter.decodeAsync) return this.decode(block, index);
    try {
      return this.#checked(await this.filter.decodeAsync(block, this.#contextOf(index)), index);
    } catch (error) {
      throw this.#failure(error, index);
    }
  }

  #contextOf(index: number): BlockContext {
    return { index, last: index === this.count - 1, length: this.lengthOf(index), binding: this.binding };
  }

  #checked(decoded: Uint8Array, index: number): Uint8Array {
    if (decoded.length === this.lengthOf(index)) return decoded;
    throw new Error(`it gave ${decoded.length} bytes, not ${this.lengthOf(index)}`);
  }

  #failure(error: unknown, index: number): unknown {
    if (error instanceof VfsError) return error;
    return corrupt(
      `Block ${index} fails in the filter ${quote(this.filter.id)} (${messageOf(error)})`,
      error,
    );
  }
}
