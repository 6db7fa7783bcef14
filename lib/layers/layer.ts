import { explain, quote } from '../errors.js';
import { type Found, ROOT } from '../found.js';
import { compareText, isReachableName, joinPath, nameOf, partsOf, pathWithin } from '../paths/path.js';
import type { SourceCore } from './source-core.js';

/** What one layer has at a path. */
export interface Place {
  readonly layer: Layer;
  /** As the stack's reader sees it, in the stored spelling. */
  readonly path: string;
  /** Also `deleted` below a mark or a file, both of which hide what lower layers have there. */
  readonly type: Found['type'];
  /** Absent for a folder that only leads to a mount point. */
  readonly found: Found | undefined;
}

/** A place in a listing. */
export interface Child extends Place {
  readonly name: string;
}

/** Whether a path of the source shows through. */
export type PathFilter = (path: string, type: Found['type']) => boolean;

/** Among spellings of one path: the exact one, then one whose own name is exact, then a fixed order. */
function preferring(path: string): (a: Found, b: Found) => number {
  const rank = (found: Found): number =>
    found.path === path ? 0 : nameOf(found.path) === nameOf(path) ? 1 : 2;
  return (a, b) => rank(a) - rank(b) || compareText(a.path, b.path);
}

/** The driver through which a layer's files are read. */
export function readerOf({ core, refusal }: Layer): SourceCore['driver'] {
  if (refusal) throw refusal;
  return core.driver;
}

/** Whether the file is no longer as its source remembered it. The source then knows better, and has said so. */
export function hasMovedOn({ type, layer, found }: Place): boolean {
  return type === 'file' && layer.core.driver.recheckFound?.(found!) === true;
}

/** One innermost source as a stack sees it: its folder `root` appears at `at`. Immutable. */
export class Layer {
  constructor(
    readonly core: SourceCore,
    readonly at = '',
    private readonly root = '',
    readonly accepts?: PathFilter,
    /** The plain path of the view's root, when the view is a defined path. */
    readonly origin = '',
    /** Why none of its files may be read. */
    readonly refusal?: Error,
  ) {}

  /** The same layer, moved into a folder. */
  under(folder: string): Layer {
    return new Layer(this.core, joinPath(folder, this.at), this.root, this.accepts, '', this.refusal);
  }

  /** The same layer with a folder as the new root, or `undefined` if it cannot have anything there. */
  within(folder: string): Layer | undefined {
    const root = this.toSource(folder);
    if (root !== undefined) return new Layer(this.core, '', root, this.accepts, folder, this.refusal);
    const at = pathWithin(folder, this.at);
    return at === undefined
      ? undefined
      : new Layer(this.core, at, this.root, this.accepts, folder, this.refusal);
  }

  /** The same layer, showing only the paths that pass. */
  confined(filter: PathFilter): Layer {
    const accepts: PathFilter = (path, type) =>
      (this.accepts?.(path, type) ?? true) &&
      (pathWithin(this.root, path) ? filter(this.toView(path), type) : true);
    return new Layer(this.core, this.at, this.root, accepts, '', this.refusal);
  }

  /** The same layer, of which every read fails. */
  refusing(error: Error): Layer {
    return new Layer(this.core, this.at, this.root, this.accepts, this.origin, error);
  }

  /** What shows of the source, at the source's own paths. */
  unmounted(): Layer {
    return new Layer(this.core, '', '', this.accepts, '', this.refusal);
  }

  /** The source's own path for a path of the view, if that lies below the mount point. */
  toSource(path: string): string | undefined {
    const rest = pathWithin(this.at, path);
    return rest === undefined ? undefined : joinPath(this.root, rest);
  }

  /** Paths that are not below `root` map to the mount point. */
  toView(sourcePath: string): string {
    return joinPath(this.at, pathWithin(this.root, sourcePath) ?? '');
  }

  /** Whether a file written at this path would show through. */
  covers(path: string): boolean {
    const sourcePath = this.toSource(path);
    return sourcePath !== undefined && (this.accepts?.(sourcePath, 'file') ?? true);
  }

  /** The layer's answer for a path. `undefined` leaves it to the layers below. */
  find(path: string): Place | undefined {
    if (this.core.released) throw this.core.closedError();
    const sourcePath = this.toSource(path);
    const exact = sourcePath === undefined ? undefined : this.#lookUp(sourcePath);
    return exact && this.#shows(exact) ? this.#placeOf(exact) : this.findAll(path)[0];
  }

  /** Every spelling of the path, best first; or else the mark or file that it lies under. */
  findAll(path: string): Place[] {
    if (this.core.released) throw this.core.closedError();
    const sourcePath = this.toSource(path);
    if (sourcePath === undefined) {
      return pathWithin(path, this.at) === undefined ? [] : [this.#towardsMountPoint(partsOf(path).length)];
    }
    const { matches, rest } = this.#descend(sourcePath);
    if (rest === '') return matches.sort(preferring(sourcePath)).map((found) => this.#placeOf(found));
    if (matches.some((found) => found.type === 'directory')) return [];
    return [{ layer: this, path, type: 'deleted', found: matches[0] }];
  }

  /** The source's path for a file to be written: spelled like the file or the folders that are there already. */
  spellForWriting(path: string): string {
    const sourcePath = this.toSource(path)!;
    const { matches, rest } = this.#descend(sourcePath);
    const existing = sourcePath.slice(
      0,
      Math.max(0, sourcePath.length - rest.length - (rest === '' ? 0 : 1)),
    );
    const usable = matches.filter((found) => rest === '' || found.type === 'directory');
    // Below a file, its spelling has the source refuse the write, where another would make a folder beside it.
    return joinPath((usable.sort(preferring(existing))[0] ?? matches[0]).path, rest);
  }

  /** What lies in one of this layer's folders, in no order. Names that no path reaches come as `skipped`. */
  children(folder: Place): Child[] {
    if (!folder.found) {
      const depth = partsOf(folder.path).length + 1;
      const places = this.findAll(partsOf(this.at).slice(0, depth).join('/'));
      return places.map((place) => ({ ...place, name: nameOf(place.path) }));
    }
    const places: Child[] = [];
    const isInPlace = folder.path === folder.found.path;
    for (const found of this.#listFolder(folder.found)) {
      if (this.accepts && !this.accepts(found.path, found.type)) continue;
      const name = nameOf(found.path);
      const type = isReachableName(name) ? found.type : 'skipped';
      places.push({
        layer: this,
        path: isInPlace ? found.path : joinPath(folder.path, name),
        type,
        found,
        name,
      });
    }
    return places;
  }

  /** Walks down from the source's root in every spelling, as far as anything matches. */
  #descend(sourcePath: string): { matches: Found[]; rest: string } {
    const parts = partsOf(sourcePath);
    let matches = [this.#lookUp('') ?? ROOT];
    let depth = 0;
    for (; depth < parts.length; depth++) {
      const next: Found[] = [];
      for (const folder of matches) {
        if (folder.type !== 'directory') continue;
        for (const found of this.#spellingsOf(folder, parts[depth])) if (this.#shows(found)) next.push(found);
      }
      if (next.length === 0) break;
      matches = next;
    }
    return { matches, rest: parts.slice(depth).join('/') };
  }

  #lookUp(sourcePath: string): Found | undefined {
    try {
      return this.core.driver.lookUp(sourcePath);
    } catch (error) {
      throw this.#failure('look up', sourcePath, error);
    }
  }

  #spellingsOf(folder: Found, name: string): readonly Found[] {
    try {
      return this.core.driver.spellingsOf(folder, name);
    } catch (error) {
      throw this.#failure('look up', joinPath(folder.path, name), error);
    }
  }

  #listFolder(folder: Found): Found[] {
    try {
      return [...this.core.driver.listFolder(folder)];
    } catch (error) {
      throw this.#failure('list', folder.path, error);
    }
  }

  #failure(verb: string, path: string, error: unknown): unknown {
    const what = path === '' ? 'the root' : quote(path);
    return explain(error, `Cannot ${verb} ${what} in ${this.core.label}`, { path, source: this.core.name });
  }

  #shows(found: Found): boolean {
    return found.type !== 'skipped' && (this.accepts?.(found.path, found.type) ?? true);
  }

  #placeOf(found: Found): Place {
    return { layer: this, path: this.toView(found.path), type: found.type, found };
  }

  #towardsMountPoint(depth: number): Place {
    return {
      layer: this,
      path: partsOf(this.at).slice(0, depth).join('/'),
      type: 'directory',
      found: undefined,
    };
  }
}
