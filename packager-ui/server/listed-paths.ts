import { basename } from 'node:path';
import { pathKey } from '../../index.js';

/** The path of a name in a folder of the archive. */
export const inFolder = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** One string for all spellings of a path in the archive. */
export const keyOf = (path: string): string =>
  path.includes(':') ? pathKey(`/${path}`).replace(/^\//, '') : pathKey(path);

/** Whether a key is that of the folder, or of something in it. */
export const isWithin = (folder: string, key: string): boolean =>
  key.startsWith(folder) && (key.length === folder.length || key[folder.length] === '/');

/** How a message names some files. */
export const describe = (paths: string[]): string =>
  paths.length === 1 ? `“${basename(paths[0])}”` : `${paths.length} items`;
