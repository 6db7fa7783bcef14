import type { Bytes } from '../lib/bytes/bytes.js';
import { VfsError } from '../lib/errors.js';
import {
  type ByteRange,
  type PreloadOptions,
  type ReadOptions,
  type VirtualStream,
  lengthOfRead,
  notSync,
} from '../lib/streams/virtual-stream.js';

/** Neighbours are read together up to about this size. Their memory is freed when the last of them is unloaded. */
const RUN_SIZE = 2 ** 20;

/** Preloaded bytes, with the ranges that they are held for. */
interface Run {
  offset: number;
  bytes: Bytes;
  ranges: Set<ByteRange>;
}

/** A stream on a `Blob` or a `File`. Only what is preloaded can be read synchronously. */
export class BlobStream implements VirtualStream {
  readonly size: number;
  #preloaded: Run[] = [];

  constructor(private readonly blob: Blob) {
    this.size = blob.size;
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    options?.signal?.throwIfAborted();
    const end = offset + lengthOfRead(this.size, offset, length);
    try {
      return new Uint8Array(await this.blob.slice(offset, end).arrayBuffer());
    } catch (cause) {
      if (!/^Not(Readable|Found)Error$/.test((cause as Error).name)) throw cause;
      throw new VfsError('ERR_VFS_CHANGED', 'The file has changed since it was picked. Pick it again.', {
        cause,
      });
    }
  }

  readSync(offset = 0, length?: number): Bytes {
    const count = lengthOfRead(this.size, offset, length);
    const piece = this.#pieceWith({ offset, length: count });
    if (count > 0 && !piece) throw notSync();
    return piece ? piece.slice() : new Uint8Array();
  }

  async preload(ranges: readonly ByteRange[], options: PreloadOptions = {}): Promise<void> {
    const runs: ByteRange[] = [];
    for (const range of [...ranges].sort((a, b) => a.offset - b.offset)) {
      const last = runs.at(-1);
      const { length } = this.#clamped(range);
      if (this.#pieceWith({ offset: range.offset, length })) continue;
      const isApart = !last || range.offset > last.offset + last.length;
      if (isApart || (last.length >= RUN_SIZE && range.offset === last.offset + last.length))
        runs.push({ offset: range.offset, length });
      else last.length = Math.max(last.length, range.offset + length - last.offset);
    }
    const total = runs.reduce((sum, run) => sum + run.length, 0);
    let loaded = 0;
    for (const { offset, length } of runs) {
      const bytes = await this.read(offset, length, options);
      // Another preload may have brought the same meanwhile.
      if (!this.#runWith({ offset, length })) this.#preloaded.push({ offset, bytes, ranges: new Set() });
      options.onProgress?.({ loaded: (loaded += length), total });
    }
    for (const range of ranges) this.#runWith(this.#clamped(range))?.ranges.add(range);
  }

  unload(ranges: readonly ByteRange[]): void {
    this.#preloaded = this.#preloaded.filter(
      (run) => ranges.filter((range) => run.ranges.delete(range)).length === 0 || run.ranges.size > 0,
    );
  }

  async close(): Promise<void> {
    this.#preloaded = [];
  }

  #clamped({ offset, length }: ByteRange): ByteRange {
    return { offset, length: lengthOfRead(this.size, offset, length) };
  }

  #runWith({ offset, length }: ByteRange): Run | undefined {
    return this.#preloaded.find(
      (one) => one.offset <= offset && offset + length <= one.offset + one.bytes.length,
    );
  }

  #pieceWith({ offset, length }: ByteRange): Bytes | undefined {
    const piece = this.#runWith({ offset, length });
    return piece?.bytes.subarray(offset - piece.offset, offset - piece.offset + length);
  }
}
