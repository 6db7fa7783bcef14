import { type Bytes, type FileSource, VfsError } from '../../index.js';
import { checkOptions } from '../../lib/check-options.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import type { Sprite } from './atlas-sheets.js';
import { Atlases } from './atlases.js';
import { type Whereabouts, findUrl, whereaboutsOf } from './find-url.js';
import { FolderWatchers } from './folder-watchers.js';
import { toBitmap, toImage } from './images.js';

/** For `attach`. */
export interface AttachOptions {
  /** The URL that the source's root stands for, such as `assets/`. Default: the page's folder. */
  base?: string;
  /** Whether textures follow their files. Default: true. */
  hotReload?: boolean;
  /** Told when a changed file cannot be reloaded. The old texture stays. Default: `console.warn`. */
  onError?: (error: unknown) => void;
}

/**
 * Brings what was loaded from a file up to date. It returns what to follow from then on, or nothing if the engine
 * has let go of it. It must not itself hold what was loaded, which could then never be collected.
 */
export type Reload<T> = (loaded: T, path: string) => Promise<T | undefined>;

/** How an engine makes URLs of the paths that a game gives it. */
export interface EngineUrls {
  /** What it resolves them against. */
  page(): string;
  /** What the game has told it to put before them. */
  base?(): string | undefined;
}

/** What the entries for all engines share: a source as an engine sees it, from `attach` until it is undone. */
export class Attachment {
  readonly atlases: Atlases;
  readonly #folderWatchers: FolderWatchers;
  readonly #pageImages = new Map<string, WeakRef<Promise<HTMLImageElement | ImageBitmap>>>();
  readonly #cleanUps = new Set<() => void>();
  readonly #collected = new FinalizationRegistry<() => void>((stop) => stop());
  readonly #firstPage: string;
  #where: (Whereabouts & { engineBase: string | undefined }) | undefined;
  #isDetached = false;

  constructor(
    readonly source: FileSource,
    readonly options: AttachOptions = {},
    private readonly engine: EngineUrls = { page: () => globalThis.document?.baseURI ?? location.href },
  ) {
    if (typeof source?.readFile !== 'function')
      throw new VfsError('EINVAL', 'attach takes a FileSource first. If yours is a promise, await it.');
    checkOptions(options, 'attach');
    this.atlases = new Atlases(source);
    this.#folderWatchers = new FolderWatchers(source);
    this.#firstPage = engine.page();
  }

  /** The path of the file that a URL means, if the source has it. */
  find(url: unknown): string | undefined {
    return this.#find(url, (path) => this.#isFile(path));
  }

  /** The same, or else a path that an atlas covers, which may prove to be one of its sprites. */
  findOrSprite(url: unknown): string | undefined {
    return this.#find(url, (path) => this.atlases.covers(path) || this.#isFile(path));
  }

  /** Sprites that are cut out of a page at about the same time share its decoding. */
  pageImage({ page, stamp }: Sprite): Promise<HTMLImageElement | ImageBitmap> {
    const known = this.#pageImages.get(stamp)?.deref();
    if (known) return known;
    // A worker has no `<img>`.
    const loading = this.read(page).then<HTMLImageElement | ImageBitmap>((bytes) =>
      typeof Image === 'function'
        ? toImage(bytes, page)
        : toBitmap(bytes, page, { premultiplyAlpha: 'none' }),
    );
    this.#pageImages.set(stamp, new WeakRef(loading));
    loading.catch(() => this.#pageImages.delete(stamp));
    return loading;
  }

  /** The bytes fill their buffer, so an engine may take that. */
  async read(path: string, signal?: AbortSignal): Promise<Bytes> {
    const bytes = await (this.atlases.earlyBytes(path) ?? this.source.readFile(path, { signal }));
    return bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
  }

  /** Runs `cleanUp` on detaching. The function that it returns runs it sooner. */
  untilDetached(cleanUp: () => void): () => void {
    const once = (): void => void (this.#cleanUps.delete(once) && cleanUp());
    this.#cleanUps.add(once);
    if (this.#isDetached) once();
    return once;
  }

  /**
   * Calls `reload` after each change of the file, one call at a time, until what was loaded is collected. Call it as
   * the load starts, so that a change during the load is not missed.
   */
  follow<T extends object, Loading extends Promise<T | undefined>>(
    path: string,
    loading: Loading & Promise<T | undefined>,
    reload: Reload<T>,
  ): Loading {
    const { hotReload = true, onError = console.warn } = this.options;
    if (!hotReload) return loading;
    let current: WeakRef<T> | undefined;
    const keep = (loaded?: T): void => {
      this.#collected.unregister(stop);
      current = loaded && new WeakRef(loaded);
      if (loaded) this.#collected.register(loaded, stop, stop);
      else stop();
    };
    const refresh = async (): Promise<void> => {
      if (this.#isDetached) return;
      // An editor may remove a file before it writes the new one.
      if (!this.source.exists(path) && !(await this.atlases.find(path))) return;
      const loaded = current?.deref();
      keep(loaded && (await reload(loaded, path)));
    };
    const loads = new SerialQueue();
    const kept = loading.then(keep, () => keep());
    void loads.run(() => kept);
    const onChange = (): void => void loads.run(refresh).catch(onError);
    const folders = this.atlases.foldersOver(path);
    const stops =
      folders.length > 0
        ? folders.map((folder) => this.#folderWatchers.add(folder, { path, onChange }, onError))
        : [this.source.watch(path, onChange, { onError })];
    const stop = this.untilDetached(() => stops.forEach((end) => end()));
    return loading;
  }

  readonly detach = (): void => {
    this.#isDetached = true;
    [...this.#cleanUps].reverse().forEach((cleanUp) => cleanUp());
  };

  #find(url: unknown, accepts: (path: string) => boolean): string | undefined {
    if (typeof url !== 'string') return undefined;
    const [page, engineBase] = [this.engine.page(), this.engine.base?.()];
    // The last answer is kept, since a level asks thousands of times before its first request.
    if (this.#where?.page !== page || this.#where.engineBase !== engineBase)
      this.#where = { ...whereaboutsOf(page, this.#firstPage, this.options.base, engineBase), engineBase };
    return findUrl(this.source, url, this.#where, accepts);
  }

  #isFile(path: string): boolean {
    return this.source.stat(path)?.type === 'file';
  }
}
