import { type BlobRecord, openBlob, storedLength } from '../../filters/blob/stored-blob.js';
import { decodeSmallBlob, decodeSmallBlobAsync, isSmallBlob } from '../../filters/blob/small-blob.js';
import { type Bytes, decodeText, toHex } from '../../lib/bytes/bytes.js';
import type { Span } from '../../lib/bytes/spans.js';
import { corrupt } from '../../lib/errors.js';
import { type Limits, enforceExpansion, enforceLimit } from '../../lib/limits.js';
import { isReachableName, joinPath, partsOf } from '../../lib/paths/path.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { Filter } from '../../lib/plugins/filter.js';
import type { Part } from '../../lib/plugins/publishing.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import {
  type ByteRange,
  type ReadOptions,
  type VirtualStream,
  readNow,
} from '../../lib/streams/virtual-stream.js';
import type { ArchiveIndex } from '../archive-index.js';
import { IndexedEntry } from '../table/indexed-entry.js';
import { type Container, openContainer } from './container.js';
import { EntryTable } from './entry-table.js';
import {
  type Chain,
  DELETED,
  FEATURES,
  FIRST_CHAIN,
  FOLDER,
  HASH_SIZE,
  INDEX_HEAD,
  LONGEST_CHAIN,
  OWN_BLOB,
  RELEASE,
  RELEASE_ID,
} from './layout.js';
import { type OwnBlob, openOwnBlob } from './own-blob.js';
import { Placements } from './placements.js';
import type { Features, ReleasedFiles } from './released-files.js';
import { type Sections, splitSections } from './sections.js';

/** A name in a .jpak. It is made when it is asked for. */
export class JpakEntry extends IndexedEntry {
  constructor(
    index: JpakIndex,
    path: string,
    readonly number: number,
    readonly kind: number,
  ) {
    const type = kind === FOLDER ? 'directory' : kind === DELETED ? 'deleted' : 'file';
    super(index, path, type, type === 'file' ? index.table.sizes.get(number) : 0);
  }
}

function parseChains(section: Uint8Array | undefined, limits: Limits): Chain[] {
  enforceLimit(limits, 'configSize', section?.length ?? 0);
  try {
    const chains = JSON.parse(decodeText(section!)) as Chain[];
    const isChain = ({ filters, checksummed }: Chain): boolean =>
      typeof checksummed === 'boolean' &&
      filters.length <= LONGEST_CHAIN &&
      filters.every(({ type }) => typeof type === 'string');
    if (chains.every(isChain)) return chains;
  } catch {
    // Reported below, like any other wrong shape.
  }
  throw corrupt('The filter chains of the index cannot be read');
}

function parseId(bytes: Uint8Array): string | undefined {
  if (bytes.length === 0) return undefined;
  const end = RELEASE_ID.size + RELEASE_ID.read(bytes).length;
  if (end > bytes.length) throw corrupt('The id is cut short');
  return decodeText(bytes.subarray(RELEASE_ID.size, end));
}

/** Where an index is told that its files lie. */
export interface BlobPlace {
  /** The archive, and after it the contents of any parts. Offsets of files are offsets in this. */
  readonly data: VirtualStream;
  /** The files that lie elsewhere in `data` than the archive says. */
  readonly moved?: { has(entry: number): boolean; readonly placements: Placements };
}

/** What opening an archive finds out, wherever its files lie. */
interface Opened {
  readonly archive: VirtualStream;
  readonly container: Container;
  readonly limits: Limits;
  readonly sections: Sections;
  readonly table: EntryTable;
  readonly chains: Chain[];
  /** For each chain its filters, or why they cannot be made. That fails only the files that use it. */
  readonly filters: readonly PromiseSettledResult<Filter[]>[];
  readonly features?: Features | undefined;
}

const headOf = (sections: Sections): Uint8Array => sections.get('head')?.[0] ?? new Uint8Array();

/** The index of a .jpak, used as it lies. It never changes once it is open. */
export class JpakIndex implements ArchiveIndex<JpakEntry> {
  readonly listable = true;
  readonly leftOut = [];
  readonly encrypted: boolean;
  readonly signed: true | undefined;
  readonly partial: true | undefined;
  readonly release: number | undefined;
  readonly id: string | undefined;
  readonly contentId: string;
  readonly baseId: string | undefined;
  readonly archive: VirtualStream;
  readonly container: Container;
  readonly limits: Limits;
  readonly sections: Sections;
  readonly table: EntryTable;
  readonly chains: Chain[];
  readonly data: VirtualStream;
  /** Where in `data` the archive says that its files lie. */
  readonly blobs: Span;
  readonly parts: readonly Part[] | undefined;
  readonly isVerified: boolean;
  /** Present where the archive has feature flags. */
  readonly released: ReleasedFiles | undefined;
  readonly #opened: Opened;
  readonly #moved: BlobPlace['moved'];
  readonly #placements: Placements;
  readonly #hashesPlace: OwnBlob;
  #hashes: VirtualStream | undefined;

  private constructor(opened: Opened, { data, moved }: BlobPlace) {
    const { archive, container, sections, features } = (this.#opened = opened);
    const [base, release] = ['base', 'rels'].map((tag) => sections.get(tag)?.[0]);
    this.archive = archive;
    this.container = container;
    this.limits = opened.limits;
    this.sections = sections;
    this.table = opened.table;
    this.chains = opened.chains;
    this.encrypted = container.keys !== undefined;
    this.signed = container.features & FEATURES.signed ? true : undefined;
    this.partial = features?.omitted && true;
    this.release = release && RELEASE.read(release).release;
    this.id = release && parseId(release.subarray(RELEASE.size));
    this.contentId = toHex(INDEX_HEAD.read(headOf(sections)).contentId);
    this.baseId = base && toHex(base);
    this.#hashesPlace = OWN_BLOB.read(headOf(sections), INDEX_HEAD.size);
    this.isVerified = features?.isVerified ?? false;
    this.parts = features?.parts;
    this.data = data;
    this.#moved = moved;
    this.blobs = this.parts
      ? { start: archive.size, end: this.parts.reduce((end, { size }) => end + size, archive.size) }
      : { start: 0, end: container.trailer.indexOffset };
    this.#placements = new Placements(this.table.count, sections, this.blobs.start, this.blobs.end);
    this.released = features?.filesOf(this);
  }

  /** `undefined` if the stream is not a .jpak. */
  static async open(
    archive: VirtualStream,
    context: Omit<ArchiveContext, 'nameEncoding'>,
  ): Promise<JpakIndex | undefined> {
    const container = await openContainer(archive, context);
    if (!container) return undefined;
    const { limits, plugins } = context;
    const sections = splitSections(container.index);
    const { entries } = INDEX_HEAD.read(headOf(sections));
    enforceLimit(limits, 'entries', entries - 1);
    const table = new EntryTable(entries, sections);
    const chains = parseChains(sections.get('chns')?.[0], limits);
    const parsed = { archive, container, limits, sections, table, chains };

    let features: Features | undefined;
    const isPlain = container.features === 0 && !chains.some(({ hashed, delta }) => hashed || delta);
    if (!isPlain || context.publicKey !== undefined) {
      const unchecked = new JpakIndex({ ...parsed, filters: [] }, { data: archive });
      features = await (await import('./released-files.js')).openFeatures(unchecked, context);
    }
    const filters = await Promise.allSettled(
      chains.map((chain) =>
        Promise.all(chain.filters.map((spec) => plugins.createFilter(spec, container.keys))),
      ),
    );
    return new JpakIndex({ ...parsed, filters, features }, { data: features?.data ?? archive });
  }

  /** The same index, for files that lie in another place. */
  withBlobs(place: BlobPlace): JpakIndex {
    return new JpakIndex(this.#opened, place);
  }

  isMoved(entry: number): boolean {
    return this.#moved?.has(entry) ?? false;
  }

  /** Whether a partial copy goes without the entry. */
  omits(entry: number): boolean {
    return Boolean(this.#opened.features?.omitted?.get(entry));
  }

  lookUp(path: string): JpakEntry | undefined {
    const number = this.table.find(path);
    return number < 0 || this.omits(number) ? undefined : this.entry(path, number);
  }

  listFolder(folder: JpakEntry): JpakEntry[] {
    const { path } = folder;
    if (path.length > this.limits.folderDepth) enforceLimit(this.limits, 'folderDepth', partsOf(path).length);
    const children = this.table.mapChildren(folder.number, (number, name) =>
      this.#child(folder, number, name),
    );
    return this.partial ? children.filter(({ number }) => !this.omits(number)) : children;
  }

  spellingsOf(folder: JpakEntry, name: string): JpakEntry[] {
    const numbers = this.table.spellings(folder.number, name).filter((number) => !this.omits(number));
    return numbers.map((number) => this.#child(folder, number));
  }

  entry(path: string, number: number): JpakEntry {
    return new JpakEntry(this, path, number, this.table.kinds.get(number));
  }

  open(file: JpakEntry): VirtualStream {
    return this.released ? this.released.open(file) : this.openBlob(file);
  }

  /** What went into the file's chain. Only in a signed archive and for a delta is that more or less than the file. */
  openBlob(file: JpakEntry): VirtualStream {
    const record = this.recordOf(file);
    const length = storedLength(record);
    const stored = new SliceStream(this.data, this.#startOf(file, length), length);
    const storedSize = Math.min(stored.size, this.archive.nesting?.storedSize ?? Infinity);
    return openBlob(stored, this.filtersOf(file), record, (length) =>
      enforceExpansion(this.limits, length, storedSize),
    );
  }

  readSmall(file: JpakEntry, options?: ReadOptions): Promise<Bytes> | undefined {
    const record = this.recordOf(file);
    const filters = this.filtersOf(file);
    if (!isSmallBlob(filters, record) || this.released?.isDelta(file)) return undefined;
    const length = record.sizes[filters.length];
    const reading = this.data.read(this.#startOf(file, length), length, options);
    const decoding = decodeSmallBlobAsync(reading, filters, record);
    return this.isVerified ? this.released!.hashed!.check(file, decoding) : decoding;
  }

  readSmallSync(file: JpakEntry): Bytes | undefined {
    const record = this.recordOf(file);
    const filters = this.filtersOf(file);
    if (!isSmallBlob(filters, record) || this.released?.isDelta(file)) return undefined;
    const length = record.sizes[filters.length];
    const bytes = decodeSmallBlob(readNow(this.data, this.#startOf(file, length), length), filters, record);
    return this.isVerified ? this.released!.hashed!.checkSync(file, bytes) : bytes;
  }

  chainOf(file: JpakEntry): Chain {
    const chain = this.chains[file.kind - FIRST_CHAIN];
    if (!chain) throw corrupt('Its filter chain is not in the index');
    return chain;
  }

  filtersOf(file: JpakEntry): Filter[] {
    const outcome = this.#opened.filters[file.kind - FIRST_CHAIN];
    if (!outcome) throw corrupt('Its filter chain is not in the index');
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  recordOf(file: JpakEntry): BlobRecord {
    return this.#placementsOf(file).record(file.number, this.chainOf(file));
  }

  rangeOf(file: JpakEntry): ByteRange {
    const length = storedLength(this.recordOf(file));
    return { offset: this.#placementsOf(file).offset(file.number, length), length };
  }

  describe(file: JpakEntry): ReturnType<ArchiveIndex['describe']> {
    const chain = this.chainOf(file).filters.map((spec) => ({ ...spec }));
    return {
      size: file.size,
      storedSize: storedLength(this.recordOf(file)),
      filters: chain.map(({ type }) => type),
      chain,
    };
  }

  async hashOf(file: JpakEntry, options?: ReadOptions): Promise<string> {
    if (this.released?.hashed) return this.released.hashed.hashOf(file);
    this.#hashes ??= this.openHashes();
    return toHex(await this.#hashes.read(file.number * HASH_SIZE, HASH_SIZE, options));
  }

  /** Where in the archive `openHashes` reads. */
  get hashesRange(): ByteRange {
    return { offset: this.#hashesPlace.offset, length: this.#hashesPlace.storedSize };
  }

  /** The SHA-256 of every entry, in their order. */
  openHashes(): VirtualStream {
    return openOwnBlob(this.archive, this.container, this.#hashesPlace, this.table.count * HASH_SIZE);
  }

  async findProblems(signal?: AbortSignal): Promise<string[]> {
    return (await import('./find-problems.js')).findProblems(this, signal);
  }

  #child(folder: JpakEntry, number: number, name = this.table.name(number)): JpakEntry {
    if (!isReachableName(name)) throw corrupt('The index holds a name that no path can reach');
    const path = joinPath(folder.path, name);
    enforceLimit(this.limits, 'pathLength', path.length);
    return this.entry(path, number);
  }

  #startOf(file: JpakEntry, length: number): number {
    if (file.size > this.limits.fileSize) enforceLimit(this.limits, 'fileSize', file.size);
    return this.#placementsOf(file).offset(file.number, length);
  }

  #placementsOf(file: JpakEntry): Placements {
    return this.isMoved(file.number) ? this.#moved!.placements : this.#placements;
  }
}
