import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import type { Found } from '../../lib/found.js';
import { type Limits, type Nesting, SMALL_READ, enforceExpansion, enforceLimit } from '../../lib/limits.js';
import type { ArchiveContext, ArchiveIndex, IndexedTable } from '../../lib/plugins/archive-format.js';
import {
  type ByteRange,
  type ReadOptions,
  type VirtualStream,
  closeQuietly,
  lengthOfRead,
  readAndClose,
  readNow,
  readSoon,
} from '../../lib/streams/virtual-stream.js';
import { abortable } from '../../lib/tasks/abortable.js';
import { ArchiveBatches } from './archive-batches.js';
import { BufferedHost } from './buffered-host.js';

/** An archive's own bytes, and what only some kinds of host can do. */
export interface HostStream extends VirtualStream {
  /** For a file on disk: whether it has been written to since it was opened. */
  readonly isOverwritten?: boolean;
  /**
   * For a remote host: all of the range is about to be read, until the returned function is called. A range that
   * `isPlanned` is part of a batch, which names all that it wants, so nothing is read ahead of it.
   */
  expect?(range: ByteRange, options?: { isPlanned?: boolean }): () => void;
  /** For a host with a cache: the index is open, and what was read for it is worth keeping longest. */
  mounted?(): void;
  /** For a host with a cache: something that it gave has failed a check. */
  forget?(): void;
}

/** The cause of the error for data that no format recognises. `head` is how it begins. */
export class NotAnArchive extends Error {
  readonly code = 'ERR_NOT_AN_ARCHIVE';

  constructor(readonly head: Uint8Array) {
    super('No format recognises the data.');
  }
}

/** One build of an archive. Its host stays open until both the source and the last entry stream let go of it. */
export class OpenArchive {
  #users = 1;
  /** Whole files that are being read. */
  #reading = 0;

  private constructor(
    readonly host: HostStream,
    readonly index: ArchiveIndex,
    readonly format: string,
    readonly batches: ArchiveBatches,
    private readonly limits: Limits,
    private readonly onClosed: (archive: OpenArchive) => void,
  ) {}

  /** Asks each format in turn. Takes `host` over, and closes it if none fits. */
  static async probe(
    host: HostStream,
    context: ArchiveContext,
    onClosed: (archive: OpenArchive) => void,
  ): Promise<OpenArchive> {
    try {
      const { limits } = context;
      const { nesting } = host;
      if (nesting) {
        enforceLimit(limits, 'archiveDepth', nesting.depth);
        // Finding its directory may decode all of it.
        enforceExpansion(limits, host.size, nesting.storedSize);
      }
      const { formats } = context.plugins;
      const buffered = new BufferedHost(host);
      for (const format of formats) {
        context.signal?.throwIfAborted();
        const table = await format.probe(buffered, context);
        if (!table) continue;
        const index =
          (table as IndexedTable).index ??
          new (await import('../../formats/table/table-index.js')).TableIndex(table, buffered, limits);
        host.mounted?.();
        const batches = new ArchiveBatches(host, buffered, index);
        return new OpenArchive(host, index, format.id, batches, limits, onClosed);
      }
      if (host.size === 0)
        throw new VfsError('ERR_VFS_CORRUPT', 'The file is empty. Download or build it again.');
      const known = formats.map((format) => format.id).join(', ');
      throw new VfsError(
        'ERR_VFS_UNSUPPORTED',
        `It is not an archive of a known format (${known}), or it is cut short.`,
        {
          cause: new NotAnArchive(await readSoon(host, 0, 256, context)),
        },
      );
    } catch (error) {
      if (codeOf(error) === 'ERR_VFS_CORRUPT') host.forget?.();
      await host.close();
      throw error;
    }
  }

  get hasOpenStreams(): boolean {
    return this.#users > 1;
  }

  open(file: Found): VirtualStream {
    const stream = new EntryStream(this, file, this.index.open(file));
    this.#users++;
    return stream;
  }

  /** A whole file. One that is asked for while others are under way may be one of many, and is gathered with them. */
  read(file: Found, options?: ReadOptions): Promise<Bytes> {
    this.#users++;
    const gathered = this.#reading++ > 0 && this.batches.gather(file, () => this.#read(file, options));
    return gathered ? abortable(gathered, options?.signal) : this.#read(file, options);
  }

  /** Loading is mostly this, so it makes as few objects and promises as it can. */
  async #read(file: Found, options?: ReadOptions): Promise<Bytes> {
    let release: (() => void) | undefined;
    let stream: VirtualStream | undefined;
    try {
      const range = this.host.expect && this.index.rangeOf(file);
      release = range && this.host.expect!(range);
      return await (this.index.readSmall?.(file, options) ??
        (stream = this.index.open(file)).read(0, this.allow(file, stream.size), options));
    } catch (error) {
      throw this.blame(error);
    } finally {
      this.#reading--;
      release?.();
      if (stream) closeQuietly(stream);
      if (this.#users > 1) this.#users--;
      else await this.letGo();
    }
  }

  readSync(file: Found): Bytes {
    try {
      return (
        this.index.readSmallSync?.(file) ??
        readAndClose(this.index.open(file), (stream) => readNow(stream, 0, this.allow(file, stream.size)))
      );
    } catch (error) {
      throw this.blame(error);
    }
  }

  nestingOf(file: Found): Nesting {
    const { depth = 0, storedSize = Infinity } = this.host.nesting ?? {};
    return { depth: depth + 1, storedSize: Math.min(storedSize, this.index.describe(file).storedSize) };
  }

  /** Returns `length`, if one read of the file may take that much memory. */
  allow(file: Found, length: number): number {
    if (length > SMALL_READ) enforceExpansion(this.limits, length, this.nestingOf(file).storedSize);
    return length;
  }

  async letGo(): Promise<void> {
    if (--this.#users > 0) return;
    this.onClosed(this);
    await this.host.close();
  }

  /** Bytes that fail their checks in a file that has been written to are another build's, and not damage. */
  blame(error: unknown): unknown {
    if (codeOf(error) !== 'ERR_VFS_CORRUPT') return error;
    this.host.forget?.();
    if (!this.host.isOverwritten) return error;
    return new VfsError('ERR_VFS_CHANGED', 'The archive was overwritten while it was open. Open it again.', {
      cause: error,
    });
  }
}

class EntryStream implements VirtualStream {
  readonly size: number;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly archive: OpenArchive,
    private readonly file: Found,
    private readonly stream: VirtualStream,
  ) {
    this.size = stream.size;
  }

  get nesting(): Nesting {
    return this.archive.nestingOf(this.file);
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    try {
      return await this.stream.read(offset, this.#allow(offset, length), options);
    } catch (error) {
      throw this.archive.blame(error);
    }
  }

  readSync(offset = 0, length?: number): Bytes {
    try {
      return readNow(this.stream, offset, this.#allow(offset, length));
    } catch (error) {
      throw this.archive.blame(error);
    }
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#end());
  }

  #allow(offset: number, length: number | undefined): number {
    return this.archive.allow(this.file, lengthOfRead(this.size, offset, length));
  }

  async #end(): Promise<void> {
    const closing = this.stream.close();
    await this.archive.letGo();
    await closing;
  }
}
