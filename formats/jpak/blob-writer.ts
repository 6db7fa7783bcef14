import { digest } from '#digest';
import { runtime } from '#runtime';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, quote } from '../../lib/errors.js';
import type { PackItem, WriteJob } from '../../lib/plugins/archive-format.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { chunksOf, readSoon, withStream } from '../../lib/streams/virtual-stream.js';
import type { ActiveChain, EncodedFile } from './active-chain.js';
import type { ChainSet } from './chain-set.js';
import type { WrittenBlob } from './index-writer.js';
import type { PreviousArchive } from './previous-archive.js';
import type { Sink } from './sink.js';
import { Slabs } from './slabs.js';
import { WriteBehind } from './write-behind.js';

/** A larger file is streamed, and read twice: its hash decides whether it must be stored at all. */
const LARGEST_IN_MEMORY = 16 * 2 ** 20;
/** Reading and hashing are synchronous, so the event loop is given a turn this often. */
const TURN_EVERY_MS = 4;
/** An open stream may hold a descriptor, of which a process may have as few as 1,024. Fewer would slow remote reads. */
const MOST_OPEN = 256;

/** Where a blob lies, and what the index says of it. */
type Stored = Pick<WrittenBlob, 'offset' | 'record' | 'root'>;

export function changedWhilePacking({ path }: PackItem): VfsError {
  const message = `${quote(path)} changed while it was being packed. Pack again when nothing writes to it.`;
  return new VfsError('ERR_VFS_CHANGED', message, { path });
}

/** One distinct content under one chain, from the moment that its hash is known. */
class PendingBlob {
  /** Until it is written: its encoding if that has begun, and else its plain bytes. */
  encoding: Promise<EncodedFile> | undefined;
  plain: Bytes | undefined;
  isReused = false;
  /** Whether a file has it yet. */
  isPlaced = false;
  written: WrittenBlob | undefined;

  constructor(
    readonly chain: ActiveChain,
    readonly hash: string,
  ) {}

  encode(plain: Bytes): Promise<EncodedFile> {
    this.encoding = this.chain.encode(plain, this.hash);
    // A failure is seen when the blob's turn comes.
    this.encoding.catch(() => {});
    return this.encoding;
  }

  settle({ offset, record, root }: Stored, isReused: boolean): void {
    this.written = { offset, record, root, chain: this.chain.position, hash: this.hash };
    this.isReused = isReused;
  }
}

/** A file that has been read ahead. `borrowed` is its part of the slabs, if it has one. */
interface Waiting {
  item: PackItem;
  size: number;
  blob: PendingBlob | Promise<PendingBlob>;
  borrowed: Bytes | undefined;
}

/** Writes the files of an archive in their order, each distinct one once. */
export class BlobWriter {
  readonly blobs = new Map<PackItem, WrittenBlob>();
  readonly counts = { duplicates: 0, reused: 0 };
  /** By the chain's position, then by hash. */
  readonly #known: Map<string, PendingBlob>[] = [];
  readonly #slabs = new Slabs();
  readonly #behind = new WriteBehind<Waiting>((waiting) => this.#writeSmall(waiting));

  constructor(
    private readonly job: WriteJob,
    private readonly sink: Sink,
    private readonly chains: ChainSet,
    private readonly previous: PreviousArchive | undefined,
  ) {}

  async writeAll(files: readonly PackItem[]): Promise<void> {
    try {
      await this.#readAll(files);
      await this.#drain();
    } finally {
      await this.#behind.stop();
    }
  }

  async #readAll(files: readonly PackItem[]): Promise<void> {
    const { job, chains } = this;
    const streaming: Promise<unknown>[] = [];
    let turnAt = 0;
    for (const item of files) {
      if (performance.now() > turnAt) {
        await runtime.nextTurn();
        turnAt = performance.now() + TURN_EVERY_MS;
      }
      job.signal?.throwIfAborted();
      const chain = chains.get(item.filters) ?? (await chains.activate(item.filters));
      if (item.size > LARGEST_IN_MEMORY) {
        await this.#drain();
        await this.#writeLarge(item, chain);
        continue;
      }
      while (!this.#behind.hasRoomFor(item.size)) await this.#behind.nextWritten();
      const borrowed = item.plainFile && this.#slabs.take(item.size);
      let blob: Waiting['blob'];
      if (borrowed && item.plainFile!.readInto(borrowed)) {
        blob = this.#prepare(chain, await digest.sha256(borrowed), borrowed);
      } else {
        if (streaming.length === MOST_OPEN) await streaming.shift();
        // The bytes may be remote, so the next file does not wait for them. A failure is seen in the file's turn.
        blob = this.#readAndPrepare(item, chain);
        streaming.push(blob.catch(() => {}));
      }
      this.#behind.add({ item, size: item.size, blob, borrowed });
    }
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

  #prepare(chain: ActiveChain, hash: string, plain: Bytes): PendingBlob {
    const blob = this.#blobFor(chain, hash);
    if (blob.written || blob.encoding || blob.plain) return blob;
    if (this.previous?.has(chain.key, hash)) blob.plain = plain;
    else void blob.encode(plain);
    return blob;
  }

  async #readAndPrepare(item: PackItem, chain: ActiveChain): Promise<PendingBlob> {
    const plain = await withStream(item.open(), (stream) => readSoon(stream, 0, item.size, this.job));
    return this.#prepare(chain, await digest.sha256(plain), plain);
  }

  async #writeSmall({ item, blob: coming, borrowed }: Waiting): Promise<void> {
    this.job.signal?.throwIfAborted();
    const blob = coming instanceof PendingBlob ? coming : await coming;
    if (!blob.written) {
      const kept = blob.plain && this.previous!.takeSmall(blob.chain.key, blob.hash);
      const encoded = kept ?? (await (blob.encoding ?? blob.encode(blob.plain!)));
      const { record, root } = encoded;
      blob.settle({ offset: await this.sink.writeBlob(encoded), record, root }, kept !== undefined);
    }
    this.#place(item, blob);
    // Only now: until it counts as written, these keep an equal file from being encoded again.
    blob.encoding = blob.plain = undefined;
    if (borrowed) this.#slabs.release(borrowed);
    this.job.advance(item, item.size);
  }

  async #writeLarge(item: PackItem, chain: ActiveChain): Promise<void> {
    const { job } = this;
    // Each of the two passes counts for half.
    let reported = 0;
    const advance = (chunk: Uint8Array): void => {
      reported += chunk.length >> 1;
      job.advance(item, chunk.length >> 1);
    };
    const blob = this.#blobFor(chain, await hashStream(item.open(), job, advance));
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
  }
}
