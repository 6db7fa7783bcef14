// What an update costs a desktop's disk. Linux counts each process's bytes, so only there are those rows printed.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { randomBytes } from 'node:crypto';
import { HardDiskSource, MemorySource, Vfs, checkForUpdate, pack, pull } from '../../dist/esm/index.js';
import { filesIn, shuffled } from '../measure.mjs';
import { edited } from './edited.mjs';
import { run, writeNoise } from './large.mjs';

const PARTS = { partSize: 2 ** 23, update: true };

/** A file with two names counts once. */
function diskUse(folder) {
  const all = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
  return [...new Map(all.map(({ ino, size }) => [ino, size])).values()].reduce((sum, size) => sum + size);
}

/** `versions` are a game, and the same with one file changed. */
async function fixTargets({ site, scratch, host }, title, versions, signingKey) {
  const [head, url, installed] = [
    join(site, 'fix.jpak'),
    host.url('fix.jpak'),
    join(scratch, 'fix/game.jpak'),
  ];
  const options = { ...PARTS, signingKey, id: 'fix', force: true };
  await pack(versions[0], head, { ...options, release: 1 });
  const first = await run('update', url, installed);
  let check;
  const { requests } = await host.count(async () => (check = await run('update', url, installed)));
  await pack(versions[1], head, { ...options, release: 2 });
  const fix = await run('update', url, installed);
  const back = await run('rollBack', installed);
  rmSync(join(scratch, 'fix'), { recursive: true });
  const took = ({ time }) => `${Math.round(time)} ms`;
  return [
    [`${title}: memory for the first install (${took(first)})`, first.memory, 'at most', 256, 'MB'],
    [`${title}: a check with nothing new (${took(check)})`, requests, 'at most', 1, 'requests'],
    [`${title}: what that reads`, check.read / 1e6, 'at most', 2, 'MB'],
    [
      `${title}: read and written for a one-file fix (${took(fix)})`,
      (fix.read + fix.written) / 1e6,
      'at most',
      30,
      'MB',
    ],
    [`${title}: written for a rollback (${took(back)})`, back.written / 1e6, 'at most', 0.1, 'MB'],
  ];
}

/** The game, and nine times its size beside it in files of 1 MiB. */
function tenfold({ folder, scratch }, versions) {
  const more = join(scratch, 'tenfold');
  const count = (9 * diskUse(folder)) / 2 ** 20;
  for (let number = 0; number < count; number++) writeNoise(more, `${number}.bin`, 1);
  return versions.map((version) => {
    const vfs = new Vfs();
    vfs.mount(typeof version === 'string' ? new HardDiskSource(version) : version);
    vfs.mount(new HardDiskSource(more), { at: 'more' });
    return vfs;
  });
}

async function growthTargets({ site, scratch }) {
  const [head, folder] = [join(site, 'growth.jpak'), join(scratch, 'growth')];
  const installed = join(folder, 'game.jpak');
  const names = Array.from({ length: 2000 }, (_, number) => `${number}.bin`);
  const files = Object.fromEntries(names.map((name) => [name, randomBytes(10_000)]));
  const publish = () => pack(new MemorySource(files), head, { partSize: 2 ** 20, update: true });
  await publish();
  await pull(head, installed);
  const fresh = diskUse(folder);
  let most = 0;
  for (let update = 0, order = shuffled(names); update < 100; update++) {
    for (const name of order.slice(20 * update, 20 * update + 20)) files[name] = randomBytes(10_000);
    await publish();
    await (await checkForUpdate(head, installed)).apply();
    most = Math.max(most, diskUse(folder));
  }
  return [
    [
      'Most disk in use over a hundred updates of 1% each, against a fresh install',
      most / fresh,
      'at most',
      2.25,
    ],
  ];
}

export async function desktopTargets(job, { signingKey }, large) {
  const files = filesIn(job.folder);
  const versions = () => [job.folder, edited(job.folder, [files[files.length >> 1]])];
  if (!existsSync('/proc/self/io')) return growthTargets(job);
  return [
    ...(await fixTargets(job, 'A signed install', versions(), signingKey)),
    ...(large ? await fixTargets(job, 'Ten times as large', tenfold(job, versions()), signingKey) : []),
    ...(await growthTargets(job)),
  ];
}
