import type { ArchiveIndex, IndexedTable } from '../../formats/archive-index.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import type { Found } from '../../lib/found.js';
import { type Limits, type Nesting, SMALL_READ, enforceExpansion, enforceLimit } from '../../lib/limits.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { Part } from '../../lib/plugins/publishing.js';
import {
  type ByteRange,
  type PreloadOptions,
  type ReadOptions,
  type VirtualStream,
  closeQuietly,
  readAndClose,
  readNow,
  readSoon,
} from '../../lib/streams/virtual-stream.js';
import { abortable } from '../../lib/tasks/abortable.js';
import { prepareForPatch } from '../patches/standing.js';
import { ArchiveBatches } from './archive-batches.js';
import { ArchivePreloads } from './archive-preloads.js';
import { BufferedHost } from './buffered-host.js';
import { EntryStream } from './entry-stream.js';

/** An archive's own bytes, and what only some kinds of host can do. */
export interface HostStream extends VirtualStream {
  /** For a file on disk: whether it has been written to since it was opened. */
  readonly isOverwritten?: boolean;
  /** For a cached copy: whether it stands in for what the server could not give. */
  readonly isUnchecked?: boolean;
  /**
   * For a remote host: all of the range is about to be read, until the returned function is called. A range that
   * `isPlanned` is part of a batch, which names all that it wants, so nothing is read ahead of it.
   */
  expect?(range: ByteRange, options?: { isPlanned?: boolean }): () => void;
  /** For a remote host: its bytes, followed by the contents of the parts beside it. */
  withParts?(parts: readonly Part[], isInstalled?: boolean): Promise<HostStream>;
  /** For a host with a cache: the index is open, and what was read for it is worth keeping longest. */
  mounted?(): void;
  /** Undoes `preload` for these very objects. */
  unload?(ranges: readonly ByteRange[]): void;
  /** For a remote host: fetches the ranges into its cache. If they are not all there afterwards, it gives the reason. */
  prefetch?(ranges: readonly ByteRange[], options: PreloadOptions): Promise<string | undefined>;
  /** For a remote host: whether all of a range is in its cache. */
  holds?(range: ByteRange): boolean;
  downloadSize?(ranges: readonly ByteRange[]): Promise<number>;
  /**
   * For a remote host: bytes that it gave, from this range if that is known, have failed a check. Returns whether it has
   * a cache, which they may have come from.
   */
  forget?(range?: ByteRange): boolean;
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
  readonly preloads: ArchivePreloads;
  readonly batches: ArchiveBatches;
  #users = 1;
  /** Whole files that are being read. */
  #reading = 0;

  private constructor(
    readonly host: HostStream,
    /** Where the files lie: the host and after it any parts, or its stand-in. Once it is closed, so is the host. */
    readonly data: HostStream,
    readonly index: ArchiveIndex,
    readonly format: string,
    private readonly buffered: BufferedHost,
    private readonly limits: Limits,
    private readonly onClosed: (archive: OpenArchive) => void,
  ) {
    this.preloads = new ArchivePreloads(data, index);
    this.batches = new ArchiveBatches(data, buffered, index);
  }

  /** Asks each format in turn. Takes `host` over, and closes it if none fits. */
  static async probe(
    host: HostStream,
    context: ArchiveContext,
    onClosed: (archive: OpenArchive) => void,
    withParts = host.withParts?.bind(host),
  ): Promise<OpenArchive> {
    let data = host;
    try {
      const { limits } = context;
      const { nesting } = host;
      if (nesting) {
        enforceLimit(limits, 'archiveDepth', nesting.depth);
        // Finding its directory may decode all of it.
        enforceExpansion(limits, host.size, nesting.storedSize);
      }
      const { formats } = context.plugins;
      let buffered = new BufferedHost(host);
      const joinParts: ArchiveContext['joinParts'] =
        withParts && (async (...parts) => (buffered = new BufferedHost((data = await withParts(...parts)))));
      const isSignedOnly = context.publicKey !== undefined;
      for (const format of formats) {
        if (isSignedOnly && !format.writer?.publishes) continue;
        context.signal?.throwIfAborted();
        const table = await format.probe(buffered, { ...context, joinParts });
        if (!table) continue;
        if (table.standIn !== undefined && context.file) {
          await host.close();
          const other = context.file.openStandIn(table.standIn);
          const copy = await OpenArchive.probe(other, { ...context, file: undefined }, onClosed);
          return new OpenArchive(host, copy.data, copy.index, format.id, copy.buffered, limits, onClosed);
        }
        const index =
          (table as IndexedTable).index ??
          new (await import('../../formats/table/table-index.js')).TableIndex(table, buffered, limits);
        if (index.baseId !== undefined) await prepareForPatch();
        host.mounted?.();
        return new OpenArchive(host, data, index, format.id, buffered, limits, onClosed);
      }
      if (host.size === 0)
        throw new VfsError('ERR_VFS_CORRUPT', 'The file is empty. Download or build it again.');
      if (isSignedOnly)
        throw new VfsError('ERR_VFS_SIGNATURE', 'It is not signed: only a .jpak can be, and this is none.');
      const known = formats.map((format) => format.id).join(', ');
      throw new VfsError(
        'ERR_VFS_UNSUPPORTED',
        `It is not an archive of a known format (${known}), or it is cut short.`,
        {
          cause: new NotAnArchive(await readSoon(host, 0, 256, context)),
        },
      );
    } catch (error) {
      if (['ERR_VFS_CORRUPT', 'ERR_VFS_SIGNATURE'].includes(codeOf(error)!)) host.forget?.();
      await data.close();
      throw error;
    }
  }

  /** What takes the place of an archive that has not been read from, when its files turn out to lie elsewhere. */
  withIndex(index: ArchiveIndex): OpenArchive {
    return new OpenArchive(
      this.host,
      this.data,
      index,
      this.format,
      this.buffered,
      this.limits,
      this.onClosed,
    );
  }

  get hasOpenStreams(): boolean {
    return this.#users > 1;
  }

  open(file: Found): VirtualStream {
    try {
      const stream = new EntryStream(this, file);
      this.#users++;
      return stream;
    } catch (error) {
      throw this.blame(error, file);
    }
  }

  /** A whole file. One that is asked for while others are under way may be one of many, and is gathered with them. */
  read(file: Found, options?: ReadOptions): Promise<Bytes> {
    this.#users++;
    const isOneOfMany = this.#reading++ > 0 && !options?.isInBatch;
    const gathered = isOneOfMany && this.batches.gather(file, () => this.#read(file, options));
    return gathered ? abortable(gathered, options?.signal) : this.#read(file, options);
  }

  /** Loading is mostly this, so it makes as few objects and promises as it can. */
  async #read(file: Found, options?: ReadOptions, isRetry = false): Promise<Bytes> {
    let range: ByteRange | undefined;
    let release: (() => void) | undefined;
    let stream: VirtualStream | undefined;
    try {
      range = this.data.expect && this.index.rangeOf(file);
      release = range && this.data.expect!(range);
      return await (this.index.readSmall?.(file, options) ??
        (stream = this.index.open(file)).read(0, this.allow(file, stream.size), options));
    } catch (error) {
      if (isRetry || !this.forget(error, range)) throw this.blame(error, file);
      release?.();
      release = undefined;
      this.#users++;
      this.#reading++;
      return this.#read(file, options, true);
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
      throw this.blame(error, file);
    }
  }

  nestingOf(file: Found): Nesting {
    const { depth = 0, storedSize = Infinity } = this.host.nesting ?? {};
    const { released } = this.index;
    const borrowed = released?.isDelta(file) ? released.baseOf?.(file.path)?.size : 0;
    const own = Math.min(storedSize, this.index.describe(file).storedSize);
    return { depth: depth + 1, storedSize: own + (borrowed ?? 0) };
  }

  /** Returns `length`, if one read of the file may take that much memory. */
  allow(file: Found, length: number): number {
    if (length > SMALL_READ) enforceExpansion(this.limits, length, this.nestingOf(file).storedSize);
    return length;
  }

  async letGo(): Promise<void> {
    if (--this.#users > 0) return;
    this.onClosed(this);
    await this.data.close();
  }

  /** Has a remote host drop the bytes that a read failed on. Returns whether to try it again. */
  forget(error: unknown, range: ByteRange | undefined): boolean {
    const isDamage = codeOf(error) === 'ERR_VFS_CORRUPT' && codeOf((error as Error).cause) !== 'ENOENT';
    return isDamage && range !== undefined && this.host.forget?.(range) === true;
  }

  /** Bytes that fail their checks in a file that has been written to are another build's, and not damage. */
  blame(error: unknown, file: Found): unknown {
    if (codeOf(error) !== 'ERR_VFS_CORRUPT') return error;
    this.forget(error, this.batches.rangeOf(file));
    // Parts are never written again, whatever becomes of the head.
    if (!this.host.isOverwritten || this.index.parts)
      return this.index.released?.explain(file, error) ?? error;
    return new VfsError('ERR_VFS_CHANGED', 'The archive was overwritten while it was open. Open it again.', {
      cause: error,
    });
  }
}
