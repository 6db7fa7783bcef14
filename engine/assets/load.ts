import { VfsError, normalizePath } from '../../index.js';
import { loadFailure, quoted } from '../asset-error.js';
import { decodeText } from '../decode-text.js';
import type { AssetGraph } from './asset-graph.js';
import type { AssetFile, Loader } from './loader.js';
import { PathWatch } from './path-watch.js';
import type { Slot } from './slot.js';

/** One run of a loader on one stored file, and the value that came of it. */
export class Load {
  /** Settles when the loader has. */
  readonly done: Promise<void>;
  value: unknown;
  isOutdated = false;
  /** The paths that show this load, or wait to. */
  readonly slots = new Set<Slot>();
  /** The paths that the loader asked for. */
  readonly dependencies = new Set<Slot>();
  /** Loads whose values were made from this one. They keep it alive even once a reload has replaced it. */
  private readonly users = new Set<Load>();
  private readonly used = new Set<Load>();
  private readonly watched = new Map<string, PathWatch>();
  private readonly controller = new AbortController();
  private state: 'running' | 'loaded' | 'failed' = 'running';

  constructor(
    private readonly graph: AssetGraph,
    readonly path: string,
    readonly identity: string | undefined,
    private readonly loader: Loader,
  ) {
    // The loader starts a moment later, so that it finds itself in the graph if it asks for its own file.
    this.done = Promise.resolve().then(() => this.run());
    this.done.catch(() => {});
  }

  /** Follows a path whose content went into the value. */
  watch(path: string, running?: PathWatch): void {
    if (this.slots.size === 0 || this.watched.has(path)) return;
    this.watched.set(path, (running ?? new PathWatch(this.graph, path)).add(this));
  }

  unwatch(path: string): void {
    this.watched.get(path)?.delete(this);
    this.watched.delete(path);
  }

  /** A load that no path shows is never reloaded, so it follows nothing. Its value goes with its last user. */
  collect(): void {
    if (this.slots.size > 0 || this.controller.signal.aborted) return;
    this.graph.unshare(this);
    [...this.watched.keys()].forEach((path) => this.unwatch(path));
    [...this.dependencies].forEach((slot) => this.letGo(slot));
    if ((this.users.size > 0 && this.state !== 'running') || this.controller.signal.aborted) return;
    this.controller.abort();
    if (this.state !== 'running') this.dispose();
  }

  /** The paths by which this load leads to one that `isGoal` accepts, if it does. */
  chainTo(isGoal: (slot: Slot) => boolean, seen = new Set<Load>()): string[] | undefined {
    if (seen.has(this)) return undefined;
    seen.add(this);
    for (const slot of this.dependencies) {
      const rest = slot.chainTo(isGoal, seen);
      if (rest) return [slot.path, ...rest];
    }
    return undefined;
  }

  private async run(): Promise<void> {
    const { signal } = this.controller;
    try {
      signal.throwIfAborted();
      this.value = await this.loader.load(this.file());
      this.state = 'loaded';
    } catch (error) {
      this.state = 'failed';
      this.graph.unshare(this);
      for (const slot of this.dependencies) this.watchAllOf(slot.load);
      throw loadFailure(this.path, error);
    } finally {
      if (signal.aborted || this.state === 'failed') this.dispose();
    }
  }

  private file(): AssetFile {
    const { source, limits } = this.graph;
    const { signal } = this.controller;
    const bytes: AssetFile['bytes'] = async (path = this.path) => {
      this.watch(normalizePath(path));
      return source.readFile(path, { signal });
    };
    return {
      path: this.path,
      signal,
      source,
      limits,
      bytes,
      text: async (path) => decodeText(await bytes(path)),
      load: (path) => this.depend(path) as Promise<never>,
      resolve: (relative) =>
        normalizePath(/^([/\\]|[^/\\]*:)/.test(relative) ? relative : `${this.path}/../${relative}`),
      watch: (path) => this.watch(normalizePath(path)),
    };
  }

  private async depend(path: string): Promise<unknown> {
    this.assertWanted();
    const slot = this.graph.slotFor(path);
    this.refuseCycle(slot);
    this.dependencies.add(slot);
    slot.dependents.add(this);
    const { load } = slot;
    this.used.add(load);
    load.users.add(this);
    try {
      await load.done;
    } catch (error) {
      // The loader may carry on without it, and should run again once the dependency is mended.
      this.watchAllOf(load);
      this.letGo(slot);
      throw error;
    }
    this.assertWanted();
    return load.value;
  }

  private assertWanted(): void {
    this.controller.signal.throwIfAborted();
    if (this.state !== 'failed' && this.slots.size > 0) return;
    throw new VfsError('ERR_VFS_CLOSED', `This load of ${quoted(this.path)} is over, and can load no more.`);
  }

  private refuseCycle(slot: Slot): void {
    const isThis = (other: Slot): boolean =>
      this.slots.has(other) || (this.identity !== undefined && other.load.identity === this.identity);
    const rest = slot.chainTo(isThis);
    if (!rest) return;
    const chain = rest.length > 0 ? [slot.path, ...rest, slot.path] : [this.path, slot.path];
    chain.forEach((path) => this.watch(path));
    slot.collect();
    throw new VfsError(
      'ERR_VFS_CYCLE',
      `Assets depend on each other in a cycle: ${chain.map(quoted).join(' -> ')}. Remove one of these links.`,
      { path: this.path },
    );
  }

  /** A failure holds no assets, but must still hear of a change to any file that had a part in it. */
  private watchAllOf(other: Load, seen = new Set<Load>()): void {
    if (seen.has(other)) return;
    seen.add(other);
    for (const [path, running] of other.watched) this.watch(path, running);
    if (other.isOutdated && other.state === 'failed') this.graph.outdate(this);
    for (const slot of other.dependencies) this.watchAllOf(slot.load, seen);
  }

  private letGo(slot: Slot): void {
    this.dependencies.delete(slot);
    slot.dependents.delete(this);
    slot.collect();
  }

  private dispose(): void {
    if (this.state === 'loaded') this.graph.guarded(() => this.loader.dispose?.(this.value));
    this.value = undefined;
    [...this.dependencies].forEach((slot) => this.letGo(slot));
    for (const load of this.used) {
      load.users.delete(this);
      load.collect();
    }
    this.used.clear();
  }
}
