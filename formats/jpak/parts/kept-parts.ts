import { storedLength } from '../../../filters/blob/stored-blob.js';
import type { Part, PartStore } from '../../../lib/plugins/publishing.js';
import { drain } from '../../../lib/streams/drain.js';
import { SliceStream } from '../../../lib/streams/slice-stream.js';
import { PART_SIGNATURE } from '../../../lib/bytes/signatures.js';
import { type Span, firstAfter, overlapping } from '../../../lib/bytes/spans.js';
import type { ByteRange, ReadOptions } from '../../../lib/streams/virtual-stream.js';
import type { WrittenBlob } from '../index-writer.js';
import type { JpakIndex } from '../jpak-index.js';
import { damagedParts } from './damaged-parts.js';
import { stemOf } from './part-list.js';
import type { PartSink } from './part-sink.js';

/** Each update adds a part. Beyond so many more than the contents need, small ones are taken into the new one. */
const SPARE_PARTS = 16;
/** The parts that a head names hold at most so many times the bytes that it uses. */
const MOST_GROWTH = 2;

/** A part of the previous archive, and the blobs of the new one that lie in it. */
interface OldPart extends Span {
  part: Part;
  isKeepable: boolean;
  blobs: Set<WrittenBlob>;
  live: number;
}

/**
 * The parts of the archive that an update replaces. Until `renumber`, offsets count through all of them, and on
 * through the new parts.
 */
export class KeptParts {
  private constructor(
    private readonly index: JpakIndex,
    private readonly old: readonly OldPart[],
  ) {}

  static async open(index: JpakIndex, store: PartStore, options: ReadOptions): Promise<KeptParts> {
    const damaged = await damagedParts(index, options);
    let end = 0;
    const old = index.parts!.map((part) => ({
      part,
      start: end,
      end: (end += part.size),
      isKeepable:
        !damaged.has(part) &&
        stemOf(part.name) === store.stem &&
        part.size + PART_SIGNATURE.length <= store.partSize,
      blobs: new Set<WrittenBlob>(),
      live: 0,
    }));
    return new KeptParts(index, old);
  }

  /** Where the new parts begin. */
  get end(): number {
    return this.old.at(-1)?.end ?? 0;
  }

  /** The offset of a range of the previous archive, if it can stay where it is. */
  offsetOf({ offset, length }: ByteRange): number | undefined {
    const start = offset - this.index.archive.size;
    return length > 0 && this.#under(start, length).every((old) => old.isKeepable) ? start : undefined;
  }

  /** Moves the blobs of the emptiest parts into the new ones, until the archive is within its bounds. */
  async compact(blobs: ReadonlySet<WrittenBlob>, sink: PartSink, options: ReadOptions): Promise<void> {
    for (const blob of blobs) this.#count(blob, 1);
    const live = [...blobs].reduce((sum, { record }) => sum + storedLength(record), 0);
    const used = this.old.filter((old) => old.live > 0);
    let waste = used.reduce((sum, old) => sum + old.part.size - old.live, 0);
    let excess = used.length + sink.parts.length + 1 - 2 * Math.ceil(live / sink.capacity) - SPARE_PARTS;
    for (const old of used.sort((a, b) => a.live - b.live)) {
      const moved = [...old.blobs].sort((a, b) => a.offset - b.offset);
      const isSparse = waste > (MOST_GROWTH - 1) * live && old.live * MOST_GROWTH < old.part.size;
      const fits = moved.reduce((sum, { record }) => sum + storedLength(record), 0) <= sink.room;
      if (!isSparse && !(excess > 0 && fits)) continue;
      waste -= old.part.size - old.live;
      excess--;
      for (const blob of moved) await this.#move(blob, sink, options);
    }
  }

  /** Leaves out the parts that no blob lies in, and gives the blobs their final offsets. Returns the other parts. */
  renumber(blobs: Iterable<WrittenBlob>): Part[] {
    const droppedBefore = [0];
    for (const old of this.old)
      droppedBefore.push(droppedBefore.at(-1)! + (old.live > 0 ? 0 : old.part.size));
    for (const blob of blobs) blob.offset -= droppedBefore[firstAfter(this.old, blob.offset)];
    return this.old.filter((old) => old.live > 0).map((old) => old.part);
  }

  async #move(blob: WrittenBlob, sink: PartSink, options: ReadOptions): Promise<void> {
    const length = storedLength(blob.record);
    const stored = new SliceStream(this.index.data, this.index.archive.size + blob.offset, length);
    this.#count(blob, -1);
    await sink.beginBlob(length);
    blob.offset = sink.position;
    await drain(stored, options, (chunk) => sink.gather(chunk));
  }

  #count(blob: WrittenBlob, step: 1 | -1): void {
    const length = storedLength(blob.record);
    for (const old of this.#under(blob.offset, length)) {
      old.live += step * (Math.min(old.end, blob.offset + length) - Math.max(old.start, blob.offset));
      if (step > 0) old.blobs.add(blob);
      else old.blobs.delete(blob);
    }
  }

  #under(start: number, length: number): OldPart[] {
    return overlapping(this.old, { start, end: start + length });
  }
}
