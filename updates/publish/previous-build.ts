import { hasChecksums } from '../../filters/blob/checksummer.js';
import { decodeSmallBlob, isSmallBlob } from '../../filters/blob/small-blob.js';
import { type BlobRecord, openBlob } from '../../filters/blob/stored-blob.js';
import { type Bytes, hexAt } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, explain, messageOf } from '../../lib/errors.js';
import type { WriteJob } from '../../lib/plugins/archive-format.js';
import type { Filter } from '../../lib/plugins/filter.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import {
  CHUNK_SIZE,
  type ReadOptions,
  type VirtualStream,
  chunksOf,
  expectLength,
  readNow,
} from '../../lib/streams/virtual-stream.js';
import type { EncodedFile } from '../../formats/jpak/active-chain.js';
import type { Lock } from '../../formats/jpak/container.js';
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import type { WrittenBlob } from '../../formats/jpak/index-writer.js';
import { FIRST_CHAIN, HASH_SIZE } from '../../formats/jpak/layout.js';
import { KeptParts } from './kept-parts.js';
import { tableRootsOf } from '../../formats/jpak/signing/table-roots.js';

/** A blob of the previous archive. Only its outermost protection is run: the checksums, or else the last filter. */
interface Candidate {
  record: BlobRecord;
  root: string | undefined;
  offset: number;
  length: number;
  outermost: Filter[];
  /** The record as `outermost` alone would have made it. */
  outerRecord: BlobRecord;
}

/** Damage is mended by packing the file afresh. */
function unlessDamage(error: unknown): undefined {
  if (codeOf(error) !== 'ERR_VFS_CORRUPT') throw error;
  return undefined;
}

/** The archive that an update replaces, as a stock of blobs. */
export class PreviousArchive {
  /** By chain and content hash, an entry that has them. */
  readonly #entries = new Map<string, Map<string, number>>();
  readonly #roots: ReadonlyMap<number, string>;
  /** The latest bytes read. Files mostly come in the order that they had, so one read serves many. */
  #ahead: { offset: number; bytes: Bytes } = { offset: 0, bytes: new Uint8Array() };

  private constructor(
    private readonly index: JpakIndex,
    hashes: Uint8Array,
    /** Present where both it and the new archive are in parts. */
    readonly keptParts: KeptParts | undefined,
  ) {
    this.#roots = tableRootsOf(index);
    const byChain = index.chains.map(() => new Map<string, number>());
    for (let number = 1; number < index.table.count; number++) {
      byChain[index.table.kinds.get(number) - FIRST_CHAIN]?.set(
        hexAt(hashes, number * HASH_SIZE, HASH_SIZE),
        number,
      );
    }
    index.chains.forEach((chain, position) => this.#entries.set(JSON.stringify(chain), byChain[position]));
  }

  /** `undefined` if nothing of it can be kept. A secret that does not open it is an error: it may be a typing slip. */
  static async open(job: WriteJob): Promise<PreviousArchive | undefined> {
    if (!job.previous) return undefined;
    try {
      const index = await JpakIndex.open(job.previous, job);
      if (!index) throw new VfsError('ERR_VFS_UNSUPPORTED', 'It is not a .jpak.');
      if (index.encrypted !== (job.secret !== undefined)) return undefined;
      const store = index.parts && job.publishing?.parts;
      const hashes = await index.openHashes().read();
      return new PreviousArchive(index, hashes, store && (await KeptParts.open(index, store, job)));
    } catch (error) {
      if (!['ERR_VFS_CORRUPT', 'ERR_VFS_UNSUPPORTED'].includes(codeOf(error) ?? '')) {
        throw explain(
          error,
          'The archive to update does not open (to replace it, pack without update)',
          {},
          job.signal,
        );
      }
      job.warn({ message: `Nothing is kept from the previous archive. ${messageOf(error)}`, cause: error });
      return undefined;
    }
  }

  /** Encrypted blobs open only under the same salt and secret. */
  get lock(): Lock {
    return this.index.container;
  }

  has(chainKey: string, hash: string): boolean {
    return this.#entries.get(chainKey)?.has(hash) ?? false;
  }

  /** The blob with this chain and content, if it can stay in the part where it lies. */
  inKeptPart(chainKey: string, hash: string): Pick<WrittenBlob, 'offset' | 'record' | 'root'> | undefined {
    try {
      const candidate = this.keptParts && this.#find(chainKey, hash);
      const offset = candidate && this.keptParts!.offsetOf(candidate);
      return offset === undefined ? undefined : { offset, record: candidate!.record, root: candidate!.root };
    } catch (error) {
      return unlessDamage(error);
    }
  }

  /** The blob with this chain and content, if it passes its checks. */
  takeSmall(chainKey: string, hash: string): EncodedFile | undefined {
    try {
      const candidate = this.#find(chainKey, hash);
      if (!candidate) return undefined;
      const { record, outermost, outerRecord } = candidate;
      const stored = this.#read(candidate);
      if (record.checksum !== undefined) {
        if (!hasChecksums(stored, outerRecord.sizes[0], record.checksum)) return undefined;
      } else if (isSmallBlob(outermost, outerRecord)) {
        decodeSmallBlob(stored, outermost, outerRecord);
      } else {
        readNow(openBlob(new BytesStream(stored), outermost, outerRecord));
      }
      return { record, root: candidate.root, chunks: [stored] };
    } catch (error) {
      return unlessDamage(error);
    }
  }

  /** The same for a blob that is too large to hold in memory. */
  async takeLarge(
    chainKey: string,
    hash: string,
    options: ReadOptions,
  ): Promise<{ record: BlobRecord; root: string | undefined; stored: VirtualStream } | undefined> {
    try {
      const candidate = this.#find(chainKey, hash);
      if (!candidate) return undefined;
      const { record, offset, length, outermost, outerRecord } = candidate;
      const stored = new SliceStream(this.index.data, offset, length);
      for await (const chunk of chunksOf(openBlob(stored, outermost, outerRecord), options)) void chunk;
      return { record, root: candidate.root, stored };
    } catch (error) {
      return unlessDamage(error);
    }
  }

  #find(chainKey: string, hash: string): Candidate | undefined {
    const number = this.#entries.get(chainKey)?.get(hash);
    if (number === undefined) return undefined;
    const file = this.index.entry('', number);
    const record = this.index.recordOf(file);
    const outermost = record.checksum === undefined ? this.index.filtersOf(file).slice(-1) : [];
    const outerRecord = { ...record, sizes: record.sizes.slice(-1 - outermost.length) };
    return { record, root: this.#roots.get(number), ...this.index.rangeOf(file), outermost, outerRecord };
  }

  #read({ offset, length }: Candidate): Bytes {
    let start = offset - this.#ahead.offset;
    if (start < 0 || start + length > this.#ahead.bytes.length) {
      // A jump, as after a new `order`, reads no more than it needs. Nor do parts, of which the next may be missing.
      const isNext = start >= 0 && start <= this.#ahead.bytes.length;
      this.#ahead = {
        offset,
        bytes: readNow(
          this.index.data,
          offset,
          Math.max(length, isNext && !this.index.parts ? CHUNK_SIZE : 0),
        ),
      };
      start = 0;
    }
    return expectLength(this.#ahead.bytes.subarray(start, start + length), length);
  }
}
