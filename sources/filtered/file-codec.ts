import { digest } from '#digest';
import { AES_ID } from '../../filters/aes/aes-type.js';
import { encodeBlobAtOnce } from '../../filters/blob/blob-at-once.js';
import { createBlob } from '../../filters/blob/create-blob.js';
import { type BlobRecord, openBlob, storedLength } from '../../filters/blob/stored-blob.js';
import { capabilitiesOf } from '../../filters/block/capabilities.js';
import { type Bytes, concat, viewOf } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, corrupt, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { type Limits, enforceExpansion } from '../../lib/limits.js';
import type { Filter } from '../../lib/plugins/filter.js';
import { guarded } from '../../lib/streams/guarded-stream.js';
import { MemoryOutput } from '../../lib/streams/memory-output.js';
import { SerialOutput } from '../../lib/streams/serial-output.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import {
  type OutputStream,
  type VirtualStream,
  readNow,
  withOutput,
} from '../../lib/streams/virtual-stream.js';
import type { Fill } from '../../lib/streams/write-data.js';
import { BINDING_SIZE, HEAD_SIZE, SALT_SIZE, encodeFooter, headFor, readEnvelope } from './envelope.js';
import { isLog, joinEntries, readLog } from './filtered-log.js';
import { saltsOf, sampleOf } from './folder-salts.js';

/** How many of a folder's salts are stretched ahead of their use. */
const MOST_PREPARED = 3;

/** The filters that a file is written with, and the salt of their password. */
interface Chain {
  filters: readonly Filter[];
  salt: Uint8Array | undefined;
}

/** Where a filtered file lies in a log. All the entries of one log record the same binding. */
export interface LogPlace {
  binding: Uint8Array;
  index: number;
}

/** What the filters are given. For a log it holds the entry's number, so that none can be moved or stand alone. */
function bindingAt({ binding, index }: LogPlace): Uint8Array {
  const longer = concat([binding, new Uint8Array(4)]);
  viewOf(longer).setUint32(binding.length, index, true);
  return longer;
}

/** The checksums have passed before AES sees a block, so a tag that fails means another key. */
function blameSecret(error: unknown): never {
  if (codeOf((error as Error).cause) !== 'ERR_AES_TAG') throw error;
  throw new VfsError(
    'ERR_VFS_SECRET',
    'The secret is not the one that the file was written with, or the file was tampered with.',
  );
}

/** A save without compression is better than none, so such a filter is left out where its code cannot be loaded. */
const isOptional = (filter: Filter): boolean =>
  !!filter.prepare && !!capabilitiesOf(filter).storesPlainBlocks;

function footerOf({ filters, salt }: Chain, record: BlobRecord): Bytes {
  const binding = record.binding.subarray(0, BINDING_SIZE);
  return encodeFooter({ ids: filters.map(({ id }) => id), salt, record: { ...record, binding } });
}

class FilteredOutput extends SerialOutput {
  #begun: { chain: Chain; blob: ReturnType<typeof createBlob> } | undefined;

  constructor(
    private readonly stored: OutputStream,
    private readonly getChain: () => Promise<Chain>,
    private readonly binding: Uint8Array,
  ) {
    super();
  }

  protected async append(chunk: Uint8Array): Promise<void> {
    await (this.#begun ?? (await this.#begin())).blob.output.write(chunk);
  }

  protected async commit(): Promise<void> {
    const { chain, blob } = this.#begun ?? (await this.#begin());
    await blob.output.close();
    await this.stored.write(footerOf(chain, blob.record));
    await this.stored.close();
  }

  protected async discard(reason: unknown): Promise<void> {
    await Promise.allSettled([this.#begun?.blob.output.abort(reason), this.stored.abort(reason)]);
  }

  async #begin(): Promise<{ chain: Chain; blob: ReturnType<typeof createBlob> }> {
    const chain = await this.getChain();
    await this.stored.write(headFor(chain.salt));
    const settings = { binding: this.binding, checksummed: true };
    return (this.#begun = {
      chain,
      blob: createBlob((chunk) => this.stored.write(chunk), chain.filters, settings),
    });
  }
}

/** How many bytes a filtered file holds. */
export const plainSizeOf = (stored: VirtualStream): number =>
  isLog(stored) ? readLog(stored).size : readEnvelope(stored).record.sizes[0];

/** Turns the files of one folder into filtered files, and back. */
export class FileCodec {
  readonly filters: readonly Filter[];
  #chain: Chain | undefined;
  #loading: Promise<Chain> | undefined;

  constructor(
    filters: readonly Filter[],
    private readonly limits: Limits,
    private readonly source: FileSource,
    private readonly dir = '',
  ) {
    if (!Array.isArray(filters) || !filters.every((filter) => typeof filter?.applyForRead === 'function'))
      throw new VfsError('EINVAL', 'The filters must be a list of filters, such as [new DeflateFilter()].');
    this.filters = Object.freeze([...filters]);
  }

  /** Loads code and stretches passwords, so that later calls need no network and synchronous ones are quick. */
  async prepare(paths?: readonly string[]): Promise<void> {
    const salts = this.#hasPassword ? saltsOf(this.source, paths ?? sampleOf(this.source, this.dir)) : [];
    const salted = salts.slice(0, MOST_PREPARED).flatMap((salt) => this.#salted(salt));
    await Promise.allSettled([
      ...salted.map((filter) => filter.prepare?.()),
      this.source.writable && this.#load(),
    ]);
  }

  /** An output for a file's own bytes, which ends `stored` as it ends itself. */
  wrap(stored: OutputStream, place?: LogPlace): OutputStream {
    return new FilteredOutput(
      stored,
      () => this.#load(),
      place ? bindingAt(place) : digest.random(BINDING_SIZE),
    );
  }

  async encode(fill: Fill, place?: LogPlace): Promise<Bytes> {
    let encoded!: Bytes;
    await withOutput(this.wrap(new MemoryOutput((bytes) => void (encoded = bytes)), place), fill);
    return encoded;
  }

  encodeAtOnce(bytes: Uint8Array, chain = this.#ownChain): Bytes {
    try {
      const { record, chunks } = encodeBlobAtOnce(bytes, chain.filters, digest.random(BINDING_SIZE));
      return concat([headFor(chain.salt), ...chunks, footerOf(chain, record)]);
    } catch (error) {
      if (codeOf(error) !== 'ERR_VFS_NOT_SYNC' || !chain.filters.some(isOptional)) throw error;
      return this.encodeAtOnce(bytes, { ...chain, filters: chain.filters.filter((one) => !isOptional(one)) });
    }
  }

  /** The file's own bytes. It takes `stored` over, which must be readable synchronously. */
  decode(stored: VirtualStream): VirtualStream {
    const storedSize = stored.nesting?.storedSize ?? stored.size;
    const guard = (length: number): void => enforceExpansion(this.limits, length, storedSize);
    const plain = guarded(isLog(stored) ? this.#openLog(stored, guard) : this.#open(stored, guard), guard);
    return {
      size: plain.size,
      read: (offset, length, options) => plain.read(offset, length, options).catch(blameSecret),
      readSync(offset, length) {
        try {
          return readNow(plain, offset, length);
        } catch (error) {
          return blameSecret(error);
        }
      },
      close: () => Promise.all([plain.close(), stored.close()]).then(() => {}),
    };
  }

  /** Throws unless a file that went through these filters may be trusted. Otherwise anyone could forge one. */
  assertProtected(ids: readonly string[]): void {
    if (this.filters.some(({ id }) => id === AES_ID) && !ids.includes(AES_ID)) {
      throw new VfsError(
        'ERR_VFS_SECRET',
        'It is not encrypted, and this source reads only encrypted files. Read it through one without AES.',
      );
    }
  }

  get #hasPassword(): boolean {
    return this.filters.some((filter) => filter.withSalt);
  }

  get #ownChain(): Chain {
    if (this.#chain) return this.#chain;
    const salt = this.#hasPassword
      ? (saltsOf(this.source, sampleOf(this.source, this.dir)).find(Boolean) ?? digest.random(SALT_SIZE))
      : undefined;
    return (this.#chain = { filters: this.#salted(salt), salt });
  }

  #load(): Promise<Chain> {
    const chain = this.#ownChain;
    // One that is not optional stays, and reports its failure when it is used.
    const load = async (filter: Filter): Promise<Filter[]> =>
      Promise.resolve(filter.prepare?.()).then(
        () => [filter],
        () => (isOptional(filter) ? [] : [filter]),
      );
    return (this.#loading ??= Promise.all(chain.filters.map(load)).then((all) => ({
      ...chain,
      filters: all.flat(),
    })));
  }

  #salted(salt: Uint8Array | undefined): Filter[] {
    return this.filters.map((filter) => (salt && filter.withSalt?.(salt)) ?? filter);
  }

  #openLog(stored: VirtualStream, guard: (length: number) => void): VirtualStream {
    const log = readLog(stored);
    const { binding } = readEnvelope(log.entries[0].stored).record;
    return joinEntries(log, (index) => {
      const entry = this.#open(log.entries[index].stored, guard, { binding, index });
      if (entry.size !== log.entries[index].size)
        throw corrupt(`Append ${index} is not as long as its header says`);
      return entry;
    });
  }

  #open(stored: VirtualStream, guard: (length: number) => void, place?: LogPlace): VirtualStream {
    const { ids, record, salt } = readEnvelope(stored);
    const blob = new SliceStream(stored, HEAD_SIZE, storedLength(record));
    const binding = place ? bindingAt(place) : record.binding;
    return openBlob(blob, this.#chainFor(ids, salt), { ...record, binding }, guard);
  }

  /** A file is read with the chain that it was written with, so filters can be added or reordered later. */
  #chainFor(ids: readonly string[], salt: Uint8Array | undefined): Filter[] {
    const unused = this.#salted(salt);
    const chain = ids.map((id) => {
      const position = unused.findIndex((filter) => filter.id === id);
      if (position >= 0) return unused.splice(position, 1)[0];
      const code = id === AES_ID ? 'ERR_VFS_SECRET' : 'ERR_VFS_UNSUPPORTED';
      throw new VfsError(
        code,
        `It was written through the filter ${quote(id)}. Add that to the source's filters.`,
      );
    });
    this.assertProtected(ids);
    return chain;
  }
}
