// Decides which sprites share a page. Filling one page after another would let one new sprite move all that follow it.
// Here the list is cut in two until the pieces fit, and names alone decide where, so an edit touches no other page.
import { crc32 } from 'node:zlib';
import type { ImportFile } from '../../index.js';
import type { Potpack } from './peers.js';

export interface Size {
  width: number;
  height: number;
}

export interface Sprite extends Size {
  file: ImportFile;
}

/** In pixels. */
export interface Spacing {
  pageSize: number;
  padding: number;
}

/** Where each sprite begins, inside its padding. */
export interface Layout extends Size {
  places: { x: number; y: number }[];
}

/** A player fetches a whole page for one sprite, and again when one has changed. */
const MOST_SPRITES = 256;

/** `undefined` if they do not fit on one page. */
export function layOut(
  potpack: Potpack,
  sizes: readonly Size[],
  { pageSize, padding }: Spacing,
): Layout | undefined {
  const boxes = sizes.map(({ width, height }) => ({
    w: width + 2 * padding,
    h: height + 2 * padding,
    x: 0,
    y: 0,
  }));
  const { w: width, h: height } = potpack([...boxes]);
  if (Math.max(width, height) > pageSize) return undefined;
  return { width, height, places: boxes.map(({ x, y }) => ({ x: x + padding, y: y + padding })) };
}

/** Higher for a cut between folders, the more so the nearer the top. Otherwise a hash of the name decides. */
function meritOfCut(before: string, after: string): number {
  const [left, right] = [before.split('/'), after.split('/')];
  const sharedFolders = left.findIndex((part, depth) => part !== right[depth]);
  return crc32(right.at(-1)!) - sharedFolders * 2 ** 32;
}

/** The sprites must be in the order of their names, and each must fit on a page by itself. */
export function divideIntoPages(potpack: Potpack, sprites: Sprite[], spacing: Spacing): Sprite[][] {
  const count = sprites.length;
  if (count <= MOST_SPRITES && layOut(potpack, sprites, spacing)) return [sprites];
  // A cut in the middle half leaves no page nearly empty.
  const margin = Math.ceil(count / 4);
  let [cut, best] = [margin, -Infinity];
  for (let at = margin; at <= count - margin; at++) {
    const merit = meritOfCut(sprites[at - 1].file.path, sprites[at].file.path);
    if (merit > best) [cut, best] = [at, merit];
  }
  return [sprites.slice(0, cut), sprites.slice(cut)].flatMap((half) =>
    divideIntoPages(potpack, half, spacing),
  );
}
