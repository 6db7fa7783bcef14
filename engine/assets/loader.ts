// What a loader is, and which one a path gets.
import { type Bytes, type FileSource, type Limits, VfsError, pathKey } from '../../index.js';
import { quoted } from '../asset-error.js';
import type { AssetValue } from './asset-types.js';

/**
 * The file that a loader is asked to load. Whatever it reads or loads through this reloads it on a change.
 * @sealed
 */
export interface AssetFile {
  /** As its first asker spelled it. */
  readonly path: string;
  /** Aborted once nobody wants the result. */
  readonly signal: AbortSignal;
  /** Reads made on it directly are not followed, unless they are named to `watch`. */
  readonly source: FileSource;
  /** As they were given to `new Assets`. */
  readonly limits?: Partial<Limits>;
  /** This file, or another. */
  bytes(path?: string): Promise<Bytes>;
  /** The same, decoded however an editor saved it. Lines end with `\n`. */
  text(path?: string): Promise<string>;
  /** Loads a dependency. Its value is not disposed before this asset's is. */
  load<Value = never, Path extends string = string>(path: Path): Promise<AssetValue<Value, Path>>;
  /** A path that is relative to this file. One that starts with a slash or a defined name stays as it is. */
  resolve(relative: string): string;
  /** Reloads this asset when a file, or anything in a folder, changes. It need not exist yet. */
  watch(path: string): void;
}

/** Turns files into values. */
export interface Loader<Value = unknown> {
  /** Such as `.mesh.lua`, in any letter case. The longest that matches wins, and `''` matches every file. */
  readonly endings: readonly string[];
  load(file: AssetFile): Value | Promise<Value>;
  /** Called once for each value: after its last release, or after a reload has replaced it. */
  dispose?(value: Value): void;
}

/** Loaders by ending. Of two with the same ending, the earlier wins. */
export class LoaderSet {
  private readonly longestFirst: { ending: string; loader: Loader }[];

  constructor(loaders: readonly Loader[]) {
    if (!loaders.every((loader) => Array.isArray(loader?.endings) && typeof loader.load === 'function')) {
      throw new VfsError('EINVAL', 'A loader needs a list of endings and a load() method.');
    }
    this.longestFirst = loaders
      .flatMap((loader) => loader.endings.map((ending) => ({ ending: foldEnding(ending), loader })))
      .sort((a, b) => b.ending.length - a.ending.length);
  }

  for(path: string): Loader {
    const key = pathKey(path);
    const match = this.longestFirst.find(({ ending }) => key.endsWith(ending));
    if (match) return match.loader;
    const known = [...new Set(this.longestFirst.map(({ ending }) => ending))].sort().join(' ');
    const needed = key.endsWith('.lua') ? 'luaLoader({ fengari })' : 'one';
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      `No loader takes ${quoted(path)}. Give ${needed} in the "loaders" option. These endings have one: ${known}`,
      { path },
    );
  }
}

/** An ending is no path by itself, so it is folded as the end of one. */
function foldEnding(ending: string): string {
  return pathKey(`_${ending}`).slice(1);
}
