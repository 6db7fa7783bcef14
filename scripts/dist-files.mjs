// What the steps of the build share.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';

export const isDeclaration = (path) => path.endsWith('.d.ts');
export const slashed = (folder, path) => relative(folder, path).replaceAll(sep, '/');

/** Deletes the files below a folder that `isChosen` picks, and the folders that this leaves empty. */
export function removeFiles(folder, isChosen) {
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) removeFiles(path, isChosen);
    else if (isChosen(path)) rmSync(path);
  }
  if (readdirSync(folder).length === 0) rmSync(folder, { recursive: true });
}

/** `text.replace`, but a rewrite that finds nothing to change stops the build. */
export function rewrite(text, pattern, replacement) {
  const result = text.replace(pattern, replacement);
  if (result === text) throw new Error(`The build rewrites ${pattern}, which no longer matches anything.`);
  return result;
}
