import { digest } from '#digest';
import { AES_ID } from '../../filters/aes/aes-type.js';
import { createBlob } from '../../filters/blob/create-blob.js';
import { openBlob, storedLength } from '../../filters/blob/stored-blob.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, quote } from '../../lib/errors.js';
import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { listFolders } from '../../lib/layers/layer-stack.js';
import type { Place } from '../../lib/layers/layer.js';
import { coreOf } from '../../lib/layers/source-core.js';
import { type Limits, enforceExpansion, resolveLimits } from '../../lib/limits.js';
import { cleanPath } from '../../lib/paths/path.js';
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

const openStored = ({ layer, found }: Place): VirtualStream => layer.core.driver.openFound(found!);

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
  #plainSize: number | undefined;

  constructor(readonly place: Place) {
    this.path = place.path;
    this.type = place.type;
  }

  get size(): number {
    if (this.type !== 'file' || this.#plainSize !== undefined) return this.#plainSize ?? 0;
    return (this.#plainSize = readAndClose(openStored(this.place), readEnvelope).record.sizes[0]);
  }

  get modified(): Date | undefined {
    return this.place.found?.modified;
  }

  get version(): string | number {
    const { found } = this.place;
    return found?.version ?? `${found?.size}:${found?.modified?.getTime()}`;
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
    { name, limits }: { name?: string; limits?: Partial<Limits> } = {},
  ) {
    const inner = coreOf(source);
    const inheritedName = inner.hasDefaultName ? undefined : inner.name;
    super({
      name: name ?? inheritedName,
      defaultName: inner.name,
      location: inner.location,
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
    const place = path === '' ? undefined : coreOf(this.inner).stack.resolve(path);
    return place && new FilteredEntry(place);
  }

  protected listFolder(folder: Found): Found[] {
    return listFolders(coreOf(this.inner).stack.folderAt(folder.path)).map(
      ({ place }) => new FilteredEntry(place),
    );
  }

  protected openFound(file: Found): VirtualStream {
    const stored = openStored((file as FilteredEntry).place);
    try {
      return this.#decode(stored);
    } catch (error) {
      closeQuietly(stored);
      throw error;
    }
  }

  protected override async readFound(file: Found, options?: ReadOptions): Promise<Bytes> {
    const { layer, found } = (file as FilteredEntry).place;
    const stored = await layer.core.driver.readFound(found!, options);
    return this.#decode(new BytesStream(stored)).read(0, undefined, options);
  }

  protected override createFile(path: string): OutputStream {
    return new FilteredOutput(this.inner.openWrite(`/${path}`), this.filters);
  }

  protected override removeFound(found: Found): Promise<void> {
    return this.inner.remove(`/${found.path}`);
  }

  protected override preloadFound(files: Found[], options: PreloadOptions): Promise<void> {
    return this.inner.preload(
      files.map(({ path }) => `/${path}`),
      options,
    );
  }

  protected override startWatching(onError: (error: unknown) => void): () => void {
    return this.inner.watch('', ({ path }) => this.changed(cleanPath(path)), { onError });
  }

  protected override release(): Promise<void> {
    return this.inner.close();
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
