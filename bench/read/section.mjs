// Mounts each archive and reads every file, with a warm page cache and with a cold one.
import { createPackage } from '@electron/asar';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { openStorage, pack, pull } from '../../dist/esm/index.js';
import {
  KEY,
  benchFile,
  figure,
  filesIn,
  hasProgram,
  interleave,
  printTable,
  printTargets,
  runJson,
  shuffled,
  warm,
} from '../measure.mjs';
import { READERS } from './readers.mjs';

const INSTALLED = 'jade-vfs, installed, readFiles';
const DEFLATED = 'jade-vfs, deflated, readFiles';
const LOOSE = ['loose files', 'loose files, async'];
const WITH_TARGETS = [INSTALLED, DEFLATED, ...LOOSE];
const PHYSFS = { PhysicsFS: 'zip', 'PhysicsFS, stored ZIP': 'storedZip' };
/** The others wait for the processor and not for the disk, and would only make the run longer. */
const ALSO_COLD = [
  ...WITH_TARGETS,
  ...Object.keys(PHYSFS),
  'jade-vfs, stored, readFiles',
  'jade-vfs, installed, readFileSync',
  'jade-vfs, deflated, readFileSync',
  '@electron/asar',
];

function zip(folder, path, level) {
  if (hasProgram('zip')) return execFileSync('zip', [`-${level}`, '-qr', path, '.'], { cwd: folder });
  console.log('No zip program: jade-vfs writes the ZIP.');
  return pack(folder, path, { format: 'zip', ...(level === 0 && { filters: [] }) });
}

/** By kind, what makes an input at a path. */
const MAKERS = {
  jpak: (folder, path) => pack(folder, path),
  stored: (folder, path) => pack(folder, path, { filters: [] }),
  sealed: (folder, path) => pack(folder, path, { secret: KEY }),
  async installed(folder, path) {
    const head = join(`${dirname(path)}-site`, 'game.jpak');
    await pack(folder, head, { partSize: 8 * 2 ** 20 });
    await pull(head, path);
  },
  asar: createPackage,
  zip: (folder, path) => zip(folder, path, 6),
  storedZip: (folder, path) => zip(folder, path, 0),
};

/** By kind, the path to open, and its `home`: a folder with nothing but that input. */
async function buildInputs(folder, scratch, kinds) {
  const inputs = { folder: { path: folder, home: folder } };
  for (const kind of kinds) {
    const home = join(scratch, `read-${kind}`);
    inputs[kind] = { path: join(home, `game.${kind}`), home };
    mkdirSync(home);
    await MAKERS[kind](folder, inputs[kind].path);
  }
  // Pages that are not written yet cannot be dropped from the cache.
  if (hasProgram('sync')) execFileSync('sync');
  return inputs;
}

/** By reader: the home of its input, and what runs it. */
function runners(inputs, list, scratch, targetsOnly) {
  const runner = (name, { path, home }, program, ...first) => [
    name,
    { home, run: (...extra) => runJson(program, [...first, path, list, ...extra]) },
  ];
  const all = (targetsOnly ? WITH_TARGETS : Object.keys(READERS)).map((name) =>
    runner(name, inputs[READERS[name].input], process.execPath, benchFile('read/worker.mjs'), name),
  );
  if (targetsOnly) return all;
  const driver = join(scratch, 'physfs');
  if (spawnSync('cc', ['-O2', '-o', driver, benchFile('read/physfs.c'), '-lphysfs']).status === 0)
    all.push(...Object.entries(PHYSFS).map(([name, kind]) => runner(name, inputs[kind], driver)));
  else console.log('PhysicsFS is skipped: it needs a C compiler and libphysfs-dev.');
  return all;
}

/** A function that drops a file, or all of a folder, from the page cache. */
function evictor(scratch) {
  const program = join(scratch, 'evict');
  if (spawnSync('cc', ['-O2', '-o', program, benchFile('read/evict.c')]).status === 0)
    return (path) => execFileSync(program, [path], { stdio: 'inherit' });
  console.log('The cold runs are skipped: they need a C compiler and posix_fadvise.');
}

function report(results, cold, meanwhile, isOfLargeFiles) {
  const total = ({ mount, read } = {}) => mount + read;
  const against = (times, name) =>
    Math.min(...LOOSE.map((loose) => total(times[loose]))) / total(times[name]);
  const [warmGoal, coldGoal, deflatedGoal] = isOfLargeFiles ? [0.8, 2, 0.42] : [1.1, 4, 0.62];
  const worst = (field) => Math.max(...meanwhile.map((run) => run[field]));
  printTargets(
    `readFiles against loose files, with the targets for ${isOfLargeFiles ? 'large' : 'small'} files`,
    [
      ['An installed copy, warm', against(results, INSTALLED), 'at least', warmGoal],
      ['An installed copy, cold', against(cold, INSTALLED), 'at least', coldGoal],
      ['A deflated archive, warm', against(results, DEFLATED), 'at least', deflatedGoal],
      ['Event-loop delay, p99', worst('delay'), 'at most', 8, 'ms'],
      ['Memory held beyond the largest file', worst('held') / 2 ** 20, 'at most', 64, 'MiB'],
    ],
  );
}

export async function benchReading({ folder, scratch, rounds, targetsOnly }) {
  const inputs = await buildInputs(
    folder,
    scratch,
    targetsOnly ? ['jpak', 'installed'] : Object.keys(MAKERS),
  );
  const storage = await openStorage(inputs.jpak.path);
  const names = storage.getFiles('', { recurse: true }).map((path) => path.replace(/^\//, ''));
  await storage.close();
  const list = join(scratch, 'names.txt');
  writeFileSync(list, shuffled(names).join('\n'));

  const all = runners(inputs, list, scratch, targetsOnly);
  const expected = new Map(all).get('loose files').run('check');
  const evict = evictor(scratch);
  const tasks = all.flatMap(([name, { home, run }]) => {
    const checked = (result, field) => {
      if (result[field] !== expected[field])
        throw new Error(`${name} returned other bytes than the loose files have.`);
      return result;
    };
    checked(run('check'), 'checksum');
    const after = (prepare) => () => (prepare(home), checked(run(), 'bytes'));
    return [
      [name, after(warm)],
      ...(evict && ALSO_COLD.includes(name) ? [[`${name}, cold`, after(evict)]] : []),
    ];
  });
  const medians = interleave(Object.fromEntries(tasks), rounds);
  const disturb = (kind) => () =>
    runJson(process.execPath, ['--expose-gc', benchFile('read/meanwhile.mjs'), inputs[kind].path]);
  const meanwhile = Object.values(interleave([disturb('installed'), disturb('jpak')], Math.min(rounds, 3)));
  const pick = (suffix) =>
    Object.fromEntries(all.map(([name]) => [name, medians[name + suffix]]).filter(([, times]) => times));
  const [results, cold] = [pick(''), pick(', cold')];

  const title = `${basename(folder)}: ${figure(names.length)} files, ${figure(expected.bytes / 1e6)} MB`;
  const sizeOf = (home) => filesIn(home).reduce((sum, file) => sum + statSync(join(home, file)).size, 0);
  const rows = all.map(([name, { home }]) => {
    const { mount, read } = results[name];
    const coldTime = cold[name] ? figure(cold[name].mount + cold[name].read) : '';
    return [
      name,
      home === folder ? '' : figure(mount),
      figure(mount + read),
      coldTime,
      figure(sizeOf(home) / 1e6),
    ];
  });
  printTable(title, ['Reader', 'Mount, ms', 'Mount and read all, ms', 'The same, cold', 'MB'], rows);
  report(results, cold, meanwhile, expected.bytes / names.length > 32 * 1024);
  return { title, results, cold };
}
