// Runs tsc on each source project: the package, and the pages that a bundler builds.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const root = new URL('..', import.meta.url);
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const { exclude: pages } = JSON.parse(readFileSync(new URL('tsconfig.json', root), 'utf8'));

for (const project of ['.', ...pages]) {
  const flags = ['-p', project, '--noEmit', '--emitDeclarationOnly', 'false'];
  if (spawnSync(process.execPath, [tsc, ...flags], { cwd: root, stdio: 'inherit' }).status !== 0) {
    process.exitCode = 1;
  }
}
