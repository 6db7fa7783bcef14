import type { BlobRecord } from '../../filters/blob/stored-blob.js';
import { type Bytes, concat, encodeText, fromHex } from '../../lib/bytes/bytes.js';
import { compareText, folderOf, nameOf } from '../../lib/paths/path.js';
import type { PackItem } from '../../lib/plugins/archive-format.js';
import { byteString } from './byte-string.js';
import { encodeByteColumn, encodeColumn } from './encode-column.js';
import {
  BINDING_SIZE,
  type Chain,
  DELETED,
  FIRST_CHAIN,
  FOLDER,
  HASH_SIZE,
  INDEX_HEAD,
  SECTION,
} from './layout.js';

/** A blob that has been written. Equal files share one. */
export interface WrittenBlob {
  offset: number;
  record: BlobRecord;
  /** Its chain's position in the index. */
  chain: number;
  hash: string;
}

/** One entry of the index to be. */
export interface Row {
  /** As a byte string. */
  name: string;
  kind: number;
  start: number;
  blob?: WrittenBlob;
  children?: Row[];
}

function sortByName(rows: Row[]): Row[] {
  const lowered = (name: string): string => name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  return rows
    .map((row) => ({ row, key: lowered(row.name) }))
    .sort((a, b) => compareText(a.key, b.key) || compareText(a.row.name, b.row.name))
    .map(({ row }) => row);
}

/** The entries in their stored order: the root, then each folder's children together, folder by folder. */
export function arrangeRows(items: readonly PackItem[], blobs: ReadonlyMap<PackItem, WrittenBlob>): Row[] {
  const root: Row = { name: '', kind: FOLDER, start: 0, children: [] };
  const folders = new Map([['', root]]);
  const add = (path: string, kind: number, blob?: WrittenBlob): Row => {
    const children = kind === FOLDER ? [] : undefined;
    const row: Row = { name: byteString(nameOf(path)), kind, start: blob?.offset ?? 0, blob, children };
    folderAt(folderOf(path)).children!.push(row);
    return row;
  };
  const folderAt = (path: string): Row =>
    folders.get(path) ?? folders.set(path, add(path, FOLDER)).get(path)!;

  for (const item of items) {
    const blob = blobs.get(item);
    if (item.type === 'directory') folderAt(item.path);
    else add(item.path, blob ? FIRST_CHAIN + blob.chain : DELETED, blob);
  }
  const rows = [root];
  for (const row of rows) {
    if (!row.children) continue;
    row.start = rows.length;
    for (const child of sortByName(row.children)) rows.push(child);
  }
  return rows;
}

/** Each row's SHA-256, and zeros for those that are not files. */
export function encodeHashes(rows: readonly Row[]): Bytes {
  const hashes = new Uint8Array(rows.length * HASH_SIZE);
  rows.forEach(({ blob }, index) => blob && hashes.set(fromHex(blob.hash), index * HASH_SIZE));
  return hashes;
}

function encodeNames(rows: readonly Row[]): { names: Bytes; ends: Bytes } {
  const names = new Uint8Array(rows.reduce((total, row) => total + row.name.length, 0));
  let end = 0;
  const ends = encodeColumn(rows, ({ name }) => {
    for (let at = 0; at < name.length; at++) names[end++] = name.charCodeAt(at);
    return end;
  });
  return { names, ends };
}

/** The index before it is deflated. `base` is the content id that a patch starts from. */
export function encodeIndex(
  rows: readonly Row[],
  chains: readonly Chain[],
  head: Parameters<typeof INDEX_HEAD.write>[0],
  base: string | undefined,
): Bytes {
  const parts: Uint8Array[] = [];
  const section = (tag: string, body: Uint8Array): void => {
    parts.push(SECTION.write({ tag: encodeText(tag), length: body.length }), body);
  };
  const { names, ends } = encodeNames(rows);
  section('head', INDEX_HEAD.write(head));
  if (base !== undefined) section('base', fromHex(base));
  section('chns', encodeText(JSON.stringify(chains)));
  section('name', names);
  section('nend', ends);
  section(
    'kind',
    encodeColumn(rows, (row) => row.kind),
  );
  section(
    'strt',
    encodeColumn(rows, (row) => row.start),
  );
  section(
    'size',
    encodeColumn(rows, (row) => row.children?.length ?? row.blob?.record.sizes[0] ?? 0),
  );
  for (let stage = 1; chains.some(({ filters }) => filters.length >= stage); stage++) {
    section(
      'size',
      encodeColumn(rows, (row) => row.blob?.record.sizes[stage] ?? 0),
    );
  }
  section(
    'csum',
    encodeColumn(rows, (row) => row.blob?.record.checksum ?? 0),
  );
  section(
    'bind',
    encodeByteColumn(rows, BINDING_SIZE, (row) => row.blob?.record.binding),
  );
  return concat(parts);
}
