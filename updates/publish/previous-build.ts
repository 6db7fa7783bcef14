import { hasChecksums } from '../../filters/blob/checksummer.js';
import { decodeSmallBlob, isSmallBlob } from '../../filters/blob/small-blob.js';
import { type BlobRecord, openBlob } from '../../filters/blob/stored-blob.js';
import type { PublishJob } from '../../formats/jpak/publish-job.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, explain, messageOf } from '../../lib/errors.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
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
import type { LargeBlob, PreviousArchive } from '../../formats/jpak/previous-archive.js';
import { ArchiveStore, type ContentStore } from '../content-store.js';
import { rangeOf, recordedContents } from '../contents.js';
import { filesOf } from '../blobs.js';
import { KeptParts } from './kept-parts.js';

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

/** The archive that `pack` updates. Its writer asks for each file as that is hashed, so there is no plan ahead. */
export class PreviousBuild implements PreviousArchive {
  /** The latest bytes read. Files mostly come in the order that they had, so one read serves many. */
  #ahead: { offset: number; bytes: Bytes } = { offset: 0, bytes: new Uint8Array() };

  private constructor(
    private readonly index: JpakIndex,
    private readonly store: ContentStore,
    readonly keptParts: KeptParts | undefined,
  ) {}

  /**
   * `undefined` if nothing of it can be kept. A secret that does not open it is an error: it may be a typing slip.
   * `publishedAt` names one that is not the output's own.
   */
  static async open(
    archive: VirtualStream,
    job: Omit<PublishJob, 'output' | 'previous'> & Pick<ArchiveContext, 'joinParts'>,
    publishedAt?: string,
  ): Promise<PreviousBuild | undefined> {
    try {
      // A host must not get its own bytes signed by passing them off as the last release.
      const signingKey = publishedAt && job.publishing?.signingKey;
      const publicKey =
        signingKey && (await import('../../formats/jpak/signing/keys.js')).publicKeyOf(signingKey);
      const index = await JpakIndex.open(archive, { ...job, publicKey });
      if (!index) throw new VfsError('ERR_VFS_UNSUPPORTED', 'It is not a .jpak.');
      if (index.encrypted !== (job.secret !== undefined)) return undefined;
      const files = filesOf(index).map((file) => [file]);
      const store = new ArchiveStore(recordedContents(index, files, await index.openHashes().read()));
      const site = index.parts && job.publishing?.parts;
      return new PreviousBuild(index, store, site && (await KeptParts.open(index, site, job)));
    } catch (error) {
      if (!['ERR_VFS_CORRUPT', 'ERR_VFS_UNSUPPORTED', 'ERR_VFS_SIGNATURE'].includes(codeOf(error) ?? '')) {
        throw explain(
          error,
          publishedAt
            ? `The release at ${publishedAt} does not open (to change the secret, pack without previous)`
            : 'The archive to update does not open (to replace it, pack without update)',
          {},
          job.signal,
        );
      }
      job.warn({ message: `Nothing is kept from the previous archive. ${messageOf(error)}`, cause: error });
      return undefined;
    }
  }

  get lock(): Lock {
    return this.index.container;
  }

  has(chainKey: string, hash: string): boolean {
    return this.store.has(hash, chainKey);
  }

  inKeptPart(chainKey: string, hash: string): Pick<WrittenBlob, 'offset' | 'record' | 'root'> | undefined {
    try {
      const candidate = this.keptParts && this.#find(chainKey, hash);
      const offset = candidate && this.keptParts!.offsetOf(candidate);
      return offset === undefined ? undefined : { offset, record: candidate!.record, root: candidate!.root };
    } catch (error) {
      return unlessDamage(error);
    }
  }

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

  async takeLarge(chainKey: string, hash: string, options: ReadOptions): Promise<LargeBlob | undefined> {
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
    if (!this.has(chainKey, hash)) return undefined;
    const content = this.store.open(hash, chainKey);
    const [file] = content.files;
    const record = this.index.recordOf(file);
    const outermost = record.checksum === undefined ? this.index.filtersOf(file).slice(-1) : [];
    const outerRecord = { ...record, sizes: record.sizes.slice(-1 - outermost.length) };
    return { record, root: content.root, ...rangeOf(content), outermost, outerRecord };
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
