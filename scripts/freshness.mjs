// Skips a step of the build when nothing that it reads has changed since it last ran.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { includedFiles, root } from './manifest.mjs';

/** By content, since a checkout or a copy gives files new times. */
function hashOfInputs() {
  const scripts = readdirSync(join(root, 'scripts')).map((name) => `scripts/${name}`);
  const settings = ['package.json', 'package-lock.json', 'tsconfig.json'];
  const hash = createHash('sha256');
  for (const file of [...settings, ...scripts, ...includedFiles()]) {
    if (existsSync(join(root, file))) hash.update(`\0${file}\0`).update(readFileSync(join(root, file)));
  }
  return hash.digest('hex');
}

export const isStamp = (path) => path.endsWith('.stamp');

/** A step that fails or is interrupted leaves no stamp, so it runs again. */
export async function unlessFresh(name, step) {
  const stamp = join(root, `dist/${name}.stamp`);
  const inputs = hashOfInputs();
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === inputs) return;
  rmSync(stamp, { force: true });
  await step();
  writeFileSync(stamp, inputs);
}
