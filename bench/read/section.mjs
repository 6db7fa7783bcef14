// Mounts each archive and reads every file, with a warm page cache and with a cold one.
import { createPackage } from '@electron/asar';
import { execFileSync, spawnSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { openStorage, pack } from '../../dist/esm/index.js';
import {
  KEY,
  benchFile,
  figure,
  hasProgram,
  interleave,
  printTable,
  printTargets,
  runJson,
  shuffled,
  warm,
} from '../measure.mjs';
import { READERS } from './readers.mjs';

const NPM_ZIP_READERS = ['adm-zip', 'yauzl', 'zip.js'];
const BATCH = 'jade-vfs, readFiles';
const LOOSE = ['loose files', 'loose files, async'];
/** The others wait for the processor and not for the disk, and would only make the run longer. */
const ALSO_COLD = [BATCH, 'jade-vfs', ...LOOSE, '@electron/asar', 'PhysicsFS'];

async function buildInputs(folder, scratch) {
  const inputs = Object.fromEntries(
    ['jpak', 'sealed', 'zip', 'asar'].map((kind) => [kind, join(scratch, `read.${kind}`)]),
  );
  await pack(folder, inputs.jpak);
  await pack(folder, inputs.sealed, { secret: KEY });
  await createPackage(folder, inputs.asar);
  if (hasProgram('zip')) execFileSync('zip', ['-6', '-qr', inputs.zip, '.'], { cwd: folder });
  else
    await pack(folder, inputs.zip, { format: 'zip' }).then(() =>
      console.log('No zip program: jade-vfs wrote the ZIP.'),
    );
  return { ...inputs, folder };
}

/** By reader: its input, and what runs it. */
function runners(inputs, list, scratch) {
  const all = Object.entries(READERS).map(([name, { input }]) => [
    name,
    {
      input: inputs[input],
      run: (...extra) =>
        runJson(process.execPath, [benchFile('read/worker.mjs'), name, inputs[input], list, ...extra]),
    },
  ]);
  const driver = join(scratch, 'physfs');
  if (spawnSync('cc', ['-O2', '-o', driver, benchFile('read/physfs.c'), '-lphysfs']).status === 0) {
    all.push([
      'PhysicsFS',
      { input: inputs.zip, run: (...extra) => runJson(driver, [inputs.zip, list, ...extra]) },
    ]);
  } else {
    console.log('PhysicsFS is skipped: it needs a C compiler and libphysfs-dev.');
  }
  return all;
}

/** A function that drops a file, or all of a folder, from the page cache. */
function evictor(scratch) {
  const program = join(scratch, 'evict');
  if (spawnSync('cc', ['-O2', '-o', program, benchFile('read/evict.c')]).status === 0)
    return (path) => execFileSync(program, [path], { stdio: 'inherit' });
  console.log('The cold runs are skipped: they need a C compiler and posix_fadvise.');
}

function reportBatch(results, cold, { delay, held }) {
  const total = ({ mount, read } = {}) => mount + read;
  const loose = (times) => Math.min(...LOOSE.map((name) => times[name]?.read));
  const ours = results[BATCH].read;
  printTargets('readFiles targets, for small files (and for large ones)', [
    ['Cold, against loose files (1.25 ×)', loose(cold) / cold[BATCH]?.read, 'at least', 3],
    ['The same with the mount (1.25 ×)', loose(cold) / total(cold[BATCH]), 'at least', 3],
    ['Warm, against async loose files (1.2 ×)', results['loose files, async'].read / ours, 'at least', 3],
    ['Warm, against PhysicsFS (2.8 ×)', results.PhysicsFS?.read / ours, 'at least', 3.2],
    ['Warm, against loose files (0.5 ×)', loose(results) / ours, 'at least', 0.8],
    ['Event-loop delay, p99', delay, 'at most', 8, 'ms'],
    ['Memory held beyond the largest file', held / 2 ** 20, 'at most', 64, 'MiB'],
  ]);
}

function report(results) {
  const time = (name, field = 'read') => results[name]?.[field];
  const fastest = (names, field) => Math.min(...names.flatMap((name) => time(name, field) ?? []));
  const ours = time('jade-vfs');
  printTargets('Reading targets', [
    [
      'Sync read, against PhysicsFS on the ZIP (2.2 × for large files)',
      time('PhysicsFS') / ours,
      'at least',
      2.5,
    ],
    ['Sync read, against the fastest npm ZIP reader', fastest(NPM_ZIP_READERS) / ours, 'at least', 3],
    ['Sync read, against loose files', time('loose files') / ours, 'at least', 0.7],
    ['Time when encrypted, against plain', time('jade-vfs, encrypted') / ours, 'at most', 2],
    [
      'Async read, against fs.promises.readFile',
      time('loose files, async') / time('jade-vfs, async'),
      'at least',
      2,
    ],
    [
      'Sync read of the ZIP, against PhysicsFS',
      time('PhysicsFS') / time('jade-vfs on the ZIP'),
      'at least',
      1,
    ],
    [
      'Mount, against the fastest peer',
      fastest([...NPM_ZIP_READERS, '@electron/asar', 'PhysicsFS'], 'mount') / time('jade-vfs', 'mount'),
      'at least',
      8,
    ],
  ]);
}

export async function benchReading({ folder, scratch, rounds }) {
  const inputs = await buildInputs(folder, scratch);
  const storage = await openStorage(inputs.jpak);
  const names = storage.getFiles('', { recurse: true }).map((path) => path.replace(/^\//, ''));
  await storage.close();
  const list = join(scratch, 'names.txt');
  writeFileSync(list, shuffled(names).join('\n'));

  const all = runners(inputs, list, scratch);
  const expected = new Map(all).get('loose files').run('check');
  const evict = evictor(scratch);
  const tasks = all.flatMap(([name, { input, run }]) => {
    const checked = (result, field) => {
      if (result[field] !== expected[field])
        throw new Error(`${name} returned other bytes than the loose files have.`);
      return result;
    };
    checked(run('check'), 'checksum');
    const after = (prepare) => () => (prepare(input), checked(run(), 'bytes'));
    return [
      [name, after(warm)],
      ...(evict && ALSO_COLD.includes(name) ? [[`${name}, cold`, after(evict)]] : []),
    ];
  });
  const meanwhile = () =>
    runJson(process.execPath, ['--expose-gc', benchFile('read/meanwhile.mjs'), inputs.jpak]);
  const medians = interleave({ ...Object.fromEntries(tasks), meanwhile }, rounds);
  const pick = (suffix) =>
    Object.fromEntries(all.map(([name]) => [name, medians[name + suffix]]).filter(([, times]) => times));
  const [results, cold] = [pick(''), pick(', cold')];

  const title = `${basename(folder)}: ${figure(names.length)} files, ${figure(expected.bytes / 1e6)} MB`;
  const rows = all.map(([name, { input }]) => {
    const { mount, read } = results[name];
    const [mountTime, size] =
      input === folder ? ['', ''] : [figure(mount), figure(statSync(input).size / 1e6)];
    const coldTime = cold[name] ? figure(cold[name].mount + cold[name].read) : '';
    return [name, mountTime, figure(read), (read / results[BATCH].read).toFixed(2), coldTime, size];
  });
  const head = [
    'Reader',
    'Mount, ms',
    'Read all, ms',
    'Time against readFiles',
    'Both, cold, ms',
    'Archive, MB',
  ];
  printTable(title, head, rows);
  report(results);
  reportBatch(results, cold, medians.meanwhile);
  return { title, results, cold };
}
