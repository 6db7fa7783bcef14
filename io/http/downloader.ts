import { runtime } from '#runtime';
import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { type Span, firstAfter, without } from '../../lib/bytes/spans.js';
import { codeOf, corrupt } from '../../lib/errors.js';
import { abortable } from '../../lib/tasks/abortable.js';
import { displayUrl } from '../../lib/paths/location.js';
import { type HttpClient, statusOf } from './http-client.js';
import type { KeptRanges } from './kept-ranges.js';
import { Piece, Pieces } from './pieces.js';
import { planRequests } from './plan-requests.js';
import type { RemoteFile } from './remote-file.js';
import { Traffic } from './traffic.js';

/** Small, so that a read ends as soon as its own bytes are in, and progress moves evenly. */
const PIECE_SIZE = 65536;
/** A read that cannot wait for a prefetch asks for its pieces again, on a line that is busy. */
const PIECE_SIZE_FOR_LATER = 32768;

/** Gets bytes in order, as they come. */
export type Receiver = (chunk: Uint8Array, offset: number) => void;

/** A file on a server that holds a span of the archive: its head, or a part. */
export interface Origin extends Span {
  /** Whether asking for any of it would fetch all of it. */
  readonly comesWhole: boolean;
  download(
    start: number,
    end: number,
    receive: Receiver,
    signal: AbortSignal,
    isForLater?: boolean,
  ): Promise<void>;
}

/** The `cause` of the error for bytes that only the cache had, and has no longer. */
export const LOST = { code: 'ERR_LOST_FROM_CACHE' };

/** Whether an error is what a server gives for bytes that a deploy has removed. Some answer 403 for what they lack. */
export const isGone = (error: unknown): boolean =>
  codeOf(error) === 'ERR_VFS_CHANGED' ||
  codeOf((error as Error)?.cause) === 'ENOENT' ||
  statusOf(error) === 403;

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
  /** The pieces that a request for later has. */
  readonly #sent = new WeakSet<Piece>();
  readonly #traffic: Traffic;
  readonly #life = new AbortController();
  #relocate: (() => Promise<readonly Origin[] | undefined>) | undefined;
  #relocating: Promise<void> | undefined;
  #isScheduled = false;
  #hasCancelled = false;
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
    this.#traffic = new Traffic(client.url, client.options.concurrency);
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

  /** Is aborted by `stop`. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  /** `relocate` is asked for other origins of the same bytes, when those that are known have lost some. */
  whenGone(relocate: () => Promise<readonly Origin[] | undefined>): void {
    this.#relocate = relocate;
  }

  /** Resolves if work that began with these `origins`, and failed, is worth another try. Otherwise it throws the error. */
  async recover(error: unknown, origins: readonly Origin[], signal?: AbortSignal): Promise<void> {
    if (!this.#relocate || !isGone(error)) throw error;
    if (origins === this.#origins) await abortable((this.#relocating ??= this.#move(error)), signal);
    this.signal.throwIfAborted();
    if (origins === this.#origins) throw error;
  }

  /** The pieces that hold a span. Those that are missing are sent for, and those of a prefetch are hurried. */
  ask(start: number, end: number, isForLater = false): Piece[] {
    const pieces = this.pieces.cover(start, end, (from, to) => {
      const head = this.file?.head ?? new Uint8Array();
      const edge = from < head.length ? head.length : (this.cached?.edgeAfter(from) ?? to);
      const most = from + (isForLater ? PIECE_SIZE_FOR_LATER : PIECE_SIZE);
      const piece = new Piece(from, Math.min(to, edge, most, spanAt(this.#origins, from)?.end ?? to));
      piece.isForLater = isForLater;
      if (from < head.length) piece.fill(head.subarray(from, piece.end));
      else if (this.cached?.has(from)) void this.#load(piece);
      else this.#enqueue(piece);
      return piece;
    });
    if (!isForLater) for (const piece of pieces) if (piece.isForLater) this.#hurry(piece);
    return pieces;
  }

  /** The requests in which these separate spans would be fetched. */
  plan<S extends Span>(spans: S[]): S[][] {
    return planRequests(spans, (first, second) => {
      const origin = spanAt(this.#origins, first.start);
      if (!origin || second.start >= origin.end) return Infinity;
      if (origin.comesWhole || first.end === second.start) return 0;
      return second.start < this.#regionAt(first.start).end ? second.start - first.end : Infinity;
    });
  }

  /** Sends for as much of `span` as can come in one request with the byte at `offset`. */
  askAhead(offset: number, span: Span): void {
    const { start, end } = this.#regionAt(offset);
    const ahead = { start: Math.max(start, span.start), end: Math.min(end, span.end) };
    // What a prefetch is bringing is not hurried on a guess.
    for (const hole of without(ahead, this.pieces.under(ahead))) this.ask(hole.start, hole.end);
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
    this.#life.abort(error);
    this.#failAll(error);
    this.pieces.clear();
  }

  async #move(error: unknown): Promise<void> {
    // If the search fails, the first error says best what is wrong.
    const origins = await this.#relocate!().catch(() => undefined);
    this.#relocating = undefined;
    if (!origins) return;
    this.#origins = origins;
    this.#failAll(error);
  }

  async #load(piece: Piece): Promise<void> {
    const bytes = await this.cached!.read(piece);
    if (this.signal.aborted) piece.reject(this.signal.reason);
    else if (bytes) this.#arrive(piece, bytes);
    else this.#enqueue(piece);
  }

  /** Gives a piece of a prefetch a request of its own. A part that comes whole would only come twice. */
  #hurry(piece: Piece): void {
    piece.isForLater = false;
    if (piece.bytes || !this.#sent.has(piece) || spanAt(this.#origins, piece.start)?.comesWhole) return;
    this.#queued.push(piece);
    this.#schedule();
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
    const urgent = new Set(this.#queued.filter(({ isForLater }) => !isForLater).map(originOf));
    for (const origin of new Set(this.#queued.map(originOf))) {
      if (origin.comesWhole && origin !== this.file)
        for (const { start, end } of this.lacking(origin, () => true))
          this.ask(start, end, !urgent.has(origin));
    }
    const queued = this.#queued.splice(0).filter(({ bytes }) => !bytes);
    const canWait = (piece: Piece): boolean =>
      piece.isForLater && !(originOf(piece).comesWhole && urgent.has(originOf(piece)));
    for (const isForLater of [false, true]) {
      for (const group of this.plan(queued.filter((piece) => canWait(piece) === isForLater)))
        void this.#request(group, originOf(group[0]), isForLater);
    }
    for (const group of this.#hasCancelled ? this.#requests.keys() : []) {
      if (!group.some((piece) => piece.users > 0 && !piece.bytes)) this.#fail(group, undefined);
    }
    this.#isScheduled = this.#hasCancelled = false;
  }

  async #request(group: Piece[], origin: Origin, isForLater: boolean): Promise<void> {
    if (isForLater) for (const piece of group) this.#sent.add(piece);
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
        // One that was hurried comes twice.
        if (!piece.bytes) {
          this.#loaded += filling.length;
          this.cached?.add(piece.start, filling);
          this.#arrive(piece, filling);
        }
        filling = undefined;
      }
      const { options, url } = this.client;
      options.onProgress?.({ loaded: this.#loaded, total: this.#total, path: displayUrl(url) });
    };
    const download = async (): Promise<void> => {
      index = group.findIndex(({ bytes }) => !bytes);
      if (index >= 0)
        await origin.download(group[index].start, group.at(-1)!.end, receive, controller.signal, isForLater);
    };
    try {
      await (isForLater ? this.#traffic.forLater(download) : this.#traffic.forRead(download));
      this.#requests.delete(group);
    } catch (error) {
      if (this.#requests.has(group)) this.#fail(group, error);
    }
  }

  #arrive(piece: Piece, bytes: Bytes): void {
    piece.fill(bytes);
    this.pieces.use(piece, 0);
  }

  #failAll(error: unknown): void {
    this.#fail(this.#queued.splice(0), error);
    for (const group of this.#requests.keys()) this.#fail(group, error);
  }

  #fail(group: Piece[], error: unknown): void {
    this.#requests.get(group)?.abort();
    this.#requests.delete(group);
    for (const piece of group.filter(({ bytes }) => !bytes)) {
      if (this.pieces.drop(piece)) this.#total -= piece.end - piece.start;
      piece.reject(error);
    }
  }
}
