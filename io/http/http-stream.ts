import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { type Span, merged, overlapping, spanOf, totalOf } from '../../lib/bytes/spans.js';
import type { Part } from '../../lib/plugins/publishing.js';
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
import { type DownloadOptions, Downloader, type Origin } from './downloader.js';
import { HttpClient } from './http-client.js';
import type { RequestOptions } from './http-options.js';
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

/** For `HttpStream.open`. */
export interface StreamOptions extends DownloadOptions {
  /** Saves bytes of the file's end, at the cost of a request. */
  isFrugal?: boolean;
  /** Says that the cached bytes stand in for what the server could not give. */
  isUnchecked?: boolean | undefined;
}

/** A file at a URL, read by range. Only preloaded bytes can be read synchronously, whatever else is in memory. */
export class HttpStream implements VirtualStream {
  readonly isRemote = true;
  #readAhead = new ReadAhead();
  #prefetched: Span[] = [];

  /** Streams that share a downloader are closed together. */
  constructor(
    readonly downloader: Downloader,
    readonly size: number,
    readonly isUnchecked?: boolean,
  ) {}

  /** Sends for the file's end at once. */
  static open(client: HttpClient, file: RemoteFile, options: StreamOptions = {}): HttpStream {
    const downloader = new Downloader(client, file, options);
    downloader.ask(Math.max(0, file.end - (options.isFrugal ? HEAD_SIZE : tailSize(file.end))), file.end);
    return new HttpStream(downloader, file.end, options.isUnchecked);
  }

  get isOverwritten(): boolean {
    return this.downloader.file?.seemsReplaced ?? false;
  }

  async withParts(parts: readonly Part[]): Promise<HttpStream> {
    const origins = (await import('./remote-parts.js')).remoteParts(this.downloader.client, parts, this.size);
    return this.upTo(origins.at(-1)?.end ?? this.size, origins);
  }

  /** The same stream, with more bytes after its end. */
  upTo(size: number, parts?: readonly Origin[]): HttpStream {
    this.downloader.extend(size, parts);
    return new HttpStream(this.downloader, size);
  }

  async read(offset = 0, length?: number, { signal }: ReadOptions = {}): Promise<Bytes> {
    signal?.throwIfAborted();
    const count = lengthOfRead(this.size, offset, length);
    const { origins } = this.downloader;
    const { pieces, release } = this.#hold({ offset, length: count });
    try {
      await this.downloader.wait(pieces, signal);
      return assemble(pieces, offset, count);
    } catch (error) {
      await this.downloader.recover(error, origins, signal);
    } finally {
      release();
    }
    return this.read(offset, count, { signal });
  }

  readSync(offset = 0, length?: number): Bytes {
    this.#assertOpen();
    const count = lengthOfRead(this.size, offset, length);
    const pieces = this.downloader.pieces.cover(offset, offset + count, () => {
      throw notSync();
    });
    if (!pieces.every((piece) => piece.isPreloaded)) throw notSync();
    return assemble(pieces, offset, count);
  }

  async preload(ranges: readonly ByteRange[], { signal, onProgress }: PreloadOptions = {}): Promise<void> {
    signal?.throwIfAborted();
    const { origins } = this.downloader;
    const pieces = [...new Set(ranges.flatMap((range) => this.#ask(range)))].sort(
      (a, b) => a.start - b.start,
    );
    const total = totalOf(pieces);
    let loaded = 0;
    let isOver = false;
    const report = (bytes: number): unknown => isOver || onProgress?.({ loaded: (loaded += bytes), total });
    this.#use(pieces, 1);
    try {
      report(0);
      await this.downloader.wait(pieces, signal, report);
      for (const range of ranges) {
        for (const piece of overlapping(pieces, spanOf(range))) {
          if (!piece.isPreloaded) this.#use([piece], 1);
          (piece.preloads ??= new Set()).add(range);
        }
      }
    } catch (error) {
      isOver = true;
      await this.downloader.recover(error, origins, signal);
      await this.preload(ranges, { signal, onProgress });
    } finally {
      isOver = true;
      this.#use(pieces, -1);
    }
    await this.downloader.cached?.saved();
  }

  unload(ranges: readonly ByteRange[]): void {
    const { pieces } = this.downloader;
    for (const range of ranges) {
      for (const piece of pieces.under(spanOf(range))) {
        if (!piece.preloads?.delete(range) || piece.isPreloaded) continue;
        pieces.use(piece, -1);
        if (piece.users === 0) pieces.drop(piece);
      }
    }
  }

  async prefetch(ranges: readonly ByteRange[], options: PreloadOptions): Promise<string | undefined> {
    this.#assertOpen();
    if (!this.downloader.cached) return 'It was opened without a cache.';
    const spans = this.#spansOf(ranges);
    this.#prefetched = merged([...this.#prefetched, ...spans]);
    const isWhole = await (await import('./prefetch.js')).prefetch(this.downloader, spans, options);
    return isWhole ? undefined : 'The cache has no room for all of it, or its store has failed.';
  }

  holds(range: ByteRange): boolean {
    return this.downloader.lacking(spanOf(range), () => false).length === 0;
  }

  async downloadSize(ranges: readonly ByteRange[]): Promise<number> {
    return (await import('./prefetch.js')).downloadSize(this.downloader, this.#spansOf(ranges));
  }

  /** Says that all of a range is about to be read, so that it comes in one request. Returns the release. */
  expect(range: ByteRange, { isPlanned = false } = {}): () => void {
    const { pieces, release } = this.#hold(range, isPlanned);
    if (!isPlanned) return release;
    return () => {
      release();
      // The batch was given up before its bytes came.
      if (pieces.some((piece) => !piece.bytes)) this.downloader.prune();
    };
  }

  /** Says that the archive's directory has been read. */
  mounted(): void {
    // The first file lies right after the header, yet to read it is not to read in order.
    this.#readAhead = new ReadAhead();
    this.downloader.cached?.mounted();
  }

  /**
   * Says that bytes in a range, or anywhere, have failed a check. What was kept is then fetched anew, unless it is
   * preloaded. Returns whether they may have been the cache's, so that another try can end otherwise.
   */
  forget(range?: ByteRange): boolean {
    const { pieces, cached, file } = this.downloader;
    pieces.clear((piece) => piece.isPreloaded);
    // The rest of a .jpak is known to be of the same build. Any other file may have been replaced without a sign.
    if (range && (file?.version.isJpak ?? true)) cached?.drop(spanOf(range));
    else cached?.forget();
    return cached !== undefined;
  }

  async close(): Promise<void> {
    this.downloader.stop(closed('The stream'));
    await this.downloader.cached?.saved();
  }

  /** Sends for a range, and for what its reader will want next. The pieces stay until they are released. */
  #hold(range: ByteRange, isPlanned = false): { pieces: Piece[]; release: () => void } {
    const { offset, length } = range;
    const pieces = this.#ask(range);
    const read = { start: offset, end: offset + length };
    const fresh = pieces.reduce((sum, piece) => sum + piece.noteRead(read), 0);
    // What was read before, planned, preloaded, prefetched or cached is no sign of what must be fetched next.
    const isKnown =
      fresh === 0 ||
      isPlanned ||
      pieces.at(-1)!.isPreloaded ||
      this.downloader.cached?.hadAtStart(offset) ||
      overlapping(this.#prefetched, read).length > 0;
    const { trail, ahead } = isKnown ? {} : this.#readAhead.begin(read, fresh);
    this.#use(pieces, 1);
    if (ahead) this.downloader.askAhead(offset, ahead);
    const release = (): void => {
      this.#use(pieces, -1);
      if (trail) trail.hasFinishedRead = true;
    };
    return { pieces, release };
  }

  #ask({ offset, length }: ByteRange): Piece[] {
    this.#assertOpen();
    return this.downloader.ask(offset, Math.min(offset + length, this.downloader.end));
  }

  #spansOf(ranges: readonly ByteRange[]): Span[] {
    return ranges.map(({ offset, length }) => ({
      start: offset,
      end: Math.min(offset + length, this.downloader.end),
    }));
  }

  #use(pieces: readonly Piece[], step: 1 | -1): void {
    for (const piece of pieces) this.downloader.pieces.use(piece, step);
  }

  #assertOpen(): void {
    if (this.downloader.signal.aborted) throw closed('The stream');
  }
}

/** Opens the file at a URL. `options.signal` cancels the opening only. 404 and 410 are `ENOENT`. */
export async function openHttpStream(
  url: string | URL,
  options: CommonOptions & RequestOptions,
): Promise<HttpStream> {
  const client = new HttpClient(url, options);
  return HttpStream.open(client, await RemoteFile.open(client));
}
