/** Globs for what file managers and the packer's cache leave in folders. Packs and mods leave it out. */
export const LITTER: readonly string[] = [
  '__MACOSX',
  '.DS_Store',
  '._*',
  'Thumbs.db',
  'ehthumbs.db',
  'desktop.ini',
  '*.jade-hashes',
];
