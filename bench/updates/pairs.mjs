// Two real versions of a game: what each way of updating downloads.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { diff, pack } from '../../dist/esm/index.js';
import { figure, filesIn, printTable } from '../measure.mjs';
import { returningPlayers } from './players.mjs';

/** Loose files as a server would send them, deflated where that is smaller, and the same as xdelta3's deltas. */
function byOtherMeans(older, newer) {
  const hasXdelta = !spawnSync('xdelta3', ['-V']).error;
  const sizes = { loose: 0, xdelta: hasXdelta ? 0 : NaN };
  for (const path of filesIn(newer)) {
    const [before, after] = [join(older, path), join(newer, path)];
    const bytes = readFileSync(after);
    const isNew = !existsSync(before);
    if (!isNew && bytes.equals(readFileSync(before))) continue;
    const whole = Math.min(bytes.length, deflateRawSync(bytes).length);
    const flags = ['-9', '-S', 'lzma', '-A', '-c', '-e', '-s', before, after];
    const delta = hasXdelta && !isNew ? execFileSync('xdelta3', flags, { maxBuffer: 2 ** 31 }).length : whole;
    sizes.loose += whole;
    sizes.xdelta += Math.min(whole, delta);
  }
  return sizes;
}

export async function benchPair(job, older, newer) {
  const { host, site, scratch } = job;
  const [head, patch] = [join(site, 'pair.jpak'), join(scratch, 'patch.jpak')];
  const patches = [];
  for (const delta of [false, true]) patches.push((await diff(older, newer, patch, { delta })).storedSize);
  await pack(older, head);
  const players = await returningPlayers(
    job,
    host.url('pair.jpak'),
    async () => void (await pack(newer, head, { deltaFrom: [older] })),
  );
  const withDeltas = statSync(head).size;
  const { loose, xdelta } = byOtherMeans(older, newer);
  const rows = [
    ['The whole new archive', (await pack(newer, patch)).storedSize],
    ['The same with its deltas, as the host stores it', withDeltas],
    ['Loose files that changed, deflated', loose],
    ['`diff`', patches[0]],
    ['`diff --delta`', patches[1]],
    ['`pull`, with `deltaFrom`', players.pull.bytes, players.pull.time],
    ['`HttpCache`, with `deltaFrom`, reading everything', players.cache.bytes, players.cache.time],
    ['`xdelta3 -9 -S lzma` for each changed file, and new ones deflated', xdelta],
  ];
  printTable(
    `From ${basename(older)} to ${basename(newer)}`,
    ['Method', 'MB', 'Seconds on loopback'],
    rows.map(([name, bytes, time]) => [name, (bytes / 1e6).toFixed(1), time ? figure(time / 1000) : '']),
  );
}
