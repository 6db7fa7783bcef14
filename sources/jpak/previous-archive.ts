import { type BlobRecord, openBlob } from '../../filters/stored-blob.js';
import { toHex } from '../../lib/bytes.js';
import { VfsError, codeOf, explain, messageOf } from '../../lib/errors.js';
import type { WriteJob } from '../../lib/plugins/archive-format.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import { CHUNK_SIZE, type VirtualStream, readSoon } from '../../lib/streams/virtual-stream.js';
import type { Lock } from './container.js';
import { JpakIndex } from './jpak-index.js';
import { type Chain, FIRST_CHAIN, HASH_SIZE } from './layout.js';

/** Stored bytes that can be copied as they are. */
export interface ReusableBlob {
  record: BlobRecord;
  stored: VirtualStream | Uint8Array;
}

/** The archive that an update replaces, as a stock of blobs. */
export class PreviousArchive {
  /** By chain and content hash, an entry that has them. */
  readonly #entries = new Map<string, Map<string, number>>();

  private constructor(
    private readonly index: JpakIndex,
    private readonly stream: VirtualStream,
    hashes: Uint8Array,
  ) {
    const byChain = index.chains.map(() => new Map<string, number>());
    for (let number = 1; number < index.table.count; number++) {
      const hash = hashes.subarray(number * HASH_SIZE, (number + 1) * HASH_SIZE);
      byChain[index.table.kinds.get(number) - FIRST_CHAIN]?.set(toHex(hash), number);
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
      return new PreviousArchive(index, job.previous, await index.openHashes().read());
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

  /** The blob with this chain and content, once it has passed its checks. Small ones come in memory. */
  async take(chainKey: string, hash: string, inMemory: boolean): Promise<ReusableBlob | undefined> {
    const number = this.#entries.get(chainKey)?.get(hash);
    if (number === undefined) return undefined;
    try {
      const file = this.index.entry('', number);
      const record = this.index.recordOf(file);
      const { offset, length } = this.index.rangeOf(file);
      const slice = new SliceStream(this.stream, offset, length);
      const bytes = inMemory ? await readSoon(slice) : undefined;
      const chain: Chain = this.index.chainOf(file);
      // Only the outermost protection is run: the checksums, or else the last filter.
      const outermost = chain.checksummed ? [] : this.index.filtersOf(file).slice(-1);
      const sizes = record.sizes.slice(-1 - outermost.length);
      const checked = openBlob(bytes ? new BytesStream(bytes) : slice, outermost, { ...record, sizes });
      for (let at = 0; at === 0 || at < checked.size; at += CHUNK_SIZE)
        await readSoon(checked, at, CHUNK_SIZE);
      return { record, stored: bytes ?? slice };
    } catch (error) {
      // Damage is mended by packing the file afresh.
      if (codeOf(error) === 'ERR_VFS_CORRUPT') return undefined;
      throw error;
    }
  }
}
