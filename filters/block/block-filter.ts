import type { Filter } from '../../lib/plugins/filter.js';
import type { OutputStream, VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { BlockOutput } from './block-stream.js';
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
  /** @internal Where the decoded block is wanted, if that is known. Decoding it there saves a copy. */
  output?: BlockOutput;
}

/**
 * A filter that works on one block at a time, and gets framing, seeking, and sync and async reads for that.
 *
 * Each method may change the block that it is given and may return it. Whatever it returns, it gives up: it must
 * not be a buffer that the filter uses again.
 */
export abstract class BlockFilter implements Filter {
  abstract readonly id: string;

  abstract encode(block: Uint8Array, context: BlockContext): Uint8Array;

  /** Must return `context.length` bytes. Whatever it throws that is not a `VfsError` is reported as damage. */
  abstract decode(block: Uint8Array, context: BlockContext): Uint8Array;

  /** Used for writing if present, for several blocks at a time. */
  encodeAsync?(block: Uint8Array, context: BlockContext): Promise<Uint8Array>;

  /** Used for async reads if present, for several blocks at a time. */
  decodeAsync?(block: Uint8Array, context: BlockContext): Promise<Uint8Array>;

  applyForRead(input: VirtualStream, context: { size: number; binding: Uint8Array }): VirtualStream {
    return new FramedStream(input, context.size, this, context.binding);
  }

  applyForWrite(output: OutputStream, context: { binding: Uint8Array }): OutputStream {
    return new FramedOutput(output, this, context.binding);
  }
}
