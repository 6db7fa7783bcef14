// Mounts each archive and reads every file in shuffled order.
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
  const tasks = all.map(([name, { input, run }]) => {
    const checked = (result, field) => {
      if (result[field] !== expected[field])
        throw new Error(`${name} returned other bytes than the loose files have.`);
      return result;
    };
    checked(run('check'), 'checksum');
    return [name, () => (warm(input), checked(run(), 'bytes'))];
  });
  const results = interleave(Object.fromEntries(tasks), rounds);

  const title = `${basename(folder)}: ${figure(names.length)} files, ${figure(expected.bytes / 1e6)} MB`;
  const rows = all.map(([name, { input }]) => {
    const { mount, read } = results[name];
    const [mountTime, size] =
      input === folder ? ['', ''] : [figure(mount), figure(statSync(input).size / 1e6)];
    return [name, mountTime, figure(read), (read / results['jade-vfs'].read).toFixed(2), size];
  });
  printTable(title, ['Reader', 'Mount, ms', 'Read all, ms', 'Time against ours', 'Archive, MB'], rows);
  report(results);
  return { title, results };
}
