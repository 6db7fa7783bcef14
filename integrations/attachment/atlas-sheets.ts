// Lists and reads the sheets in a folder's atlas.
import { type Entry, type FileSource, VfsError, pathKey, printable } from '../../index.js';
import { ATLAS_FOLDER, isSheetName } from '../../lib/paths/atlas-names.js';
import { depthOf } from '../../lib/services/layer-depth.js';

/** As a sprite sheet has it, in pixels. */
export interface Frame {
  frame: { x: number; y: number; w: number; h: number };
  trimmed: boolean;
  spriteSourceSize: { x: number; y: number; w: number; h: number };
  sourceSize: { w: number; h: number };
}

/** A sprite on its page. */
export interface Sprite extends Frame {
  /** The path of the page's image. */
  page: string;
  /** Differs whenever that image does. */
  stamp: string;
}

export interface Sheet {
  image: string;
  /** By `keyOf` their names. */
  frames: Map<string, Frame>;
}

/** A sheet's file, as a folder shows it at the moment. */
export interface Listed {
  entry: Entry;
  /** The one whose sprites it holds. Like every folder here, it is empty or ends with `/` or `:`. */
  folder: string;
  depth: number;
  /** What its name says of its first sprite. */
  lead: string;
  /** The file beside it that has its stem. */
  likelyImage: string | undefined;
  reading?: Promise<Pick<Sheet, 'frames'> & Pick<Sprite, 'page' | 'stamp'>>;
}

export const keyOf = (name: string): string => pathKey(`/${name}`);

/** The folder that a file or folder lies in. The top has none. */
export function parentOf(path: string): string | undefined {
  const top = /^(\/|[^/:]*:)?/.exec(path)![0];
  if (path === top) return undefined;
  return path.slice(0, Math.max(top.length, path.lastIndexOf('/', path.length - 2) + 1));
}

export async function readSheet(source: FileSource, path: string): Promise<Sheet> {
  const text = await source.readFile(path, 'utf8');
  try {
    const { frames, meta } = JSON.parse(text) as { frames: Record<string, Frame>; meta: { image: string } };
    const named = Object.entries(frames).map(([name, frame]) => [keyOf(name), frame] as const);
    return { image: meta.image, frames: new Map(named) };
  } catch (cause) {
    throw new VfsError('ERR_VFS_ASSET', `"${printable(path)}" is not the sheet of an atlas.`, {
      path,
      cause,
    });
  }
}

export function listSheets(source: FileSource, folder: string): Listed[] {
  const atlas = folder + ATLAS_FOLDER;
  const entries = source.stat(atlas)?.type === 'directory' ? source.list(atlas) : [];
  const stemOf = ({ name }: Entry): string => name.slice(0, name.lastIndexOf('.'));
  const images = new Map(
    entries.filter(({ name }) => !isSheetName(name)).map((image) => [stemOf(image), image.path]),
  );
  return entries
    .filter(({ name }) => isSheetName(name))
    .map((entry) => {
      const [lead] = entry.name.split('.');
      return {
        entry,
        folder,
        depth: depthOf(source, entry.path),
        lead,
        likelyImage: images.get(stemOf(entry)),
      };
    });
}
