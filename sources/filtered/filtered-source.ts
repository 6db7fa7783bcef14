import { digest } from '#digest';
import { checkOptions, PROTECTIONS } from '../../lib/check-options.js';
import { AES_ID } from '../../filters/aes/aes-type.js';
import { createBlob } from '../../filters/blob/create-blob.js';
import { openBlob, storedLength } from '../../filters/blob/stored-blob.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, quote } from '../../lib/errors.js';
import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { givenNameOf } from '../../lib/services/source-facts.js';
import type { BatchOptions, EachWatched, Entry, WatchEvent } from '../../lib/source-values.js';
import { versionOf } from '../../lib/version-of.js';
import { type Limits, enforceExpansion, resolveLimits } from '../../lib/limits.js';
import { cleanPath, folderOf, joinPath } from '../../lib/paths/path.js';
import type { Filter } from '../../lib/plugins/filter.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { guarded } from '../../lib/streams/guarded-stream.js';
import { SerialOutput } from '../../lib/streams/serial-output.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import {
  type OutputStream,
  type PreloadOptions,
  type ReadOptions,
  type VirtualStream,
  closeQuietly,
  readAndClose,
  readNow,
} from '../../lib/streams/virtual-stream.js';
import {
  BINDING_SIZE,
  type Envelope,
  HEAD,
  LONGEST_FOOTER,
  decodeEnvelope,
  encodeFooter,
} from './envelope.js';

const innerPathOf = ({ path }: Found): string => `/${path}`;

function readEnvelope(stored: VirtualStream): Envelope {
  const tail = readNow(stored, Math.max(0, stored.size - LONGEST_FOOTER));
  return decodeEnvelope(readNow(stored, 0, HEAD.length), tail, stored.size);
}

/** The checksums have passed before AES sees a block, so a tag that fails means another key. */
function blameSecret(error: unknown): never {
  if (codeOf((error as Error).cause) !== 'ERR_AES_TAG') throw error;
  throw new VfsError(
    'ERR_VFS_SECRET',
    'The secret is not the one that the file was written with, or the file was tampered with.',
  );
}

/** A name of the inner source. Its size is read from the file's footer when it is asked for. */
class FilteredEntry implements Found {
  readonly path: string;
  readonly type: Found['type'];
  readonly modified: Date | undefined;
  readonly #inner: FileSource;
  #plainSize: number | undefined;
  #version: Found['version'];

  constructor(inner: FileSource, { path, type, modified }: Entry) {
    this.#inner = inner;
    this.path = cleanPath(path);
    this.type = type;
    this.modified = modified;
  }

  get size(): number {
    if (this.type !== 'file' || this.#plainSize !== undefined) return this.#plainSize ?? 0;
    // The version must be no newer than the size, for a pack to see that the file has changed since.
    this.#version = this.version;
    return (this.#plainSize = readAndClose(this.#inner.open(`/${this.path}`), readEnvelope).record.sizes[0]);
  }

  get version(): Found['version'] {
    return (this.#version ??= versionOf(this.#inner, `/${this.path}`));
  }
}

class FilteredOutput extends SerialOutput {
  readonly #blob: ReturnType<typeof createBlob>;
  #head: Promise<void> | undefined;

  constructor(
    private readonly stored: OutputStream,
    private readonly filters: readonly Filter[],
  ) {
    super();
    const binding = digest.random(BINDING_SIZE);
    this.#blob = createBlob((chunk) => this.#store(chunk), filters, { binding, checksummed: true });
  }

  protected append(chunk: Uint8Array): Promise<void> {
    return this.#blob.output.write(chunk);
  }

  protected async commit(): Promise<void> {
    await this.#blob.output.close();
    await this.#store(encodeFooter({ ids: this.filters.map(({ id }) => id), record: this.#blob.record }));
    await this.stored.close();
  }

  protected async discard(reason: unknown): Promise<void> {
    await Promise.allSettled([this.#blob.output.abort(reason), this.stored.abort(reason)]);
  }

  async #store(chunk: Uint8Array): Promise<void> {
    await (this.#head ??= this.stored.write(HEAD));
    await this.stored.write(chunk);
  }
}

/**
 * Applies filters to each file of another source, which it takes over. Each file is self-contained, so it can be
 * renamed or copied to another machine. `stat` and `open` need an inner source that reads synchronously.
 */
export class FilteredSource extends FileSource {
  readonly #limits: Limits;
  /** The source that holds the files as they are stored. */
  readonly inner: FileSource;
  /** In the order in which written data passes through them. */
  readonly filters: readonly Filter[];

  /** The name defaults to that of `source`. */
  constructor(
    source: FileSource,
    filters: readonly Filter[],
    options: { name?: string; limits?: Partial<Limits> } = {},
  ) {
    checkOptions(options, 'new FilteredSource', PROTECTIONS);
    const { name, limits } = options;
    const inheritedName = givenNameOf(source);
    super({
      name: name ?? inheritedName,
      defaultName: source.name,
      location: source.location,
      writable: source.writable,
    });
    if (!Array.isArray(filters) || !filters.every((filter) => typeof filter?.applyForRead === 'function')) {
      throw new VfsError(
        'EINVAL',
        'A FilteredSource takes a list of filters, such as [new DeflateFilter()].',
      );
    }
    this.inner = source;
    this.filters = Object.freeze([...filters]);
    this.#limits = resolveLimits(limits);
    for (const [defined, folder] of Object.entries(source.definedPaths))
      this.definePath(defined, `/${folder}`);
  }

  protected lookUp(path: string): Found | undefined {
    if (path === '') return undefined;
    try {
      const entry = this.inner.stat(`/${path}`);
      return entry && new FilteredEntry(this.inner, entry);
    } catch {
      // A listing names even a file that is too damaged to tell its size, which can then be replaced or removed.
      return this.listFolder({ path: folderOf(path), type: 'directory' }).find(
        (found) => found.path === path,
      );
    }
  }

  protected listFolder({ path }: Found): Found[] {
    if (!this.inner.exists(`/${path}`)) return [];
    return this.inner.list(`/${path}`).map((entry) => new FilteredEntry(this.inner, entry));
  }

  /** Asks for the one name, since a listing would cost as much as the folder is large. */
  protected override spellingsOf(folder: Found, name: string): readonly Found[] {
    const found = this.lookUp(joinPath(folder.path, name));
    const hasTwins = found?.type === 'file' && this.#isFolder(found.path);
    return hasTwins ? super.spellingsOf(folder, name) : found ? [found] : [];
  }

  protected openFound(file: Found): VirtualStream {
    const stored = this.inner.open(`/${file.path}`);
    try {
      return this.#decode(stored);
    } catch (error) {
      closeQuietly(stored);
      throw error;
    }
  }

  protected override async readFound(file: Found, options?: ReadOptions): Promise<Bytes> {
    const stored = await this.inner.readFile(`/${file.path}`, { signal: options?.signal });
    return this.#decode(new BytesStream(stored)).read(0, undefined, options);
  }

  protected override createFile(path: string, options?: { exclusive: boolean }): OutputStream {
    const stored = this.inner.openWrite(`/${path}`, { flag: options?.exclusive ? 'wx' : 'w' });
    return new FilteredOutput(stored, this.filters);
  }

  protected override renameFound(found: Found, path: string): Promise<void> {
    return this.inner.rename(`/${found.path}`, `/${path}`);
  }

  protected override removeTree(folder: Found): Promise<void> {
    return this.inner.remove(`/${folder.path}`, { recursive: true });
  }

  protected override removeFound(found: Found): Promise<void> {
    return this.inner.remove(`/${found.path}`);
  }

  protected override preloadFound(files: Found[], options: PreloadOptions): Promise<void> {
    return this.inner.preload(files.map(innerPathOf), options);
  }

  protected override unloadFound(files: Found[]): void {
    this.inner.unload(files.map(innerPathOf));
  }

  protected override prefetchFound(files: Found[], options: BatchOptions): Promise<void> {
    return this.inner.prefetch(files.map(innerPathOf), options);
  }

  protected override downloadSizeFound(files: Found[]): Promise<number> {
    return this.inner.downloadSize(files.map(innerPathOf));
  }

  protected override startWatching(onError: (error: unknown) => void, eachWatched?: EachWatched): () => void {
    const onChange = ({ path }: WatchEvent): void => this.changed(cleanPath(path));
    const watch = (path: string): (() => void) => this.inner.watch(`/${path}`, onChange, { onError });
    if (!eachWatched) return watch('');
    eachWatched(watch);
    return () => {};
  }

  protected override release(): Promise<void> {
    return this.inner.close();
  }

  /** Whether a folder has the name too, in another spelling. */
  #isFolder(path: string): boolean {
    try {
      return !!this.inner.list(`/${path}`);
    } catch {
      return false;
    }
  }

  #decode(stored: VirtualStream): VirtualStream {
    const { ids, record } = readEnvelope(stored);
    const blob = new SliceStream(stored, HEAD.length, storedLength(record));
    const storedSize = stored.nesting?.storedSize ?? stored.size;
    const guard = (length: number): void => enforceExpansion(this.#limits, length, storedSize);
    const plain = guarded(openBlob(blob, this.#chainFor(ids), record, guard), guard);
    return {
      size: plain.size,
      read: (offset, length, options) => plain.read(offset, length, options).catch(blameSecret),
      readSync(offset, length) {
        try {
          return readNow(plain, offset, length);
        } catch (error) {
          return blameSecret(error);
        }
      },
      close: () => Promise.all([plain.close(), stored.close()]).then(() => {}),
    };
  }

  /** A file is read with the chain that it was written with, so filters can be added or reordered later. */
  #chainFor(ids: readonly string[]): Filter[] {
    const unused = [...this.filters];
    const chain = ids.map((id) => {
      const position = unused.findIndex((filter) => filter.id === id);
      if (position >= 0) return unused.splice(position, 1)[0];
      const code = id === AES_ID ? 'ERR_VFS_SECRET' : 'ERR_VFS_UNSUPPORTED';
      throw new VfsError(
        code,
        `It was written through the filter ${quote(id)}. Add that to the source's filters.`,
      );
    });
    // Otherwise anyone could forge a save by leaving the encryption out.
    if (unused.some(({ id }) => id === AES_ID) && !ids.includes(AES_ID)) {
      throw new VfsError(
        'ERR_VFS_SECRET',
        'It is not encrypted, and this source reads only encrypted files. Read it through one without AES.',
      );
    }
    return chain;
  }
}
