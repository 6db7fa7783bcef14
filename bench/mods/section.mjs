// Many mods with manifests, which are generated, and a solid 7z of a part of the game.
import { execFileSync } from 'node:child_process';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MemorySource, pack } from '../../dist/esm/index.js';
import {
  benchFile,
  figure,
  filesIn,
  hasProgram,
  interleave,
  printTable,
  printTargets,
  runJson,
  shuffled,
} from '../measure.mjs';

const [FEW, MANY] = [200, 2000];
const SOLID_SIZE = 32 * 2 ** 20;

const run = (...parameters) =>
  runJson(process.execPath, [benchFile('mods/worker.mjs'), ...parameters.map(String)]);

/** Every fourth mod is a ZIP. Each needs two others, and the load order is shuffled. */
async function install(folder, count) {
  const names = [];
  for (let number = 0; number < count; number++) {
    const needs = number === 0 ? [] : [number >> 1, number >> 2].map((other) => [`mod${other}`, '^1']);
    const files = {
      'mod.json': JSON.stringify({
        id: `mod${number}`,
        version: '1.2',
        dependencies: Object.fromEntries(needs),
      }),
      'data/items.json': '{}',
      [`textures/${number}.png`]: 'picture',
    };
    const path = join(folder, `mod${number}`);
    names.push(`mod${number}`);
    if (number % 4 === 3) {
      await pack(new MemorySource(files), `${path}.zip`, { format: 'zip' });
      continue;
    }
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), text);
    }
  }
  writeFileSync(join(folder, 'load-order.txt'), shuffled(names).join('\n'));
  return { folder, order: shuffled(names.reverse()) };
}

function solidArchive({ folder, scratch, rounds }) {
  const [list, archive, cache] = ['solid.txt', 'solid.7z', 'solid-cache'].map((name) => join(scratch, name));
  let size = 0;
  const names = shuffled(filesIn(folder)).filter(
    (name) => (size += statSync(join(folder, name)).size) < SOLID_SIZE,
  );
  writeFileSync(list, names.join('\n'));
  execFileSync('7z', ['a', '-ms=on', '-mx=3', '-spd', archive, `@${list}`], { cwd: folder });
  run('shuffled', archive, cache);
  const tasks = {
    onePass: () => run('onePass', archive),
    shuffled: () => run('shuffled', archive),
    cached: () => run('shuffled', archive, cache),
  };
  return { count: names.length, ...interleave(tasks, rounds) };
}

export async function benchMods(job) {
  const sets = [];
  for (const count of [FEW, MANY]) sets.push(await install(join(job.scratch, `mods-${count}`), count));
  const tasks = sets.map(
    ({ folder, order }) =>
      () =>
        run('mods', folder, order),
  );
  const onDisk = Object.values(interleave({ ...tasks }, job.rounds));
  const hasBrowser = process.env.CHROMIUM_PATH ?? hasProgram('chromium');
  const inPage = hasBrowser ? await (await import('./in-page.mjs')).timeInIndexedDb(sets, job) : undefined;
  const solid = hasProgram('7z') ? solidArchive(job) : undefined;

  const times = (...results) => `${results.map(({ time }) => figure(time)).join(' / ')} ms`;
  const work = `Open, order and apply a profile to ${FEW} / ${figure(MANY)} mods`;
  const rows = [
    [`${work}, on a disk`, times(...onDisk)],
    [`${work}, in IndexedDB`, inPage ? times(...inPage) : 'needs Chromium'],
  ];
  rows.push(
    solid
      ? [
          `${figure(solid.count)} files of a solid 7z: one pass of libarchive / shuffled / shuffled from the cache`,
          times(solid.onePass, solid.shuffled, solid.cached),
        ]
      : ['A solid 7z', 'needs the program 7z'],
  );
  printTable('Mods', ['Work', 'Time'], rows);
  printTargets('Mods targets', [
    ['Time for 10 × the mods, on a disk', onDisk[1].time / onDisk[0].time, 'at most', 15],
    ['Time for 10 × the mods, in IndexedDB', inPage?.[1].time / inPage?.[0].time, 'at most', 15],
    [
      'A solid 7z in shuffled order, against one pass',
      solid?.shuffled.time / solid?.onePass.time,
      'at most',
      2,
    ],
  ]);
}
