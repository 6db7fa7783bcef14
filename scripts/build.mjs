// Builds all that the package ships, unless nothing that the build reads has changed.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { manifest, root, tsconfig } from './manifest.mjs';

const INPUTS = [
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'rolldown.config.mjs',
  'scripts',
  ...tsconfig.include,
];
const inDist = (path) => join(root, 'dist', path);

/** By content, since a checkout or a copy gives files new times. */
function hashOfInputs() {
  const hash = createHash('sha256');
  const add = (path) => {
    if (statSync(join(root, path)).isFile())
      hash.update(`\0${path}\0`).update(readFileSync(join(root, path)));
    else for (const name of readdirSync(join(root, path)).sort()) add(`${path}/${name}`);
  };
  INPUTS.filter((path) => existsSync(join(root, path))).forEach(add);
  return hash.digest('hex');
}

/** A step that fails or is interrupted leaves no stamp, so it runs again. */
async function unlessFresh(name, inputs, step) {
  const stamp = inDist(`${name}.stamp`);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === inputs) return;
  await step({ ...(await import('rolldown')), ...(await import('../rolldown.config.mjs')) });
  writeFileSync(stamp, inputs);
}

async function buildJavaScript({ build, javaScript }) {
  rmSync(inDist(''), { recursive: true, force: true });
  await build(javaScript);
  writeFileSync(inDist('cjs/package.json'), JSON.stringify({ type: 'commonjs', sideEffects: false }));
  for (const file of Object.values(manifest.bin)) chmodSync(join(root, file), 0o755);
  await (await import('vite')).build({ root: join(root, 'packager-ui/page'), configLoader: 'native' });
}

async function buildDeclarations({ build, declarations }) {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const folder = inDist('declared');
  execFileSync(process.execPath, [tsc, '--noCheck', '--outDir', folder], { cwd: root, stdio: 'inherit' });
  await build(await declarations(folder));
  rmSync(folder, { recursive: true });
}

const inputs = hashOfInputs();
await unlessFresh('javascript', inputs, buildJavaScript);
if (!process.argv.includes('--no-declarations')) await unlessFresh('declarations', inputs, buildDeclarations);
