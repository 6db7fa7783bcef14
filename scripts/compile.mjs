// Turns the TypeScript source into the JavaScript of dist/esm, dist/web and dist/cjs. Declarations are build.mjs's job.
import { build } from 'esbuild';
import { chmodSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildNode } from './build-node.mjs';
import { buildPackagerUi } from './build-packager-ui.mjs';
import { buildWeb } from './build-web.mjs';
import { isDeclaration, removeFiles, rewrite } from './dist-files.mjs';
import { isStamp, unlessFresh } from './freshness.mjs';
import { foldersNotIn, includedFiles, isIn, isModule, manifest, root, tsconfig } from './manifest.mjs';

async function compileAll() {
  removeFiles(join(root, 'dist'), (path) => !isDeclaration(path) && !isStamp(path));
  const files = includedFiles().filter((file) => isModule(file) && !isIn(tsconfig.exclude, file));
  // The package ships no TypeScript, so each map holds its sources. Later steps carry the maps along.
  const shared = { absWorkingDir: root, outbase: '.', target: 'es2022', platform: 'node', sourcemap: true };
  await build({ ...shared, entryPoints: files, format: 'esm', outdir: 'dist/esm' });
  await build({
    ...shared,
    entryPoints: files.filter((file) => !isIn(foldersNotIn('cjs'), file)),
    format: 'cjs',
    outdir: 'dist/cjs',
    // A user's default Jest has no import(), so lazy modules become lazy require() calls.
    supported: { 'dynamic-import': false },
  });

  const { imports, bin } = manifest;
  const commonJs = JSON.stringify({ type: 'commonjs', sideEffects: false, imports }, null, 2);
  writeFileSync(join(root, 'dist/cjs/package.json'), rewrite(commonJs, /\.\/dist\/esm\//g, './'));
  for (const file of Object.values(bin)) chmodSync(join(root, file), 0o755);

  // Each bundle-*.mjs prebuilds one piece that ships bundled.
  for (const name of readdirSync(join(root, 'scripts')).filter((file) => file.startsWith('bundle-'))) {
    const { default: bundle } = await import(pathToFileURL(join(root, 'scripts', name)));
    await bundle(root);
  }
  await buildWeb(root);
  await buildPackagerUi(root);
  await buildNode(root);
}

export const compile = () => unlessFresh('javascript', compileAll);

if (process.argv[1] === fileURLToPath(import.meta.url)) await compile();
