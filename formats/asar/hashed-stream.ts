import { digest } from '#digest';
import { legacyCrypto } from '#legacy-crypto';
import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { SteppedStream } from '../../lib/streams/stepped-stream.js';
import { type Step, type Steps, reading } from '../../lib/streams/steps.js';

/** The SHA-256 of each block of a file, in hexadecimal. */
export interface Integrity {
  blockSize: number;
  blocks: readonly unknown[];
}

function checking(block: Bytes, index: number, { blocks }: Integrity): Step {
  const compare = (hash: string): void => {
    if (hash !== blocks[index])
      throw corrupt(`Block ${index} does not have the SHA-256 that the archive records`);
  };
  return { now: () => compare(legacyCrypto.sha256(block)), later: () => digest.sha256(block).then(compare) };
}

/** A file of an asar archive that records hashes. The first read that touches a block checks all of that block. */
export class HashedStream extends SteppedStream {
  private readonly checked = new Set<number>();

  constructor(
    private readonly archive: VirtualStream,
    private readonly start: number,
    size: number,
    private readonly integrity: Integrity,
  ) {
    super(size);
  }

  protected takesTurn(): boolean {
    return false;
  }

  protected *steps(offset: number, count: number): Steps<Bytes> {
    const { blockSize } = this.integrity;
    const first = Math.floor(offset / blockSize);
    if (offset + count <= (first + 1) * blockSize) return yield* this.withinBlock(first, offset, count);
    const result = allocate(count);
    for (let done = 0, index = first; done < count; index++) {
      const length = Math.min(count - done, (index + 1) * blockSize - offset - done);
      result.set(yield* this.withinBlock(index, offset + done, length), done);
      done += length;
    }
    return result;
  }

  private *withinBlock(index: number, offset: number, count: number): Steps<Bytes> {
    const { archive, start, integrity } = this;
    if (this.checked.has(index)) return yield reading(archive, start + offset, count);
    const blockStart = index * integrity.blockSize;
    const block = yield reading(
      archive,
      start + blockStart,
      Math.min(integrity.blockSize, this.size - blockStart),
    );
    yield checking(block, index, integrity);
    this.checked.add(index);
    return count === block.length ? block : block.slice(offset - blockStart, offset - blockStart + count);
  }
}
