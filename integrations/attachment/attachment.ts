import { type Bytes, type FileSource, VfsError } from '../../index.js';
import { checkOptions } from '../../lib/check-options.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { findUrl } from './find-url.js';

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

/** What the entries for all engines share: a source as an engine sees it, from `attach` until it is undone. */
export class Attachment {
  readonly #cleanUps = new Set<() => void>();
  readonly #collected = new FinalizationRegistry<() => void>((stop) => stop());
  #isDetached = false;

  constructor(
    readonly source: FileSource,
    readonly options: AttachOptions = {},
  ) {
    if (typeof source?.readFile !== 'function')
      throw new VfsError('EINVAL', 'attach takes a FileSource first. If yours is a promise, await it.');
    checkOptions(options, 'attach');
  }

  /** The path of the file that a URL means, if the source has it. */
  find(url: unknown, page = globalThis.document?.baseURI ?? location.href): string | undefined {
    return typeof url === 'string' ? findUrl(this.source, url, page, this.options.base) : undefined;
  }

  /** The bytes fill their buffer, so an engine may take that. */
  async read(path: string, signal?: AbortSignal): Promise<Bytes> {
    const bytes = await this.source.readFile(path, { signal });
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
  follow<T extends object>(path: string, loading: Promise<T>, reload: Reload<T>): Promise<T> {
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
      const loaded = current?.deref();
      // An editor may remove a file before it writes the new one.
      if (!this.#isDetached && this.source.exists(path)) keep(loaded && (await reload(loaded, path)));
    };
    const loads = new SerialQueue();
    const kept = loading.then(keep, () => keep());
    void loads.run(() => kept);
    const onChange = (): void => void loads.run(refresh).catch(onError);
    const stop = this.untilDetached(this.source.watch(path, onChange, { onError }));
    return loading;
  }

  readonly detach = (): void => {
    this.#isDetached = true;
    [...this.#cleanUps].reverse().forEach((cleanUp) => cleanUp());
  };
}
