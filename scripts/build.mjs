// Builds everything that the package ships, JavaScript and declarations, as far as it is out of date.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compile } from './compile.mjs';
import { isDeclaration, removeFiles, rewrite, slashed } from './dist-files.mjs';
import { unlessFresh } from './freshness.mjs';
import { foldersNotIn, isIn, root } from './manifest.mjs';

function declare() {
  removeFiles(join(root, 'dist'), isDeclaration);
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--noCheck'], { cwd: root, stdio: 'inherit' });

  const esm = join(root, 'dist/esm');
  // TypeScript's older module resolution, the default for CommonJS before version 6, knows no # imports.
  const entry = join(esm, 'index.d.ts');
  const hardDisk = './sources/hard-disk/hard-disk-source.js';
  writeFileSync(entry, rewrite(readFileSync(entry, 'utf8'), '#hard-disk', hardDisk));

  cpSync(esm, join(root, 'dist/cjs'), {
    recursive: true,
    filter: (path) =>
      statSync(path).isDirectory() ? !isIn(foldersNotIn('cjs'), slashed(esm, path)) : isDeclaration(path),
  });
}

await compile();
await unlessFresh('declarations', declare);
