import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import {
  type ReadOptions,
  type VirtualStream,
  closed,
  lengthOfRead,
} from '../../lib/streams/virtual-stream.js';
import { shortcut } from './read-shortcut.js';
import type { Fs } from './file-system.js';
import { type Reader, addReader, deleteReader, identityOf } from './own-readers.js';

/** Node refuses reads of 2 GiB, and a smaller step lets a cancellation through sooner. */
const LONGEST_READ = 2 ** 26;

/** What tells one state of a file from another. */
export function stampOf(stats: {
  ino: number;
  size: number;
  mtimeMs: number;
  dev?: number;
  blksize?: number;
}): string {
  // Inside an asar, Electron makes up a new inode at every look. It gives the device 1, and before 40.9 no block size.
  return `${stats.blksize === undefined || stats.dev === 1 ? 0 : stats.ino}:${stats.size}:${stats.mtimeMs}`;
}

/** @internal A file on disk, read by position through one descriptor. */
export class FileStream implements VirtualStream, Reader {
  readonly size: number;
  /** As they were on opening. */
  readonly #stats: Parameters<typeof stampOf>[0];
  /** The change time on opening, which no program can set back. A rename changes it too, so it is not in the stamp. */
  readonly changedAt: number;
  #descriptor: number;
  /** What `isOverwritten` compares with, once the stream has moved. */
  #expectedStamp: string | undefined;
  /** As it was on opening. Wine forgets it once a folder around the file is renamed. */
  #device: number;
  /** The calls that use the descriptor right now. */
  readonly #inFlight = new Set<Promise<number>>();
  #reading = 0;
  #closing: Promise<void> | undefined;
  #onIdle: (() => void) | undefined;

  constructor(
    private readonly fs: Fs,
    path: string,
    private readonly onClose?: (stream: FileStream) => void,
  ) {
    this.#descriptor = fs.openSync(path, 'r');
    try {
      const stats = fs.fstatSync(this.#descriptor);
      if (stats.isDirectory()) throw new VfsError('EISDIR', 'It is a folder.');
      this.size = stats.size;
      this.changedAt = stats.ctimeMs;
      this.#device = stats.dev;
      this.#stats = stats;
      addReader(this);
    } catch (error) {
      fs.closeSync(this.#descriptor);
      throw error;
    }
  }

  get stamp(): string {
    return stampOf(this.#stats);
  }

  /** Whether the open file has been written to. One that was replaced by a rename has not. */
  get isOverwritten(): boolean {
    return (
      !this.#closing && stampOf(this.fs.fstatSync(this.#descriptor)) !== (this.#expectedStamp ?? this.stamp)
    );
  }

  identify(): string {
    return identityOf(this.fs.fstatSync(this.#descriptor, { bigint: true }), this.#device);
  }

  async moveTo(copy: string): Promise<void> {
    const [old, wasOverwritten] = [this.#descriptor, this.isOverwritten];
    this.#descriptor = this.fs.openSync(copy, 'r');
    const stats = this.fs.fstatSync(this.#descriptor);
    this.#device = stats.dev;
    this.#expectedStamp = wasOverwritten ? '' : stampOf(stats);
    if (this.#inFlight.size > 0) await Promise.allSettled([...this.#inFlight]);
    this.fs.closeSync(old);
  }

  readSync(offset = 0, length?: number): Bytes {
    const bytes = this.#prepare(offset, length);
    for (let done = 0; done < bytes.length;) {
      try {
        const step = Math.min(LONGEST_READ, bytes.length - done);
        const count = this.fs.readSync(this.#descriptor, bytes, done, step, offset + done);
        if (count === 0) throw shrunk();
        done += count;
      } catch (error) {
        unlessInterrupted(error);
      }
    }
    return bytes;
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    options?.signal?.throwIfAborted();
    const count = lengthOfRead(this.size, offset, length);
    if (shortcut.admits(count)) return shortcut.time(() => this.readSync(offset, count));
    return this.readInto(this.#prepare(offset, count), offset, options);
  }

  /** Fills the caller's memory from `offset` on, and returns it. */
  async readInto(bytes: Bytes, offset: number, options?: ReadOptions): Promise<Bytes> {
    if (this.#closing) throw closed('The file');
    this.#reading++;
    try {
      for (let done = 0; done < bytes.length;) {
        options?.signal?.throwIfAborted();
        const step = this.#readSome(bytes, done, offset + done).catch(unlessInterrupted);
        this.#inFlight.add(step);
        done += await step.finally(() => this.#inFlight.delete(step));
      }
      return bytes;
    } finally {
      if (--this.#reading === 0) this.#onIdle?.();
    }
  }

  /** Waits for reads in flight: the system would hand the descriptor's number to the next file that is opened. */
  close(): Promise<void> {
    return (this.#closing ??= this.#release());
  }

  async #release(): Promise<void> {
    if (this.#reading > 0) await new Promise<void>((resolve) => (this.#onIdle = resolve));
    this.onClose?.(this);
    deleteReader(this);
    this.fs.closeSync(this.#descriptor);
  }

  #prepare(offset: number, length: number | undefined): Bytes {
    if (this.#closing) throw closed('The file');
    return allocate(lengthOfRead(this.size, offset, length));
  }

  #readSome(bytes: Bytes, done: number, position: number): Promise<number> {
    return new Promise((resolve, reject) => {
      this.fs.read(
        this.#descriptor,
        bytes,
        done,
        Math.min(LONGEST_READ, bytes.length - done),
        position,
        (error, count) => (error || count === 0 ? reject(error ?? shrunk()) : resolve(count)),
      );
    });
  }
}

/** libuv repeats most calls that a signal interrupts, but not a read. Such a read has given no bytes. */
function unlessInterrupted(error: unknown): number {
  if (codeOf(error) !== 'EINTR') throw error;
  return 0;
}

function shrunk(): VfsError {
  return new VfsError('ERR_VFS_CHANGED', 'The file has become shorter since it was opened. Open it again.');
}
