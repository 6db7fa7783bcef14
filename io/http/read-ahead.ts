import type { Span } from '../../lib/bytes/spans.js';

const LARGEST_WINDOW = 4 * 2 ** 20;
/** Reads this close count as following each other: archives put small headers and tables between files. */
const SLACK = 512;
/** A reader that skips more than this has gone elsewhere. */
const LARGEST_SKIP = 32 * 1024;
/** With what it skips and what is fetched ahead, a trail spans at most this many times the bytes that were read. */
const MOST_SPREAD = 4;
const MOST_TRAILS = 32;

/** Reads that lie close together. They need not come in order, as those of several workers do not. */
export class Trail {
  /** Only a finished read can be followed: reads that are made together are a batch, and say all that they want. */
  hasFinishedRead = false;
  /** How many reads in a row have moved its end up or, if negative, its start down. */
  #trend = 0;
  /** With what has been fetched ahead. */
  #reach: Span;

  constructor(
    private read: Span,
    private bytes: number,
  ) {
    this.#reach = read;
  }

  isNear({ read, bytes }: Trail): boolean {
    const gap = Math.max(read.start - this.#reach.end, this.#reach.start - read.end);
    const spread = lengthOf(joined(this.read, read));
    return gap <= SLACK || (gap <= LARGEST_SKIP && spread < MOST_SPREAD * (this.bytes + bytes));
  }

  absorb(other: Trail): void {
    this.read = joined(this.read, other.read);
    this.#reach = joined(this.#reach, other.#reach);
    this.bytes += other.bytes;
    this.hasFinishedRead ||= other.hasFinishedRead;
  }

  /** Takes in a new read, and returns what should be fetched ahead of it. */
  follow(step: Trail): Span | undefined {
    const before = this.read;
    const { start, end } = step.read;
    this.absorb(step);
    if (end > before.end) this.#trend = Math.max(this.#trend, 0) + 1;
    else if (start < before.start) this.#trend = Math.min(this.#trend, 0) - 1;
    else return undefined;
    // One step proves little, unless it goes straight on: a file's table lies at its end, and is read first.
    const goesOn = this.#trend > 0 && start <= before.end + SLACK;
    if (!this.hasFinishedRead || !(goesOn || Math.abs(this.#trend) > 1)) return undefined;
    return this.#ahead(this.#trend > 0);
  }

  /** The window is renewed before it runs out. */
  #ahead(isUp: boolean): Span {
    const { start, end } = this.read;
    const left = isUp ? this.#reach.end - end : start - this.#reach.start;
    const allowed = MOST_SPREAD * this.bytes - (lengthOf(this.#reach) - left);
    const window = Math.min(windowAfter(end - start), allowed, LARGEST_WINDOW);
    const length = left < window / (window < LARGEST_WINDOW ? 4 : 2) ? window : left;
    const span = isUp ? { start: end, end: end + length } : { start: start - length, end: start };
    this.#reach = joined(this.#reach, span);
    return span;
  }
}

/**
 * A window is wasted where its trail ends. A small one costs less than the round trips that it saves. After that it is
 * a quarter of the trail, so that a first screen fetches little more than itself. A long trail is a bulk read.
 */
const windowAfter = (length: number): number =>
  Math.max(Math.min(2 * length, 128 * 1024), Math.floor(length / 4), 2 * (length - 640 * 1024));

const lengthOf = ({ start, end }: Span): number => end - start;
const joined = (a: Span, b: Span): Span => ({
  start: Math.min(a.start, b.start),
  end: Math.max(a.end, b.end),
});

/** Spots readers that move through a file, in either direction. */
export class ReadAhead {
  /** Most recently used first. */
  #trails: Trail[] = [];

  /** Notes a read, of which `bytes` were never read before. `ahead` may reach past either end of the file. */
  begin(read: Span, bytes: number): { trail: Trail; ahead: Span | undefined } {
    const step = new Trail(read, bytes);
    const near = this.#trails.filter((trail) => trail.isNear(step));
    const [trail = step, ...others] = near;
    others.forEach((other) => trail.absorb(other));
    this.#trails = [trail, ...this.#trails.filter((other) => !near.includes(other))].slice(0, MOST_TRAILS);
    return { trail, ahead: trail === step ? undefined : trail.follow(step) };
  }
}
