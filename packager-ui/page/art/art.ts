// What the page asks of the workers that decode files, and what they answer.
import type { Mesh } from '../../../engine/index.js';

export interface ArtJob {
  /** `lump` is a file of a Doom WAD, which only its bytes tell apart. */
  format: 'browser' | 'tga' | 'dds' | 'mesh' | 'lump';
  path: string;
  /** The page's own address, from which files are fetched. */
  base: string;
  /** For a lump: the path of PLAYPAL, if there is one, and whether it lies where flats do. */
  palette?: string;
  mayBeFlat?: boolean;
  /** Asks for a picture that fits into a square of so many pixels. */
  fit?: number;
}

/** `needs` are the other files that were read for it, or looked for. */
export type Answer = Art & { needs?: string[] };

/** `unknown` is a file that holds no art. */
export type Art =
  | { type: 'picture'; bitmap: ImageBitmap; note?: string }
  | { type: 'sound'; wave: Blob }
  | { type: 'mesh'; mesh: Mesh }
  | { type: 'failure'; message: string }
  | { type: 'unknown' };
