import { runtime } from '#runtime';
import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { Gate } from '../../lib/tasks/gate.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { CachedFile } from './cached-file.js';
import type { HttpClient } from './http-client.js';
import { Piece, Pieces } from './pieces.js';
import { planRequests } from './plan-requests.js';
import type { RemoteFile } from './remote-file.js';

/** Small, so that a read ends as soon as its own bytes are in, and progress moves evenly. */
const PIECE_SIZE = 65536;

/** Gathers the pieces that are asked for in one turn of the event loop, and fetches them in few requests. */
export class Downloader {
  readonly pieces = new Pieces();
  #queued: Piece[] = [];
  readonly #requests = new Map<Piece[], AbortController>();
  readonly #gate: Gate;
  #isScheduled = false;
  #hasCancelled = false;
  #stoppedBy: unknown;
  #loaded = 0;
  #total = 0;

  constructor(
    private readonly client: HttpClient,
    private readonly file: RemoteFile,
    private readonly cached: CachedFile | undefined,
  ) {
    this.#gate = new Gate(client.options.concurrency ?? 6);
  }

  /** The pieces that hold a span. Those that are missing are sent for. */
  ask(start: number, end: number): Piece[] {
    return this.pieces.cover(start, end, (from, to) => {
      const { head } = this.file;
      const edge = from < head.length ? head.length : (this.cached?.edgeAfter(from) ?? to);
      const piece = new Piece(from, Math.min(to, edge, from + PIECE_SIZE));
      if (from < head.length) piece.fill(head.subarray(from, piece.end));
      else if (this.cached?.has(from)) void this.#load(piece);
      else this.#enqueue(piece);
      return piece;
    });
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
    for (const group of planRequests(this.#queued.splice(0))) void this.#request(group);
    for (const group of this.#hasCancelled ? this.#requests.keys() : []) {
      if (!group.some((piece) => piece.users > 0 && !piece.bytes)) this.#fail(group, undefined);
    }
    this.#isScheduled = this.#hasCancelled = false;
  }

  async #request(group: Piece[]): Promise<void> {
    const controller = new AbortController();
    this.#requests.set(group, controller);
    let index = 0;
    let filling: Bytes | undefined;
    const receive = (chunk: Uint8Array, offset: number): void => {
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
        this.file.download(group[0].start, group.at(-1)!.end, receive, controller.signal),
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
