import type { VNode } from 'preact';

const SHEET = 'M6 3h8l5 5v13H6zM14 3v5h5';
const FOLDER = 'M3 5h6l2 3h10v11H3z';

/** Outlines on a 24 by 24 grid. */
const SHAPES = {
  gem: 'M6 4h12l4 6-10 11L2 10zM2 10h20M9 4l-1 6 4 11 4-11-1-6',
  folder: FOLDER,
  newFolder: `${FOLDER}M12 11v5M9.5 13.5h5`,
  move: `${FOLDER}M8 13.5h7M13 11l2.5 2.5L13 16`,
  other: SHEET,
  text: `${SHEET}M9 13h7M9 17h5`,
  image: 'M4 4h16v16H4zM4 17l5-5 4 4 2-2 5 4M15 8.5v.1',
  audio: 'M9 18V5l11-2v13M9 18a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M20 16a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0',
  video: 'M3 6h13v12H3zM16 10l5-3v10l-5-3',
  model: 'M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9',
  archive: 'M3 4h18v5H3zM5 9v11h14V9M10 13h4',
  add: 'M12 5v14M5 12h14',
  save: 'M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-6h8v6',
  undo: 'M8 5L3 10l5 5M3 10h12a5 5 0 0 1 0 10h-3',
  redo: 'M16 5l5 5-5 5M21 10H9a5 5 0 0 0 0 10h3',
  refresh: 'M20 12a8 8 0 1 1-3-6.2L20 9M20 4v5h-5',
  rename: 'M4 20l1-5L16 4l4 4L9 19zM14 6l4 4',
  remove: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5',
  filter: 'M4 5h16l-6 8v6l-4 2v-8z',
  extract: 'M12 4v11M7 10l5 5 5-5M4 17v3h16v-3',
  verify: 'M12 3l8 3v6c0 4-3 7-8 9-5-2-8-5-8-9V6zM8.5 12l2.5 2.5 4.5-5',
  check: 'M5 13l5 5L20 7',
  warning: 'M12 4l10 16H2zM12 10v4M12 17v.1',
  lock: 'M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3',
  search: 'M17 11a6 6 0 1 1-12 0 6 6 0 0 1 12 0M15.5 15.5L20 20',
  theme: 'M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10',
  close: 'M6 6l12 12M18 6L6 18',
  up: 'M6 15l6-6 6 6',
  down: 'M6 9l6 6 6-6',
  right: 'M9 6l6 6-6 6',
  thumbnails: 'M4 4h7v7H4zM13 4h7v7h-7zM4 13h7v7H4zM13 13h7v7h-7z',
  rows: 'M4 6h16M4 12h16M4 18h16',
  live: 'M2 12h5l3-7 4 14 3-7h5',
  hold: 'M8 5v14M16 5v14',
  resume: 'M7 5l12 7-12 7z',
  step: 'M5 5l10 7-10 7zM19 5v14',
  compare: 'M4 8h14M14 4l4 4-4 4M20 16H6M10 12l-4 4 4 4',
};

export type IconName = keyof typeof SHAPES;

/** Decoration: what it means is always said in words too. */
export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={SHAPES[name]} />
    </svg>
  );
}
