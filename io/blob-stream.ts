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

/** A stream on a `Blob` or a `File`. Only what is preloaded can be read synchronously. */
export class BlobStream implements VirtualStream {
  readonly size: number;
  #preloaded: { offset: number; bytes: Bytes }[] = [];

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
      const length = lengthOfRead(this.size, range.offset, range.length);
      if (this.#pieceWith({ offset: range.offset, length })) continue;
      if (!last || range.offset > last.offset + last.length) runs.push({ offset: range.offset, length });
      else last.length = Math.max(last.length, range.offset + length - last.offset);
    }
    const total = runs.reduce((sum, run) => sum + run.length, 0);
    let loaded = 0;
    for (const { offset, length } of runs) {
      const bytes = await this.read(offset, length, options);
      this.#preloaded.push({ offset, bytes });
      options.onProgress?.({ loaded: (loaded += length), total });
    }
  }

  async close(): Promise<void> {
    this.#preloaded = [];
  }

  #pieceWith({ offset, length }: ByteRange): Bytes | undefined {
    const piece = this.#preloaded.find(
      (one) => one.offset <= offset && offset + length <= one.offset + one.bytes.length,
    );
    return piece?.bytes.subarray(offset - piece.offset, offset - piece.offset + length);
  }
}
