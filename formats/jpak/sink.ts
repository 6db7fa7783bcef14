import { allocate } from '../../lib/bytes/bytes.js';
import type { OutputStream } from '../../lib/streams/virtual-stream.js';

const BUFFER_SIZE = 256 * 1024;

/** An archive's output, with its position. */
export class Sink {
  position = 0;
  readonly #buffer = allocate(BUFFER_SIZE);
  #filled = 0;

  constructor(private readonly output: OutputStream) {}

  write(chunk: Uint8Array): Promise<void> {
    this.position += chunk.length;
    return this.output.write(chunk);
  }

  /** Like `write`, but joins small pieces, so that the output is not called for every file. End with `flush`. */
  async gather(chunk: Uint8Array): Promise<void> {
    if (this.#filled + chunk.length > BUFFER_SIZE) await this.flush();
    if (chunk.length > BUFFER_SIZE) return this.write(chunk);
    this.#buffer.set(chunk, this.#filled);
    this.#filled += chunk.length;
    this.position += chunk.length;
  }

  async flush(): Promise<void> {
    const filled = this.#buffer.subarray(0, this.#filled);
    this.#filled = 0;
    if (filled.length > 0) await this.output.write(filled);
  }
}
