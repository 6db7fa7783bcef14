import { VfsError } from '../../index.js';
import { quoted } from '../asset-error.js';
import { type AssetGraph, assetsClosed } from './asset-graph.js';
import type { Holder, Slot } from './slot.js';

/** One holder's claim on an asset. */
export interface AssetHandle<Value = unknown> extends Disposable {
  readonly path: string;
  /** The last value that loaded. Throws `ERR_VFS_CLOSED` after `release`. */
  readonly value: Value;
  /** Why the latest reload of this asset or of a dependency failed, until one succeeds. */
  readonly error: VfsError | undefined;
  /** Called with each new value, before the old one is disposed. Returns a function that stops it. */
  onReload(listener: (value: Value) => void): () => void;
  /** Called when such a reload fails, in place of the `onError` option. Returns a function that stops it. */
  onError(listener: (error: VfsError) => void): () => void;
  /** The last release disposes the asset. Releasing twice is harmless. */
  release(): void;
}

function subscribe<Listener>(listeners: Set<Listener>, listener: Listener): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Holds a path, and gives the handle once it has loaded. A failure or an abort leaves nothing held. */
export function hold(graph: AssetGraph, path: string, signal?: AbortSignal): Promise<AssetHandle> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const handle = new Handle(graph, graph.slotFor(path), () => reject(assetsClosed()));
    const fail = (error: unknown): void => {
      reject(error);
      handle.release();
    };
    const onAbort = (): void => fail(signal!.reason);
    signal?.addEventListener('abort', onAbort);
    const settle = (then: () => void): void => {
      signal?.removeEventListener('abort', onAbort);
      then();
    };
    handle.loaded.then(
      () => settle(() => resolve(handle)),
      (error) => settle(() => fail(error)),
    );
  });
}

class Handle implements AssetHandle {
  readonly path: string;
  readonly #slot: Slot;
  readonly #holder: Holder;
  readonly #onRelease: () => void;
  readonly #reloadListeners = new Set<(value: unknown) => void>();
  readonly #errorListeners = new Set<(error: VfsError) => void>();

  constructor(graph: AssetGraph, slot: Slot, onRelease: () => void) {
    const tell = <News>(listeners: Set<(news: News) => void>, news: News): boolean => {
      const isHeard = listeners.size > 0;
      for (const listener of [...listeners]) if (listeners.has(listener)) graph.guarded(() => listener(news));
      return isHeard;
    };
    this.path = slot.path;
    this.#slot = slot;
    this.#onRelease = onRelease;
    this.#holder = {
      reloaded: (value) => tell(this.#reloadListeners, value),
      failed: (error) => tell(this.#errorListeners, error),
      release: () => this.release(),
    };
    slot.holders.add(this.#holder);
  }

  get loaded(): Promise<void> {
    return this.#slot.load.done;
  }

  get value(): unknown {
    if (this.#slot.holders.has(this.#holder)) return this.#slot.load.value;
    const { path } = this;
    throw new VfsError('ERR_VFS_CLOSED', `The handle of ${quoted(path)} is released. Load it again.`, {
      path,
    });
  }

  get error(): VfsError | undefined {
    return this.#slot.findError();
  }

  onReload(listener: (value: unknown) => void): () => void {
    return subscribe(this.#reloadListeners, listener);
  }

  onError(listener: (error: VfsError) => void): () => void {
    return subscribe(this.#errorListeners, listener);
  }

  release(): void {
    if (!this.#slot.holders.delete(this.#holder)) return;
    this.#reloadListeners.clear();
    this.#errorListeners.clear();
    this.#onRelease();
    this.#slot.collect();
  }

  [Symbol.dispose](): void {
    this.release();
  }
}
