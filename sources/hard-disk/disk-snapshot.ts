import { disk } from '#disk';
import { isInside } from '../../io/disk/file-system.js';
import { NameTree } from '../../lib/paths/name-tree.js';
import { folderOf, joinPath, nameOf, partsOf } from '../../lib/paths/path.js';
import type { DiskEntry, DiskFolder } from './disk-folder.js';

/** @internal A folder's names in memory. */
export class DiskSnapshot {
  /** Dropped when it is stale, and taken again when next needed. */
  #tree: NameTree<DiskEntry> | undefined;
  /** By path, the links and what else is skipped. A change can show through one, or alter where it leads. */
  readonly #links = new Map<string, DiskEntry>();
  /** The real paths that were updated since the links were last looked at. */
  #updated: string[] = [];

  constructor(private readonly folder: DiskFolder) {}

  /** The names, unless they are stale. */
  get kept(): NameTree<DiskEntry> | undefined {
    if (this.#updated.length > 0) {
      if (this.#tree && !this.#areLinksUntouched(this.#tree)) this.#tree = undefined;
      this.#updated = [];
    }
    return this.#tree;
  }

  /** The names, scanned again if they are stale. */
  take(): NameTree<DiskEntry> {
    const { kept } = this;
    if (kept) return kept;
    const root = this.folder.root();
    // Every folder is added before its contents, so the root is the only one that the tree asks for.
    const tree = new NameTree(() => root);
    this.#links.clear();
    this.#scan(tree, root);
    return (this.#tree = tree);
  }

  /** Looks again at what lies at or below these paths, and at nothing else. */
  update(...paths: string[]): void {
    const tree = this.#tree;
    this.#tree = undefined;
    if (!tree || paths.includes('')) return;
    try {
      const { real } = tree.get('')!;
      if (real !== this.folder.root().real || !paths.every((path) => this.#updateOne(tree, path))) return;
      this.#tree = tree;
      if (this.#links.size > 0) this.#updated.push(...paths.map((path) => disk.path.join(real, path)));
    } catch {
      // The next look-up scans the whole folder, and reports what is wrong with it.
    }
  }

  /** False if the path leads through a link, or is spelled otherwise on a disk that ignores case. */
  #updateOne(tree: NameTree<DiskEntry>, path: string): boolean {
    let parent = tree.get('')!;
    for (const name of partsOf(path)) {
      const step = joinPath(parent.path, name);
      const entry = this.folder.child(parent, name);
      if (entry && !this.folder.lookUp(step)) return false;
      if (step !== path && entry?.type === 'directory' && tree.get(step)?.type === 'directory') {
        tree.set((parent = entry));
        continue;
      }
      tree.delete(step);
      if (entry) this.#add(tree, parent, entry);
      break;
    }
    return true;
  }

  #areLinksUntouched(tree: NameTree<DiskEntry>): boolean {
    const isUntouched = ({ path, type, real }: DiskEntry): boolean => {
      const parent = tree.get(folderOf(path));
      const now = parent && this.folder.child(parent, nameOf(path));
      if (now?.type !== type || now.real !== real) return false;
      return !this.#updated.some((updated) => isInside(real, updated) || isInside(updated, real));
    };
    try {
      return [...this.#links.values()].every(isUntouched);
    } catch {
      return false;
    }
  }

  #scan(tree: NameTree<DiskEntry>, folder: DiskEntry): void {
    for (const entry of this.folder.list(folder)) this.#add(tree, folder, entry);
  }

  #add(tree: NameTree<DiskEntry>, parent: DiskEntry, entry: DiskEntry): void {
    tree.set(entry);
    if (entry.type === 'skipped' || entry.linkedFrom !== parent.linkedFrom)
      this.#links.set(entry.path, entry);
    if (entry.type === 'directory') this.#scan(tree, entry);
  }
}
