import type { Listing } from '../server/protocol.js';
import { KINDS, type Kind, kindOf } from './file-kinds.js';

/** A file or folder of the work. A folder's numbers are totals. */
export interface Item {
  path: string;
  name: string;
  size: number;
  /** Unknown until everything in it has been stored. */
  storedSize: number | undefined;
  files: number;
  kind: Kind;
  /** Of a file: the rule that gives its filters, or -1 for the default. */
  rule: number;
  origin: string;
  /** How a format without filters has stored it. */
  method?: string;
  /** Only a folder has them. */
  children?: Item[];
  sortKey?: string;
  searchKey?: string;
}

/** The work's files as a tree. */
export interface Tree {
  root: Item;
  byPath: Map<string, Item>;
  files: Item[];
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
function total(folder: Item): Record<Kind, number> {
  const bytes = Object.fromEntries(KINDS.map((kind) => [kind, 0])) as Record<Kind, number>;
  for (const child of folder.children!) {
    if (child.children) for (const [kind, size] of Object.entries(total(child))) bytes[kind as Kind] += size;
    else bytes[child.kind] += child.size;
    folder.size += child.size;
    folder.files += child.files;
    if (folder.storedSize === undefined || child.storedSize === undefined) folder.storedSize = undefined;
    else folder.storedSize += child.storedSize;
  }
  folder.kind = KINDS.reduce((most, kind) => (bytes[kind] > bytes[most] ? kind : most));
  return bytes;
}

export function buildTree({ folders, files, origins }: Listing): Tree {
  const byPath = new Map<string, Item>();
  const add = (item: Item): Item => {
    if (item.path) byPath.get(folderOf(item.path))!.children!.push(item);
    byPath.set(item.path, item);
    return item;
  };
  for (const path of ['', ...folders]) {
    add({
      path,
      name: nameOf(path),
      size: 0,
      storedSize: 0,
      files: 0,
      kind: 'other',
      rule: -1,
      origin: '',
      children: [],
    });
  }
  const items = files.map(([path, size, stored, rule, origin, method]) => {
    const storedSize = stored < 0 ? undefined : stored;
    return add({
      path,
      name: nameOf(path),
      size,
      storedSize,
      files: 1,
      kind: kindOf(path),
      rule,
      origin: origins[origin],
      method,
    });
  });
  const root = byPath.get('')!;
  total(root);
  return { root, byPath, files: items };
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
