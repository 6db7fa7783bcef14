import type { Bytes } from '../../lib/bytes/bytes.js';
import { type Span, firstAfter, overlapping } from '../../lib/bytes/spans.js';

/** What is kept of the pieces that nobody uses, so that read-ahead and repeated reads find them. */
const MOST_IDLE_BYTES = 32 * 2 ** 20;

/** A stretch of a remote file that is in memory, or on its way. */
export class Piece implements Span {
  /** Set once all of them have come. */
  bytes: Bytes | undefined;
  /** How many reads and preloads need it. */
  users = 0;
  /** Whether only a prefetch has asked for it. */
  isForLater = false;
  /** The ranges that it is preloaded for. */
  preloads: Set<object> | undefined;
  /** The parts of it that reads have asked for, in order. */
  readonly #read: Span[] = [];
  readonly arrival: Promise<void>;
  reject!: (error: unknown) => void;
  private resolve!: () => void;

  constructor(
    readonly start: number,
    readonly end: number,
  ) {
    this.arrival = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }));
    // Nobody may ever wait for a piece that was read ahead.
    this.arrival.catch(() => {});
  }

  get isPreloaded(): boolean {
    return Boolean(this.preloads?.size);
  }

  fill(bytes: Bytes): void {
    this.bytes = bytes;
    this.resolve();
  }

  /** Notes a read, and returns how many of its bytes in this piece no earlier read asked for. */
  noteRead(read: Span): number {
    const [from, to] = [Math.max(read.start, this.start), Math.min(read.end, this.end)];
    const first = firstAfter(this.#read, from - 1);
    let fresh = to - from;
    let [start, end, index] = [from, to, first];
    for (let span; (span = this.#read[index]) && span.start <= to; index++) {
      fresh -= Math.min(span.end, to) - Math.max(span.start, from);
      [start, end] = [Math.min(start, span.start), Math.max(end, span.end)];
    }
    this.#read.splice(first, index - first, { start, end });
    return fresh;
  }
}

/** The pieces of one file, none overlapping, so that no byte is asked for twice at a time. */
export class Pieces {
  #ordered: Piece[] = [];
  /** Least recently used first. */
  readonly #idle = new Set<Piece>();
  #idleBytes = 0;

  /** The pieces that hold a span. `make` is asked for those that are missing, and may fill a hole in part. */
  cover(start: number, end: number, make: (start: number, end: number) => Piece): Piece[] {
    const ordered = this.#ordered;
    const first = firstAfter(ordered, start);
    let index = first;
    for (let offset = start; offset < end; offset = ordered[index++].end) {
      const holeEnd = Math.min(end, ordered[index]?.start ?? end);
      if (holeEnd > offset) ordered.splice(index, 0, make(offset, holeEnd));
    }
    return ordered.slice(first, index);
  }

  under(span: Span): Piece[] {
    return overlapping(this.#ordered, span);
  }

  /** Counts a user in or out. With 0, only notes that the piece has arrived. */
  use(piece: Piece, step: number): void {
    this.#wake(piece);
    piece.users += step;
    if (piece.users > 0 || !piece.bytes) return;
    this.#idle.add(piece);
    this.#idleBytes += piece.bytes.length;
    for (const oldest of this.#idle) {
      if (this.#idleBytes <= MOST_IDLE_BYTES) break;
      this.drop(oldest);
    }
  }

  /** Those who hold the piece keep it. Later reads fetch its bytes anew. Returns whether it was there. */
  drop(piece: Piece): boolean {
    this.#wake(piece);
    const index = firstAfter(this.#ordered, piece.start);
    return this.#ordered[index] === piece && this.#ordered.splice(index, 1).length > 0;
  }

  /** Drops all that has arrived, but for what `keeps` picks. */
  clear(keeps?: (piece: Piece) => boolean): void {
    this.#ordered = this.#ordered.filter((piece) => !piece.bytes || keeps?.(piece));
    this.#idle.clear();
    this.#idleBytes = 0;
  }

  #wake(piece: Piece): void {
    if (this.#idle.delete(piece)) this.#idleBytes -= piece.end - piece.start;
  }
}
