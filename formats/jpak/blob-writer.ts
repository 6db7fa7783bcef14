import { runtime } from '#runtime';
import type { PackItem, WriteJob } from '../../lib/plugins/archive-format.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { chunksOf } from '../../lib/streams/virtual-stream.js';
import type { ActiveChain, EncodedFile } from './active-chain.js';
import type { ChainSet } from './chain-set.js';
import type { WrittenBlob } from './index-writer.js';
import {
  type FileJobs,
  type HashedFile,
  LARGEST_JOB,
  type SharedWork,
  changedWhilePacking,
  rememberHash,
  toReadAgain,
} from './jobs/file-jobs.js';
import { LocalJobs } from './jobs/local-jobs.js';
import type { PreviousArchive } from './previous-archive.js';
import type { Sink } from './sink.js';
import { WriteBehind } from './write-behind.js';

/** Jobs on this thread read and hash synchronously, so the event loop is given a turn this often. */
const TURN_EVERY_MS = 4;
/** From this size on, a file that is as long as an earlier one most likely equals it. */
const SMALLEST_LIKELY_TWIN = 128 * 1024;

/** Where a blob lies, and what the index says of it. */
type Stored = Pick<WrittenBlob, 'offset' | 'record' | 'root'>;

/** One distinct content under one chain, from the moment that its hash is known. */
class PendingBlob {
  /** Until it is written: the first file that was found to have it, and its encoding if that has begun. */
  file: HashedFile | undefined;
  encoding: Promise<EncodedFile> | undefined;
  isReused = false;
  /** Whether a file has it yet. */
  isPlaced = false;
  written: WrittenBlob | undefined;

  constructor(
    readonly chain: ActiveChain,
    readonly hash: string,
  ) {}

  encode(): Promise<EncodedFile> {
    return (this.encoding ??= seenInTurn(this.file!.encode()));
  }

  settle({ offset, record, root }: Stored, isReused: boolean): void {
    this.written = { offset, record, root, chain: this.chain.position, hash: this.hash };
    this.isReused = isReused;
    this.file = this.encoding = undefined;
  }
}

/** A file whose job has begun. */
interface Waiting {
  item: PackItem;
  size: number;
  hashed: Promise<{ file: HashedFile; blob: PendingBlob }>;
}

/** For work that runs ahead. Its failure is seen when its file's turn comes. */
function seenInTurn<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}

/** Writes the files of an archive in their order, each distinct one once. */
export class BlobWriter {
  readonly blobs = new Map<PackItem, WrittenBlob>();
  readonly counts = { duplicates: 0, reused: 0 };
  /** By the chain's position, then by hash. */
  readonly #known: Map<string, PendingBlob>[] = [];
  readonly #sizes = new Set<number>();
  readonly #behind = new WriteBehind<Waiting>((waiting) => this.#writeSmall(waiting));

  constructor(
    private readonly job: WriteJob & SharedWork,
    private readonly sink: Sink,
    private readonly chains: ChainSet,
    private readonly previous: PreviousArchive | undefined,
  ) {}

  async writeAll(files: readonly PackItem[]): Promise<void> {
    const { job, chains } = this;
    for (const { filters } of files) if (!chains.get(filters)) await chains.activate(filters);
    const local = new LocalJobs(job);
    const keptHashes = files.map((item) => this.#keptHashOf(item));
    const toRead = files.filter((_, index) => keptHashes[index] === undefined);
    const jobs = (await job.startJobs?.(toRead, chains, local)) ?? local;
    try {
      await this.#readAll(files, keptHashes, jobs, local);
      await this.#drain();
    } finally {
      await Promise.all([this.#behind.stop(), jobs.close()]);
    }
  }

  async #readAll(
    files: readonly PackItem[],
    keptHashes: readonly (string | undefined)[],
    jobs: FileJobs,
    local: LocalJobs,
  ): Promise<void> {
    const { job, chains } = this;
    let turnAt = 0;
    for (const [index, item] of files.entries()) {
      if (performance.now() > turnAt) {
        await runtime.nextTurn();
        turnAt = performance.now() + TURN_EVERY_MS;
      }
      job.signal?.throwIfAborted();
      const chain = chains.get(item.filters)!;
      const hash = keptHashes[index];
      // Most files of an update stay in their parts, and need no turn among those that are written.
      const kept = hash !== undefined && this.#behind.isIdle && this.#blobFor(chain, hash);
      if (kept && kept.written) {
        await this.sink.beginFile?.(item);
        this.#place(item, kept);
        job.advance(item, item.size);
        continue;
      }
      if (item.size > LARGEST_JOB) {
        await this.#drain();
        await this.#writeLarge(item, chain, hash);
        continue;
      }
      while (!this.#behind.hasRoomFor(item.size)) await this.#behind.nextWritten();
      const hashing =
        hash === undefined
          ? jobs.hash(item, chain, this.#isLikelyNew(item))
          : Promise.resolve(toReadAgain(item, hash, () => local.hashStreamed(item, chain)));
      const hashed = hashing.then((file) => ({ file, blob: this.#prepare(chain, file) }));
      this.#behind.add({ item, size: item.size, hashed: seenInTurn(hashed) });
    }
  }

  /** The hash that the cache has for a file, if the previous archive has its blob. Such a file need not be read. */
  #keptHashOf({ diskInput, filters }: PackItem): string | undefined {
    const hash = diskInput?.cached?.hash;
    return hash !== undefined && this.previous?.has(this.chains.get(filters)!.key, hash) ? hash : undefined;
  }

  /** A wrong guess only costs time: a blob that is not wanted, or a second read. */
  #isLikelyNew({ size }: PackItem): boolean {
    if (this.previous) return false;
    return size < SMALLEST_LIKELY_TWIN || this.#sizes.size < this.#sizes.add(size).size;
  }

  async #drain(): Promise<void> {
    await this.#behind.allWritten();
    await this.sink.flush();
  }

  #blobFor(chain: ActiveChain, hash: string): PendingBlob {
    const known = (this.#known[chain.position] ??= new Map());
    let blob = known.get(hash);
    if (blob) return blob;
    known.set(hash, (blob = new PendingBlob(chain, hash)));
    const inKeptPart = this.previous?.inKeptPart(chain.key, hash);
    if (inKeptPart) blob.settle(inKeptPart, true);
    return blob;
  }

  #prepare(chain: ActiveChain, file: HashedFile): PendingBlob {
    const blob = this.#blobFor(chain, file.hash);
    if (blob.written || blob.file) return blob;
    blob.file = file;
    if (!this.previous?.has(chain.key, file.hash)) void blob.encode();
    return blob;
  }

  async #writeSmall({ item, hashed }: Waiting): Promise<void> {
    this.job.signal?.throwIfAborted();
    const { file, blob } = await hashed;
    await this.sink.beginFile?.(item);
    if (!blob.written) {
      const kept = blob.encoding ? undefined : this.previous!.takeSmall(blob.chain.key, blob.hash);
      const encoded = kept ?? (await blob.encode());
      const { record, root } = encoded;
      blob.settle({ offset: await this.sink.writeBlob(encoded), record, root }, kept !== undefined);
    }
    this.#place(item, blob);
    file.release?.();
    this.job.advance(item, item.size);
  }

  async #writeLarge(item: PackItem, chain: ActiveChain, keptHash: string | undefined): Promise<void> {
    const { job } = this;
    // Each of the two passes counts for half.
    let reported = 0;
    const advance = (chunk: Uint8Array): void => {
      reported += chunk.length >> 1;
      job.advance(item, chunk.length >> 1);
    };
    const hash = keptHash ?? (await hashStream(item.open(), job, advance));
    const blob = this.#blobFor(chain, hash);
    await this.sink.beginFile?.(item);
    if (!blob.written) {
      await this.sink.beginBlob?.(item.size);
      const offset = this.sink.position;
      const write = (chunk: Uint8Array): Promise<void> => this.sink.write(chunk);
      const kept = await this.previous?.takeLarge(chain.key, blob.hash, job);
      if (kept) for await (const chunk of chunksOf(kept.stored, job)) await write(chunk);
      const made =
        kept ??
        (await chain.encodeStream(item.open(), blob.hash, write, { signal: job.signal, onChunk: advance }));
      if (!made) throw changedWhilePacking(item);
      blob.settle({ offset, ...made }, kept !== undefined);
    }
    this.#place(item, blob);
    job.advance(item, item.size - reported);
  }

  /** Gives the item its blob, which may be an equal file's. */
  #place(item: PackItem, blob: PendingBlob): void {
    if (blob.isPlaced) this.counts.duplicates++;
    if (blob.isReused) this.counts.reused++;
    blob.isPlaced = true;
    this.blobs.set(item, blob.written!);
    rememberHash(item, blob.hash);
  }
}
