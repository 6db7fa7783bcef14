// Images into PixiJS, Phaser and three.js over a slow link: through `attach`, and loose in each setting that may be fastest.
import { build } from 'esbuild';
import { mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pack } from '../../dist/esm/index.js';
import { benchFile, figure, filesIn, medians, printTable, printTargets } from '../measure.mjs';
import { startSlowSite } from './slow-site.mjs';
import { visit } from './visit.mjs';

export const LINK = { latency: 30, bytesPerSecond: 50e6 / 8 };

/** The settings' names are those of the engine's page. */
const ENGINES = {
  pixi: { packed: ['default'], loose: ['default', 'preferWorkers: false', 'preferCreateImageBitmap: false'] },
  phaser: {
    packed: ['default'],
    loose: ['default', 'maxParallelDownloads', 'maxParallelDownloads, imageLoadType'],
  },
  three: { packed: ['TextureLoader', 'ImageBitmapLoader'], loose: ['TextureLoader', 'ImageBitmapLoader'] },
};

/** Sprites are the small PNG files, those of Wesnoth's units first. */
export function chooseFiles(folder) {
  const images = filesIn(folder)
    .filter((path) => /\.(png|jpg|webp)$/.test(path))
    .map((path) => ({ path, size: statSync(join(folder, path)).size }));
  const isUnit = ({ path }) => path.includes('core/images/units/');
  const small = images.filter(({ path, size }) => path.endsWith('.png') && size < 32 * 1024);
  return {
    sprites: small.sort((a, b) => isUnit(b) - isUnit(a)).slice(0, 2000),
    'large images': images.sort((a, b) => b.size - a.size).slice(0, 20),
  };
}

/** The engines' pages, the lists of files that they load, and the folder as `loose`. */
export async function writePages(root, folder, lists) {
  mkdirSync(root, { recursive: true });
  symlinkSync(folder, join(root, 'loose'));
  for (const [name, files] of Object.entries(lists))
    writeFileSync(join(root, `${name}.json`), JSON.stringify(files.map(({ path }) => path)));
  const engines = Object.keys(ENGINES);
  await build({
    entryPoints: engines.map((engine) => benchFile(`engines/pages/${engine}.js`)),
    outdir: root,
    bundle: true,
    splitting: true,
    format: 'esm',
    // The project's tsconfig points `#` imports at Node's code.
    tsconfigRaw: {},
  });
  for (const engine of engines) {
    const head = '<!doctype html><link rel="icon" href="data:,">';
    writeFileSync(join(root, `${engine}.html`), `${head}<script type="module" src="${engine}.js"></script>`);
  }
}

/** Gives each way's medians. One that took twice as long as another with loose files is not tried again. */
async function race(engine, files, rounds, open) {
  const ways = Object.entries(ENGINES[engine]).flatMap(([route, settings]) =>
    settings.map((setting) => ({ route, setting, runs: [] })),
  );
  const isOut = ({ route, runs: [first] }) =>
    route === 'loose' && ways.some((way) => way.route === route && way.runs[0].usable * 2 < first.usable);
  for (let round = 0; round < rounds; round++) {
    for (const { route, setting, runs } of ways.filter((way) => round === 0 || !isOut(way)))
      runs.push(await open(`${engine}.html?${new URLSearchParams({ files, setting, [route]: '' })}`));
  }
  if (new Set(ways.flatMap(({ runs }) => runs.map(({ widths }) => widths))).size > 1)
    throw new Error(`${engine} did not get the same images each time.`);
  return ways.map(({ runs, ...way }) => ({ engine, ...way, ...medians(runs) }));
}

export async function benchEngines({ folder, scratch, rounds }) {
  const home = join(scratch, 'engines');
  const lists = chooseFiles(folder);
  if (lists.sprites.length === 0) return console.log('\nThe folder has no sprites for the engines to load.');
  await writePages(join(home, 'site'), folder, lists);
  await pack(folder, join(home, 'site/game.jpak'));
  const site = await startSlowSite(home, LINK);
  const targets = [];
  try {
    for (const [name, files] of Object.entries(lists)) {
      const rows = [];
      for (const engine of Object.keys(ENGINES)) {
        const ways = await race(engine, name, rounds, (page) => visit(site, page, home));
        const best = Math.min(...ways.filter(({ route }) => route === 'loose').map(({ usable }) => usable));
        for (const { route, setting, loaded, usable, requests } of ways) {
          // A page is not told of its workers' requests.
          rows.push([
            engine,
            route,
            setting,
            figure(loaded),
            figure(usable),
            requests ? figure(requests) : '',
          ]);
          const work = `${name}, ${engine}, ${setting}`;
          if (route === 'packed')
            targets.push([work, best / usable, 'at least', name === 'sprites' ? 3 : 0.9]);
        }
      }
      const megabytes = files.reduce((sum, { size }) => sum + size, 0) / 1e6;
      const head = ['Engine', 'Files', 'Setting', 'Loaded, ms', 'On the GPU, ms', 'Requests'];
      printTable(`${figure(files.length)} ${name}, ${figure(megabytes)} MB`, head, rows);
    }
  } finally {
    await site.stop();
  }
  printTargets('Packed against the fastest setting for loose files, until on the GPU', targets);
}
