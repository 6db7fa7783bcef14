import { VfsError, quote } from '../errors.js';
import type { FileSource } from '../file-source.js';
import { fold } from '../paths/fold.js';
import type { EachWatched, ReadEvent } from '../source-values.js';
import { closed } from '../streams/virtual-stream.js';
import { definedLayers } from './defined-paths.js';
import type { Driver } from './driver.js';
import { LayerStack } from './layer-stack.js';
import { Layer } from './layer.js';
import type { Mount } from './mount.js';
import { type Settled, settle } from './standings.js';
import type { ReadSupervisor } from './supervisor.js';
import { WatchedPaths } from './watched-paths.js';
import { WriteQueue } from './write-queue.js';
import type { writeBeforeLeaving } from './writing-ahead.js';

/** What a source tells those who mount or watch it. */
export type Notice =
  /** Something at or below `path` of `core` may differ. With `reshaped`, whatever was worked out from it is stale. */
  { type: 'change'; core: SourceCore; path: string; reshaped: boolean } | { type: 'error'; error: unknown };

/** The state behind one `FileSource`, kept apart so that none of it meets the members of a subclass. */
export class SourceCore {
  name = '';
  /** A default name may be changed to make it unique. */
  hasDefaultName = true;
  /** Where the bytes are, for messages. */
  location: string | undefined;
  writable = false;
  /** False for an archive that stores no names. */
  listable = true;
  /** Winner first. Present in a `Vfs` alone, which has no files of its own. */
  mounts: Mount[] | undefined;
  /** The `Vfs`s that it is mounted in. */
  owners: Set<SourceCore> | undefined;
  /** The `Type` under which a configuration has it. */
  declare declaredType?: string;
  /** For a source whose files outlast a page: takes over a `writeFile` that is made as the page closes. */
  declare writeBeforeLeaving?: typeof writeBeforeLeaving;
  /** By folded name. */
  readonly definitions = new Map<string, { name: string; folder: string }>();
  readonly listeners = new Set<(notice: Notice) => void>();
  readonly readListeners = new Set<(event: ReadEvent) => void>();
  supervisor: ReadSupervisor | undefined;
  readonly watched = new WatchedPaths();
  readonly writes = new WriteQueue();
  /** Run when closing begins. */
  readonly cleanUps = new Set<() => void | Promise<void>>();
  /** Set once `close()` is called: no new work is taken. */
  closing: Promise<void> | undefined;
  /** Set once pending writes have landed: no work at all is done. */
  released = false;
  /** How often `announceChange` was called. */
  changes = 0;

  #plainStack: LayerStack | undefined;
  #standings: Settled['standings'] | undefined;
  #reshapes = 0;
  readonly #definedStacks = new Map<string, LayerStack>();
  readonly #unfollows: (() => void)[] = [];
  #hasBegun = false;
  #stopWatching: (() => void | Promise<void>) | undefined;
  #stopping: Promise<unknown> | undefined;

  constructor(
    readonly source: FileSource,
    readonly driver: Driver,
  ) {}

  /** As in `"Base" (base.jpak)`. */
  get label(): string {
    const { name, location } = this;
    return location === undefined || location === name
      ? quote(name)
      : `${quote(name)} (${quote(location).slice(1, -1)})`;
  }

  /** The innermost sources, as plain paths see them. */
  get stack(): LayerStack {
    return this.#plainStack ?? this.#settle();
  }

  /** What was said of the layers of `stack`. */
  get standings(): Settled['standings'] {
    if (!this.#plainStack) this.#settle();
    return this.#standings!;
  }

  /** The innermost sources as a defined path sees them, or `undefined` if nothing defines the name. */
  definedStack(name: string): LayerStack | undefined {
    const key = fold(name);
    if (!this.#definedStacks.has(key)) {
      const layers = definedLayers(this, key);
      if (layers) this.#definedStacks.set(key, new LayerStack(layers));
    }
    return this.#definedStacks.get(key);
  }

  /** This source and all that are mounted in it, at any depth. */
  family(): SourceCore[] {
    return [this, ...(this.mounts ?? []).flatMap((mount) => mount.core.family())];
  }

  assertOpen(): void {
    if (this.closing) throw this.closedError();
  }

  closedError(): VfsError {
    return new VfsError('ERR_VFS_CLOSED', closed(`The source ${this.label}`).message, { source: this.name });
  }

  announce(notice: Notice): void {
    if (notice.type === 'change' && notice.reshaped) {
      this.#reshapes++;
      this.#plainStack = undefined;
      this.#definedStacks.clear();
    }
    for (const listener of [...this.listeners]) listener(notice);
  }

  /** Announces that something at or below one of the source's own paths may differ. */
  announceChange(path: string): void {
    this.changes++;
    // An archive that is rebuilt without names had fixed ones until now.
    const reshaped = this.driver.namesAreFixed || this.#plainStack?.live.length === 0;
    this.announce({ type: 'change', core: this, path, reshaped });
  }

  /** Announces a change of mounts or definitions. */
  reshape(): void {
    this.announce({ type: 'change', core: this, path: '', reshaped: true });
  }

  get isWatched(): boolean {
    return !this.watched.isEmpty;
  }

  /** Asks for outside changes at or below a path, until the returned function runs. The source watches while anyone asks. */
  addWatcher(path: string | undefined): () => void {
    // A Vfs begins before what is mounted in it, so that mods can share the watcher of their folder.
    if (!this.#hasBegun && !this.closing) this.#beginWatching();
    const remove = this.watched.add(path);
    return () => {
      remove();
      if (!this.isWatched) this.#endWatching();
    };
  }

  close(): Promise<void> {
    return (this.closing ??= this.#shutDown());
  }

  #settle(): LayerStack {
    const reshapes = this.#reshapes;
    const { layers, standings } = this.mounts
      ? settle(this)
      : { layers: [new Layer(this)], standings: new Map() };
    // A source that is asked may change its own mounts in answer.
    if (reshapes !== this.#reshapes) return this.stack;
    this.#standings = standings;
    return (this.#plainStack = new LayerStack(layers));
  }

  #beginWatching(): void {
    this.#hasBegun = true;
    const onError = (error: unknown): void => this.announce({ type: 'error', error });
    const eachWatched: EachWatched = (start) =>
      void this.#unfollows.push(this.watched.follow((path) => (path === undefined ? () => {} : start(path))));
    this.#stopWatching = this.driver.startWatching?.(onError, eachWatched);
  }

  #endWatching(): void {
    this.#hasBegun = false;
    this.#unfollows.splice(0).forEach((unfollow) => unfollow());
    this.#stopping = Promise.allSettled([this.#stopping, this.#stopWatching?.()]);
    this.#stopWatching = undefined;
  }

  async #shutDown(): Promise<void> {
    const cleanUps = [...this.cleanUps].map((cleanUp) => cleanUp());
    this.#endWatching();
    await Promise.allSettled([...cleanUps, this.#stopping, this.writes.idle()]);
    this.released = true;
    await this.driver.release?.();
  }
}
