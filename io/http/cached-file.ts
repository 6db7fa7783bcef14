import { runtime } from '#runtime';
import type { Bytes } from '../../lib/bytes/bytes.js';
import type { CacheLedger } from './cache-ledger.js';
import { type Span, firstAfter } from '../../lib/bytes/spans.js';
import type { RemoteFile } from './remote-file.js';

/** Neighbouring pieces are stored together up to this size, since each write to a store has its price. */
export const SEGMENT_SIZE = 256 * 1024;
const SEGMENTS_IN_MEMORY = 8;
/** What may wait for a store that is slower than the network. More is not cached. */
const LARGEST_BACKLOG = 256 * 2 ** 20;

/** A stored stretch of the file. Its name is `<prefix><start>.<index or data>.jcache`. */
interface Segment extends Span {
  readonly name: string;
  readonly isFromEarlierVisit?: boolean;
}

interface Unsaved {
  start: number;
  end: number;
  parts: Uint8Array[];
  kind: 'index' | 'data';
}

/** What a cache holds of one version of one file. */
export class CachedFile {
  private segments: Segment[] = [];
  private readonly recent = new Map<Segment, Promise<Bytes | undefined>>();
  private readonly unsaved: Unsaved[] = [];
  private backlog = 0;
  private saving: Promise<void> | undefined;
  private kind: Unsaved['kind'] = 'index';
  private isStopped = false;

  /** `prefix` is unique to the version, so that bytes of two versions never meet, whatever other tabs do. */
  constructor(
    private readonly ledger: CacheLedger,
    private readonly prefix: string,
    readonly file: RemoteFile,
    private readonly onFailure: (error: unknown) => void,
  ) {
    for (const { name, length } of ledger.list(prefix)) {
      const start = parseInt(name.slice(prefix.length));
      this.insert({ name, start, end: start + length, isFromEarlierVisit: true });
    }
  }

  has(offset: number): boolean {
    return this.segmentAt(offset) !== undefined;
  }

  hadAtStart(offset: number): boolean {
    return this.segmentAt(offset)?.isFromEarlierVisit ?? false;
  }

  /** The next offset at which a segment starts or ends. A span that crosses none is all cached or not at all. */
  edgeAfter(offset: number): number {
    return this.segmentAt(offset)?.end ?? this.segments[firstAfter(this.segments, offset)]?.start ?? Infinity;
  }

  /** `undefined` unless the span lies in one segment, and that is whole. */
  async read({ start, end }: Span): Promise<Bytes | undefined> {
    const segment = this.segmentAt(start);
    if (!segment) return undefined;
    const reading = this.recent.get(segment) ?? this.ledger.read(segment.name);
    this.recent.set(segment, reading);
    if (this.recent.size > SEGMENTS_IN_MEMORY) this.recent.delete(this.recent.keys().next().value!);
    const bytes = (await reading)?.slice(start - segment.start, end - segment.start);
    return bytes?.length === end - start ? bytes : undefined;
  }

  /** At most `most` of the file's last bytes. */
  async readEnd(most: number): Promise<Bytes | undefined> {
    const end = this.file.version.size;
    const segment = this.segmentAt(end - 1);
    return segment && this.read({ start: Math.max(segment.start, end - most), end });
  }

  /** Stores bytes in the background. They must not change. */
  add(start: number, bytes: Uint8Array): void {
    if (this.isStopped || this.backlog > LARGEST_BACKLOG) return;
    const end = start + bytes.length;
    // Several requests deliver side by side, so the piece before this one need not be the latest.
    const before = this.unsaved.slice(-16).find((other) => other.end === start && other.kind === this.kind);
    if (before && end - before.start <= SEGMENT_SIZE) {
      before.parts.push(bytes);
      before.end = end;
    } else {
      this.unsaved.push({ start, end, parts: [bytes], kind: this.kind });
    }
    this.backlog += bytes.length;
    this.saving ??= this.save();
  }

  /** What was added so far is what a mount reads. It is never evicted for entries, so that a full cache starts. */
  mounted(): void {
    this.kind = 'data';
  }

  /** Drops the version from the store, and stores no more of it. */
  forget(): void {
    this.isStopped = true;
    this.segments = [];
    this.unsaved.length = 0;
    const removeAll = (): Promise<void> =>
      this.ledger.remove(this.ledger.list(this.prefix).map(({ name }) => name));
    this.saving = this.saved().then(removeAll).catch(this.onFailure);
  }

  /** Resolves once all that was added is stored. */
  async saved(): Promise<void> {
    await this.saving;
  }

  private async save(): Promise<void> {
    await runtime.nextTurn();
    try {
      for (let next; (next = this.unsaved.shift());) {
        const { start, end, parts, kind } = next;
        const segment = { name: `${this.prefix}${start}.${kind}.jcache`, start, end };
        const isNew = !this.has(start) && this.edgeAfter(start) >= end;
        if (isNew && (await this.ledger.write(segment.name, parts)) && !this.isStopped) this.insert(segment);
        this.backlog -= end - start;
      }
      if (!this.isStopped) this.saving = undefined;
    } catch (error) {
      this.isStopped = true;
      this.unsaved.length = 0;
      this.onFailure(error);
    }
  }

  /** Two tabs may have stored the same bytes in different cuts. One that overlaps is left for eviction. */
  private insert(segment: Segment): void {
    const index = firstAfter(this.segments, segment.start);
    if (!(segment.end <= (this.segments[index]?.start ?? Infinity))) return;
    this.segments.splice(index, 0, segment);
    if (segment.name.endsWith('.index.jcache')) this.ledger.protect(segment.name);
  }

  private segmentAt(offset: number): Segment | undefined {
    const { segments, ledger } = this;
    const index = firstAfter(segments, offset);
    while (index < segments.length && !ledger.has(segments[index].name)) segments.splice(index, 1);
    return segments[index]?.start <= offset ? segments[index] : undefined;
  }
}
