import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HardDiskSource, MemorySource, Vfs } from '../../dist/esm/index.js';

/** The game with a line added to each of these files. */
export function edited(folder, paths, mountAt) {
  const changes = paths.map((path) => [
    path,
    Buffer.concat([readFileSync(join(folder, path)), Buffer.from(`\n${path}`)]),
  ]);
  const vfs = new Vfs();
  vfs.mount(new MemorySource(Object.fromEntries(changes)), { at: mountAt });
  vfs.mount(new HardDiskSource(folder), { at: mountAt });
  return vfs;
}
