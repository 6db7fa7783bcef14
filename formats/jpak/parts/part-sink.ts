import { digest } from '#digest';
import { PART_SIGNATURE } from '../../../lib/bytes/signatures.js';
import type { Hasher } from '../../../lib/platform/contracts.js';
import type { PackItem } from '../../../lib/plugins/archive-format.js';
import type { Part } from '../../../lib/plugins/publishing.js';
import type { PartOutput, PartStore } from '../publish-job.js';
import { Sink } from '../sink.js';
import { filesThatBeginParts } from './cuts.js';
import { checkPartCount, partName } from './part-list.js';

/** Writes blobs into parts. A blob that would not fit in the rest of one begins the next, and a larger one spans several. */
export class PartSink extends Sink {
  /** Those that are finished. */
  readonly parts: Part[] = [];
  /** How many bytes of blobs a part takes. */
  readonly capacity: number;
  /** How many files begin a part in a fresh build. */
  readonly freshCuts: number;
  #open: { output: PartOutput; hasher: Hasher; size: number } | undefined;
  /** The position at which a part was last ended before it was full. */
  #lastBreak: number;
  readonly #cuts: ReadonlySet<PackItem>;

  /** After `kept` parts, the few new files fill one part after the other. */
  constructor(
    private readonly store: PartStore,
    files: readonly PackItem[],
    kept: { end: number } | undefined,
  ) {
    super({ write: (chunk) => this.#cut(chunk) });
    this.capacity = store.partSize - PART_SIGNATURE.length;
    this.position = this.#lastBreak = kept?.end ?? 0;
    const cuts = filesThatBeginParts(files, this.capacity);
    this.freshCuts = cuts.size;
    this.#cuts = kept ? new Set() : cuts;
  }

  /** What is left of the part that is being written, or zero if none is. */
  get room(): number {
    const used = (this.position - this.#lastBreak) % this.capacity;
    return used === 0 ? 0 : this.capacity - used;
  }

  override beginFile(file: PackItem): Promise<void> | undefined {
    return this.#cuts.has(file) ? this.endPart() : undefined;
  }

  override beginBlob(length: number): Promise<void> | undefined {
    return this.room > 0 && length > this.room ? this.endPart() : undefined;
  }

  async endPart(): Promise<void> {
    await this.flush();
    await this.#finish();
    this.#lastBreak = this.position;
  }

  async #cut(chunk: Uint8Array): Promise<void> {
    for (let rest = chunk; rest.length > 0;) {
      const open = (this.#open ??= await this.#begin());
      const piece = rest.subarray(0, this.capacity - open.size);
      open.hasher.update(piece);
      await open.output.write(piece);
      open.size += piece.length;
      if (open.size === this.capacity) await this.#finish();
      rest = rest.subarray(piece.length);
    }
  }

  async #begin(): Promise<{ output: PartOutput; hasher: Hasher; size: number }> {
    checkPartCount(this.parts.length + 1);
    const output = this.store.create();
    const hasher = await digest.createSha256();
    hasher.update(PART_SIGNATURE);
    await output.write(PART_SIGNATURE);
    return { output, hasher, size: 0 };
  }

  async #finish(): Promise<void> {
    if (!this.#open) return;
    const { output, hasher, size } = this.#open;
    this.#open = undefined;
    const name = partName(this.store.stem, hasher.finish());
    await output.finish(name);
    this.parts.push({ name, size });
  }
}
