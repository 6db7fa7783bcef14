// Bytes on their way into a cache. Neighbours are joined, since each write to a store has its price.
import { type Span, totalOf, without } from '../../lib/bytes/spans.js';

/** Neighbouring pieces are stored together up to this size. */
export const SEGMENT_SIZE = 256 * 1024;
/** So much is gathered before it is written, or for so long. */
const WAVE = { items: 128, bytes: 8 * SEGMENT_SIZE, milliseconds: 200 };
/** A write takes several turns of the event loop, which in a busy game are frames, so waves do not wait for each other below this. */
const MOST_UNDER_WAY = 2 * WAVE.bytes;
/** What may wait for a store that is slower than the network. More is not cached. */
const LARGEST_BACKLOG = 256 * 2 ** 20;

/** A stretch of a file that has yet to be stored. */
export interface Unsaved {
  readonly start: number;
  end: number;
  readonly parts: Uint8Array[];
  readonly kind: 'index' | 'data';
  isDropped?: boolean;
}

export class SegmentWriter {
  readonly #gathered: Unsaved[] = [];
  #underWay: Unsaved[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #written: Promise<unknown> = Promise.resolve();

  /** `write` never rejects. */
  constructor(private readonly write: (wave: readonly Unsaved[]) => Promise<void>) {}

  /** Bytes that are on their way already are passed over. */
  add(start: number, bytes: Uint8Array, kind: Unsaved['kind']): void {
    if (totalOf(this.#underWay) > LARGEST_BACKLOG) return;
    const span = { start, end: start + bytes.length };
    for (const rest of without(span, this.#touching(span)))
      this.#gather({ ...rest, parts: [bytes.subarray(rest.start - start, rest.end - start)], kind });
    if (this.#gathered.length >= WAVE.items || totalOf(this.#gathered) >= WAVE.bytes) void this.flush();
    else this.#timer ??= setTimeout(() => void this.flush(), WAVE.milliseconds);
  }

  drop(span: Span): void {
    for (const one of this.#touching(span)) one.isDropped = true;
  }

  /** Resolves once all that was added has been written. */
  flush(): Promise<unknown> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const wave = this.#gathered.splice(0);
    if (wave.length === 0) return this.#written;
    // What replaces a dropped stretch has the same name, and must not be removed with it.
    const waits =
      totalOf(this.#underWay) > MOST_UNDER_WAY || this.#underWay.some(({ isDropped }) => isDropped);
    this.#underWay.push(...wave);
    const writing = (waits ? this.#written : Promise.resolve()).then(async () => {
      await this.write(wave);
      this.#underWay = this.#underWay.filter((one) => !wave.includes(one));
    });
    return (this.#written = Promise.all([this.#written, writing]).then(() => {}));
  }

  #gather(next: Unsaved): void {
    // Several requests deliver side by side, so the piece before this one need not be the latest.
    const before = this.#gathered.findLast(
      ({ end, kind, isDropped }) => end === next.start && kind === next.kind && !isDropped,
    );
    if (!before || next.end - before.start > SEGMENT_SIZE) return void this.#gathered.push(next);
    before.parts.push(...next.parts);
    before.end = next.end;
  }

  #touching({ start, end }: Span): Unsaved[] {
    return [...this.#underWay, ...this.#gathered]
      .filter((one) => !one.isDropped && one.start < end && start < one.end)
      .sort((a, b) => a.start - b.start);
  }
}
