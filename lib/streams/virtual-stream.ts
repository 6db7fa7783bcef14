import type { Bytes } from '../bytes/bytes.js';
import { VfsError, codeOf, corrupt } from '../errors.js';
import type { Nesting } from '../limits.js';

/** For calls that can be cancelled. They reject with the signal's reason. */
export interface ReadOptions {
  signal?: AbortSignal;
  /** @internal The caller reads all of the stream in order, and uses none of it if a later read fails. */
  readsToEnd?: boolean;
  /** @internal The read is part of a batch, which has planned it. */
  isInBatch?: boolean;
}

/** `length` bytes from `offset`. */
export interface ByteRange {
  offset: number;
  length: number;
}

/** How far a long call has come. */
export interface Progress {
  /** Bytes done. */
  loaded: number;
  /** Bytes in all. */
  total: number;
  /** The file being worked on, where there is one. */
  path?: string;
  /** The step of an update, or `importing`. Within one, `loaded` never falls and `total` stays, also across a pause. */
  phase?: 'checking' | 'downloading' | 'installing' | 'importing';
}

/** For fetching remote bytes ahead of their use. */
export interface PreloadOptions extends ReadOptions {
  onProgress?: (progress: Progress) => void;
}

/**
 * A seekable window on bytes, with no cursor. A read is cut at the end of the stream and is otherwise complete.
 * The caller owns the result, and `result.buffer` is exactly those bytes.
 */
export interface VirtualStream {
  readonly size: number;
  /** @internal For a file of an archive. A stream that only wraps another passes it on. */
  readonly nesting?: Nesting;
  /** @internal True if reading may mean downloading. A stream that only wraps another passes it on. */
  readonly isRemote?: boolean;
  /** With no arguments, all of it. */
  read(offset?: number, length?: number, options?: ReadOptions): Promise<Bytes>;
  /** Absent, or throws `ERR_VFS_NOT_SYNC`, where the bytes are remote. */
  readSync?(offset?: number, length?: number): Bytes;
  /** Makes remote ranges readable by `readSync`. */
  preload?(ranges: readonly ByteRange[], options?: PreloadOptions): Promise<void>;
  /** Closes what the stream wraps, too. Closing twice is harmless. */
  close(): Promise<void>;
}

/** A file being written. Calls take effect in the order in which they are made. */
export interface OutputStream {
  /** The caller may reuse `chunk` once the promise has settled. */
  write(chunk: Uint8Array): Promise<void>;
  /** Commits. Nothing is visible before. */
  close(): Promise<void>;
  /** Leaves what was there. */
  abort(reason?: unknown): Promise<void>;
}

/** Checks the arguments of a read, and returns how many bytes it gives. */
export function lengthOfRead(size: number, offset: number, length = Infinity): number {
  if (
    !Number.isSafeInteger(offset) ||
    offset < 0 ||
    length < 0 ||
    !(Number.isInteger(length) || length === Infinity)
  ) {
    throw new VfsError(
      'EINVAL',
      `Offset ${offset} and length ${length} must be whole numbers, zero or more.`,
    );
  }
  return Math.max(0, Math.min(length, size - offset));
}

/** The error for a synchronous read of bytes that are not at hand. */
export function notSync(): VfsError {
  return new VfsError(
    'ERR_VFS_NOT_SYNC',
    'These bytes cannot be read synchronously. Await the read, or preload() first.',
  );
}

/** The error for using `what` after its `close()`. */
export function closed(what: string): VfsError {
  return new VfsError('ERR_VFS_CLOSED', `${what} is closed.`);
}

/** `readSync`, with the proper error for a stream that has none. */
export function readNow(stream: VirtualStream, offset?: number, length?: number): Bytes {
  if (!stream.readSync) throw notSync();
  return stream.readSync(offset, length);
}

/** Reads synchronously where the stream can, which for a small read is several times cheaper, and else waits. */
export async function readSoon(
  stream: VirtualStream,
  offset = 0,
  length?: number,
  options?: ReadOptions,
): Promise<Bytes> {
  options?.signal?.throwIfAborted();
  try {
    if (stream.readSync) return stream.readSync(offset, length);
  } catch (error) {
    if (codeOf(error) !== 'ERR_VFS_NOT_SYNC') throw error;
  }
  return stream.read(offset, length, options);
}

/** For bytes that a format says are there: fewer mean that the data is cut short. */
export function expectLength(bytes: Bytes, length: number): Bytes {
  if (bytes.length !== length) throw corrupt(`The data is cut short by ${length - bytes.length} bytes`);
  return bytes;
}

/** The size of the pieces in which long streams are worked through. A whole number of filter blocks. */
export const CHUNK_SIZE = 2 ** 20;

/** Reads a stream from start to end in bounded memory. An empty stream is read too, so that its checks run. */
export async function* chunksOf(stream: VirtualStream, options?: ReadOptions): AsyncGenerator<Bytes> {
  let offset = 0;
  do {
    options?.signal?.throwIfAborted();
    yield await stream.read(offset, CHUNK_SIZE, { ...options, readsToEnd: true });
    offset += CHUNK_SIZE;
  } while (offset < stream.size);
}

/** Runs `use` on the stream, and closes it whatever happens. */
export async function withStream<T>(
  stream: VirtualStream,
  use: (stream: VirtualStream) => Promise<T>,
): Promise<T> {
  try {
    return await use(stream);
  } finally {
    await stream.close();
  }
}

/** What `close()` returns where there is nothing to release. */
export const CLOSED_AT_ONCE = /* @__PURE__ */ Promise.resolve();

/** Closes without waiting, where the result is already known and a failure to close has nobody to tell. */
export function closeQuietly(stream: VirtualStream): void {
  const closing = stream.close();
  // A handler would be a queued job for each file, and in a synchronous loop those pile up.
  if (closing !== CLOSED_AT_ONCE) closing.catch(() => {});
}

/** `withStream` for a synchronous read. */
export function readAndClose<T>(stream: VirtualStream, read: (stream: VirtualStream) => T): T {
  try {
    return read(stream);
  } finally {
    closeQuietly(stream);
  }
}

/** Runs `fill`, and commits the output if it succeeds. Otherwise the output is aborted. */
export async function withOutput<T>(
  output: OutputStream,
  fill: (output: OutputStream) => Promise<T>,
): Promise<T> {
  try {
    const result = await fill(output);
    await output.close();
    return result;
  } catch (error) {
    await output.abort(error);
    throw error;
  }
}
