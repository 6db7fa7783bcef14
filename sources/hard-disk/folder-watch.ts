import { disk } from '#disk';
import { explain, quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { folderOf, isReachableName, joinPath, nameOf } from '../../lib/paths/path.js';
import { isTemporaryName } from '../../io/disk/atomic-output.js';
import { isInside } from '../../io/disk/file-system.js';
import { watchPath } from '../../io/disk/watching/watch-path.js';
import { subscribe } from '../../io/disk/watching/watched-place.js';
import type { DiskEntry, DiskFolder } from './disk-folder.js';

/** @internal The source's side of a `FolderWatch`. */
export interface FolderListener {
  /** Something at or below a path may have changed. */
  onChange(path: string): void;
  onError(error: unknown): void;
  /** What the source believes to be in a folder, if it answers from memory. */
  remembered(folder: string): readonly DiskEntry[] | undefined;
}

/** The root, or a folder or link in a folder that is watched. A plain file needs none: its folder's watcher sees it. */
interface Branch {
  entry: DiskEntry;
  /** The folded path. */
  readonly key: string;
  readonly parent: Branch | undefined;
  /** For the root and for links: the path on disk that leads to it. */
  readonly link: string | undefined;
  /** Empty unless it is watched. */
  readonly stops: (() => void)[];
  /** By name. */
  readonly children: Map<string, Branch>;
}

function count(counts: Map<string, number>, key: string, step: number): void {
  const total = (counts.get(key) ?? 0) + step;
  if (total > 0) counts.set(key, total);
  else counts.delete(key);
}

/**
 * @internal Watches the folders that are, hold or lie in the paths that were added, in any spelling. An event is only a
 * hint of where to look: what is at that name is looked at and watched afresh, so events may come in any order.
 */
export class FolderWatch {
  /** By folded path: what was added, and the folders that lead to it. */
  readonly #added = new Map<string, number>();
  readonly #leading = new Map<string, number>();
  readonly #root: Branch;
  #realRoot: string;

  constructor(
    private readonly folder: DiskFolder,
    private readonly listener: FolderListener,
  ) {
    const entry = folder.root();
    this.#realRoot = entry.real;
    this.#root = { entry, key: '', parent: undefined, link: folder.location, stops: [], children: new Map() };
  }

  /** Returns a function that takes the path out again. */
  add(path: string): () => void {
    const key = fold(path);
    const adjust = (step: number): void => {
      count(this.#added, key, step);
      for (let above = key; above !== '';) count(this.#leading, (above = folderOf(above)), step);
      this.#adjust(this.#root, key);
    };
    adjust(1);
    return () => adjust(-1);
  }

  #isWanted(key: string): boolean {
    if (this.#leading.has(key)) return true;
    while (key !== '' && !this.#added.has(key)) key = folderOf(key);
    return this.#added.has(key);
  }

  /** Opens and closes what lies on the way to a path, or in it. */
  #adjust(branch: Branch, key: string): void {
    const [short, long] = key.length < branch.key.length ? [key, branch.key] : [branch.key, key];
    if (short !== '' && short !== long && !(long[short.length] === '/' && long.startsWith(short))) return;
    if (!this.#isWanted(branch.key)) this.#close(branch);
    else if (branch.stops.length === 0) this.#open(branch, true);
    else for (const child of branch.children.values()) this.#adjust(child, key);
  }

  /** Each step is watched before it is read, so that nothing falls between the two. */
  #open(branch: Branch, catchesUp: boolean): void {
    const { parent, link, stops } = branch;
    const { path } = branch.entry;
    const { onError } = this.listener;
    const reopen = (): void => (parent ? this.#lookAgain(parent, nameOf(path)) : this.#lookAgainAtRoot());
    try {
      if (link !== undefined) {
        // The source does not follow a link out of its folder.
        const only = parent && ((place: string): boolean => isInside(this.#realRoot, place));
        stops.push(watchPath(link, reopen, onError, { only }));
        const entry = parent ? this.folder.child(parent.entry, nameOf(path)) : this.folder.root();
        if (!entry) return;
        branch.entry = entry;
        if (!parent) this.#realRoot = entry.real;
        else if (catchesUp && this.listener.remembered(parent.entry.path)) this.#reportSoon(path);
      }
      if (branch.entry.type !== 'directory') return;
      const onChange = (name?: string): void =>
        name === undefined ? reopen() : this.#lookAgain(branch, name);
      stops.push(subscribe(branch.entry.real, { looksInside: true, onChange, onError }));
      const entries = this.folder.list(branch.entry);
      if (catchesUp) this.#catchUp(path, entries);
      for (const entry of entries) this.#adopt(branch, entry, catchesUp);
    } catch (error) {
      this.#fail(path, error);
    }
  }

  #adopt(parent: Branch, entry: DiskEntry, catchesUp: boolean): void {
    const name = nameOf(entry.path);
    if (!isReachableName(name) || (entry.type === 'file' && entry.linkedFrom === parent.entry.linkedFrom))
      return;
    const full = disk.path.join(parent.entry.real, name);
    // A link that is skipped now may lead somewhere later.
    const link = entry.real !== full || entry.type === 'skipped' ? full : undefined;
    const branch = { entry, key: fold(entry.path), parent, link, stops: [], children: new Map() };
    parent.children.set(name, branch);
    if (this.#isWanted(branch.key)) this.#open(branch, catchesUp);
  }

  #close(branch: Branch): void {
    for (const child of branch.children.values()) this.#close(child);
    branch.children.clear();
    for (const stop of branch.stops.splice(0)) stop();
  }

  #lookAgain(parent: Branch, name: string): void {
    if (isTemporaryName(name) || !isReachableName(name)) return;
    const path = joinPath(parent.entry.path, name);
    const old = parent.children.get(name);
    if (old) this.#close(old);
    parent.children.delete(name);
    try {
      const entry = this.folder.child(parent.entry, name);
      if (entry) this.#adopt(parent, entry, false);
    } catch (error) {
      this.#fail(path, error);
    }
    this.listener.onChange(path);
  }

  #lookAgainAtRoot(): void {
    this.#close(this.#root);
    this.#open(this.#root, false);
    this.listener.onChange('');
  }

  /** Reports what changed in a folder after the source took it into memory, and before it was watched. */
  #catchUp(folder: string, entries: readonly DiskEntry[]): void {
    const remembered = this.listener.remembered(folder);
    if (!remembered) return;
    const unmatched = new Map(remembered.map((entry) => [entry.path, entry]));
    for (const { path, type, real } of entries) {
      const old = unmatched.get(path);
      unmatched.delete(path);
      if (old?.type !== type || old.real !== real || old.isOutdated) this.#reportSoon(path);
    }
    for (const path of unmatched.keys()) this.#reportSoon(path);
  }

  /** The new watcher first notes what readers have seen until now, so that it reports the difference. */
  #reportSoon(path: string): void {
    queueMicrotask(() => this.listener.onChange(path));
  }

  #fail(path: string, error: unknown): void {
    const place = disk.path.join(this.folder.location, path);
    queueMicrotask(() =>
      this.listener.onError(explain(error, `Cannot watch ${quote(place)}`, { path: place })),
    );
  }
}
