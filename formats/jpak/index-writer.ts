import type { BlobRecord } from '../../filters/blob/stored-blob.js';
import { type Bytes, concat, encodeText } from '../../lib/bytes/bytes.js';
import { fromHex } from '../../lib/bytes/hex.js';
import { compareText, folderOf, nameOf } from '../../lib/paths/path.js';
import type { PackItem } from '../../lib/plugins/archive-format.js';
import { byteString } from './byte-string.js';
import { encodeColumn } from './encode-column.js';
import { type PlacedRow, encodePlacements } from './encode-placements.js';
import {
  type Chain,
  DELETED,
  FIRST_CHAIN,
  FOLDER,
  HASH_SIZE,
  INDEX_HEAD,
  RELEASE,
  RELEASE_ID,
} from './layout.js';

/** A blob that has been written. Equal files share one. */
export interface WrittenBlob {
  offset: number;
  record: BlobRecord;
  /** Its chain's position in the index. */
  chain: number;
  hash: string;
  /** The SHA-256 of its table of block hashes, if it has one. */
  root?: string | undefined;
}

/** One entry of the index to be. */
export interface Row extends PlacedRow {
  /** As a byte string. */
  name: string;
  kind: number;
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
  const root: Row = { name: '', kind: FOLDER, start: 0, size: 0, children: [] };
  const folders = new Map([['', root]]);
  const add = (path: string, kind: number, blob?: WrittenBlob, size = 0): Row => {
    const children = kind === FOLDER ? [] : undefined;
    const name = byteString(nameOf(path));
    const row: Row = { name, kind, start: blob?.offset ?? 0, size, record: blob?.record, blob, children };
    folderAt(folderOf(path)).children!.push(row);
    return row;
  };
  const folderAt = (path: string): Row =>
    folders.get(path) ?? folders.set(path, add(path, FOLDER)).get(path)!;

  for (const item of items) {
    const blob = blobs.get(item);
    if (item.type === 'directory') folderAt(item.path);
    else add(item.path, blob ? FIRST_CHAIN + blob.chain : DELETED, blob, blob && item.size);
  }
  const rows = [root];
  for (const row of rows) {
    if (!row.children) continue;
    row.start = rows.length;
    row.size = row.children.length;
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

function encodeRelease(release: number, id: string | undefined): Bytes {
  const number = RELEASE.write({ release });
  if (id === undefined) return number;
  const text = encodeText(id);
  return concat([number, RELEASE_ID.write({ length: text.length }), text]);
}

/** What an index says besides its rows. */
export interface IndexFacts {
  chains: readonly Chain[];
  contentId: string;
  /** For a patch: the content id that it starts from. */
  baseId: string | undefined;
  release: number | undefined;
  id: string | undefined;
  /** The record of where the hashes lie. */
  hashesPlace: Uint8Array;
  /** For a signed archive: the SHA-256 of the hashes. */
  hashesSum: string | undefined;
}

/** The sections of the index, in their order. */
export function indexSections(rows: readonly Row[], facts: IndexFacts): Map<string, Uint8Array[]> {
  const { chains, baseId, release, id, hashesSum } = facts;
  const { names, ends } = encodeNames(rows);
  const sections = new Map<string, Uint8Array[]>();
  const add = (tag: string, body: Uint8Array): unknown => sections.set(tag, [body]);
  const head = INDEX_HEAD.write({ entries: rows.length, contentId: fromHex(facts.contentId) });
  add('head', concat([head, facts.hashesPlace]));
  if (baseId !== undefined) add('base', fromHex(baseId));
  if (release !== undefined || id !== undefined) add('rels', encodeRelease(release ?? 0, id));
  add('chns', encodeText(JSON.stringify(chains)));
  add('name', names);
  add('nend', ends);
  add(
    'kind',
    encodeColumn(rows, (row) => row.kind),
  );
  for (const [tag, bodies] of encodePlacements(rows, chains)) sections.set(tag, bodies);
  const deltaSize = ({ blob }: Row): number => (blob && chains[blob.chain].delta ? blob.record.sizes[0] : 0);
  if (chains.some(({ delta }) => delta)) add('dlen', encodeColumn(rows, deltaSize));
  if (chains.some(({ hashed }) => hashed))
    add('tabl', fromHex(rows.map(({ blob }) => blob?.root ?? '').join('')));
  if (hashesSum !== undefined) add('hsum', fromHex(hashesSum));
  return sections;
}
