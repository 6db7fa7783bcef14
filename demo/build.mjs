// Builds the demo into dist/development or dist/release.
import { build } from 'esbuild';
import { HardDiskSource, Vfs, diff, pack } from 'jade-vfs';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path in the demo's folder. */
export const inDemo = (path) => fileURLToPath(new URL(path, import.meta.url));

const readJson = (path) => JSON.parse(readFileSync(inDemo(path), 'utf8'));

function layered(...folders) {
  const vfs = new Vfs();
  for (const folder of folders) vfs.mount(new HardDiskSource(inDemo(folder)));
  return vfs;
}

/** The page, its code and the sample mod. Only the XML depends on the mode. Returns the folder. */
export async function buildPage(mode) {
  const folder = inDemo(`dist/${mode}`);
  rmSync(folder, { recursive: true, force: true });
  cpSync(inDemo('page'), folder, { recursive: true });
  cpSync(inDemo(`${mode}.xml`), join(folder, 'configuration.xml'));
  await pack(inDemo('mods/Winter'), join(folder, 'winter.zip'), { format: 'zip' });
  await build({
    entryPoints: [inDemo('game/main.ts')],
    outdir: folder,
    chunkNames: 'code/[name]-[hash]',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    // tsconfig.json is for checking types: it points at the library's source for Node.
    tsconfigRaw: {},
    // fengari chooses between Node and browsers by `process`, after reading one variable from it regardless.
    define: { process: 'undefined', 'process.env.FENGARICONF': 'undefined' },
    external: ['os'],
  });
  return folder;
}

/** The page, version 1.0 of the game in first-use order, and the patch that brings it up to date. */
export async function buildRelease() {
  const folder = await buildPage('release');
  const secret = readJson('secrets.json').GAME_KEY;
  const order = readJson('startup-trace.json').traceEvents.map(({ args }) => args.path);
  const [game, patch] = [join(folder, 'game.jpak'), join(folder, 'patch.jpak')];
  const { unordered } = await pack(layered('FirstRelease', 'Base', 'InHouse'), game, { secret, order });
  await diff(game, layered('Base', 'InHouse'), patch, { secret });
  return { folder, unread: unordered };
}
