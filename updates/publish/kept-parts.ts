import { storedLength } from '../../filters/blob/stored-blob.js';
import type { PartStore } from '../../formats/jpak/publish-job.js';
import type { PackItem } from '../../lib/plugins/archive-format.js';
import type { Part } from '../../lib/plugins/publishing.js';
import { drain } from '../../lib/streams/drain.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { type Span, firstAfter, merged, overlapping, without } from '../../lib/bytes/spans.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import type { ByteRange, ReadOptions } from '../../lib/streams/virtual-stream.js';
import type { WrittenBlob } from '../../formats/jpak/index-writer.js';
import type { JpakEntry, JpakIndex } from '../../formats/jpak/jpak-index.js';
import { type Chain, FIRST_CHAIN } from '../../formats/jpak/layout.js';
import { damagedParts } from '../../formats/jpak/parts/damaged-parts.js';
import { decodeLeftovers, encodeLeftovers, ownerOf } from '../../formats/jpak/parts/leftovers.js';
import { stemOf } from '../../formats/jpak/parts/part-list.js';
import type { PartSink } from '../../formats/jpak/parts/part-sink.js';
import type { PreviousParts } from '../../formats/jpak/previous-archive.js';

/** Each update adds a part. Beyond so many more than a fresh build may have, small ones are taken into the new one. */
const SPARE_PARTS = 16;
/** The parts that a head names hold at most so many times the bytes that it uses. */
const MOST_GROWTH = 2;

/** A part of the previous archive, and the blobs of the new one that lie in it. */
interface OldPart extends Span {
  part: Part;
  isKeepable: boolean;
  blobs: Set<WrittenBlob>;
  live: number;
  /** The files whose earlier contents lie in it. */
  leftovers: Set<number>;
}

/** A file of the previous archive, and where it lies in the parts. */
interface OldFile extends Span {
  path: string;
  chain: number;
}

function filesOf(index: JpakIndex, folder: JpakEntry): OldFile[] {
  return index.listFolder(folder).flatMap((entry) => {
    if (entry.type !== 'file') return entry.type === 'directory' ? filesOf(index, entry) : [];
    const { offset, length } = index.rangeOf(entry);
    const start = offset - index.archive.size;
    return { path: entry.path, chain: entry.kind - FIRST_CHAIN, start, end: start + length };
  });
}

/** The parts of the archive that an update replaces. */
export class KeptParts implements PreviousParts {
  private constructor(
    private readonly index: JpakIndex,
    private readonly old: readonly OldPart[],
    private readonly files: readonly OldFile[],
    private readonly store: PartStore,
  ) {}

  static async open(index: JpakIndex, store: PartStore, options: ReadOptions): Promise<KeptParts> {
    const damaged = await damagedParts(index, options);
    const leftovers = decodeLeftovers(index.sections.get('left')?.[0], index.parts!.length);
    let end = 0;
    const old = index.parts!.map((part, number) => ({
      part,
      start: end,
      end: (end += part.size),
      isKeepable:
        !damaged.has(part) &&
        stemOf(part.name) === store.stem &&
        part.size + PART_SIGNATURE.length <= store.partSize,
      blobs: new Set<WrittenBlob>(),
      live: 0,
      leftovers: leftovers[number],
    }));
    const files = filesOf(index, index.entry('', 0));
    const used = merged(files);
    // Unused bytes that nobody is named for may be those of a removed file.
    for (const one of old)
      if (one.leftovers.size === 0 && without(one, overlapping(used, one)).length > 0) one.isKeepable = false;
    return new KeptParts(index, old, files, store);
  }

  get end(): number {
    return this.old.at(-1)?.end ?? 0;
  }

  /** The offset of a range of the previous archive, if it can stay where it is. */
  offsetOf({ offset, length }: ByteRange): number | undefined {
    const start = offset - this.index.archive.size;
    return length > 0 && this.#under(start, length).every((old) => old.isKeepable) ? start : undefined;
  }

  /**
   * Gives up the parts that hold what must not be published again. Then it gives up the emptiest, until the archive is
   * within its bounds.
   */
  async compact(
    written: ReadonlyMap<PackItem, WrittenBlob>,
    chains: readonly Chain[],
    sink: PartSink,
    options: ReadOptions,
  ): Promise<void> {
    const blobs = new Set(written.values());
    for (const blob of blobs) this.#count(blob, 1);
    this.#noteLeftovers(blobs);
    const withdrawn = this.#withdrawn(written, chains);
    const isTainted = ({ leftovers }: OldPart): boolean =>
      [...leftovers].some((owner) => !this.store.keepsEarlier || withdrawn.has(owner));
    await this.#vacate(this.old.filter(isTainted), sink, options);

    const live = [...blobs].reduce((sum, { record }) => sum + storedLength(record), 0);
    const used = this.old.filter((old) => old.live > 0);
    let waste = used.reduce((sum, old) => sum + old.part.size - old.live, 0);
    const full = Math.ceil(live / sink.capacity);
    let excess = used.length + sink.parts.length + 1 - full - Math.max(full, sink.freshCuts) - SPARE_PARTS;
    for (const old of used.sort((a, b) => a.live - b.live)) {
      const isSparse = waste > (MOST_GROWTH - 1) * live && old.live * MOST_GROWTH < old.part.size;
      const fits = [...old.blobs].reduce((sum, { record }) => sum + storedLength(record), 0) <= sink.room;
      if (!isSparse && !(excess > 0 && fits)) continue;
      waste -= old.part.size - old.live;
      excess--;
      await this.#vacate([old], sink, options);
    }
  }

  renumber(blobs: Iterable<WrittenBlob>): Part[] {
    const droppedBefore = [0];
    for (const old of this.old)
      droppedBefore.push(droppedBefore.at(-1)! + (old.live > 0 ? 0 : old.part.size));
    for (const blob of blobs) blob.offset -= droppedBefore[firstAfter(this.old, blob.offset)];
    return this.old.filter((old) => old.live > 0).map((old) => old.part);
  }

  get leftovers(): Bytes {
    return encodeLeftovers(this.old.filter((old) => old.live > 0).map((old) => old.leftovers));
  }

  #noteLeftovers(blobs: ReadonlySet<WrittenBlob>): void {
    const inUse = new Set(
      [...blobs].filter(({ record }) => storedLength(record) > 0).map(({ offset }) => offset),
    );
    for (const file of this.files.filter(({ start }) => !inUse.has(start)))
      for (const old of overlapping(this.old, file)) old.leftovers.add(ownerOf(file.path));
  }

  /** The files that are gone, and those with another chain, which may be one that hides them. */
  #withdrawn(written: ReadonlyMap<PackItem, WrittenBlob>, chains: readonly Chain[]): Set<number> {
    const [before, after] = [this.index.chains, chains].map((all) =>
      all.map(({ filters }) => JSON.stringify(filters)),
    );
    const chainAt = new Map([...written].map(([{ path }, { chain }]) => [path, after[chain]]));
    const gone = this.files.filter(({ path, chain }) => chainAt.get(path) !== before[chain]);
    return new Set(gone.map(({ path }) => ownerOf(path)));
  }

  /** Moves all blobs out of these parts. A part into which one of them reaches goes too, so that no copy stays behind. */
  async #vacate(parts: readonly OldPart[], sink: PartSink, options: ReadOptions): Promise<void> {
    const leaving = new Set(parts);
    const blobs = new Set<WrittenBlob>();
    for (const old of leaving) {
      for (const blob of old.blobs) {
        if (blobs.has(blob)) continue;
        blobs.add(blob);
        for (const other of this.#under(blob.offset, storedLength(blob.record))) leaving.add(other);
      }
    }
    for (const blob of [...blobs].sort((a, b) => a.offset - b.offset)) await this.#move(blob, sink, options);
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
