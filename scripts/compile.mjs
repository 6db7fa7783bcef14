// Turns the TypeScript source into dist/esm, dist/web and dist/cjs. Declarations are build.mjs's job.
import { build } from 'esbuild';
import { chmodSync, existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildNode } from './build-node.mjs';
import { buildWeb } from './build-web.mjs';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Programs that only Node runs, and only as ES modules. */
export const ESM_ONLY = ['cli', 'packager-ui', 'serving/local'];

const readJson = (name) => JSON.parse(readFileSync(join(root, name), 'utf8'));

function sourceFiles() {
  const { include, exclude } = readJson('tsconfig.json');
  const inFolder = (folder) =>
    !folder.endsWith('.ts') && existsSync(join(root, folder))
      ? readdirSync(join(root, folder), { recursive: true }).map(
          (name) => `${folder}/${name.replaceAll(sep, '/')}`,
        )
      : [];
  return [...readdirSync(root), ...include.flatMap(inFolder)]
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
    .filter((file) => !exclude.some((folder) => file.startsWith(`${folder}/`)));
}

export async function compile() {
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  const files = sourceFiles();
  const shared = { absWorkingDir: root, outbase: '.', target: 'es2022', platform: 'node' };
  await build({ ...shared, entryPoints: files, format: 'esm', outdir: 'dist/esm' });
  await build({
    ...shared,
    entryPoints: files.filter((file) => !ESM_ONLY.some((folder) => file.startsWith(`${folder}/`))),
    format: 'cjs',
    outdir: 'dist/cjs',
    // A user's default Jest has no import(), so lazy modules become lazy require() calls.
    supported: { 'dynamic-import': false },
  });

  const { imports, bin } = readJson('package.json');
  const commonJs = JSON.stringify({ type: 'commonjs', sideEffects: false, imports }, null, 2);
  writeFileSync(join(root, 'dist/cjs/package.json'), commonJs.replaceAll('./dist/esm/', './'));
  Object.values(bin)
    .map((file) => join(root, file))
    .filter(existsSync)
    .forEach((file) => chmodSync(file, 0o755));

  // Each bundle-*.mjs prebuilds one piece that ships bundled.
  for (const name of readdirSync(join(root, 'scripts')).filter((file) => file.startsWith('bundle-'))) {
    const { default: bundle } = await import(pathToFileURL(join(root, 'scripts', name)));
    await bundle(root);
  }
  await buildWeb(root);
  await buildNode(root);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await compile();
