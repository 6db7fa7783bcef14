import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Writes a record of path to text or bytes. A path that ends with a slash makes a folder. */
export function writeTree(root, files) {
  for (const [path, data] of Object.entries(files)) {
    const full = join(root, path);
    mkdirSync(path.endsWith('/') ? full : dirname(full), { recursive: true });
    if (!path.endsWith('/')) writeFileSync(full, data);
  }
  return root;
}
