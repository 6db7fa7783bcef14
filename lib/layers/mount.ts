import type { MountOptions } from '../mount-options.js';
import { Glob } from '../paths/glob.js';
import { cleanPath, joinPath, pathWithin } from '../paths/path.js';
import type { Layer, PathFilter } from './layer.js';
import type { Notice, SourceCore } from './source-core.js';

/** In how many `Vfs`s each source is known by name. */
const uses = /* @__PURE__ */ new WeakMap<SourceCore, number>();

/** The filter for a pair of glob lists, or `undefined` if they let everything pass. */
function confinement({ include, exclude = [], limits }: MountOptions): PathFilter | undefined {
  if (include === undefined && exclude.length === 0) return undefined;
  const included = include === undefined ? undefined : new Glob(include, { limits });
  const excluded = new Glob(exclude, { limits });
  return (path, type) =>
    !excluded.covers(path) &&
    (!included || included.covers(path) || (type === 'directory' && included.reachesInto(path)));
}

/** One source in one `Vfs`. */
export class Mount {
  /** The source's name in this `Vfs`, where that is not its own. */
  alias: string | undefined;
  #isCounted = false;
  #unfollow: (() => void) | undefined;
  readonly #at: string;
  readonly #from: string;
  readonly #filter: PathFilter | undefined;
  readonly #forward = (notice: Notice): void => this.owner.announce(notice);

  constructor(
    private readonly owner: SourceCore,
    readonly core: SourceCore,
    readonly options: MountOptions,
  ) {
    this.alias = options.name;
    this.#at = cleanPath(options.at ?? '');
    this.#from = cleanPath(options.from ?? '');
    this.#filter = confinement(options);
  }

  /** One of the source's layers as the `Vfs` sees it, unless none of it shows. */
  place(layer: Layer): Layer | undefined {
    const rooted = layer.within(this.#from);
    const shown = this.#filter ? rooted?.confined(this.#filter) : rooted;
    if (!shown || !this.options.sift) return shown?.under(this.#at);
    const admits = this.options.sift(layer.core.source);
    return (
      admits && shown.confined((path, type) => admits(path, type, shown.toSource(path)!)).under(this.#at)
    );
  }

  /** Where a folder of the source lies in the `Vfs`, unless it is outside what is mounted. */
  locate(folder: string): string | undefined {
    const rest = pathWithin(this.#from, folder);
    return rest === undefined ? undefined : joinPath(this.#at, rest);
  }

  /** Renames the source, but only here if another `Vfs` knows it by its present name. */
  rename(name: string): void {
    const isShared = (uses.get(this.core) ?? 0) > Number(this.#isCounted);
    this.alias = isShared ? name : undefined;
    if (!isShared) this.core.name = name;
  }

  /** Starts passing the source's notices up, and the watched paths down. */
  attach(): void {
    this.#isCounted = !this.options.anonymous && this.options.name === undefined;
    if (this.#isCounted) uses.set(this.core, (uses.get(this.core) ?? 0) + 1);
    (this.core.owners ??= new Set()).add(this.owner);
    this.core.listeners.add(this.#forward);
    this.#unfollow = this.owner.watched.follow((path) => this.#watch(path));
  }

  detach(): void {
    if (this.#isCounted) uses.set(this.core, uses.get(this.core)! - 1);
    // `replace` may have put the same source back.
    if (!this.owner.mounts!.some(({ core }) => core === this.core)) this.core.owners!.delete(this.owner);
    this.core.listeners.delete(this.#forward);
    this.#unfollow?.();
  }

  #watch(path: string | undefined): () => void {
    const rest =
      path === undefined
        ? undefined
        : pathWithin(path, this.#at) === undefined
          ? pathWithin(this.#at, path)
          : '';
    return this.core.addWatcher(rest === undefined ? undefined : joinPath(this.#from, rest));
  }
}
