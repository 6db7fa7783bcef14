import { type Progress, VfsError } from '../../index.js';
import type { AssetGraph } from './asset-graph.js';
import type { AssetValue } from './asset-types.js';
import { type AssetHandle, hold } from './handle.js';

/** A list of paths, or a record of them by any names. */
export type GroupPaths = readonly string[] | Readonly<Record<string, string>>;

/** `loaded` and `total` count the bytes of the group's own files, without their dependencies. */
export interface GroupProgress extends Progress {
  assetsLoaded: number;
  assetsTotal: number;
}

/** For `loadGroup`. */
export interface GroupOptions {
  signal?: AbortSignal;
  /** Called once at the start, and then after each asset. */
  onProgress?: (progress: GroupProgress) => void;
}

/** Assets that are held and released together. */
export interface AssetGroup<Paths extends GroupPaths = GroupPaths> extends Disposable {
  /** In the shape in which the paths were given. */
  readonly handles: { readonly [Key in keyof Paths]: AssetHandle<AssetValue<never, Paths[Key] & string>> };
  release(): void;
}

/** Loads all of the paths or, after a failure or an abort, holds none of them. */
export async function holdGroup(
  graph: AssetGraph,
  paths: GroupPaths,
  { signal, onProgress }: GroupOptions,
): Promise<AssetGroup> {
  // A Set, a Map or a promise has no values of its own, and would pass for an empty group.
  if (!/^\[object (Array|Object|Module)\]$/.test(Object.prototype.toString.call(paths))) {
    throw new VfsError('EINVAL', 'A group is an array of paths, or a plain object of them.');
  }
  signal?.throwIfAborted();
  const list: string[] = Object.values(paths);
  const sizes = list.map((path) => graph.source.stat(path)?.size ?? 0);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const progress = { loaded: 0, total, assetsLoaded: 0, assetsTotal: list.length };
  const held: AssetHandle[] = [];
  const release = (): void => held.forEach((handle) => handle.release());
  // One signal each: Node warns of a leak when a signal has more than ten listeners.
  const controllers = list.map(() => new AbortController());
  const abort = (): void => controllers.forEach((controller) => controller.abort(signal?.reason));

  const holdOne = async (path: string, index: number): Promise<void> => {
    const own = controllers[index].signal;
    held[index] = await hold(graph, path, own);
    if (own.aborted) held[index].release();
    own.throwIfAborted();
    progress.loaded += sizes[index];
    progress.assetsLoaded++;
    onProgress?.({ ...progress, path });
  };

  signal?.addEventListener('abort', abort);
  try {
    onProgress?.({ ...progress });
    await Promise.all(list.map(holdOne));
    signal?.throwIfAborted();
  } catch (error) {
    abort();
    release();
    throw error;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
  const handles = Array.isArray(paths)
    ? held
    : Object.fromEntries(Object.keys(paths).map((name, index) => [name, held[index]]));
  return { handles, release, [Symbol.dispose]: release };
}
