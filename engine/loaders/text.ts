import type { Loader } from '../assets/loader.js';

const ENDINGS = ['.txt', '.md', '.csv', '.xml', '.html', '.css', '.glsl', '.vert', '.frag', '.wgsl'] as const;

/** The endings that load as text. */
export type TextEnding = (typeof ENDINGS)[number];

/** Loads a file as a string. */
export const textLoader: Loader<string> = { endings: ENDINGS, load: (file) => file.text() };
