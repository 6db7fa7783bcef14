import { zlib } from '#zlib';
import { checkOptions } from '../../lib/check-options.js';
import { parseOption } from '../../lib/plugins/options.js';
import type { FilterType } from '../../lib/plugins/filter.js';
import { type BlockContext, BlockFilter } from '../block/block-filter.js';
import type { FilterCapabilities } from '../block/capabilities.js';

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
  static override readonly capabilities: FilterCapabilities = {
    leavesInputAlone: true,
    ignoresBinding: true,
    storesPlainBlocks: true,
    decodesIntoOutput: true,
  };

  readonly id = 'deflate';
  readonly #level: number;

  constructor(options: { level?: number } = {}) {
    checkOptions(options, 'new DeflateFilter');
    const { level = LEVEL.default } = options;
    super();
    this.#level = parseOption(LEVEL, level, 'the filter "deflate"') as number;
  }

  async prepare(): Promise<void> {
    await zlib.prepareToDeflate?.();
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
}

export const deflateType: FilterType = {
  id: 'deflate',
  label: 'Deflate compression',
  options: [LEVEL],
  create: (options) => new DeflateFilter(options),
};
