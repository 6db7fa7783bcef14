import { concat, copy } from '../../lib/bytes/bytes.js';
import { VfsError, quote } from '../../lib/errors.js';
import { SerialOutput } from '../../lib/streams/serial-output.js';
import type { OutputStream } from '../../lib/streams/virtual-stream.js';
import type { BlockFilter } from './block-filter.js';
import { BLOCK_SIZE } from './block-stream.js';
import { tableFor } from './framing.js';

/** Enough to keep the thread pool busy. */
const MOST_IN_FLIGHT = 8;

/** What `encode` gave. A filter written in JavaScript could otherwise store what nothing can read. */
export function storable(encoded: Uint8Array, filter: BlockFilter): Uint8Array {
  if (ArrayBuffer.isView(encoded) && typeof filter.decode === 'function') return encoded;
  const needs = 'needs encode() and decode(), which return a Uint8Array';
  throw new VfsError('EINVAL', `The filter ${quote(filter.id)} ${needs}.`);
}

/** Cuts what is written into blocks, has a `BlockFilter` encode them, and frames the result. */
export class FramedOutput extends SerialOutput {
  /** The block being filled. A full one waits here for the next byte, since it may yet be the last. */
  #parts: Uint8Array[] = [];
  #filled = 0;
  #started = 0;
  readonly #inFlight: Promise<Uint8Array>[] = [];
  readonly #lengths: number[] = [];

  constructor(
    private readonly output: OutputStream,
    private readonly filter: BlockFilter,
    private readonly binding: Uint8Array,
  ) {
    super();
  }

  protected async append(chunk: Uint8Array): Promise<void> {
    for (let offset = 0; offset < chunk.length;) {
      if (this.#filled === BLOCK_SIZE) this.#startBlock(false);
      if (this.#inFlight.length >= MOST_IN_FLIGHT) await this.#writeOldest();
      const part = copy(chunk.subarray(offset, offset + BLOCK_SIZE - this.#filled));
      this.#parts.push(part);
      this.#filled += part.length;
      offset += part.length;
    }
  }

  protected async commit(): Promise<void> {
    const lastLength = this.#filled;
    this.#startBlock(true);
    while (this.#inFlight.length > 0) await this.#writeOldest();
    const table = tableFor(this.#lengths, (this.#lengths.length - 1) * BLOCK_SIZE + lastLength);
    if (table) await this.output.write(table);
    await this.output.close();
  }

  protected discard(reason: unknown): Promise<void> {
    return this.output.abort(reason);
  }

  #startBlock(last: boolean): void {
    const block = this.#parts.length === 1 ? this.#parts[0] : concat(this.#parts);
    const context = { index: this.#started++, last, length: block.length, binding: this.binding };
    this.#parts = [];
    this.#filled = 0;
    const { filter } = this;
    const encoding = filter.encodeAsync?.(block, context) ?? Promise.resolve(filter.encode(block, context));
    // Its failure is seen when its turn comes, or no longer matters.
    encoding.catch(() => {});
    this.#inFlight.push(encoding);
  }

  async #writeOldest(): Promise<void> {
    const encoded = storable(await this.#inFlight.shift()!, this.filter);
    this.#lengths.push(encoded.length);
    await this.output.write(encoded);
  }
}
