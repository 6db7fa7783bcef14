// Where the importer `atlas` puts its pages, for all that must find a sprite by its own path. docs/format.md has the layout.
import { quote } from '../errors.js';
import { folderOf, joinPath } from './path.js';

/** Lies in the folder of the sprites that it holds. */
export const ATLAS_FOLDER = '_atlas';

/** Ends the stem of a page that also holds sprites of subfolders. */
export const JOINED = '.joined';

export const isSheetName = (name: string): boolean => /\.[\da-f]{12}(\.joined)?\.json$/.test(name);

/** A page's name starts with this of its first sprite, so a reader can guess the page before it has the sheets. */
export const leadOf = (sprite: string): string =>
  sprite
    .slice(0, 48)
    .replace(/\.png$/i, '')
    .replace(/[^\w+-]/g, '-');

export const mayBeSprite = (path: string): boolean => /\.png$/i.test(path);

/** For the error about a missing file. Only its sheets tell whether an atlas has a sprite, and they may be remote. */
export function atlasHint(path: string, exists: (path: string) => unknown): string {
  for (let folder = path; folder !== '' && mayBeSprite(path);) {
    folder = folderOf(folder);
    const atlas = joinPath(folder, ATLAS_FOLDER);
    if (exists(atlas))
      return ` If it is a sprite in the atlas ${quote(atlas)}, only PixiJS and Phaser can load it.`;
  }
  return '';
}
