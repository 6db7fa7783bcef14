import { type Bytes, concat, copy } from '../bytes/bytes.js';
import { SerialOutput } from './serial-output.js';

/** Collects what is written, and hands it to `onCommit` in one piece when closed. */
export class MemoryOutput extends SerialOutput {
  #chunks: Bytes[] = [];

  constructor(private readonly onCommit: (bytes: Bytes) => Promise<void> | void) {
    super();
  }

  protected append(chunk: Uint8Array): void {
    this.#chunks.push(copy(chunk));
  }

  protected commit(): Promise<void> | void {
    const chunks = this.#chunks.splice(0);
    return this.onCommit(chunks.length === 1 ? chunks[0] : concat(chunks));
  }

  protected discard(): void {
    this.#chunks = [];
  }
}
