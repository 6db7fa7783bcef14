import { viewOf } from '../../lib/bytes/bytes.js';
import { VfsError, corrupt, messageOf, quote } from '../../lib/errors.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { BlockContext, BlockFilter } from './block-filter.js';
import { BLOCK_SIZE, type BlockOutput, BlockStream } from './block-stream.js';
import { TABLE_ROW, evenGrowth } from './framing.js';

/** Reads what a `BlockFilter` wrote. */
export class FramedStream extends BlockStream {
  readonly #growth: number | undefined;
  #starts: Float64Array | undefined;

  /** `inPlace` offers the filter the result's own memory. One that decodes a block in several steps would overwrite it. */
  constructor(
    input: VirtualStream,
    size: number,
    private readonly filter: BlockFilter,
    private readonly binding: Uint8Array,
    private readonly inPlace = false,
  ) {
    super(input, size, 'decodes');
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

  protected decode(block: Uint8Array, index: number, output: BlockOutput): Uint8Array {
    return decodeBlock(this.filter, block, this.#contextOf(index, output));
  }

  protected decodeAsync(block: Uint8Array, index: number, output: BlockOutput): Promise<Uint8Array> {
    return decodeBlockAsync(this.filter, block, this.#contextOf(index, output));
  }

  #contextOf(index: number, output: BlockOutput): BlockContext {
    return {
      index,
      last: index === this.count - 1,
      length: this.lengthOf(index),
      binding: this.binding,
      output: this.inPlace ? output : undefined,
    };
  }
}

function checked(decoded: Uint8Array, { length }: BlockContext): Uint8Array {
  if (decoded.length === length) return decoded;
  throw new Error(`it gave ${decoded.length} bytes, not ${length}`);
}

function failure(error: unknown, { id }: BlockFilter, { index }: BlockContext): unknown {
  if (error instanceof VfsError) return error;
  return corrupt(`Block ${index} fails in the filter ${quote(id)} (${messageOf(error)})`, error);
}

/** A filter's `decode`, held to its contract. */
export function decodeBlock(filter: BlockFilter, block: Uint8Array, context: BlockContext): Uint8Array {
  try {
    return checked(filter.decode(block, context), context);
  } catch (error) {
    throw failure(error, filter, context);
  }
}

/** Its async form, where it has one. */
export async function decodeBlockAsync(
  filter: BlockFilter,
  block: Uint8Array,
  context: BlockContext,
): Promise<Uint8Array> {
  try {
    return checked(await (filter.decodeAsync?.(block, context) ?? filter.decode(block, context)), context);
  } catch (error) {
    throw failure(error, filter, context);
  }
}
