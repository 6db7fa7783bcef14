// The process's watchers of the system, as one tree of real paths. A folder has at most one, whoever asks for it.
import type { FSWatcher } from 'node:fs';
import { disk } from '#disk';
import { VfsError, codeOf, explain, quote } from '../../../lib/errors.js';
import { fold } from '../../../lib/paths/fold.js';
import { Debounce } from '../../../lib/tasks/debounce.js';

/** The system reports each piece of a write, so its events are gathered for this long. */
const GATHER_MS = 10;
/** Linux queues 16,384 events, and Node does not say when it drops more. After this many at once, some may be lost. */
const MOST_EVENTS = 8000;

/** @internal Who is told about a place. */
export interface Subscriber {
  /** Whether it wants the names in the folder too, or only the place itself. */
  readonly looksInside: boolean;
  /** `name` has changed in the folder. Without it, the place itself may have been made, changed, replaced or removed. */
  onChange(name?: string): void;
  onError(error: unknown): void;
}

/**
 * Windows and macOS watch a whole tree at the cost of one folder, and on Windows a watcher in a subfolder would keep the
 * folders around it from being renamed. Both ignore letter case.
 */
const watchesTrees = (): boolean => process.platform === 'win32' || process.platform === 'darwin';
const keyOf = (name: string): string => (watchesTrees() ? fold(name) : name);

function isFolder(path: string): boolean {
  try {
    return disk.fs.lstatSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The roots of file systems, by key. */
const roots = /* @__PURE__ */ new Map<string, Place>();
/** What is not yet told: the names that have changed in each folder, the places that may be others now, and failures. */
const changedNames = /* @__PURE__ */ new Map<Place, Set<string>>();
const replaced = /* @__PURE__ */ new Set<Place>();
const failures = /* @__PURE__ */ new Map<Subscriber, unknown>();
let eventCount = 0;
const gathering = /* @__PURE__ */ new Debounce(takeEvents, GATHER_MS, 0);
/** One error for all the folders that the limit leaves out, so that it is told once. */
let limitError: VfsError | undefined;

/** A path that someone subscribes to, or that leads to one. It need not exist: its parent's watcher sees it come. */
class Place {
  readonly children = new Map<string, Place>();
  readonly subscribers = new Set<Subscriber>();
  #reach: 'nothing' | 'folder' | 'tree' = 'nothing';
  #watcher: FSWatcher | undefined;
  #failure: unknown;

  constructor(
    readonly path: string,
    readonly key: string,
    readonly parent: Place | undefined,
  ) {}

  /** Why changes here may go unseen. */
  get failure(): unknown {
    return this.#failure ?? this.parent?.failure;
  }

  /** Opens or closes its watcher, as its subscribers and children need. `anew` is for a folder that may be another now. */
  update(anew = false): void {
    const [before, old] = [this.#reach, this.#watcher];
    this.#reach = this.#neededReach();
    if (!anew && this.#reach === before && !this.#failure) return;
    this.#watcher = this.#failure = undefined;
    if (this.#reach !== 'nothing') this.#open();
    if (anew || (before === 'tree') !== (this.#reach === 'tree')) this.#updateChildren(anew);
    // The old one goes last, so that there is no moment without one.
    old?.close();
  }

  /** Closes its watcher until `update(true)`. */
  letGo(): void {
    this.#watcher?.close();
    this.#watcher = undefined;
  }

  /** It and all below it, parents first. */
  *family(): Generator<Place> {
    yield this;
    for (const child of this.children.values()) yield* child.family();
  }

  #updateChildren(anew: boolean): void {
    for (const child of this.children.values()) {
      child.update(anew);
      if (!anew) child.#updateChildren(false);
    }
  }

  get #isLookedInto(): boolean {
    for (const { looksInside } of this.subscribers) if (looksInside) return true;
    return false;
  }

  #neededReach(): 'nothing' | 'folder' | 'tree' {
    for (let above = this.parent; above; above = above.parent) if (above.#reach === 'tree') return 'nothing';
    if (this.#isLookedInto) return watchesTrees() ? 'tree' : 'folder';
    return this.children.size > 0 ? 'folder' : 'nothing';
  }

  #open(): void {
    try {
      this.#watcher = disk.fs
        .watch(this.path, { recursive: this.#reach === 'tree' }, (type, name) => this.#onEvent(type, name))
        // So Windows says that the folder is being removed.
        .on('error', () => this.#onEvent('rename', null));
    } catch (error) {
      if (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EMFILE') {
        const message =
          "Some folders are not watched, because the system's limit on watchers is reached. Watch less, or raise the limit: " +
          'on Linux, fs.inotify.max_user_watches and fs.inotify.max_user_instances.';
        this.#failure = limitError ??= new VfsError(codeOf(error)!, message, { cause: error });
      } else if (this.#isLookedInto && codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') {
        // A folder that only leads here is often one that a user may pass through but not read.
        if (disk.fs.existsSync(this.path))
          this.#failure = explain(error, `Cannot watch the folder ${quote(this.path)}`, { path: this.path });
      }
    }
  }

  #onEvent(type: string, relativePath: string | null): void {
    eventCount++;
    gathering.schedule();
    if (!relativePath) return void replaced.add(this);
    const parts = relativePath.split(disk.path.sep);
    const name = parts.pop()!;
    const folder = parts.reduce<Place | undefined>((place, part) => place?.children.get(keyOf(part)), this);
    if (!folder) return;
    // Windows reports a folder as changed whenever something in it is.
    if (type === 'change' && watchesTrees() && isFolder(disk.path.join(folder.path, name))) return;
    const child = folder.children.get(keyOf(name));
    if (child) replaced.add(child);
    changedNames.set(folder, (changedNames.get(folder) ?? new Set<string>()).add(name));
  }
}

function takeEvents(): void {
  if (eventCount > MOST_EVENTS) roots.forEach((root) => replaced.add(root));
  eventCount = 0;
  const isInReplaced = ({ parent }: Place): boolean =>
    !!parent && (replaced.has(parent) || isInReplaced(parent));
  const tops = [...replaced].filter((place) => !isInReplaced(place));
  const names = [...changedNames];
  replaced.clear();
  changedNames.clear();

  // A watcher follows its folder and not its path, so those of replaced folders are opened again. That waits a turn,
  // because until then Deno would hand out the old one for the same path.
  for (const top of tops) for (const place of top.family()) place.letGo();
  setTimeout(tell, 0, tops, names);
}

function tell(tops: Place[], names: [Place, Set<string>][]): void {
  // All are watched before anyone looks, so nothing from the meantime is missed.
  tops.forEach((top) => top.update(true));
  for (const place of tops.flatMap((top) => [...top.family()])) {
    for (const subscriber of [...place.subscribers]) {
      if (place.failure) failures.set(subscriber, place.failure);
      if (place.subscribers.has(subscriber)) subscriber.onChange();
    }
  }
  for (const [place, changed] of names) {
    for (const subscriber of [...place.subscribers].filter(({ looksInside }) => looksInside))
      for (const name of changed) if (place.subscribers.has(subscriber)) subscriber.onChange(name);
  }
  for (const [subscriber, failure] of failures) {
    failures.delete(subscriber);
    subscriber.onError(failure);
  }
}

/** Parents are watched before their children, so that a child is never made unseen. */
function placeAt(path: string): Place {
  const folder = disk.path.dirname(path);
  const parent = folder === path ? undefined : placeAt(folder);
  const key = keyOf(parent ? disk.path.basename(path) : path);
  const siblings = parent?.children ?? roots;
  let place = siblings.get(key);
  if (!place) {
    siblings.set(key, (place = new Place(path, key, parent)));
    parent?.update();
  }
  return place;
}

function release(place: Place): void {
  place.update();
  if (place.subscribers.size > 0 || place.children.size > 0) return;
  (place.parent?.children ?? roots).delete(place.key);
  if (place.parent) release(place.parent);
  else if (roots.size === 0) limitError = undefined;
}

/**
 * @internal Follows an absolute path that has no link on the way, through whatever happens to it and to the folders
 * around it. Nothing that changes after this returns is missed. Returns a function that stops it.
 */
export function subscribe(path: string, subscriber: Subscriber): () => void {
  const place = placeAt(path);
  place.subscribers.add(subscriber);
  place.update();
  if (place.failure) {
    failures.set(subscriber, place.failure);
    gathering.schedule();
  }
  return () => {
    failures.delete(subscriber);
    if (place.subscribers.delete(subscriber)) release(place);
  };
}
