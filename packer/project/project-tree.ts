import { VfsError, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { type StoredEntry, fileAt, topEntriesOf } from '../../lib/services/stored-entry.js';
import { nearestName } from '../../lib/paths/nearest-name.js';
import { fold } from '../../lib/paths/fold.js';
import { cleanPath, folderOf, joinPath, nameOf, partsOf, pathWithin } from '../../lib/paths/path.js';

/** What an edit has taken out of a project. */
export interface Dropped {
  path: string;
  kind: 'deleted' | 'replaced';
  reason: string;
}

const REASONS = {
  deleted: 'an edit of the project takes it out',
  replaced: 'an edit of the project puts another file in its place',
};

/** A file or folder of a project. A folder is read from its input when it is first looked into. */
export class TreeNode {
  /** What edits have taken out of this folder. It moves with the folder. */
  readonly dropped: { name: string; kind: Dropped['kind'] }[] = [];
  private groups: Map<string, TreeNode[]> | undefined;

  constructor(
    public name: string,
    /** Absent for a folder that no input has. */
    readonly stored?: StoredEntry,
    /** For an input's root, which has no entry of its own. */
    private readonly rootOf?: FileSource,
  ) {}

  get isFolder(): boolean {
    return (this.stored?.type ?? 'directory') === 'directory';
  }

  get children(): TreeNode[] {
    return [...this.byFoldedName().values()].flat();
  }

  spellingsOf(name: string): readonly TreeNode[] {
    return this.byFoldedName().get(fold(name)) ?? [];
  }

  /** The exact spelling wins, so that an edit can tell `a.png` from `A.png`. */
  child(name: string): TreeNode | undefined {
    const spellings = this.spellingsOf(name);
    return spellings.find((node) => node.name === name) ?? spellings[0];
  }

  attach(node: TreeNode): TreeNode {
    this.byFoldedName().set(fold(node.name), [...this.spellingsOf(node.name), node]);
    return node;
  }

  detach(node: TreeNode): void {
    const rest = this.spellingsOf(node.name).filter((other) => other !== node);
    this.byFoldedName().set(fold(node.name), rest);
  }

  /** What edits have taken out of it at any depth, if it lies at `path`. A folder that was never read has had none. */
  droppedBelow(path: string): Dropped[] {
    if (!this.groups) return [];
    return [
      ...this.dropped.map(({ name, kind }) => ({ path: joinPath(path, name), kind, reason: REASONS[kind] })),
      ...this.children.flatMap((child) =>
        child.groups ? child.droppedBelow(joinPath(path, child.name)) : [],
      ),
    ];
  }

  private byFoldedName(): Map<string, TreeNode[]> {
    if (this.groups) return this.groups;
    const listed = this.rootOf ? topEntriesOf(this.rootOf) : (this.stored?.children() ?? []);
    this.groups = new Map();
    for (const entry of listed) if (entry.type !== 'deleted') this.attach(new TreeNode(entry.name, entry));
    return this.groups;
  }
}

/** The node for a source's root, or for one of the files in it. */
export function nodeAt(source: FileSource, name: string): TreeNode | undefined {
  if (name === '') return new TreeNode('', undefined, source);
  const path = `/${name}`;
  return source.exists(path) ? new TreeNode(name, fileAt(source, path)) : undefined;
}

const inTheWay = (path: string, kind: string): VfsError =>
  new VfsError('EEXIST', `The ${kind} ${quote(path)} is in the way. Delete or move it first.`, { path });

function assertSameKind(node: TreeNode, rival: TreeNode | undefined): void {
  if (rival && rival.isFolder !== node.isFolder)
    throw inTheWay(rival.name, rival.isFolder ? 'folder' : 'file');
}

/** A lenient caller goes on after a merge that fails, so no part of it may have been made. */
function assertMergeable(node: TreeNode, rival: TreeNode | undefined): void {
  assertSameKind(node, rival);
  if (rival?.isFolder) for (const child of node.children) assertMergeable(child, rival.child(child.name));
}

/** Folders merge, and a file replaces a file. */
function merge(folder: TreeNode, node: TreeNode, rival: TreeNode | undefined): void {
  assertSameKind(node, rival);
  if (rival?.isFolder) return mergeContents(rival, node);
  if (rival) {
    folder.detach(rival);
    folder.dropped.push({ name: rival.name, kind: 'replaced' });
  }
  folder.attach(node);
}

function mergeContents(folder: TreeNode, from: TreeNode): void {
  // Rivals are found first, so that two new files that differ only in case do not replace one another.
  const pairs = from.children.map((node) => ({ node, rival: folder.child(node.name) }));
  for (const { node, rival } of pairs) merge(folder, node, rival);
  for (const dropped of from.dropped) folder.dropped.push(dropped);
}

/** The names of a project, on which its edits are made. */
export class ProjectTree {
  constructor(readonly root: TreeNode) {}

  /** What is at a clean path. */
  find(path: string): TreeNode | undefined {
    return partsOf(path).reduce<TreeNode | undefined>((node, name) => node?.child(name), this.root);
  }

  makeFolder(path: string): TreeNode {
    let folder = this.root;
    for (const name of partsOf(cleanPath(path))) {
      folder = folder.child(name) ?? folder.attach(new TreeNode(name));
      if (!folder.isFolder) throw inTheWay(name, 'file');
    }
    return folder;
  }

  /** `to` is the node's whole new path. */
  put(node: TreeNode, to: string): void {
    const path = cleanPath(to);
    if (path === '' && !node.isFolder)
      throw new VfsError('EINVAL', `"to" must end with a name for the file ${quote(node.name)}.`);
    assertMergeable(node, this.find(path));
    if (path === '') return mergeContents(this.root, node);
    const folder = this.makeFolder(folderOf(path));
    const rival = folder.child(nameOf(path));
    // A merge that fails leaves the node its name.
    if (!rival?.isFolder) node.name = nameOf(path);
    merge(folder, node, rival);
  }

  /** What is not there needs no deleting, so a project outlives the files that it leaves out. */
  delete(path: string): void {
    const node = this.remove(path);
    const isEmptyNewFolder = node && !node.stored && node.children.length === 0;
    if (node && !isEmptyNewFolder)
      this.find(folderOf(cleanPath(path)))!.dropped.push({ name: node.name, kind: 'deleted' });
  }

  /** What edits have taken out, at or below a clean path. */
  dropped(path: string): Dropped[] {
    const folder = folderOf(path);
    const all = this.find(folder)?.droppedBelow(folder) ?? [];
    return all.filter((one) => pathWithin(path, one.path) !== undefined);
  }

  remove(text: string): TreeNode | undefined {
    const path = cleanPath(text);
    const folder = this.find(folderOf(path));
    const node = folder?.child(nameOf(path));
    if (node) folder!.detach(node);
    return node;
  }

  move(from: string, to: string): void {
    const path = cleanPath(from);
    if (pathWithin(path, cleanPath(to)) && this.find(path)?.isFolder) {
      throw new VfsError('EINVAL', `The folder ${quote(from)} cannot be moved into itself.`, { path });
    }
    const node = this.remove(path);
    if (node) {
      try {
        return this.put(node, to);
      } catch (error) {
        // A lenient caller goes on, and must not lose what could not be moved.
        this.find(folderOf(path))!.attach(node);
        throw error;
      }
    }
    const nearest = nearestName(
      nameOf(path),
      this.find(folderOf(path))?.children.map(({ name }) => name) ?? [],
    );
    const hint = nearest === undefined ? '' : ` Did you mean ${quote(nearest)}?`;
    throw new VfsError('ENOENT', `There is no ${quote(from)} to move.${hint}`, { path });
  }
}
