import { checkOptions } from '../../lib/check-options.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { FileSource, type SourceSetup } from '../../lib/file-source.js';
import type { FileGroup, Found } from '../../lib/found.js';
import { declareListable, deletionsOf, labelOf } from '../../lib/services/archive-facts.js';
import type { ArchiveFacts, EntryDetails } from '../../lib/plugins/archive-format.js';
import type { BatchOptions } from '../../lib/source-values.js';
import type { Stacking, Standing } from '../../lib/stacking.js';
import type {
  ByteRange,
  PreloadOptions,
  ReadOptions,
  VirtualStream,
} from '../../lib/streams/virtual-stream.js';
import { VfsError } from '../../lib/errors.js';
import type { IndexedEntry } from '../../formats/table/indexed-entry.js';
import { deltaBaseOf } from '../patches/delta-bases.js';
import { lineageOf } from '../patches/lineage.js';
import { standingOf } from '../patches/standing.js';
import type { OpenArchive } from './open-archive.js';
import { remoteArchives } from './remote-archive.js';

/** What a `StorageSource` says about its archive. */
export interface StorageInfo extends ArchiveFacts {
  /** The id of its format, such as `jpak` or `zip`. */
  format: string;
  /** The archive's own size in bytes. For one in parts, that of the head. */
  size: number;
  /** The parts beside it, if its contents are in such, each with the bytes of contents that it holds. */
  parts?: readonly { name: string; size: number }[];
  /** True for a cached copy that the server did not confirm, so that there may be a newer release. */
  unchecked?: boolean;
}

/** @internal */
export interface Following {
  /** Looks at the file now, and takes up a new build if there is one. */
  catchUp(): Promise<unknown>;
  stop(): Promise<void>;
}

/** @internal Follows an archive's file, and calls `swap` with each new build. */
export type Follow = (
  current: () => OpenArchive,
  swap: (archive: OpenArchive) => void,
  onError: (error: unknown) => void,
) => Following;

/** An archive of any format. `openStorage` makes one. While it is watched, it follows a file that is rebuilt. */
export class StorageSource extends FileSource {
  #archive: OpenArchive;
  readonly #openBuilds: Set<OpenArchive>;
  readonly #follow: Follow | undefined;
  #following: Following | undefined;

  /** @internal `openBuilds` holds every build whose host is still open. */
  static create(
    archive: OpenArchive,
    openBuilds: Set<OpenArchive>,
    setup: SourceSetup,
    follow?: Follow,
  ): StorageSource {
    return new StorageSource(archive, openBuilds, setup, follow);
  }

  private constructor(
    archive: OpenArchive,
    openBuilds: Set<OpenArchive>,
    setup: SourceSetup,
    follow?: Follow,
  ) {
    super(setup);
    this.#archive = archive;
    this.#openBuilds = openBuilds;
    this.#follow = follow;
    this.#adopt(archive);
  }

  get info(): StorageInfo {
    const { format, host, index } = this.#archive;
    const { encrypted, listable, contentId, baseId, signed, partial, release, id, parts } = index;
    return {
      format,
      size: host.size,
      encrypted,
      listable,
      contentId,
      baseId,
      signed,
      partial,
      release,
      id,
      parts,
      unchecked: host.isUnchecked,
    };
  }

  /** How a file is stored. Where the format records no SHA-256, the file is read for it, unless `hash` is false. */
  details(path: string, options?: ReadOptions & { hash?: true }): Promise<EntryDetails>;
  details(path: string, options: ReadOptions & { hash: false }): Promise<Omit<EntryDetails, 'hash'>>;
  async details(
    path: string,
    options: ReadOptions & { hash?: boolean } = {},
  ): Promise<Omit<EntryDetails, 'hash'> & { hash?: string }> {
    checkOptions(options, 'details');
    return (await import('./entry-details.js')).detailsOf(this, path, options);
  }

  /** For a patch: the files and folders that it deletes, in name order. */
  deletions(): string[] {
    return deletionsOf(this);
  }

  /** @internal */
  get archive(): OpenArchive {
    return this.#archive;
  }

  /** @internal While it is watched, takes up a new build without waiting for the system to report it. */
  async catchUp(): Promise<void> {
    await this.#following?.catchUp();
  }

  protected override get namesAreFixed(): boolean {
    return this.#archive.index.listable;
  }

  protected lookUp(path: string): Found | undefined {
    return this.#archive.index.lookUp(path);
  }

  protected listFolder(folder: Found): Iterable<Found> {
    return this.#archive.index.listFolder(this.#current(folder));
  }

  protected override spellingsOf(folder: Found, name: string): readonly Found[] {
    return this.#archive.index.spellingsOf(folder, name);
  }

  protected openFound(file: Found): VirtualStream {
    return this.#archive.open(this.#current(file));
  }

  protected override readFound(file: Found, options?: ReadOptions): Promise<Bytes> {
    return this.#archive.read(this.#current(file), options);
  }

  protected override readFoundSync(file: Found): Bytes {
    return this.#archive.readSync(this.#current(file));
  }

  protected override groupFound(files: readonly Found[]): Iterable<FileGroup | undefined> {
    const { batches, index } = this.#archive;
    return batches.group(files.filter((file) => (file as IndexedEntry).index === index));
  }

  protected override hashFound(file: Found, options?: ReadOptions): Promise<string> | undefined {
    return (file as IndexedEntry).index.hashOf?.(file, options);
  }

  protected override preloadFound(files: Found[], options: PreloadOptions): Promise<void> {
    return this.#archive.preloads.preload(
      files.map((file) => this.#current(file)),
      options,
    );
  }

  protected override unloadFound(files: Found[]): void {
    this.#archive.preloads.unload(files);
  }

  protected override async prefetchFound(files: Found[], options: BatchOptions): Promise<void> {
    const why = await this.#archive.data.prefetch?.(this.#rangesOf(files), options);
    if (why)
      options.onWarning?.({ message: `${labelOf(this)} cannot be prefetched. ${why}`, source: this.name });
  }

  protected override async evictFound(files: Found[]): Promise<void> {
    await remoteArchives.get(this.#archive)?.options.cache?.evict(this.#archive, files);
  }

  protected override downloadSizeFound(files: Found[]): Promise<number> | number {
    return this.#archive.data.downloadSize?.(this.#rangesOf(files)) ?? 0;
  }

  protected override madeFrom(file: Found): { source: FileSource; path: string } | undefined {
    const source = (file as IndexedEntry).index.released?.isDelta(file) && deltaBaseOf(this, file.path);
    return source ? { source, path: file.path } : undefined;
  }

  protected override standingIn(stacking: Stacking): Standing | undefined {
    return standingOf(stacking);
  }

  protected override startWatching(onError: (error: unknown) => void): () => void | Promise<void> {
    const swap = (archive: OpenArchive): void => {
      const old = this.#archive;
      this.#adopt(archive);
      this.changed();
      old.letGo().catch(onError);
    };
    const following = (this.#following = this.#follow?.(() => this.#archive, swap, onError));
    return () => {
      this.#following = undefined;
      return following?.stop();
    };
  }

  protected override async release(): Promise<void> {
    this.#openBuilds.forEach((archive) => archive.batches.startAll());
    await Promise.all([...this.#openBuilds].map((archive) => archive.data.close()));
  }

  #adopt(archive: OpenArchive): void {
    this.#archive = archive;
    this.#openBuilds.add(archive);
    const { listable, contentId, baseId, partial, released } = archive.index;
    declareListable(this, listable);
    Object.assign(lineageOf(this), { contentId, baseId, partial, computedId: undefined });
    released?.serve((path) => {
      const base = deltaBaseOf(this, path);
      return base && { size: base.stat(`/${path}`)!.size, open: () => base.open(`/${path}`) };
    });
  }

  #rangesOf(files: readonly Found[]): ByteRange[] {
    return files.flatMap((file) => this.#archive.index.rangeOf(this.#current(file)) ?? []);
  }

  /** A long job such as a pack can hold names from a build that has since been replaced. */
  #current(found: Found): Found {
    if ((found as IndexedEntry).index === this.#archive.index) return found;
    throw new VfsError('ERR_VFS_CHANGED', 'The archive was rebuilt in the meantime. Try again.');
  }
}
