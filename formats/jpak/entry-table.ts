import { decodeText } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import { fold, isAscii } from '../../lib/paths/fold.js';
import { Column } from './column.js';
import { FOLDER } from './layout.js';
import type { Sections } from './sections.js';

const lower = (byte: number): number => (byte >= 65 && byte <= 90 ? byte + 32 : byte);

const SLASH = 47;

const encoder = new TextEncoder();
/** The UTF-8 of what is being looked for. A look-up is synchronous, so all share it, and make no strings. */
let key = new Uint8Array(1024);

/** Returns how many bytes the text has. */
function setKey(text: string): number {
  if (key.length < 3 * text.length) key = new Uint8Array(3 * text.length);
  return encoder.encodeInto(text, key).written;
}

const NO_NAMES: ReadonlyMap<string, number[]> = new Map();

/**
 * The entries of an index, read where they lie. Entry 0 is the root. A folder's children are consecutive and sorted
 * by their bytes with A to Z lowered, which is the same on every runtime, so a name is found by bisection.
 */
export class EntryTable {
  readonly kinds: Column;
  /** For a folder, its first child. */
  private readonly starts: Column;
  /** For a file its size, and for a folder its number of children. */
  readonly sizes: Column;
  private readonly names: Uint8Array;
  readonly #nameEnds: Column;
  /** By folder: its names outside ASCII, under this runtime's folding. Made when a look-up there first misses. */
  readonly #otherNames = new Map<number, ReadonlyMap<string, number[]>>();
  #isTree = false;

  constructor(
    readonly count: number,
    sections: Sections,
  ) {
    const column = (tag: string): Column => new Column(sections.get(tag)?.[0], count);
    this.names = sections.get('name')?.[0] ?? new Uint8Array();
    this.kinds = column('kind');
    this.starts = column('strt');
    this.#nameEnds = column('nend');
    this.sizes = column('size');
    if (count > this.names.length + 1 || this.kinds.get(0) !== FOLDER)
      throw corrupt('The index has no proper root');
  }

  /** The entry with exactly this clean path, or -1. */
  find(path: string): number {
    const length = setKey(path);
    // UTF-8 has U+FFFD in place of half a pair, and that is another name.
    if (length > path.length && /\p{Cs}/u.test(path)) return -1;
    let entry = 0;
    for (let from = 0, to = 0; from < length && entry >= 0; from = ++to) {
      if (this.kinds.get(entry) !== FOLDER) return -1;
      while (to < length && key[to] !== SLASH) to++;
      entry = this.#bisect(entry, from, to, true);
    }
    return entry;
  }

  /** The folder's children whose names equal `name` but for case and normalisation. */
  spellings(folder: number, name: string): number[] {
    const folded = fold(name);
    const matches = [...(this.#otherNamesIn(folder).get(folded) ?? [])];
    if (!isAscii(folded)) return matches;
    const length = setKey(folded);
    let entry = this.#bisect(folder, 0, length, false);
    if (entry < 0) return matches;
    const first = this.starts.get(folder);
    const end = this.#endOf(folder);
    while (entry > first && this.#compare(entry - 1, 0, length, false) === 0) entry--;
    while (entry < end && this.#compare(entry, 0, length, false) === 0) matches.push(entry++);
    return matches;
  }

  /** What `make` gives for each of the folder's children. */
  mapChildren<T>(folder: number, make: (entry: number, name: string) => T): T[] {
    if (!this.#isTree) this.assertTree();
    const first = this.starts.get(folder);
    const end = this.#endOf(folder);
    const origin = this.#nameEnds.get(first - 1);
    // Decoding costs by the call, so the names are decoded together, and cut apart if they are ASCII.
    const all = decodeText(this.names.subarray(origin, this.#nameEnds.get(end - 1)));
    const canCut = isAscii(all);
    const children: T[] = [];
    for (let entry = first, from = 0; entry < end; entry++) {
      const to = this.#nameEnds.get(entry) - origin;
      children.push(make(entry, canCut ? all.slice(from, to) : this.name(entry)));
      from = to;
    }
    return children;
  }

  name(entry: number): string {
    return decodeText(this.names.subarray(this.#nameEnds.get(entry - 1), this.#nameEnds.get(entry)));
  }

  #endOf(folder: number): number {
    const first = this.starts.get(folder);
    const end = first + this.sizes.get(folder);
    if (first <= folder || end > this.count) throw corrupt('A folder of the index lies outside it');
    return end;
  }

  /** The folder's child whose name is the key from `from` up to `to`, or -1. */
  #bisect(folder: number, from: number, to: number, exact: boolean): number {
    for (let low = this.starts.get(folder), high = this.#endOf(folder); low < high;) {
      const middle = (low + high) >>> 1;
      const order = this.#compare(middle, from, to, exact);
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return -1;
  }

  /** The stored order of an entry and a part of the key. With `exact`, the raw bytes break a tie. */
  #compare(entry: number, from: number, to: number, exact: boolean): number {
    const { names } = this;
    const start = this.#nameEnds.get(entry - 1);
    const length = this.#nameEnds.get(entry) - start;
    const shared = Math.min(length, to - from);
    let tie = 0;
    for (let step = 0; step < shared; step++) {
      const stored = names[start + step];
      const wanted = key[from + step];
      if (stored === wanted) continue;
      const order = lower(stored) - lower(wanted);
      if (order !== 0) return order;
      tie ||= stored - wanted;
    }
    return length - (to - from) || (exact ? tie : 0);
  }

  #otherNamesIn(folder: number): ReadonlyMap<string, number[]> {
    let others = this.#otherNames.get(folder);
    if (others) return others;
    const byKey = new Map<string, number[]>();
    for (let entry = this.starts.get(folder), end = this.#endOf(folder); entry < end; entry++) {
      if (this.#isAsciiName(entry)) continue;
      const folded = fold(this.name(entry));
      if (!byKey.get(folded)?.push(entry)) byKey.set(folded, [entry]);
    }
    this.#otherNames.set(folder, (others = byKey.size > 0 ? byKey : NO_NAMES));
    return others;
  }

  #isAsciiName(entry: number): boolean {
    const end = Math.min(this.names.length, this.#nameEnds.get(entry));
    for (let at = this.#nameEnds.get(entry - 1); at < end; at++) if (this.names[at] > 127) return false;
    return true;
  }

  /** Folders that shared children would make a walk take exponential time. Only listing and signatures need this, so it waits. */
  assertTree(): void {
    let next = 1;
    for (let entry = 0; entry < this.count; entry++) {
      if (this.kinds.get(entry) !== FOLDER) continue;
      if (this.starts.get(entry) !== next) throw corrupt('The folders of the index are not a tree');
      next = this.#endOf(entry);
    }
    this.#isTree = true;
  }
}
