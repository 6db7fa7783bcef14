import { abortable } from '../../lib/tasks/abortable.js';
import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import {
  type ByteRange,
  type PreloadOptions,
  type ReadOptions,
  type VirtualStream,
  closed,
  lengthOfRead,
  notSync,
} from '../../lib/streams/virtual-stream.js';
import type { CachedFile } from './cached-file.js';
import { Downloader } from './downloader.js';
import { HttpClient } from './http-client.js';
import type { HttpOptions } from './http-options.js';
import type { Piece } from './pieces.js';
import { ReadAhead } from './read-ahead.js';
import { HEAD_SIZE, RemoteFile } from './remote-file.js';

/** Archives keep their directory at the end. A small one then comes with the second request, and needs no third. */
const tailSize = (size: number): number => Math.min(Math.max(Math.floor(size / 64), HEAD_SIZE), 128 * 1024);

function assemble(pieces: readonly Piece[], offset: number, length: number): Bytes {
  const result = allocate(length);
  for (const { start, bytes } of pieces) {
    const part = bytes!.subarray(Math.max(0, offset - start), offset + length - start);
    result.set(part, Math.max(0, start - offset));
  }
  return result;
}

/** A file at a URL, read by range. Only preloaded bytes can be read synchronously, whatever else is in memory. */
class HttpStream implements VirtualStream {
  readonly size: number;
  readonly #downloader: Downloader;
  #readAhead = new ReadAhead();
  #isClosed = false;

  constructor(
    client: HttpClient,
    file: RemoteFile,
    private readonly cached?: CachedFile,
  ) {
    const size = (this.size = file.version.size);
    this.#downloader = new Downloader(client, file, cached);
    this.#downloader.ask(Math.max(0, size - tailSize(size)), size);
  }

  async read(offset = 0, length?: number, { signal }: ReadOptions = {}): Promise<Bytes> {
    signal?.throwIfAborted();
    const count = lengthOfRead(this.size, offset, length);
    const { pieces, release } = this.#hold({ offset, length: count });
    try {
      await this.#wait(pieces, signal);
      return assemble(pieces, offset, count);
    } finally {
      release();
    }
  }

  readSync(offset = 0, length?: number): Bytes {
    this.#assertOpen();
    const count = lengthOfRead(this.size, offset, length);
    const pieces = this.#downloader.pieces.cover(offset, offset + count, () => {
      throw notSync();
    });
    if (!pieces.every((piece) => piece.isPreloaded)) throw notSync();
    return assemble(pieces, offset, count);
  }

  async preload(ranges: readonly ByteRange[], { signal, onProgress }: PreloadOptions = {}): Promise<void> {
    signal?.throwIfAborted();
    const pieces = [...new Set(ranges.flatMap((range) => this.#ask(range)))];
    const total = pieces.reduce((sum, { start, end }) => sum + end - start, 0);
    let loaded = 0;
    let isOver = false;
    const report = (bytes: number): unknown => isOver || onProgress?.({ loaded: (loaded += bytes), total });
    this.#use(pieces, 1);
    try {
      report(0);
      const arrivals = pieces.map(({ arrival, start, end }) => ({
        arrival: arrival.then(() => report(end - start)),
      }));
      await this.#wait(arrivals, signal);
    } catch (error) {
      isOver = true;
      this.#use(pieces, -1);
      throw error;
    }
    for (const piece of pieces) piece.isPreloaded = true;
    await this.cached?.saved();
  }

  /** Says that all of a range is about to be read, so that it comes in one request. Returns the release. */
  expect(range: ByteRange, { isPlanned = false } = {}): () => void {
    const { pieces, release } = this.#hold(range, isPlanned);
    if (!isPlanned) return release;
    return () => {
      release();
      // The batch was given up before its bytes came.
      if (pieces.some((piece) => !piece.bytes)) this.#downloader.prune();
    };
  }

  /** Says that the archive's directory has been read. */
  mounted(): void {
    // The first file lies right after the header, yet to read it is not to read in order.
    this.#readAhead = new ReadAhead();
    this.cached?.mounted();
  }

  /** Says that bytes have failed a check. What was kept is then fetched anew, unless it is preloaded. */
  forget(): void {
    this.#downloader.pieces.clear((piece) => piece.isPreloaded);
    this.cached?.forget();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#downloader.stop(closed('The stream'));
    await this.cached?.saved();
  }

  /** Sends for a range, and for what its reader will want next. The pieces stay until they are released. */
  #hold(range: ByteRange, isPlanned = false): { pieces: Piece[]; release: () => void } {
    const { offset, length } = range;
    const pieces = this.#ask(range);
    const read = { start: offset, end: offset + length };
    const fresh = pieces.reduce((sum, piece) => sum + piece.noteRead(read), 0);
    // What was read before, planned, preloaded or cached is no sign of what must be fetched next.
    const isKnown = fresh === 0 || isPlanned || pieces.at(-1)!.isPreloaded || this.cached?.hadAtStart(offset);
    const { trail, ahead } = isKnown ? {} : this.#readAhead.begin(read, fresh);
    this.#use(pieces, 1);
    if (ahead) this.#downloader.ask(Math.max(0, ahead.start), Math.min(ahead.end, this.size));
    const release = (): void => {
      this.#use(pieces, -1);
      if (trail) trail.hasFinishedRead = true;
    };
    return { pieces, release };
  }

  #ask({ offset, length }: ByteRange): Piece[] {
    this.#assertOpen();
    return this.#downloader.ask(offset, Math.min(offset + length, this.size));
  }

  #use(pieces: readonly Piece[], step: 1 | -1): void {
    for (const piece of pieces) this.#downloader.pieces.use(piece, step);
  }

  async #wait(parts: readonly { arrival: Promise<unknown> }[], signal?: AbortSignal): Promise<void> {
    try {
      await abortable(Promise.all(parts.map((part) => part.arrival)), signal);
    } finally {
      if (signal?.aborted) this.#downloader.prune();
    }
  }

  #assertOpen(): void {
    if (this.#isClosed) throw closed('The stream');
  }
}

/** Opens the file at a URL. `options.signal` cancels the opening only. 404 and 410 are `ENOENT`. */
export async function openHttpStream(
  url: string | URL,
  options: CommonOptions & HttpOptions,
): Promise<VirtualStream> {
  const client = new HttpClient(url, options);
  const cached = await options.cache?.open(client);
  return new HttpStream(client, cached?.file ?? (await RemoteFile.open(client)), cached);
}
