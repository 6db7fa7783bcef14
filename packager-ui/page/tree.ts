import type { FileRow, ImportGroup, Listing } from '../server/protocol.js';
import { KINDS, type Kind, kindOf } from './file-kinds.js';

/** A file or folder of the work. A folder's numbers are totals. */
export interface Item {
  path: string;
  name: string;
  size: number;
  /** Unknown until everything in it has been stored. Bytes that equal files share count for the first. */
  storedSize: number | undefined;
  /** Of a file: what it would take alone, and what it has in common with equal files. */
  ownStoredSize?: number;
  share?: string;
  /** Of the listing that brought it. A file that changes on the disk gets a new one. */
  version: number;
  files: number;
  kind: Kind;
  /** Of a file: the rule that gives its filters, or -1 for the default. */
  rule: number;
  origin: string;
  /** How a format without filters has stored it. */
  method?: string;
  /** An importer has replaced it, so it counts in no total. */
  isSource?: boolean;
  /** Only a folder has them. */
  children?: Item[];
  sortKey?: string;
  searchKey?: string;
}

/** The work's files as a tree. */
export interface Tree {
  version: number;
  root: Item;
  byPath: Map<string, Item>;
  /** Those that the archive will have. */
  files: Item[];
  imports: ImportGroup[];
  /** By the path of each source, and of each file that is made. */
  importOf: Map<string, ImportGroup>;
}

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const inFolder = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** The paths from the top folder down to this one, without the root. */
export const trailOf = (path: string): string[] => (path ? [...trailOf(folderOf(path)), path] : []);

/** Orders `2.png` before `10.png`. It is far quicker than a collator over 100,000 names. */
export const sortKeyOf = (item: Item): string =>
  (item.sortKey ??= item.name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, '0')));

export const byName = (a: Item, b: Item): number =>
  sortKeyOf(a) < sortKeyOf(b) ? -1 : sortKeyOf(a) > sortKeyOf(b) ? 1 : 0;

/** Adds up a folder, gives it the kind that takes most of its bytes, and returns the bytes of each kind. */
function total(folder: Item, files: Item[], shares: Set<string>): Record<Kind, number> {
  const bytes = Object.fromEntries(KINDS.map((kind) => [kind, 0])) as Record<Kind, number>;
  Object.assign(folder, { size: 0, storedSize: 0, files: 0 });
  for (const child of folder.children!) {
    if (child.isSource) continue;
    if (child.children) {
      for (const [kind, size] of Object.entries(total(child, files, shares))) bytes[kind as Kind] += size;
    } else {
      files.push(child);
      bytes[child.kind] += child.size;
      if (child.share)
        child.storedSize = shares.size === shares.add(child.share).size ? 0 : child.ownStoredSize;
    }
    folder.size += child.size;
    folder.files += child.files;
    if (folder.storedSize === undefined || child.storedSize === undefined) folder.storedSize = undefined;
    else folder.storedSize += child.storedSize;
  }
  folder.kind = KINDS.reduce((most, kind) => (bytes[kind] > bytes[most] ? kind : most));
  return bytes;
}

function folderItem(path: string, version: number): Item {
  const totals = { size: 0, storedSize: 0, files: 0 };
  return { path, name: nameOf(path), ...totals, kind: 'other', rule: -1, origin: '', version, children: [] };
}

function fileItem([path, size, rule, origin, storedSize, method, share]: FileRow, version: number): Item {
  return {
    path,
    name: nameOf(path),
    size,
    storedSize,
    ownStoredSize: storedSize,
    share,
    files: 1,
    kind: kindOf(path),
    rule,
    origin,
    method: method || undefined,
    version,
  };
}

function sourceItem({ path, size }: ImportGroup['from'][number], version: number): Item {
  return { ...fileItem([path, size, -1, ''], version), files: 0, isSource: true };
}

export function emptyTree(): Tree {
  const root = folderItem('', 0);
  return { version: 0, root, byPath: new Map([['', root]]), files: [], imports: [], importOf: new Map() };
}

/** The tree that a listing leads to. It takes over the items of the old one, which must no longer be used. */
export function withListing(old: Tree, listing: Listing): Tree {
  const { version, base, removed, folders, files, imports = old.imports } = listing;
  const { root, byPath } = base === undefined ? emptyTree() : old;
  const gone = new Set<Item>();
  const thinned = new Set<string>();
  const drop = (path: string): void => {
    const item = byPath.get(path);
    if (!item) return;
    gone.add(item);
    thinned.add(folderOf(path));
    byPath.delete(path);
  };
  const add = (item: Item): void => {
    drop(item.path);
    byPath.get(folderOf(item.path))!.children!.push(item);
    byPath.set(item.path, item);
  };
  for (const path of old.importOf.keys()) if (byPath.get(path)?.isSource) drop(path);
  removed.forEach(drop);
  for (const path of folders) add(folderItem(path, version));
  for (const row of files) add(fileItem(row, version));
  const importOf = new Map<string, ImportGroup>();
  for (const group of imports) {
    for (const file of group.from) if (!byPath.has(file.path)) add(sourceItem(file, version));
    for (const path of [...group.from.map(({ path }) => path), ...group.made]) importOf.set(path, group);
  }
  for (const path of thinned) {
    const folder = byPath.get(path);
    if (folder?.children) folder.children = folder.children.filter((child) => !gone.has(child));
  }
  const tree: Tree = { version, root, byPath, files: [], imports, importOf };
  total(root, tree.files, new Set());
  return tree;
}

/** What has every word of the query in its path. A `*` parts words too, so that `*.png` works. */
export function search({ byPath }: Tree, query: string): Item[] {
  const plain = (text: string): string => text.normalize().toLowerCase();
  const words = plain(query)
    .replaceAll('\\', '/')
    .split(/[\s*]+/);
  return [...byPath.values()].filter(
    (item) => item.path && words.every((word) => (item.searchKey ??= plain(item.path)).includes(word)),
  );
}
