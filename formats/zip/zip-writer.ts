// yazl does not fit here: it needs Node's streams, and its time grows with the square of the number of entries.
import { runtime } from '#runtime';
import { deflatePiece } from '#zip-writer';
import { mayShrink } from '../../lib/platform/compressibility.js';
import { concat, encodeText } from '../../lib/bytes/bytes.js';
import { VfsError, quote } from '../../lib/errors.js';
import type { PackItem, WriteJob } from '../../lib/plugins/archive-format.js';
import {
  CHUNK_SIZE,
  type VirtualStream,
  chunksOf,
  readSoon,
  withStream,
} from '../../lib/streams/virtual-stream.js';
import { type WrittenEntry, centralRecord, descriptorRecord, localRecord } from './entry-records.js';
import { FULL, METHOD, endRecords } from './records.js';

const DEFAULT_LEVEL = 6;
/** As in a .jpak, inflating on every load must save a tenth. */
const WORTHWHILE = 0.9;
/** Enough to keep the thread pool busy. Each holds a chunk at most. */
const MOST_PENDING = 16;
/** `mayShrink` is tuned for blocks of this size. */
const SAMPLED = 2 ** 16;

/** The deflate level for a file, or 0 to store it. */
function levelOf({ filters, path }: PackItem): number {
  if (!filters) return DEFAULT_LEVEL;
  if (filters.length === 0) return 0;
  if (filters.length === 1 && filters[0].type === 'deflate') return Number(filters[0].level ?? DEFAULT_LEVEL);
  const chain = quote(filters.map(({ type }) => type).join(', '));
  const message = `A ZIP cannot apply ${chain} to ${quote(path)}: it takes deflate alone, or no filter. Use jpak.`;
  throw new VfsError('ERR_VFS_UNSUPPORTED', message, { path });
}

function entryFor({ path, type, size }: PackItem): WrittenEntry {
  const isFolder = type === 'directory';
  const stored = isFolder ? `${path}/` : path;
  const name = encodeText(stored);
  if (name.length > FULL.u16 || /^[a-z]:\//i.test(stored)) {
    const fault = name.length > FULL.u16 ? 'is too long for a ZIP' : 'would be taken for a drive in a ZIP';
    throw new VfsError('EINVAL', `The name ${quote(path)} ${fault}. Rename it.`, { path });
  }
  return {
    name,
    isFolder,
    method: METHOD.stored,
    size,
    isStreamed: false,
    crc: 0,
    storedSize: size,
    offset: 0,
  };
}

/** How many of the bytes lie in blocks that deflate may shrink. */
function shrinkableIn(chunk: Uint8Array): number {
  let total = 0;
  for (let at = 0; at < chunk.length; at += SAMPLED) {
    const block = chunk.subarray(at, at + SAMPLED);
    if (mayShrink(block)) total += block.length;
  }
  return total;
}

/** Reads files in order and deflates their chunks side by side. What is ready is written in that same order. */
class ZipWriter {
  private readonly pending: Promise<() => void>[] = [];
  private readonly ready: Uint8Array[] = [];
  private position = 0;
  private flushed = 0;

  constructor(private readonly job: WriteJob) {}

  async add(item: PackItem, entry: WrittenEntry, level: number): Promise<void> {
    if (entry.isFolder) return this.inTurn(() => this.putHeader(entry));
    await withStream(item.open(), async (stream) => {
      if (item.size <= CHUNK_SIZE)
        return this.addSmall(item, entry, await readSoon(stream, 0, item.size, this.job), level);
      const crc = await this.crcIfStored(stream, level);
      if (crc === undefined) return this.addDeflated(item, entry, stream, level);
      entry.crc = crc;
      return this.addStored(item, entry, stream);
    });
  }

  async finish(entries: readonly WrittenEntry[]): Promise<void> {
    while (this.pending.length > 0) await this.writeOldest();
    const start = this.position;
    for (const entry of entries) {
      this.put(centralRecord(entry));
      await this.flush(CHUNK_SIZE);
    }
    this.put(endRecords(entries.length, this.position - start, start));
    await this.flush(0);
  }

  private addSmall(item: PackItem, entry: WrittenEntry, bytes: Uint8Array, level: number): Promise<void> {
    entry.crc = runtime.crc32(bytes);
    const tries = level > 0 && shrinkableIn(bytes) > bytes.length * (1 - WORTHWHILE);
    return this.whenReady(tries ? deflatePiece(bytes, level, true) : bytes, (deflated) => {
      const data = deflated.length < bytes.length * WORTHWHILE ? deflated : bytes;
      if (data !== bytes) Object.assign(entry, { method: METHOD.deflate, storedSize: data.length });
      this.putHeader(entry);
      this.put(data);
      this.job.advance(item, bytes.length);
    });
  }

  /**
   * Reads a large file until it is clear that it should be deflated. One to be stored is read through for its CRC,
   * because readers that stream, such as Java's, need that in front of the data.
   */
  private async crcIfStored(stream: VirtualStream, level: number): Promise<number | undefined> {
    let crc = 0;
    let seen = 0;
    let saved = 0;
    for await (const chunk of chunksOf(stream, this.job)) {
      seen += chunk.length;
      if (level > 0 && shrinkableIn(chunk) > 0)
        saved += chunk.length - (await deflatePiece(chunk, 1, true)).length;
      if (saved > seen * (1 - WORTHWHILE)) return undefined;
      crc = runtime.crc32(chunk, crc);
    }
    return crc;
  }

  private async addStored(item: PackItem, entry: WrittenEntry, stream: VirtualStream): Promise<void> {
    await this.inTurn(() => this.putHeader(entry));
    let crc = 0;
    for await (const chunk of chunksOf(stream, this.job)) {
      crc = runtime.crc32(chunk, crc);
      await this.inTurn(() => {
        this.put(chunk);
        this.job.advance(item, chunk.length);
      });
    }
    if (crc === entry.crc) return;
    const message = `${quote(item.path)} changed while it was being read. Try again when nothing writes to it.`;
    throw new VfsError('ERR_VFS_CHANGED', message, { path: item.path });
  }

  private async addDeflated(
    item: PackItem,
    entry: WrittenEntry,
    stream: VirtualStream,
    level: number,
  ): Promise<void> {
    Object.assign(entry, { method: METHOD.deflate, isStreamed: true, storedSize: 0 });
    await this.inTurn(() => this.putHeader(entry));
    let left = item.size;
    for await (const chunk of chunksOf(stream, this.job)) {
      entry.crc = runtime.crc32(chunk, entry.crc);
      left -= chunk.length;
      await this.whenReady(deflatePiece(chunk, shrinkableIn(chunk) > 0 ? level : 0, left === 0), (piece) => {
        entry.storedSize += piece.length;
        this.put(piece);
        this.job.advance(item, chunk.length);
      });
    }
    await this.inTurn(() => this.put(descriptorRecord(entry)));
  }

  private inTurn(write: () => void): Promise<void> {
    return this.whenReady(undefined, write);
  }

  private async whenReady<T>(work: T | Promise<T>, write: (result: T) => void): Promise<void> {
    const turn = Promise.resolve(work).then((result) => () => write(result));
    // Its failure is met when its turn comes, unless an earlier one has ended the job.
    turn.catch(() => {});
    if (this.pending.push(turn) > MOST_PENDING) await this.writeOldest();
  }

  private async writeOldest(): Promise<void> {
    (await this.pending.shift()!)();
    await this.flush(CHUNK_SIZE);
  }

  private putHeader(entry: WrittenEntry): void {
    entry.offset = this.position;
    this.put(localRecord(entry));
  }

  private put(bytes: Uint8Array): void {
    this.ready.push(bytes);
    this.position += bytes.length;
  }

  private async flush(fewestBytes: number): Promise<void> {
    if (this.position - this.flushed < fewestBytes) return;
    this.job.signal?.throwIfAborted();
    this.flushed = this.position;
    const parts = this.ready.splice(0);
    await this.job.output.write(parts.length === 1 ? parts[0] : concat(parts));
  }
}

/** Writes a ZIP archive with no times in it, and with ZIP64 records only where they are needed. */
export async function writeZip(job: WriteJob): Promise<void> {
  const entries = job.items.map(entryFor);
  const levels = job.items.map(levelOf);
  const writer = new ZipWriter(job);
  for (const [index, item] of job.items.entries()) await writer.add(item, entries[index], levels[index]);
  await writer.finish(entries);
}
