import type { FileSource, Limits } from '../../index.js';
import { checkOptions } from '../../lib/check-options.js';
import { resolveLimits } from '../../lib/limits.js';
import { assertSource } from '../assert-source.js';
import { iniLoader } from '../loaders/ini.js';
import { jsonLoader } from '../loaders/json.js';
import { audioLoader, imageLoader } from '../loaders/media.js';
import { meshLoader } from '../loaders/mesh.js';
import { textLoader } from '../loaders/text.js';
import { voxelLoader } from '../loaders/voxels.js';
import { AssetGraph } from './asset-graph.js';
import type { AssetValue } from './asset-types.js';
import { type AssetGroup, type GroupOptions, type GroupPaths, holdGroup } from './group.js';
import { type AssetHandle, hold } from './handle.js';
import { type Loader, LoaderSet } from './loader.js';

/** For `new Assets`. */
export interface AssetsOptions {
  /** One that has a built-in loader's ending replaces it. */
  loaders?: readonly Loader[];
  /** Default: true. False watches nothing. */
  hotReload?: boolean;
  /** Gets failed reloads that no handle listens for, and what listeners and `dispose` throw. Default: `console.warn`. */
  onError?: (error: unknown) => void;
  /** Changes to the limits on what the built-in loaders parse. */
  limits?: Partial<Limits>;
}

/** Loads the files of a source as values: each once, for as long as anyone holds it, and again when it changes. */
export class Assets {
  readonly #graph: AssetGraph;

  constructor(source: FileSource, options: AssetsOptions = {}) {
    assertSource(source, 'new Assets');
    checkOptions(options, 'new Assets');
    const { loaders = [], hotReload = true, onError = (error) => console.warn(error) } = options;
    const builtIns = [textLoader, jsonLoader, iniLoader, meshLoader, voxelLoader, imageLoader, audioLoader];
    this.#graph = new AssetGraph(
      source,
      new LoaderSet([...loaders, ...builtIns]),
      hotReload,
      onError,
      resolveLimits(options.limits),
    );
  }

  /** The value's type comes from the path's ending, unless one is named. An abort cancels only this caller's claim. */
  async load<Value = never, Path extends string = string>(
    path: Path,
    options: { signal?: AbortSignal } = {},
  ): Promise<AssetHandle<AssetValue<Value, Path>>> {
    checkOptions(options, 'load');
    return hold(this.#graph, path, options.signal) as Promise<never>;
  }

  /** Loads all of the paths together or, after a failure or an abort, holds none of them. */
  async loadGroup<const Paths extends GroupPaths>(
    paths: Paths,
    options: GroupOptions = {},
  ): Promise<AssetGroup<Paths>> {
    checkOptions(options, 'loadGroup');
    return holdGroup(this.#graph, paths, options) as Promise<never>;
  }

  /** Releases every handle and cancels every load. The source stays open. */
  close(): void {
    this.#graph.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
