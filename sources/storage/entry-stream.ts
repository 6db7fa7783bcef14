import type { Bytes } from '../../lib/bytes/bytes.js';
import type { Found } from '../../lib/found.js';
import type { Nesting } from '../../lib/limits.js';
import {
  type ByteRange,
  type ReadOptions,
  type VirtualStream,
  closeQuietly,
  lengthOfRead,
  readNow,
} from '../../lib/streams/virtual-stream.js';
import type { OpenArchive } from './open-archive.js';

/** An open file of an archive, which it keeps open. */
export class EntryStream implements VirtualStream {
  readonly size: number;
  #stream: VirtualStream;
  /** Where `#stream` reads, on a host that can forget. */
  #range: ByteRange | undefined;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly archive: OpenArchive,
    private readonly file: Found,
  ) {
    this.#stream = this.#open();
    this.size = this.#stream.size;
  }

  get nesting(): Nesting {
    return this.archive.nestingOf(this.file);
  }

  get isRemote(): boolean {
    return this.archive.data.isRemote === true;
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    for (let isRetry = false; ; isRetry = true) {
      const [stream, range] = [this.#stream, this.#range];
      try {
        return await stream.read(offset, this.#allow(offset, length), options);
      } catch (error) {
        if (isRetry || this.#closing || !this.archive.forget(error, range))
          throw this.archive.blame(error, this.file);
        if (stream !== this.#stream) continue;
        this.#stream = this.#open();
        closeQuietly(stream);
      }
    }
  }

  readSync(offset = 0, length?: number): Bytes {
    try {
      return readNow(this.#stream, offset, this.#allow(offset, length));
    } catch (error) {
      throw this.archive.blame(error, this.file);
    }
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#end());
  }

  #open(): VirtualStream {
    const { host, index } = this.archive;
    this.#range = host.forget && index.rangeOf(this.file);
    return index.open(this.file);
  }

  #allow(offset: number, length: number | undefined): number {
    return this.archive.allow(this.file, lengthOfRead(this.size, offset, length));
  }

  async #end(): Promise<void> {
    const closing = this.#stream.close();
    await this.archive.letGo();
    await closing;
  }
}
