// Which parts on the disk a new copy keeps as they are, and how the rest of its blobs are cut into new ones.
import { stemOf } from '../../formats/jpak/parts/part-list.js';
import type { Part } from '../../lib/plugins/publishing.js';
import { rangeOf } from '../contents.js';
import { type Reuse, isCopy } from '../reuse.js';
import type { Copy } from './copy.js';
import type { Form } from './form.js';
import { installedSizeOf, isInForm } from './inflating.js';

/** A game holds all its parts open, so they grow with it. */
const USUAL_PARTS = 64;
/** Kept parts may hold this much besides the release's own bytes, as a share of those. */
const MOST_WASTE = 1 / 8;
/** Each update adds a small part. When there are more than this, they are joined. */
const MOST_SMALL_PARTS = 16;
const SMALL_SHARE = 1 / 4;

/** A part that stays, with the blobs of the new copy that lie in it. */
export interface KeptPart {
  readonly part: Part;
  readonly blobs: { reuse: Reuse; offset: number }[];
  /** How many of its bytes those are. */
  used: number;
}

export interface Layout {
  readonly kept: readonly KeptPart[];
  /** The blobs of each new part, or of the one file. */
  readonly written: readonly Reuse[][];
}

/** For `layoutInParts`. */
export interface Setting {
  readonly form: Form;
  readonly stem: string;
  readonly copies: readonly Copy[];
  /** That of the largest published part. */
  readonly partSize: number;
  /** Leaves no unused byte in a part, unless one of the parts that stay in any case holds it. */
  readonly freesAllBut?: ReadonlySet<string> | undefined;
}

export const sizeToWrite = (blobs: readonly Reuse[], form: Form): number =>
  blobs.reduce((sum, { wanted }) => sum + installedSizeOf(wanted, form), 0);

/** The install's own sound parts in which some of the blobs lie just as they are wanted. */
function usableParts(blobs: readonly Reuse[], { form, stem, copies }: Setting): KeptPart[] {
  const copyOf = new Map(copies.map((copy) => [copy.index, copy]));
  const usable = new Map<string, KeptPart>();
  for (const reuse of blobs) {
    const [part, ...more] = copyOf.get(reuse.from.index)?.partsOf(reuse.from) ?? [];
    if (!part || more.length > 0 || !isCopy(reuse) || !isInForm(reuse.from, form)) continue;
    if (!usable.has(part.name)) usable.set(part.name, { part, blobs: [], used: 0 });
    const kept = usable.get(part.name)!;
    const { offset, length } = rangeOf(reuse.from);
    kept.blobs.push({ reuse, offset: offset - part.start });
    kept.used = Math.min(part.size, kept.used + length);
  }
  return [...usable.values()].filter(
    ({ part: { name } }) => stemOf(name) === stem && !copies.some((copy) => copy.isSpoilt(name)),
  );
}

const wasteIn = ({ part, used }: KeptPart): number => part.size - used;

/** Gives up the emptiest parts, which cost the least to write again, until the rest waste no more than `allowed`. */
function withinWaste(parts: readonly KeptPart[], allowed: number): KeptPart[] {
  let waste = 0;
  const fullestFirst = [...parts].sort((a, b) => b.used / b.part.size - a.used / a.part.size);
  const staying = new Set(fullestFirst.filter((kept) => (waste += wasteIn(kept)) <= allowed));
  return parts.filter((kept) => staying.has(kept));
}

/** No blob spans two parts, so that each part can go on its own. */
function cut(blobs: readonly Reuse[], partSize: number, form: Form): Reuse[][] {
  const parts: Reuse[][] = [];
  let room = -1;
  for (const blob of blobs) {
    const size = installedSizeOf(blob.wanted, form);
    if (size > room) {
      parts.push([]);
      room = partSize;
    }
    parts.at(-1)!.push(blob);
    room -= size;
  }
  return parts;
}

/** `blobs` are all that the new copy has, in the published order. */
export function layoutInParts(blobs: readonly Reuse[], setting: Setting): Layout {
  const { form, freesAllBut } = setting;
  const total = sizeToWrite(blobs, form);
  const partSize = Math.max(setting.partSize, total / USUAL_PARTS);
  const usable = usableParts(blobs, setting);
  let kept = freesAllBut
    ? usable.filter((one) => wasteIn(one) === 0 || freesAllBut.has(one.part.name))
    : withinWaste(usable, total * MOST_WASTE);
  const isSmall = ({ part }: KeptPart): boolean =>
    part.size < partSize * SMALL_SHARE && !freesAllBut?.has(part.name);
  if (kept.filter(isSmall).length > MOST_SMALL_PARTS) kept = kept.filter((one) => !isSmall(one));
  const placed = new Set(kept.flatMap((one) => one.blobs.map(({ reuse }) => reuse)));
  return {
    kept,
    written: cut(
      blobs.filter((blob) => !placed.has(blob)),
      partSize,
      form,
    ),
  };
}
