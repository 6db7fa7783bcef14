/** Globs for what file managers leave in folders and archives. Packs and mods leave it out. */
export const LITTER: readonly string[] = [
  '__MACOSX',
  '.DS_Store',
  '._*',
  'Thumbs.db',
  'ehthumbs.db',
  'desktop.ini',
];
