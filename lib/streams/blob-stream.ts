import type { Bytes } from '../bytes.js';
import { VfsError } from '../errors.js';
import { type ReadOptions, type VirtualStream, lengthOfRead } from './virtual-stream.js';

/** A stream on a `Blob` or a `File`. It has no synchronous read. */
export class BlobStream implements VirtualStream {
  readonly size: number;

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

  async close(): Promise<void> {}
}
