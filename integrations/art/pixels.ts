// Copies rows of RGBA pixels. sharp's own `composite` premultiplies, which changes half-transparent colours.
import type { Size } from './page-division.js';

export interface Pixels extends Size {
  data: Buffer;
}

export interface Area extends Size {
  x: number;
  y: number;
}

const RGBA = 4;

/** What is not transparent, with a pixel around it, into which its edge fades when it is scaled. */
export function visibleArea({ data, width, height }: Pixels): Area {
  let [left, top, right, bottom] = [width, height, -1, -1];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (data[(y * width + x) * RGBA + 3] === 0) continue;
      left = Math.min(left, x);
      right = Math.max(right, x);
      top = Math.min(top, y);
      bottom = y;
    }
  }
  if (right < 0) return { x: 0, y: 0, width: 1, height: 1 };
  const [x, y] = [Math.max(left - 1, 0), Math.max(top - 1, 0)];
  return { x, y, width: Math.min(right + 2, width) - x, height: Math.min(bottom + 2, height) - y };
}

/** Puts an area of a sprite on the page. The padding repeats its edge, as a GPU does at the edge of a texture. */
export function stamp(
  page: Pixels,
  to: { x: number; y: number },
  sprite: Pixels,
  area: Area,
  padding: number,
): void {
  const length = area.width * RGBA;
  for (let row = -padding; row < area.height + padding; row++) {
    const from = ((area.y + Math.min(Math.max(row, 0), area.height - 1)) * sprite.width + area.x) * RGBA;
    const at = ((to.y + row) * page.width + to.x) * RGBA;
    sprite.data.copy(page.data, at, from, from + length);
    for (let step = 1; step <= padding; step++) {
      page.data.copyWithin(at - step * RGBA, at, at + RGBA);
      page.data.copyWithin(at + length + (step - 1) * RGBA, at + length - RGBA, at + length);
    }
  }
}

export const emptyPixels = ({ width, height }: Size): Pixels => ({
  width,
  height,
  data: Buffer.alloc(width * height * RGBA),
});
