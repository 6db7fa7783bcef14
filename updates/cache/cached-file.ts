import type { KeptRanges } from '../../io/http/kept-ranges.js';
import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { type Span, firstAfter, overlapping, totalOf, without } from '../../lib/bytes/spans.js';
import { codeOf } from '../../lib/errors.js';
import type { CacheLedger, Item } from './cache-ledger.js';
import { SEGMENT_SIZE, SegmentWriter, type Unsaved } from './segment-writer.js';

const MOST_IN_MEMORY = 32 * SEGMENT_SIZE;

/** A stored stretch of the file. Its name is `<prefix><start>.<index or data>.jcache`, unless it was carried over. */
export interface Segment extends Span {
  readonly name: string;
  readonly isFromEarlierVisit?: boolean;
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
  private readonly writer = new SegmentWriter((wave) => this.store(wave));
  /** What has been stored since `onStored` was last called. */
  private readonly fresh: Segment[] = [];
  private onStored: ((spans: Span[]) => Promise<void>) | undefined;
  private checking: Promise<void> | undefined;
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
    this.checking = this.store([]);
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
    if (!this.isStopped) this.writer.add(start, bytes, this.kind);
  }

  mounted(): void {
    this.kind = 'data';
  }

  drop(span: Span, damage = this.damage): void {
    this.damage = damage;
    this.writer.drop(span);
    this.remove(this.under(span));
  }

  forget(): void {
    this.isStopped = true;
    this.segments = [];
    this.writer.drop({ start: 0, end: Infinity });
    const removeAll = (): Promise<void> =>
      this.ledger.remove(this.ledger.list(this.prefix).map(({ name }) => name));
    this.removing = this.saved().then(removeAll).catch(this.onFailure);
  }

  async saved(): Promise<void> {
    const { removing } = this;
    await Promise.all([this.writer.flush(), this.checking, removing]);
    // A check may have dropped something. What `forget` removes waits for this call, and is not waited for.
    if (!this.isStopped) await this.removing;
  }

  /** After one failure, nothing more is stored. */
  private async store(wave: readonly Unsaved[]): Promise<void> {
    try {
      const writes = wave.map((next) => this.write(next));
      await Promise.allSettled(writes);
      await Promise.all(writes);
      await this.onStored?.(this.fresh.splice(0));
    } catch (error) {
      if (this.isStopped) return;
      this.isStopped = true;
      if (codeOf(error) === 'ENOSPC') await this.ledger.leaveRoom().catch(() => {});
      this.onFailure(error);
    }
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
    if (this.isStopped) return void (this.lacksIndex ||= next.kind === 'index');
    const bytes = concat(next.parts);
    for (const { start, end } of without(next, this.under(next))) {
      const segment = { name: `${this.prefix}${start}.${next.kind}.jcache`, start, end };
      const own = bytes.subarray(start - next.start, end - next.start);
      if (next.isDropped) return;
      const isStored = await this.ledger.write(segment.name, [own], isIndex(segment)).catch((error) => {
        this.lacksIndex ||= isIndex(segment);
        throw error;
      });
      if (!isStored) return;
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
