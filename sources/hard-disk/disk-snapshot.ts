import { NameTree } from '../../lib/paths/name-tree.js';
import { joinPath, partsOf } from '../../lib/paths/path.js';
import type { DiskEntry, DiskFolder } from './disk-folder.js';

/** @internal A folder's names in memory. */
export class DiskSnapshot {
  /** Dropped when it is stale, and taken again when next needed. */
  #tree: NameTree<DiskEntry> | undefined;
  /** Through a link, a change shows at other paths too. */
  #hasLinks = false;

  constructor(private readonly folder: DiskFolder) {}

  /** The names, unless they are stale. */
  get kept(): NameTree<DiskEntry> | undefined {
    return this.#tree;
  }

  /** The names, scanned again if they are stale. */
  take(): NameTree<DiskEntry> {
    if (this.#tree) return this.#tree;
    const root = this.folder.root();
    // Every folder is added before its contents, so the root is the only one that the tree asks for.
    const tree = new NameTree(() => root);
    this.#hasLinks = false;
    this.#scan(tree, root);
    return (this.#tree = tree);
  }

  /** Looks again at what lies at or below these paths, and at nothing else. */
  update(...paths: string[]): void {
    const tree = this.#tree;
    this.#tree = undefined;
    if (!tree || this.#hasLinks || paths.includes('')) return;
    try {
      if (tree.get('')!.real !== this.folder.root().real) return;
      if (paths.every((path) => this.#updateOne(tree, path)) && !this.#hasLinks) this.#tree = tree;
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

  #scan(tree: NameTree<DiskEntry>, folder: DiskEntry): void {
    for (const entry of this.folder.list(folder)) this.#add(tree, folder, entry);
  }

  #add(tree: NameTree<DiskEntry>, parent: DiskEntry, entry: DiskEntry): void {
    tree.set(entry);
    this.#hasLinks ||= entry.type === 'skipped' || entry.linkedFrom !== parent.linkedFrom;
    if (entry.type === 'directory') this.#scan(tree, entry);
  }
}
