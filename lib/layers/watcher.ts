import { VfsError } from '../errors.js';
import { fold } from '../paths/fold.js';
import { joinPath, parsePath, pathWithin } from '../paths/path.js';
import type { WatchEvent, WatchOptions } from '../source-values.js';
import { Debounce } from '../tasks/debounce.js';
import type { Place } from './layer.js';
import { Request } from './request.js';
import type { Notice, SourceCore } from './source-core.js';

/** An editor's save is several steps, so changes are gathered until none has come for this long. */
const QUIET_MS = 40;
const LONGEST_WAIT_MS = 500;
/** Past this many changed paths, one look at everything is cheaper than one at each. */
const MOST_PATHS = 64;

/** What a reader gets at a path. */
interface Seen {
  path: string;
  core: SourceCore;
  stamp: string;
  /** Whether several files differ only in case here. */
  hasTwin: boolean;
}

/** The last error that each handler got. Many sources and watchers can meet one failure, which is told once. */
const lastErrors = /* @__PURE__ */ new WeakMap<object, unknown>();

function stampOf({ found }: Place): string {
  const { path, version } = found!;
  try {
    return `${path}:${version ?? `${found!.size}:${found!.modified?.getTime()}`}`;
  } catch {
    // A file that is too damaged to tell its size must not keep the others from being watched.
    return path;
  }
}

/**
 * Turns the sources' hints into events. It remembers what readers saw and compares, so an event comes once, and only
 * when what they see has changed.
 */
export class Watcher {
  /** By folded path. */
  readonly #seen: Map<string, Seen>;
  readonly #dirty = new Set<string>();
  /** As of the last look. A change of mounts makes everything dirty, so notices need no newer one. */
  #request: Request;
  /** Each ends the watching of one plain path. */
  #holds: (() => void)[] = [];
  readonly #flushSoon = new Debounce(() => this.#flush(), QUIET_MS, LONGEST_WAIT_MS);
  #stopped = false;

  constructor(
    private readonly core: SourceCore,
    private readonly dir: string,
    private readonly listener: (event: WatchEvent) => void,
    private readonly options: WatchOptions,
  ) {
    this.#request = new Request(core, dir);
    core.listeners.add(this.#onNotice);
    core.cleanUps.add(this.stop);
    try {
      // Watching begins before the first look, so that no change falls between the two.
      this.#hold();
      this.#request = new Request(core, dir);
      this.#seen = this.#look(this.#request.path);
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  readonly stop = (): void => {
    this.#stopped = true;
    this.#flushSoon.cancel();
    this.core.listeners.delete(this.#onNotice);
    this.core.cleanUps.delete(this.stop);
    this.#holds.splice(0).forEach((release) => release());
  };

  /** Tells the source which plain paths are meant. Those behind a defined path move with mounts and definitions. */
  #hold(): void {
    const { stack, path } = this.#request;
    const origins = new Set(stack.layers.map((layer) => layer.origin));
    const paths =
      parsePath(this.dir).defined === undefined
        ? [path]
        : [undefined, ...[...origins].map((origin) => joinPath(origin, path))];
    const old = this.#holds;
    this.#holds = paths.map((plain) => this.core.addWatcher(plain));
    old.forEach((release) => release());
  }

  readonly #onNotice = (notice: Notice): void => {
    if (this.#stopped) return;
    if (notice.type === 'error') return this.#fail(notice.error);
    const { stack, path: watched } = this.#request;
    if (notice.core.mounts || notice.path === '') return this.#markDirty(watched);
    for (const layer of stack.layersOf(notice.core)) {
      const root = layer.toSource(layer.at)!;
      if ((pathWithin(root, notice.path) ?? pathWithin(notice.path, root)) === undefined) continue;
      const path = layer.toView(notice.path);
      if (pathWithin(path, watched) !== undefined) this.#markDirty(watched);
      else if (pathWithin(watched, path) !== undefined) this.#markDirty(path);
    }
  };

  #markDirty(path: string): void {
    this.#dirty.add(path);
    this.#flushSoon.schedule();
  }

  #flush(): void {
    const { path: watched } = (this.#request = new Request(this.core, this.dir));
    const isWhole = this.#dirty.has(watched) || this.#dirty.size > MOST_PATHS;
    // Folders come before what lies in them, so a file is reported gone before a folder of its name has files.
    const paths = isWhole ? [watched] : [...this.#dirty].sort();
    this.#dirty.clear();
    if (isWhole) this.#guarded(() => this.#hold());
    const events: WatchEvent[] = [];
    for (const path of paths) this.#guarded(() => this.#compare(path, events));
    for (const event of events) if (!this.#stopped) this.#guarded(() => this.listener(event));
  }

  #compare(path: string, events: WatchEvent[]): void {
    const request = this.#request;
    const now = this.#look(path);
    const top = fold(path);
    const inside = top === '' ? '' : `${top}/`;
    const gone = [...this.#seen.keys()].filter(
      (key) => (key === top || key.startsWith(inside)) && !now.has(key),
    );
    // A look at one path shows one spelling of it. Where there may be others, only the folder's listing tells.
    const file = this.#seen.get(top);
    const mayHaveTwin = file
      ? now.size > 0 && (file.hasTwin || file.path !== now.get(top)?.path)
      : now.has(top) && gone.length > 0;
    if (mayHaveTwin && path !== request.path) return this.#compare(request.path, events);

    for (const key of gone) {
      events.push({ type: 'remove', path: request.format(this.#seen.get(key)!.path) });
      this.#seen.delete(key);
    }
    for (const [key, after] of now) {
      const before = this.#seen.get(key);
      if (before?.core === after.core && before.stamp === after.stamp) continue;
      this.#seen.set(key, after);
      events.push({ type: before ? 'change' : 'add', path: request.format(after.path) });
    }
  }

  #look(path: string): Map<string, Seen> {
    const seen = new Map<string, Seen>();
    for (const place of this.#request.stack.filesAt(path)) {
      const key = fold(place.path);
      // Files that differ only in case share a key, and a change to any of them counts.
      seen.set(key, {
        path: place.path,
        core: place.layer.core,
        stamp: (seen.get(key)?.stamp ?? '') + stampOf(place),
        hasTwin: seen.has(key),
      });
    }
    return seen;
  }

  #guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    const { onError = console.warn } = this.options;
    if (error instanceof VfsError && lastErrors.get(onError) === error) return;
    lastErrors.set(onError, error);
    onError(error);
  }
}
