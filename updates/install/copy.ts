import { disk } from '#disk';
import { readExtension } from '../../formats/jpak/container.js';
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { damagedParts } from '../../formats/jpak/parts/damaged-parts.js';
import { splitSections } from '../../formats/jpak/sections.js';
import { DiskParts } from '../../io/disk/disk-parts.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { type PlacedPart, placeParts } from '../../io/parts.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { merged, overlapping, spanOf, without } from '../../lib/bytes/spans.js';
import { codeOf } from '../../lib/errors.js';
import { resolveLimits } from '../../lib/limits.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import type { Part } from '../../lib/plugins/publishing.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import {
  type HashingOptions,
  type StoredContent,
  actualContents,
  rangeOf,
  recordedContents,
} from '../contents.js';
import { blobsOf } from '../blobs.js';
import { type Form, formOf } from './form.js';
import { identityOf } from './identity.js';
import type { PullOptions } from './pull-options.js';
import { Stock } from './stock.js';

/** For opening the index of an archive that no `StorageSource` shows. */
export function contextFor({
  secret,
  signal,
  limits,
  plugins,
}: PullOptions): Omit<ArchiveContext, 'nameEncoding'> {
  return { secret, signal, limits: resolveLimits(limits), plugins: new PluginSet(plugins) };
}

/** `undefined` in place of the error for an archive that is damaged or has another secret. */
export const unlessUnreadable = (error: unknown): undefined | Promise<never> =>
  ['ERR_VFS_CORRUPT', 'ERR_VFS_SECRET'].includes(codeOf(error) ?? '') ? undefined : Promise.reject(error);

/** Whether a part is in the folder, at its full size. */
export const isAtHand = (folder: string, { name, size }: Part): boolean =>
  unlessMissing(() => disk.fs.statSync(disk.path.join(folder, name)))?.size === PART_SIGNATURE.length + size;

/** One release on the player's disk: the installed one, or one that waits beside it. */
export class Copy {
  readonly form: Form;
  readonly parts: readonly PlacedPart[];
  /** The names of the parts that are missing, or are known to hold a wrong byte. */
  readonly #spoilt = new Set<string>();
  #stock: Promise<Stock> | undefined;
  #isWhole: boolean;

  private constructor(
    readonly index: JpakIndex,
    /** The identity of the build that it was pulled from, or else its own. Damage may hide it. */
    readonly origin: Uint8Array | undefined,
    folder: string,
    private readonly options: PullOptions,
  ) {
    this.form = formOf(index);
    this.parts = placeParts(index.parts ?? [], index.archive.size);
    for (const part of this.parts) if (!isAtHand(folder, part)) this.#spoilt.add(part.name);
    const isTrusted = index.isVerified || options.publicKey === undefined;
    this.#isWhole = origin !== undefined && this.#spoilt.size === 0 && isTrusted;
  }

  /**
   * Any parts lie in `folder`. An archive that `options.publicKey` has not signed opens too, since its files are used
   * only where they have a signed hash. It takes `head` over, unless it fails.
   */
  static async open(head: VirtualStream, folder: string, options: PullOptions): Promise<Copy | undefined> {
    const context = {
      ...contextFor(options),
      joinParts: async (parts) => new DiskParts(head, folder, parts),
      isOnDisk: true,
    } satisfies Partial<ArchiveContext>;
    const index = await JpakIndex.open(head, { ...context, publicKey: options.publicKey }).catch((error) =>
      codeOf(error) === 'ERR_VFS_SIGNATURE' ? JpakIndex.open(head, context) : Promise.reject(error),
    );
    if (!index) return undefined;
    const origin = await readExtension(head, index.container.trailer, context)
      .then((extension) => splitSections(extension).get('from')?.[0] ?? identityOf(head, options))
      .catch(unlessUnreadable);
    return new Copy(index, origin, folder, options);
  }

  /** Whether it passes every check that a reader with these options would make, as far as it has been read. */
  get isWhole(): boolean {
    return this.#isWhole;
  }

  /** Its files, as a store. */
  stock(): Promise<Stock> {
    return (this.#stock ??= this.#takeStock());
  }

  /** Reads and hashes all of it. */
  async scan(options: HashingOptions): Promise<void> {
    const stock = await this.stock();
    await stock.check(stock.contents, options);
    // What lies between its files is the release before it, and would fail `verify`.
    const used = merged(stock.contents.map((content) => spanOf(rangeOf(content))));
    const gappy = this.parts.filter((part) => without(part, overlapping(used, part)).length > 0);
    const names = new Set(gappy.map(({ name }) => name));
    for (const { name } of (await damagedParts(this.index, options, (part) => names.has(part.name))).keys())
      this.#spoilt.add(name);
    this.#isWhole &&= this.#spoilt.size === 0;
  }

  isSpoilt(part: string): boolean {
    return this.#spoilt.has(part);
  }

  /** The parts that hold a blob. One whose place is damaged lies in none. */
  partsOf(content: StoredContent): PlacedPart[] {
    try {
      return overlapping(this.parts, spanOf(rangeOf(content)));
    } catch {
      return [];
    }
  }

  close(): Promise<void> {
    return this.index.data.close();
  }

  async #takeStock(): Promise<Stock> {
    const { index, options } = this;
    const blobs = blobsOf(index);
    const recorded = await index
      .openHashes()
      .read()
      .then((hashes) => recordedContents(index, blobs, hashes))
      .catch(unlessUnreadable);
    if (!recorded) this.#isWhole = false;
    const stock = new Stock(recorded ?? (await actualContents(index, blobs, options)), (damaged) => {
      this.#isWhole = false;
      for (const { name } of this.partsOf(damaged)) this.#spoilt.add(name);
    });
    if (this.#spoilt.size > 0) {
      const isInDoubt = (content: StoredContent): boolean =>
        this.partsOf(content).some(({ name }) => this.#spoilt.has(name));
      await stock.check(stock.contents.filter(isInDoubt), options);
    }
    return stock;
  }
}
