import type { EncodedBlob } from '../../filters/blob/blob-in-memory.js';
import { storedLength } from '../../filters/blob/stored-blob.js';
import { allocate } from '../../lib/bytes/bytes.js';
import type { PackItem } from '../../lib/plugins/archive-format.js';
import type { OutputStream } from '../../lib/streams/virtual-stream.js';

const BUFFER_SIZE = 256 * 1024;

/** An archive's output, with its position. */
export class Sink {
  position = 0;
  readonly #buffer = allocate(BUFFER_SIZE);
  #filled = 0;

  constructor(private readonly output: Pick<OutputStream, 'write'>) {}

  /** Says whose turn it is, whether or not that file needs a blob of its own. */
  beginFile?(file: PackItem): Promise<void> | undefined;

  /** Says that a blob of about this length comes next. Where it is written is `position` after that. */
  beginBlob?(length: number): Promise<void> | undefined;

  /** Returns its offset. End with `flush`. */
  async writeBlob({ record, chunks }: EncodedBlob): Promise<number> {
    if (this.beginBlob) await this.beginBlob(storedLength(record));
    const offset = this.position;
    for (const chunk of chunks) await this.gather(chunk);
    return offset;
  }

  async write(chunk: Uint8Array): Promise<void> {
    if (this.#filled > 0) await this.flush();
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
