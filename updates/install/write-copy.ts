// Puts a copy of a release together, in one file or as a head with parts, and checks all that it wrote.
import { digest } from '#digest';
import { disk } from '#disk';
import { partName } from '../../formats/jpak/parts/part-list.js';
import { Sink } from '../../formats/jpak/sink.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { codeOf, corrupt } from '../../lib/errors.js';
import type { Part } from '../../lib/plugins/publishing.js';
import type { OutputStream, ReadOptions } from '../../lib/streams/virtual-stream.js';
import type { StoredContent } from '../contents.js';
import type { Placed, Reuse } from '../reuse.js';
import type { Copy } from './copy.js';
import { writeInForm } from './inflating.js';
import type { Slot } from './install-place.js';
import type { Installed } from './installed.js';
import { type Layout, sizeToWrite } from './layout.js';
import { land } from './moving.js';
import { damagedAmong } from './stock.js';
import { type Target, lockOf, writeHeadEnding } from './write-head.js';

/** For `writeCopy`. */
export interface WritingOptions extends ReadOptions {
  /** From 0 to 1. */
  onShare?: (share: number) => void;
  /** Gives the error for blobs that were not what the index records. */
  blame(blobs: readonly Reuse[]): unknown;
}

/** Writing takes about twice as long as checking. */
const WRITING_SHARE = 2 / 3;

class CopyWriter {
  readonly #places = new Map<StoredContent, Placed>();
  readonly #parts: Part[] = [];
  readonly #blobs: Reuse[];
  readonly #size: number;
  /** Where the contents of the next part begin. */
  #end = 0;
  #written = 0;
  #checked = 0;

  constructor(
    private readonly installed: Installed,
    private readonly target: Target,
    private readonly layout: Layout,
    private readonly options: WritingOptions,
  ) {
    this.#blobs = layout.written.flat();
    this.#size = Math.max(1, sizeToWrite(this.#blobs, target.form));
  }

  async write(head: AtomicOutput): Promise<void> {
    const { target, layout } = this;
    const isInParts = target.index.parts !== undefined;
    const sink = this.#sinkFor(head);
    await sink.write(lockOf(target).header);
    for (const { part, blobs } of layout.kept) {
      for (const {
        reuse: { wanted, from },
        offset,
      } of blobs)
        this.#places.set(wanted, { start: this.#end + offset, record: from.index.recordOf(from.files[0]) });
      this.#add(part);
    }
    for (const blobs of layout.written)
      await (isInParts ? this.#writePart(blobs) : this.#writeBlobs(blobs, sink));
    await writeHeadEnding(sink, target, this.#places, isInParts ? this.#parts : undefined);
    await head.stage();
  }

  /** Reads back, as a game would, every blob that was not there before. */
  async check(copy: Copy | undefined): Promise<void> {
    if (!copy?.isWhole) throw corrupt('Its index is false');
    // Its entries are those of the published index.
    const fresh = this.#blobs.map((blob) => ({ ...blob.wanted, index: copy.index, blob }));
    const total = fresh.reduce((sum, { files }) => sum + files[0].size, 1);
    const onHashed = (length: number): void => {
      this.#checked += length / total;
      this.#report();
    };
    const damaged = await damagedAmong(fresh, { signal: this.options.signal, onHashed });
    if (damaged.length > 0) throw this.options.blame(damaged.map(({ blob }) => blob));
  }

  #report(): void {
    this.options.onShare?.(
      WRITING_SHARE * Math.min(1, this.#written / this.#size) + (1 - WRITING_SHARE) * this.#checked,
    );
  }

  #sinkFor(output: Pick<OutputStream, 'write'>): Sink {
    return new Sink({
      write: (chunk) => {
        this.#written += chunk.length;
        this.#report();
        return output.write(chunk);
      },
    });
  }

  #add(part: Part): void {
    this.#parts.push(part);
    this.#end += part.size;
  }

  async #writeBlobs(blobs: readonly Reuse[], sink: Sink): Promise<void> {
    const { signal } = this.options;
    for (const blob of blobs) {
      try {
        signal?.throwIfAborted();
        this.#places.set(blob.wanted, await writeInForm(blob, this.target.form, sink, { signal }));
      } catch (error) {
        const isDamage = ['ERR_VFS_CORRUPT', 'ERR_VFS_SIGNATURE'].includes(codeOf(error) ?? '');
        throw isDamage ? this.options.blame([blob]) : error;
      }
    }
    await sink.flush();
  }

  async #writePart(blobs: readonly Reuse[]): Promise<void> {
    const { folder, stem } = this.installed.place;
    const output = new AtomicOutput(disk.fs, disk.path.join(folder, partName(stem, '')), 'archive');
    const hasher = await digest.createSha256();
    const write = (chunk: Uint8Array): Promise<void> => {
      hasher.update(chunk);
      return output.write(chunk);
    };
    try {
      await write(PART_SIGNATURE);
      const sink = this.#sinkFor({ write });
      sink.position = this.#end;
      await this.#writeBlobs(blobs, sink);
      // Empty files need no part.
      if (sink.position === this.#end) return;
      const part = { name: partName(stem, hasher.finish()), size: sink.position - this.#end };
      await land(output, disk.path.join(folder, part.name), this.options.signal);
      this.#add(part);
    } finally {
      await output.abort();
    }
  }
}

/** The head gets its slot only when all is on the disk and checked. */
export async function writeCopy(
  installed: Installed,
  slot: Slot,
  target: Target,
  layout: Layout,
  options: WritingOptions,
): Promise<void> {
  const { place } = installed;
  // It is made as the successor of the archive in use, to have that one's owner and mode.
  const head = new AtomicOutput(disk.fs, place.path, 'archive');
  const writer = new CopyWriter(installed, target, layout, options);
  try {
    await writer.write(head);
    const copy = await installed.openAt(head.stagedPath);
    await writer.check(copy).finally(() => copy?.close());
    await land(head, place.pathOf(slot), options.signal);
  } finally {
    await head.abort();
  }
}
