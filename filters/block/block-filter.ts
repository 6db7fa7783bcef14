import type { Filter } from '../../lib/plugins/filter.js';
import type { OutputStream, VirtualStream } from '../../lib/streams/virtual-stream.js';
import { type FilterCapabilities, capabilitiesOf } from './capabilities.js';
import { FramedOutput } from './framed-output.js';
import { FramedStream } from './framed-stream.js';

/**
 * Which block is being encoded or decoded.
 * @sealed
 */
export interface BlockContext {
  /** Counted from 0. */
  index: number;
  last: boolean;
  /** How many plain bytes it holds: 65,536, or fewer in the last. An empty file has one empty block. */
  length: number;
  /** Identifies the stored blob. */
  binding: Uint8Array;
  /**
   * For a filter that declares `decodesIntoOutput`: gives the `length` bytes where the decoded block is wanted, if
   * that is known. They are the reader's, so keep no hold on them.
   */
  output?: () => Uint8Array | undefined;
}

/**
 * A filter that works on one block at a time, and gets framing, seeking, and sync and async reads for that.
 *
 * Each method may change the block that it is given and may return it. Whatever it returns, it gives up: it must
 * not be a buffer that the filter uses again.
 */
export abstract class BlockFilter implements Filter {
  static readonly capabilities: FilterCapabilities = { readsByBlocks: true };

  abstract readonly id: string;

  abstract encode(block: Uint8Array, context: BlockContext): Uint8Array;

  /** Must return `context.length` bytes. Whatever it throws that is not a `VfsError` is reported as damage. */
  abstract decode(block: Uint8Array, context: BlockContext): Uint8Array;

  /** Used for writing if present, for several blocks at a time. */
  encodeAsync?(block: Uint8Array, context: BlockContext): Promise<Uint8Array>;

  /** Used for async reads if present, for several blocks at a time. */
  decodeAsync?(block: Uint8Array, context: BlockContext): Promise<Uint8Array>;

  applyForRead(input: VirtualStream, context: { size: number; binding: Uint8Array }): VirtualStream {
    const { storesPlainBlocks, decodesIntoOutput } = capabilitiesOf(this);
    // Equal sizes mean that every block kept its length, and that there is no table.
    if (storesPlainBlocks && input.size === context.size) return input;
    return new FramedStream(input, context.size, this, context.binding, decodesIntoOutput);
  }

  applyForWrite(output: OutputStream, context: { binding: Uint8Array }): OutputStream {
    return new FramedOutput(output, this, context.binding);
  }
}
