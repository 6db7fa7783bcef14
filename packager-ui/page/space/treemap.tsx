import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { useSize } from '../controls/use-size.js';
import { state } from '../store.js';
import type { Item } from '../tree.js';
import { formatSize } from '../../format-size.js';
import { count } from '../wording.js';
import { type Box, squarify } from './squarify.js';

/** In square pixels. Smaller items share one tile, which bounds how many there are. */
const SMALLEST_TILE = 220;
const TITLE_HEIGHT = 20;
const INSET = 3;

interface Tile {
  item: Item;
  label: string;
  size: number;
  box: Box;
  isFrame: boolean;
  isInner: boolean;
}

type Measure = (item: Item) => number;

function tilesIn(folder: Item, box: Box, measure: Measure, isInner = false): Tile[] {
  const least = (measure(folder) * SMALLEST_TILE) / (box.width * box.height);
  const items = folder.children!.filter(({ isSource }) => !isSource);
  const parts = items
    .filter((item) => measure(item) >= least)
    .map((item) => ({ item, label: item.name, size: measure(item) }));
  const small = items.filter((item) => measure(item) < least);
  const rest = small.reduce((sum, item) => sum + measure(item), 0);
  if (rest > 0) parts.push({ item: folder, label: count(small.length, 'smaller item'), size: rest });
  parts.sort((a, b) => b.size - a.size);

  const boxes = squarify(
    parts.map(({ size }) => size),
    box,
  );
  return parts.flatMap((part, index) => {
    const { x, y, width, height } = boxes[index];
    const isFrame = part.item !== folder && !!part.item.children && width > 70 && height > 60;
    const tile = { ...part, box: boxes[index], isFrame, isInner };
    const inside = {
      x: x + INSET,
      y: y + TITLE_HEIGHT,
      width: width - 2 * INSET,
      height: height - TITLE_HEIGHT - INSET,
    };
    return isFrame ? [tile, ...tilesIn(part.item, inside, measure, true)] : [tile];
  });
}

/** A folder's bytes as areas, coloured by kind of file. */
export function Treemap({
  folder,
  measure,
  open,
}: {
  folder: Item;
  measure: Measure;
  open(item: Item): void;
}): VNode {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const tiles = useMemo(
    () => (size.width > 0 && measure(folder) > 0 ? tilesIn(folder, { x: 0, y: 0, ...size }, measure) : []),
    [folder, measure, size, state.tree],
  );
  return (
    <div ref={element} class="treemap" role="group" aria-label="Treemap">
      {tiles.map(({ item, label, size, box: { x, y, width, height }, isFrame, isInner }) => (
        <button
          type="button"
          class={isFrame ? 'tile frame' : `tile kind-${item.kind}`}
          style={{ left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` }}
          tabIndex={isInner ? -1 : 0}
          aria-label={`${label}, ${formatSize(size)}`}
          title={`${label === item.name ? item.path : `${label} in ${item.name || 'All files'}`}\n${formatSize(size)}`}
          onClick={() => open(item)}
        >
          {width > 50 && height > 20 && <span class="clip">{label}</span>}
          {width > 50 && height > 40 && <small>{formatSize(size)}</small>}
        </button>
      ))}
    </div>
  );
}
