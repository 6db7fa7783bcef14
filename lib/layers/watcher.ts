import { fold } from '../paths/fold.js';
import { pathWithin } from '../paths/path.js';
import type { WatchEvent, WatchOptions } from '../source-values.js';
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
}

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
  #timer: ReturnType<typeof setTimeout> | undefined;
  #dirtySince = 0;
  #stopped = false;

  constructor(
    private readonly core: SourceCore,
    private readonly dir: string,
    private readonly listener: (event: WatchEvent) => void,
    private readonly options: WatchOptions,
  ) {
    const request = new Request(core, dir);
    this.#seen = this.#look(request, request.path);
    core.listeners.add(this.#onNotice);
    core.cleanUps.add(this.stop);
    core.countWatcher(1);
  }

  readonly stop = (): void => {
    if (this.#stopped) return;
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.core.listeners.delete(this.#onNotice);
    this.core.cleanUps.delete(this.stop);
    this.core.countWatcher(-1);
  };

  readonly #onNotice = (notice: Notice): void => {
    if (this.#stopped) return;
    if (notice.type === 'error') return this.#fail(notice.error);
    const { stack, path: watched } = new Request(this.core, this.dir);
    const paths =
      notice.core.mounts || notice.path === ''
        ? ['']
        : stack.layers.filter(({ core }) => core === notice.core).map((layer) => layer.toView(notice.path));
    for (const path of paths) {
      if (pathWithin(watched, path) !== undefined) this.#markDirty(path);
      else if (pathWithin(path, watched) !== undefined) this.#markDirty(watched);
    }
  };

  #markDirty(path: string): void {
    if (this.#dirty.size === 0) this.#dirtySince = performance.now();
    this.#dirty.add(path);
    if (performance.now() - this.#dirtySince > LONGEST_WAIT_MS) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#flush(), QUIET_MS);
  }

  #flush(): void {
    const request = new Request(this.core, this.dir);
    const paths = this.#dirty.size > MOST_PATHS ? [request.path] : [...this.#dirty];
    this.#dirty.clear();
    const events: WatchEvent[] = [];
    for (const path of paths) this.#guarded(() => this.#compare(request, path, events));
    for (const event of events) if (!this.#stopped) this.#guarded(() => this.listener(event));
  }

  #compare(request: Request, path: string, events: WatchEvent[]): void {
    const now = this.#look(request, path);
    const top = fold(path);
    const inside = top === '' ? '' : `${top}/`;
    for (const [key, before] of this.#seen) {
      if (now.has(key) || (key !== top && !key.startsWith(inside))) continue;
      this.#seen.delete(key);
      events.push({ type: 'remove', path: request.format(before.path) });
    }
    for (const [key, after] of now) {
      const before = this.#seen.get(key);
      if (before?.core === after.core && before.stamp === after.stamp) continue;
      this.#seen.set(key, after);
      events.push({ type: before ? 'change' : 'add', path: request.format(after.path) });
    }
  }

  #look(request: Request, path: string): Map<string, Seen> {
    const seen = new Map<string, Seen>();
    for (const place of request.stack.filesAt(path)) {
      const key = fold(place.path);
      // Files that differ only in case share a key, and a change to any of them counts.
      seen.set(key, {
        path: place.path,
        core: place.layer.core,
        stamp: (seen.get(key)?.stamp ?? '') + stampOf(place),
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
    (this.options.onError ?? console.warn)(error);
  }
}
