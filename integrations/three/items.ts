import { Cache, type LoadingManager } from 'three';

/** A load that has begun. `early` is its result, if that exists before it is filled, as an `<img>` does. */
interface Started<T> {
  loading: Promise<T>;
  early?: T;
}

/** Keeps a manager's count, its callbacks and the `Cache` as the loaders of three.js do. */
export class Items {
  /** Loads that will end in the `Cache`, by their key there. */
  readonly #pending = new Map<string, Started<unknown>>();
  /** Whether the item that a manager is being told of is one of these. */
  isStarting = false;

  load<T>(
    manager: LoadingManager,
    kind: 'file' | 'image' | 'image-bitmap',
    url: string,
    start: () => Started<T>,
    onLoad?: (result: T) => void,
    onError?: (error: unknown) => void,
  ): T | undefined {
    const { loading, early } = Cache.enabled ? this.#share(`${kind}:${url}`, start) : start();
    this.#start(manager, url);
    const fail = (error: unknown): void => {
      // A failed request leaves a line in the console too.
      (onError ?? console.error)(error);
      manager.itemError(url);
    };
    void loading.then(onLoad, fail).finally(() => manager.itemEnd(url));
    return early;
  }

  /** Counts as an item until a check has passed and `request` has started the real one. */
  check(
    manager: LoadingManager,
    url: string,
    checking: Promise<void>,
    request: () => unknown,
    onError: (error: unknown) => void,
  ): void {
    this.#start(manager, url);
    const fail = (error: unknown): void => (onError(error), manager.itemError(url));
    void checking.then(request, fail).finally(() => manager.itemEnd(url));
  }

  #start(manager: LoadingManager, url: string): void {
    this.isStarting = true;
    try {
      manager.itemStart(url);
    } finally {
      this.isStarting = false;
    }
  }

  #share<T>(key: string, start: () => Started<T>): Started<T> {
    const cached = Cache.get(key) as T | undefined;
    if (cached !== undefined) return { loading: Promise.resolve(cached), early: cached };
    if (!this.#pending.has(key)) {
      const started = start();
      const end = (): void => void this.#pending.delete(key);
      this.#pending.set(key, started);
      void started.loading.then((result) => (Cache.add(key, result), end()), end);
    }
    return this.#pending.get(key) as Started<T>;
  }
}
