import { zlib } from '#zlib';
import { parseOption } from '../../lib/plugins/options.js';
import type { Filter, FilterType } from '../../lib/plugins/filter.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { type BlockContext, BlockFilter } from '../block/block-filter.js';
import { FramedStream } from '../block/framed-stream.js';

const LEVEL = {
  name: 'level',
  label: 'Level',
  description: '1 packs fastest, 9 smallest. Reading is about as fast at every level.',
  type: 'integer',
  min: 1,
  max: 9,
  default: 5,
} as const;

/** Inflating costs time on every load, so it must save a tenth. A block that kept its length is stored. */
const smallerOf = (block: Uint8Array, deflated: Uint8Array): Uint8Array =>
  deflated.length <= block.length * 0.9 ? deflated : block;

/** Compresses each block on its own, and stores those that would shrink by under 10%. */
export class DeflateFilter extends BlockFilter {
  readonly id = 'deflate';
  readonly #level: number;

  constructor({ level = LEVEL.default }: { level?: number } = {}) {
    super();
    this.#level = parseOption(LEVEL, level, 'the filter "deflate"') as number;
  }

  encode(block: Uint8Array): Uint8Array {
    return zlib.mayShrink(block) ? smallerOf(block, zlib.deflateSync(block, this.#level)) : block;
  }

  override async encodeAsync(block: Uint8Array): Promise<Uint8Array> {
    if (zlib.prepareToDeflate) await zlib.prepareToDeflate();
    return zlib.mayShrink(block) ? smallerOf(block, await zlib.deflate(block, this.#level)) : block;
  }

  decode(block: Uint8Array, context: BlockContext): Uint8Array {
    const { length, output } = context;
    return block.length === length ? block : zlib.inflateSync(block, length, output?.());
  }

  override async decodeAsync(block: Uint8Array, context: BlockContext): Promise<Uint8Array> {
    const { length, output } = context;
    return block.length === length ? block : zlib.inflate(block, length, output?.());
  }

  override applyForRead(input: VirtualStream, context: { size: number; binding: Uint8Array }): VirtualStream {
    if (!isDeflate(this)) return super.applyForRead(input, context);
    // Equal sizes mean that every block is stored, and that there is no table.
    return input.size === context.size
      ? input
      : new FramedStream(input, context.size, this, context.binding, true);
  }
}

/** False for a subclass, which may do more to a block, and so gets none of deflate's shortcuts. */
export const isDeflate = (filter: Filter): boolean => filter.constructor === DeflateFilter;

export const deflateType: FilterType = {
  id: 'deflate',
  label: 'Deflate compression',
  options: [LEVEL],
  create: (options) => new DeflateFilter(options),
};
