// The containers' own protection for stored bytes: a CRC-32 for each block. One block's CRC is the blob's checksum.
// With more, a table of them follows the bytes, and the checksum is the CRC of that table.
import { runtime } from '#runtime';
import { viewOf } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { BLOCK_SIZE, BlockStream, blockCount } from '../block/block-stream.js';

/** How many bytes of table follow a blob of this size. */
export function checksumTableSize(size: number): number {
  return size > BLOCK_SIZE ? blockCount(size) * 4 : 0;
}

/** The block, if it has the expected CRC. */
export function verified<Block extends Uint8Array>(block: Block, index: number, expected: number): Block {
  if (runtime.crc32(block) !== expected) throw corrupt(`Block ${index} fails its checksum`);
  return block;
}

/** The first `size` bytes of the input, each block verified when it is read. */
export class ChecksumStream extends BlockStream {
  #checksums: DataView | undefined;

  constructor(
    input: VirtualStream,
    size: number,
    private readonly checksum: number,
  ) {
    super(input, size, 'checks');
    if (this.count > 1) this.table = { offset: size, length: checksumTableSize(size) };
  }

  protected loadTable(bytes: Uint8Array): void {
    if (runtime.crc32(bytes) !== this.checksum) throw corrupt('The table of block checksums fails its own');
    this.#checksums = viewOf(bytes.slice());
  }

  protected startOf(index: number): number {
    return Math.min(this.size, index * BLOCK_SIZE);
  }

  protected decode(block: Uint8Array, index: number): Uint8Array {
    return verified(block, index, this.#checksums?.getUint32(index * 4, true) ?? this.checksum);
  }

  protected decodeAsync(block: Uint8Array, index: number): Uint8Array {
    return this.decode(block, index);
  }
}
