import { runtime } from '#runtime';
import type { KeptRanges } from '../../io/http/kept-ranges.js';
import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { type Span, firstAfter, overlapping, totalOf, without } from '../../lib/bytes/spans.js';
import { codeOf } from '../../lib/errors.js';
import type { CacheLedger, Item } from './cache-ledger.js';

/** Neighbouring pieces are stored together up to this size, since each write to a store has its price. */
export const SEGMENT_SIZE = 256 * 1024;
const MOST_IN_MEMORY = 16 * SEGMENT_SIZE;
/** Each write takes several turns of the event loop, which in a busy game are frames, so many go side by side. */
const WAVE = { items: 128, bytes: 8 * SEGMENT_SIZE };
/** What may wait for a store that is slower than the network. More is not cached. */
const LARGEST_BACKLOG = 256 * 2 ** 20;

/** A stored stretch of the file. Its name is `<prefix><start>.<index or data>.jcache`, unless it was carried over. */
export interface Segment extends Span {
  readonly name: string;
  readonly isFromEarlierVisit?: boolean;
}

interface Unsaved {
  start: number;
  end: number;
  parts: Uint8Array[];
  kind: 'index' | 'data';
  isDropped?: boolean;
}

export const isIndex = ({ name }: Segment): boolean => name.endsWith('.index.jcache');

/** What a cache holds of one version of one file. */
export class CachedFile implements KeptRanges {
  /** Whether the store failed to take some of what a mount reads. */
  lacksIndex = false;
  damage: Error | undefined;
  private segments: Segment[] = [];
  private readonly recent = new Map<Segment, Promise<Bytes | undefined>>();
  private recentBytes = 0;
  private readonly unsaved: Unsaved[] = [];
  private writing: Unsaved[] = [];
  /** What has been stored since `onStored` was last called. */
  private readonly fresh: Segment[] = [];
  private onStored: ((spans: Span[]) => Promise<void>) | undefined;
  private backlog = 0;
  private saving: Promise<void> | undefined;
  private removing: Promise<void> | undefined;
  private kind: Unsaved['kind'] = 'index';
  private isStopped = false;

  /** `prefix` is unique to the version, so that bytes of two versions never meet, whatever other tabs do. */
  constructor(
    private readonly ledger: CacheLedger,
    private readonly prefix: string,
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.catchUp();
  }

  /** Takes in the segments that other visits have stored. */
  catchUp(): void {
    for (const { name, length } of this.ledger.list(this.prefix)) {
      const start = parseInt(name.slice(this.prefix.length));
      if (!this.has(start)) this.insert({ name, start, end: start + length, isFromEarlierVisit: true });
    }
  }

  /** What a mount reads. */
  get index(): Segment[] {
    return this.segments.filter(isIndex);
  }

  /** The items that it reads. */
  get names(): string[] {
    return this.segments.flatMap(({ name }) => (this.ledger.has(name) ? name : []));
  }

  get size(): number {
    return totalOf(this.segments);
  }

  /** Has `listener` look at all that this visit stores, before that counts as `saved`. */
  afterStoring(listener: (spans: Span[]) => Promise<void>): void {
    this.onStored = listener;
    if (this.fresh.length > 0) this.saving ??= this.save();
  }

  /** Puts the parts of items that have been split in their places. */
  replace(parts: ReadonlyMap<string, readonly Item[]>): void {
    for (const { name, start } of [...this.segments]) this.append(start, parts.get(name) ?? []);
  }

  /** Keeps the index from being evicted for entries, so that a full cache starts. */
  protect(): void {
    for (const { name } of this.index) this.ledger.protect(name);
  }

  /** Lets these items, one after the other, stand for the bytes from `start` on, which no server has. */
  append(start: number, items: readonly Item[]): void {
    for (const { name, length } of items)
      this.insert({ name, start, end: (start += length), isFromEarlierVisit: true });
  }

  has(offset: number): boolean {
    return this.segmentAt(offset) !== undefined;
  }

  holds(span: Span): boolean {
    return without(span, this.under(span)).length === 0;
  }

  hadAtStart(offset: number): boolean {
    return this.segmentAt(offset)?.isFromEarlierVisit ?? false;
  }

  under(span: Span): Segment[] {
    return overlapping(this.segments, span).filter(({ name }) => this.ledger.has(name));
  }

  edgeAfter(offset: number): number {
    return this.segmentAt(offset)?.end ?? this.segments[firstAfter(this.segments, offset)]?.start ?? Infinity;
  }

  async read({ start, end }: Span): Promise<Bytes | undefined> {
    const segment = this.segmentAt(start);
    if (!segment) return undefined;
    const reading = this.recent.get(segment) ?? this.ledger.read(segment.name);
    this.remember(segment, reading);
    const bytes = await reading;
    if (bytes?.length !== segment.end - segment.start) return void this.remove([segment]);
    return end <= segment.end ? bytes.slice(start - segment.start, end - segment.start) : undefined;
  }

  /** A span of any number of segments, if all of it is held. */
  async readAll({ start, end }: Span): Promise<Bytes | undefined> {
    const parts = await Promise.all(
      this.under({ start, end }).map((one) =>
        this.read({ start: Math.max(one.start, start), end: Math.min(one.end, end) }),
      ),
    );
    const bytes = parts.length === 1 ? parts[0] : concat(parts.flatMap((part) => part ?? []));
    return bytes?.length === end - start ? bytes : undefined;
  }

  add(start: number, bytes: Uint8Array): void {
    if (this.isStopped || this.backlog > LARGEST_BACKLOG) return;
    const end = start + bytes.length;
    // Several requests deliver side by side, so the piece before this one need not be the latest.
    const before = this.unsaved
      .slice(-16)
      .find((other) => other.end === start && other.kind === this.kind && !other.isDropped);
    if (before && end - before.start <= SEGMENT_SIZE) {
      before.parts.push(bytes);
      before.end = end;
    } else {
      this.unsaved.push({ start, end, parts: [bytes], kind: this.kind });
    }
    this.backlog += bytes.length;
    this.saving ??= this.save();
  }

  mounted(): void {
    this.kind = 'data';
  }

  drop(span: Span, damage = this.damage): void {
    this.damage = damage;
    for (const other of [...this.unsaved, ...this.writing])
      if (other.start < span.end && span.start < other.end) other.isDropped = true;
    this.remove(this.under(span));
  }

  forget(): void {
    this.isStopped = true;
    this.segments = [];
    this.unsaved.length = 0;
    const removeAll = (): Promise<void> =>
      this.ledger.remove(this.ledger.list(this.prefix).map(({ name }) => name));
    this.saving = this.saved().then(removeAll).catch(this.onFailure);
  }

  async saved(): Promise<void> {
    await this.saving;
    await this.removing;
  }

  private async save(): Promise<void> {
    await runtime.nextTurn();
    try {
      do {
        this.writing = this.nextWave();
        const writes = this.writing.map((next) => this.write(next));
        await Promise.allSettled(writes);
        await Promise.all(writes);
        this.backlog -= totalOf(this.writing);
        this.writing = [];
        await this.onStored?.(this.fresh.splice(0));
      } while (this.unsaved.length > 0 || (this.onStored && this.fresh.length > 0));
      if (!this.isStopped) this.saving = undefined;
    } catch (error) {
      this.lacksIndex ||= this.unsaved.some(({ kind }) => kind === 'index');
      this.isStopped = true;
      this.unsaved.length = 0;
      if (codeOf(error) === 'ENOSPC') await this.ledger.leaveRoom().catch(() => {});
      this.onFailure(error);
    }
  }

  /** None of them overlap, so that no byte is stored twice. */
  private nextWave(): Unsaved[] {
    const wave: Unsaved[] = [];
    for (let next; (next = this.unsaved[0]) && wave.length < WAVE.items && totalOf(wave) < WAVE.bytes;) {
      const { start, end } = next;
      if (wave.some((other) => other.start < end && start < other.end)) break;
      wave.push(this.unsaved.shift()!);
    }
    return wave;
  }

  private remember(segment: Segment, reading: Promise<Bytes | undefined>): void {
    if (this.recent.has(segment)) return;
    this.recent.set(segment, reading);
    this.recentBytes += segment.end - segment.start;
    for (const oldest of this.recent.keys()) {
      if (this.recentBytes <= MOST_IN_MEMORY) break;
      this.recent.delete(oldest);
      this.recentBytes -= oldest.end - oldest.start;
    }
  }

  /** Stores those of the bytes that are not stored yet. */
  private async write(next: Unsaved): Promise<void> {
    const bytes = concat(next.parts);
    for (const { start, end } of without(next, this.under(next))) {
      const segment = { name: `${this.prefix}${start}.${next.kind}.jcache`, start, end };
      const own = bytes.subarray(start - next.start, end - next.start);
      if (next.isDropped) return;
      const isStored = await this.ledger.write(segment.name, [own], isIndex(segment)).catch((error) => {
        this.lacksIndex ||= isIndex(segment);
        throw error;
      });
      if (!isStored || this.isStopped) return;
      if (next.isDropped) return this.ledger.remove([segment.name]);
      this.insert(segment);
      this.fresh.push(segment);
      if (this.onStored) this.remember(segment, Promise.resolve(own));
      if (isIndex(segment)) this.ledger.protect(segment.name);
    }
  }

  /** Two tabs may have stored the same bytes in different cuts. One that overlaps is left for eviction. */
  private insert(segment: Segment): void {
    const others = overlapping(this.segments, segment);
    // One of the same name is the evicted segment that this one replaces.
    if (
      !(segment.start < segment.end) ||
      others.some(({ name }) => name !== segment.name && this.ledger.has(name))
    )
      return;
    this.segments.splice(firstAfter(this.segments, segment.start), others.length, segment);
  }

  private remove(gone: readonly Segment[]): void {
    if (gone.length === 0) return;
    const names = gone.filter((segment) => this.segments.includes(segment)).map(({ name }) => name);
    this.segments = this.segments.filter((segment) => !gone.includes(segment));
    this.removing = this.ledger.remove(names).catch(this.onFailure);
  }

  private segmentAt(offset: number): Segment | undefined {
    const { segments, ledger } = this;
    const index = firstAfter(segments, offset);
    while (index < segments.length && !ledger.has(segments[index].name)) segments.splice(index, 1);
    return segments[index]?.start <= offset ? segments[index] : undefined;
  }
}
