import { join } from 'node:path';
import { loadVfs } from '../../index.js';
import { tempFolder } from './trees.js';

const loaded = [];
afterEach(() => Promise.all(loaded.splice(0).map((vfs) => vfs.close())));

/** A configuration whose first element is in line 2, the next in line 3, and so on. */
export const vfsOf = (...lines) => ['<VFS>', ...lines, '</VFS>'].join('\n');

/** `loadVfs`, closed when the test ends. */
export async function loadFrom(location, options = {}) {
  loaded.push(await loadVfs(location, options));
  return loaded.at(-1);
}

/** Loads XML, as text or bytes, from `game.xml` in a new folder with these files. */
export function load(xml, files = {}, options = {}) {
  return loadFrom(join(tempFolder({ ...files, 'game.xml': xml }), 'game.xml'), options);
}
