// The two ends that a filter is put between. They note what it does to them.
import { type Bytes, BytesStream, type OutputStream, type VirtualStream } from '../index.js';
import { closed, concat, copy } from '../lib/services/conformance.js';

/** Keeps what is written. Like a disk, it takes a moment over each chunk. */
export class RecordingOutput implements OutputStream {
  state: 'open' | 'closed' | 'aborted' = 'open';
  private readonly chunks: Bytes[] = [];

  get bytes(): Bytes {
    return concat(this.chunks);
  }

  async write(chunk: Uint8Array): Promise<void> {
    await Promise.resolve();
    if (this.state !== 'open') throw closed('The wrapped output');
    this.chunks.push(copy(chunk));
  }

  async close(): Promise<void> {
    await Promise.resolve();
    if (this.state === 'open') this.state = 'closed';
  }

  async abort(): Promise<void> {
    await Promise.resolve();
    if (this.state === 'open') this.state = 'aborted';
  }
}

/** Counts the bytes that are read. Unless `isLocal`, it has no `readSync`, like an archive at a URL. */
export class RecordingInput implements VirtualStream {
  readonly size: number;
  readonly readSync?: (offset?: number, length?: number) => Bytes;
  bytesRead = 0;
  isClosed = false;
  private readonly stream: BytesStream;

  constructor(bytes: Uint8Array, isLocal = true) {
    this.stream = new BytesStream(bytes);
    this.size = bytes.length;
    if (isLocal) this.readSync = (offset, length) => this.take(offset, length);
  }

  async read(offset?: number, length?: number): Promise<Bytes> {
    return this.take(offset, length);
  }

  async close(): Promise<void> {
    this.isClosed = true;
  }

  private take(offset?: number, length?: number): Bytes {
    if (this.isClosed) throw closed('The wrapped stream');
    const bytes = this.stream.readSync(offset, length);
    this.bytesRead += bytes.length;
    return bytes;
  }
}
