import { runtime } from '#runtime';
import { checksumTableSize } from '../../filters/blob/checksums.js';
import { type BlobRecord, openBlob, storedLength } from '../../filters/blob/stored-blob.js';
import { decodeSmallBlob, decodeSmallBlobAsync, isSmallBlob } from '../../filters/blob/small-blob.js';
import { type Bytes, decodeText, toHex } from '../../lib/bytes/bytes.js';
import { corrupt, messageOf } from '../../lib/errors.js';
import { type Limits, enforceExpansion, enforceLimit } from '../../lib/limits.js';
import { isReachableName, joinPath, partsOf } from '../../lib/paths/path.js';
import type { ArchiveContext, ArchiveIndex } from '../../lib/plugins/archive-format.js';
import type { Filter } from '../../lib/plugins/filter.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import {
  type ByteRange,
  type ReadOptions,
  type VirtualStream,
  chunksOf,
  readNow,
} from '../../lib/streams/virtual-stream.js';
import { IndexedEntry } from '../table/indexed-entry.js';
import { type Container, openContainer } from './container.js';
import { EntryTable } from './entry-table.js';
import {
  type Chain,
  DELETED,
  FIRST_CHAIN,
  FOLDER,
  HASH_SIZE,
  INDEX_HEAD,
  LONGEST_CHAIN,
  MOST_SECTIONS,
  SECTION,
  TRAILER,
} from './layout.js';

/** A name in a .jpak. It is made when it is asked for. */
export class JpakEntry extends IndexedEntry {
  constructor(
    index: JpakIndex,
    path: string,
    readonly number: number,
    readonly kind: number,
  ) {
    const type = kind === FOLDER ? 'directory' : kind === DELETED ? 'deleted' : 'file';
    super(index, path, type, type === 'file' ? index.table.sizes[0].get(number) : 0);
  }
}

/** By tag, in their order. Unknown tags are passed over: what a reader must understand has a feature flag. */
function splitSections(index: Uint8Array): Map<string, Uint8Array[]> {
  const sections = new Map<string, Uint8Array[]>();
  for (let offset = 0, count = 1; offset < index.length; count++) {
    if (count > MOST_SECTIONS) throw corrupt('The index has too many sections');
    const { tag, length } = SECTION.read(index, offset);
    const start = offset + SECTION.size;
    offset = start + length;
    if (offset > index.length) throw corrupt('A section of the index is cut short');
    const name = String.fromCharCode(...tag);
    if (!sections.has(name)) sections.set(name, []);
    sections.get(name)!.push(index.subarray(start, offset));
  }
  return sections;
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

/** The index of a .jpak, used as it lies. */
export class JpakIndex implements ArchiveIndex<JpakEntry> {
  readonly listable = true;
  readonly leftOut = [];
  readonly encrypted: boolean;
  readonly contentId: string;
  readonly baseId: string | undefined;
  readonly table: EntryTable;
  readonly chains: Chain[];
  readonly #head: ReturnType<typeof INDEX_HEAD.read>;
  /** For each chain its filters, or why they cannot be made. That fails only the files that use it. */
  private filters: PromiseSettledResult<Filter[]>[] = [];
  #hashes: VirtualStream | undefined;

  private constructor(
    private readonly archive: VirtualStream,
    readonly container: Container,
    private readonly limits: Limits,
  ) {
    const sections = splitSections(container.index);
    this.#head = INDEX_HEAD.read(sections.get('head')?.[0] ?? new Uint8Array());
    enforceLimit(limits, 'entries', this.#head.entries - 1);
    this.table = new EntryTable(this.#head.entries, sections);
    this.chains = parseChains(sections.get('chns')?.[0], limits);
    this.encrypted = container.keys !== undefined;
    this.contentId = toHex(this.#head.contentId);
    const base = sections.get('base')?.[0];
    this.baseId = base && toHex(base);
  }

  /** `undefined` if the stream is not a .jpak. */
  static async open(
    archive: VirtualStream,
    context: Omit<ArchiveContext, 'nameEncoding'>,
  ): Promise<JpakIndex | undefined> {
    const container = await openContainer(archive, context);
    if (!container) return undefined;
    const index = new JpakIndex(archive, container, context.limits);
    index.filters = await Promise.allSettled(
      index.chains.map(({ filters }) =>
        Promise.all(filters.map((spec) => context.plugins.createFilter(spec, container.keys))),
      ),
    );
    return index;
  }

  lookUp(path: string): JpakEntry | undefined {
    const number = this.table.find(path);
    return number < 0 ? undefined : this.entry(path, number);
  }

  listFolder(folder: JpakEntry): JpakEntry[] {
    const { path } = folder;
    if (path.length > this.limits.folderDepth) enforceLimit(this.limits, 'folderDepth', partsOf(path).length);
    return this.table.mapChildren(folder.number, (number, name) => this.#child(folder, number, name));
  }

  spellingsOf(folder: JpakEntry, name: string): JpakEntry[] {
    return this.table.spellings(folder.number, name).map((number) => this.#child(folder, number));
  }

  entry(path: string, number: number): JpakEntry {
    return new JpakEntry(this, path, number, this.table.kinds.get(number));
  }

  open(file: JpakEntry): VirtualStream {
    const record = this.recordOf(file);
    const length = storedLength(record);
    const stored = new SliceStream(this.archive, this.#startOf(file, length), length);
    const storedSize = Math.min(stored.size, this.archive.nesting?.storedSize ?? Infinity);
    return openBlob(stored, this.filtersOf(file), record, (length) =>
      enforceExpansion(this.limits, length, storedSize),
    );
  }

  readSmall(file: JpakEntry, options?: ReadOptions): Promise<Bytes> | undefined {
    const record = this.recordOf(file);
    const filters = this.filtersOf(file);
    if (!isSmallBlob(filters, record)) return undefined;
    const length = record.sizes[filters.length];
    const reading = this.archive.read(this.#startOf(file, length), length, options);
    return decodeSmallBlobAsync(reading, filters, record);
  }

  readSmallSync(file: JpakEntry): Bytes | undefined {
    const record = this.recordOf(file);
    const filters = this.filtersOf(file);
    if (!isSmallBlob(filters, record)) return undefined;
    const length = record.sizes[filters.length];
    return decodeSmallBlob(readNow(this.archive, this.#startOf(file, length), length), filters, record);
  }

  chainOf(file: JpakEntry): Chain {
    const chain = this.chains[file.kind - FIRST_CHAIN];
    if (!chain) throw corrupt('Its filter chain is not in the index');
    return chain;
  }

  filtersOf(file: JpakEntry): Filter[] {
    const outcome = this.filters[file.kind - FIRST_CHAIN];
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  recordOf(file: JpakEntry): BlobRecord {
    return this.table.record(file.number, this.chainOf(file));
  }

  rangeOf(file: JpakEntry): ByteRange {
    return { offset: this.table.starts.get(file.number), length: storedLength(this.recordOf(file)) };
  }

  describe(file: JpakEntry): ReturnType<ArchiveIndex['describe']> {
    const chain = this.chainOf(file).filters.map((spec) => ({ ...spec }));
    return {
      size: file.size,
      storedSize: this.rangeOf(file).length,
      filters: chain.map(({ type }) => type),
      chain,
    };
  }

  async hashOf(file: JpakEntry, options?: ReadOptions): Promise<string> {
    this.#hashes ??= this.openHashes();
    return toHex(await this.#hashes.read(file.number * HASH_SIZE, HASH_SIZE, options));
  }

  /** The SHA-256 of every entry, in their order. */
  openHashes(): VirtualStream {
    const { hashesOffset, hashesStoredSize, hashesChecksum, hashesBinding } = this.#head;
    const size = this.table.count * HASH_SIZE;
    const stored = new SliceStream(
      this.archive,
      this.#inside(hashesOffset, hashesStoredSize),
      hashesStoredSize,
    );
    const record = this.encrypted
      ? { sizes: [size, hashesStoredSize], checksum: undefined, binding: hashesBinding }
      : { sizes: [size], checksum: hashesChecksum, binding: hashesBinding };
    if (!this.encrypted && hashesStoredSize !== size + checksumTableSize(size))
      throw corrupt('The hashes have a wrong size');
    return openBlob(stored, this.container.ownFilters, record);
  }

  async findProblems(signal?: AbortSignal): Promise<string[]> {
    const { indexOffset, indexStoredSize, extensionChecksum } = this.container.trailer;
    const start = indexOffset + indexStoredSize;
    const extension = new SliceStream(this.archive, start, this.archive.size - TRAILER.size - start);
    try {
      let checksum = 0;
      for await (const chunk of chunksOf(extension, { signal })) checksum = runtime.crc32(chunk, checksum);
      if (checksum !== extensionChecksum) return ['The bytes after the index fail their checksum.'];
      for await (const chunk of chunksOf(this.openHashes(), { signal })) void chunk;
      return [];
    } catch (error) {
      signal?.throwIfAborted();
      return [`The content hashes cannot be read. ${messageOf(error)}`];
    }
  }

  #child(folder: JpakEntry, number: number, name = this.table.name(number)): JpakEntry {
    if (!isReachableName(name)) throw corrupt('The index holds a name that no path can reach');
    const path = joinPath(folder.path, name);
    enforceLimit(this.limits, 'pathLength', path.length);
    return this.entry(path, number);
  }

  #startOf(file: JpakEntry, length: number): number {
    if (file.size > this.limits.fileSize) enforceLimit(this.limits, 'fileSize', file.size);
    return this.#inside(this.table.starts.get(file.number), length);
  }

  #inside(offset: number, length: number): number {
    if (offset + length > this.container.trailer.indexOffset)
      throw corrupt('Its bytes lie outside the archive');
    return offset;
  }
}
