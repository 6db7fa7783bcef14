// Atlases beside AssetPack's and beside loose files: building, updating, and loading over a slow link.
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import sharp from 'sharp';
import { pull } from '../../dist/esm/index.js';
import { LINK, chooseFiles, writePages } from '../engines/section.mjs';
import { startSlowSite } from '../engines/slow-site.mjs';
import { visit } from '../engines/visit.mjs';
import { benchFile, figure, filesIn, medians, printTable, printTargets } from '../measure.mjs';

/** The options of `atlas`, by the name of the row. */
const OURS = { default: {}, trim: { trim: true }, 'trim, joinFolders': { trim: true, joinFolders: true } };

/** One lossless WebP atlas at one resolution, which is the least work that AssetPack can be given. */
const ASSETPACK = {
  cacheBust: false,
  resolutions: { default: 1 },
  compression: { png: 'skip', webp: { lossless: true } },
  texturePacker: { texturePacker: { nameStyle: 'relative' } },
};

/** The settings that are fastest in the section `engines`. */
const LOOSE = {
  pixi: ['preferWorkers: false', 'preferCreateImageBitmap: false'],
  phaser: ['maxParallelDownloads, imageLoadType'],
};

function timed(script, parameters, cache) {
  const start = performance.now();
  const env = { ...process.env, JADE_VFS_CACHE: cache };
  const output = execFileSync(process.execPath, [benchFile(script), ...parameters], {
    env,
    encoding: 'utf8',
  });
  return { time: performance.now() - start, output };
}

/** As a host sends them. */
function servedFiles(folder) {
  const sent = (path, bytes = readFileSync(join(folder, path))) =>
    path.endsWith('.json') ? gzipSync(bytes) : bytes;
  const isLoaded = (path) => /\.webp(\.json)?$/.test(path);
  return new Map(
    filesIn(folder)
      .filter(isLoaded)
      .map((path) => [path, sent(path)]),
  );
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Each builds `input` into the site. `remember` keeps a release as a player has it, and `update` gives the bytes of the next. */
function buildersOf(home, input) {
  const ours = Object.entries(OURS).map(([name, options], number) => {
    const [archive, copy] = [join(home, `site/${number}.jpak`), join(home, `installed-${number}.jpak`)];
    const rules = JSON.stringify([{ type: 'atlas', options }]);
    const builder = {
      build: (cache) => timed('art/build.mjs', [join(input, 'units{tps}'), archive, rules], cache).time,
      size: () => statSync(archive).size,
      remember: () => cpSync(archive, copy),
      update: async () => (await pull(archive, copy, { dryRun: true })).downloaded,
    };
    return [name, builder];
  });
  const output = join(home, 'site/assetpack');
  let held;
  const theirs = {
    build: (cache) =>
      timed('art/assetpack.mjs', [input, output, cache, JSON.stringify(ASSETPACK)], cache).time,
    size: () => sum([...servedFiles(output).values()].map(({ length }) => length)),
    remember: () => (held = servedFiles(output)),
    update: () =>
      sum(
        [...servedFiles(output)].map(([path, bytes]) => (held.get(path)?.equals(bytes) ? 0 : bytes.length)),
      ),
  };
  return new Map([...ours, ['AssetPack', theirs]]);
}

/** Each round repaints another sprite. */
async function measureBuilds(home, input, sprites, rounds) {
  const builders = buildersOf(home, input);
  const runs = new Map([...builders.keys()].map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const edited = join(
      input,
      'units{tps}',
      sprites[Math.floor(((round + 0.5) * sprites.length) / rounds)].path,
    );
    const original = readFileSync(edited);
    for (const [name, { build, size, remember, update }] of builders) {
      const cache = join(home, 'cache');
      rmSync(cache, { recursive: true, force: true });
      const clean = build(cache);
      remember();
      writeFileSync(edited, await sharp(original).negate({ alpha: false }).png().toBuffer());
      runs.get(name).push({ clean, edit: build(cache), size: size(), update: await update() });
      writeFileSync(edited, original);
    }
  }
  return Object.fromEntries([...runs].map(([name, all]) => [name, medians(all)]));
}

async function measureLoading(home, rounds) {
  const sheets = join(home, 'site/assetpack');
  const names = [...servedFiles(sheets)].filter(([path]) => path.endsWith('.json'));
  for (const [path, bytes] of names) writeFileSync(join(sheets, `${path}.gz`), bytes);
  const ways = Object.entries(LOOSE).flatMap(([engine, settings]) => [
    ...Object.keys(OURS).map((name, number) => ({ engine, name, query: { packed: `${number}.jpak` } })),
    ...settings.map((setting) => ({ engine, name: `loose, ${setting}`, query: { setting } })),
  ]);
  ways.push({
    engine: 'pixi',
    name: 'AssetPack',
    query: { sheets: names.map(([path]) => `assetpack/${path}`) },
  });
  const runs = ways.map(() => []);
  const site = await startSlowSite(home, LINK, 'gzip_static on;');
  try {
    for (let round = 0; round < rounds; round++) {
      for (const [at, { engine, query }] of ways.entries())
        runs[at].push(
          await visit(site, `${engine}.html?${new URLSearchParams({ files: 'sprites', ...query })}`, home),
        );
    }
  } finally {
    await site.stop();
  }
  if (new Set(runs.flat().map(({ widths }) => widths)).size > 1)
    throw new Error('The ways gave different sprites.');
  return ways.map((way, at) => ({ ...way, ...medians(runs[at]) }));
}

function measureMemory(home, folder) {
  return ['atlas', 'webp'].map((type) => {
    const parameters = [folder, join(home, `${type}.jpak`), JSON.stringify([type])];
    const { time, output } = timed('art/build.mjs', parameters, join(home, `cache-${type}`));
    return { type, time, ...JSON.parse(output) };
  });
}

export async function benchArt({ folder, scratch, rounds, large }) {
  const { sprites } = chooseFiles(folder);
  if (sprites.length === 0) return console.log('\nThe folder has no sprites for an atlas.');
  if (!existsSync(benchFile('art/node_modules')))
    execSync('npm install --no-save --no-audit --no-fund', { cwd: benchFile('art'), stdio: 'inherit' });
  const home = join(scratch, 'art');
  const input = join(home, 'input');
  for (const { path } of sprites) cpSync(join(folder, path), join(input, 'units{tps}', path));
  mkdirSync(join(home, 'site'));
  await writePages(join(home, 'site'), folder, { sprites });

  const builds = await measureBuilds(home, input, sprites, rounds);
  printTable(
    `Atlases of ${figure(sprites.length)} sprites`,
    ['Atlas', 'Clean build, ms', 'After an edit, ms', 'Size, kB', 'Update, kB'],
    Object.entries(builds).map(([name, { clean, edit, size, update }]) => [
      name,
      ...[clean, edit, size / 1e3, update / 1e3].map(figure),
    ]),
  );
  const loads = await measureLoading(home, rounds);
  printTable(
    'Loading them',
    ['Engine', 'Files', 'Loaded, ms', 'On the GPU, ms', 'Requests'],
    loads.map(({ engine, name, loaded, usable, requests }) => [
      engine,
      name,
      ...[loaded, usable, requests].map(figure),
    ]),
  );
  const whole = large ? measureMemory(home, folder) : [];
  if (large) {
    const rows = whole.map(({ type, time, megabytes, storedSize }) => [
      type,
      ...[time / 1e3, megabytes, storedSize / 1e6].map(figure),
    ]);
    printTable(
      'Importing and packing the whole folder',
      ['Importer', 'Seconds', 'Resident, MiB', 'Archive, MB'],
      rows,
    );
  }

  const best = (engine, start) =>
    Math.min(
      ...loads
        .filter((way) => way.engine === engine && way.name.startsWith(start))
        .map(({ usable }) => usable),
    );
  const { default: ours, AssetPack: theirs } = builds;
  printTargets('The default atlas', [
    [
      'On the GPU in PixiJS, against AssetPack',
      best('pixi', 'AssetPack') / best('pixi', 'default'),
      'at least',
      1,
    ],
    ...Object.keys(LOOSE).map((engine) => [
      `On the GPU in ${engine}, against loose files`,
      best(engine, 'loose') / best(engine, 'default'),
      'at least',
      5,
    ]),
    ["An update's bytes, of AssetPack's", ours.update / theirs.update, 'at most', 0.25],
    ['A clean build, against AssetPack', theirs.clean / ours.clean, 'at least', 2],
    ['A build after an edit, against AssetPack', theirs.edit / ours.edit, 'at least', 5],
    ...whole.map(({ type, megabytes }) => [`Resident memory, ${type}`, megabytes, 'at most', 512, 'MiB']),
  ]);
}
