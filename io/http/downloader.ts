import { runtime } from '#runtime';
import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { type Span, firstAfter, without } from '../../lib/bytes/spans.js';
import { corrupt } from '../../lib/errors.js';
import { abortable } from '../../lib/tasks/abortable.js';
import { Gate } from '../../lib/tasks/gate.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { HttpClient } from './http-client.js';
import type { KeptRanges } from './kept-ranges.js';
import { Piece, Pieces } from './pieces.js';
import { planRequests } from './plan-requests.js';
import type { RemoteFile } from './remote-file.js';

/** Small, so that a read ends as soon as its own bytes are in, and progress moves evenly. */
const PIECE_SIZE = 65536;

/** Gets bytes in order, as they come. */
export type Receiver = (chunk: Uint8Array, offset: number) => void;

/** A file on a server that holds a span of the archive: its head, or a part. */
export interface Origin extends Span {
  /** Whether asking for any of it would fetch all of it. */
  readonly comesWhole: boolean;
  download(start: number, end: number, receive: Receiver, signal: AbortSignal): Promise<void>;
}

/** The `cause` of the error for bytes that only the cache had, and has no longer. */
export const LOST = { code: 'ERR_LOST_FROM_CACHE' };

const spanAt = <S extends Span>(spans: readonly S[], offset: number): S | undefined => {
  const span = spans[firstAfter(spans, offset)];
  return span?.start <= offset ? span : undefined;
};

/** For a `Downloader`. */
export interface DownloadOptions {
  cached?: KeptRanges | undefined;
  /** The ordered spans that may be fetched unasked, as when the rest is at hand by other means. Default: all. */
  wanted?: () => readonly Span[] | undefined;
}

/** Gathers the pieces that are asked for in one turn of the event loop, and fetches them in few requests. */
export class Downloader {
  readonly pieces = new Pieces();
  readonly cached: KeptRanges | undefined;
  readonly #wanted: DownloadOptions['wanted'];
  #origins: readonly Origin[];
  #end: number;
  #queued: Piece[] = [];
  readonly #requests = new Map<Piece[], AbortController>();
  readonly #gate: Gate;
  #isScheduled = false;
  #hasCancelled = false;
  #stoppedBy: unknown;
  #loaded = 0;
  #total = 0;

  constructor(
    readonly client: HttpClient,
    readonly file: RemoteFile | undefined,
    { cached, wanted }: DownloadOptions,
  ) {
    this.cached = cached;
    this.#wanted = wanted;
    this.#origins = file ? [file] : [];
    this.#end = file?.end ?? Infinity;
    this.#gate = new Gate(client.options.concurrency ?? 6);
  }

  /** In order. What lies outside them can come from the cache alone. */
  get origins(): readonly Origin[] {
    return this.#origins;
  }

  /** Where the last of all the bytes lies, those of parts and the cache's own included. */
  get end(): number {
    return this.#end;
  }

  /** Lets bytes follow the file's own, up to `end`. Those that no part holds are the cache's. */
  extend(end: number, parts?: readonly Origin[]): void {
    this.#end = end;
    if (this.file && parts) this.#origins = [this.file, ...parts];
  }

  get isStopped(): boolean {
    return this.#stoppedBy !== undefined;
  }

  /** The pieces that hold a span. Those that are missing are sent for. */
  ask(start: number, end: number): Piece[] {
    return this.pieces.cover(start, end, (from, to) => {
      const head = this.file?.head ?? new Uint8Array();
      const edge = from < head.length ? head.length : (this.cached?.edgeAfter(from) ?? to);
      const piece = new Piece(
        from,
        Math.min(to, edge, from + PIECE_SIZE, spanAt(this.#origins, from)?.end ?? to),
      );
      if (from < head.length) piece.fill(head.subarray(from, piece.end));
      else if (this.cached?.has(from)) void this.#load(piece);
      else this.#enqueue(piece);
      return piece;
    });
  }

  /** Sends for as much of `span` as can come in one request with the byte at `offset`. */
  askAhead(offset: number, span: Span): void {
    const { start, end } = this.#regionAt(offset);
    this.ask(Math.max(start, span.start), Math.min(end, span.end));
  }

  /** The parts of a span that are neither in the cache nor in a piece that `counts`. */
  lacking(span: Span, counts: (piece: Piece) => boolean): Span[] {
    const rest = { start: Math.max(span.start, this.file?.head.length ?? 0), end: span.end };
    if (rest.start >= rest.end) return [];
    return without(rest, this.cached?.under(rest) ?? []).flatMap((hole) =>
      without(hole, this.pieces.under(hole).filter(counts)),
    );
  }

  /** Resolves once the pieces have come. `onArrival` gets the length of each. */
  async wait(
    pieces: readonly Piece[],
    signal?: AbortSignal,
    onArrival?: (length: number) => void,
  ): Promise<void> {
    const arrivalOf = ({ arrival, start, end }: Piece): Promise<void> =>
      onArrival ? arrival.then(() => onArrival(end - start)) : arrival;
    try {
      await abortable(Promise.all(pieces.map(arrivalOf)), signal);
    } finally {
      if (signal?.aborted) this.prune();
    }
  }

  /** Says that a read was cancelled. Requests that no other read waits for are then ended. */
  prune(): void {
    this.#hasCancelled = true;
    this.#schedule();
  }

  /** Ends every request, and fails the reads that wait with `error`. */
  stop(error: unknown): void {
    this.#stoppedBy = error;
    this.#fail(this.#queued.splice(0), error);
    for (const group of this.#requests.keys()) this.#fail(group, error);
    this.pieces.clear();
  }

  async #load(piece: Piece): Promise<void> {
    const bytes = await this.cached!.read(piece);
    if (this.#stoppedBy) piece.reject(this.#stoppedBy);
    else if (bytes) this.#arrive(piece, bytes);
    else this.#enqueue(piece);
  }

  /** What one request that has this byte may span. */
  #regionAt(offset: number): Span {
    const none = { start: offset, end: offset };
    const origin = spanAt(this.#origins, offset) ?? none;
    const spans = this.#wanted?.();
    const wanted = spans ? (spanAt(spans, offset) ?? none) : origin;
    return { start: Math.max(origin.start, wanted.start), end: Math.min(origin.end, wanted.end) };
  }

  #enqueue(piece: Piece): void {
    this.#queued.push(piece);
    this.#total += piece.end - piece.start;
    this.#schedule();
  }

  #schedule(): void {
    if (!this.#isScheduled) void runtime.nextTurn().then(() => this.#dispatch());
    this.#isScheduled = true;
  }

  #dispatch(): void {
    const originOf = ({ start }: Piece): Origin => spanAt(this.#origins, start)!;
    const lost = this.#queued.filter((piece) => !originOf(piece));
    if (lost.length > 0) this.#fail(lost, corrupt('The cache has lost bytes that it held', LOST));
    this.#queued = this.#queued.filter(originOf);
    // A part that comes whole anyway is kept whole. A head that does so keeps itself.
    for (const origin of new Set(this.#queued.map(originOf))) {
      if (origin.comesWhole && origin !== this.file)
        for (const { start, end } of this.lacking(origin, () => true)) this.ask(start, end);
    }
    const costOf = (first: Piece, second: Piece): number => {
      const origin = originOf(first);
      if (second.start >= origin.end) return Infinity;
      if (origin.comesWhole || first.end === second.start) return 0;
      return second.start < this.#regionAt(first.start).end ? second.start - first.end : Infinity;
    };
    for (const group of planRequests(this.#queued.splice(0), costOf))
      void this.#request(group, originOf(group[0]));
    for (const group of this.#hasCancelled ? this.#requests.keys() : []) {
      if (!group.some((piece) => piece.users > 0 && !piece.bytes)) this.#fail(group, undefined);
    }
    this.#isScheduled = this.#hasCancelled = false;
  }

  async #request(group: Piece[], origin: Origin): Promise<void> {
    const controller = new AbortController();
    this.#requests.set(group, controller);
    let index = 0;
    let filling: Bytes | undefined;
    const receive: Receiver = (chunk, offset) => {
      controller.signal.throwIfAborted();
      const chunkEnd = offset + chunk.length;
      for (let piece; (piece = group[index]) && piece.start < chunkEnd; index++) {
        const part = chunk.subarray(Math.max(0, piece.start - offset), piece.end - offset);
        (filling ??= allocate(piece.end - piece.start)).set(part, Math.max(0, offset - piece.start));
        if (piece.end > chunkEnd) break;
        this.#loaded += filling.length;
        this.cached?.add(piece.start, filling);
        this.#arrive(piece, filling);
        filling = undefined;
      }
      const { options, url } = this.client;
      options.onProgress?.({ loaded: this.#loaded, total: this.#total, path: displayUrl(url) });
    };
    try {
      await this.#gate.run(() =>
        origin.download(group[0].start, group.at(-1)!.end, receive, controller.signal),
      );
      this.#requests.delete(group);
    } catch (error) {
      if (this.#requests.has(group)) this.#fail(group, error);
    }
  }

  #arrive(piece: Piece, bytes: Bytes): void {
    piece.fill(bytes);
    this.pieces.use(piece, 0);
  }

  #fail(group: Piece[], error: unknown): void {
    this.#requests.get(group)?.abort();
    this.#requests.delete(group);
    for (const piece of group.filter(({ bytes }) => !bytes)) {
      this.#total -= piece.end - piece.start;
      this.pieces.drop(piece);
      piece.reject(error);
    }
  }
}
