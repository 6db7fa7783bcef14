// Times each call that a game or a developer makes, beside what they would do without jade-vfs.
import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pack } from '../../dist/esm/index.js';
import {
  benchFile,
  figure,
  filesIn,
  hasProgram,
  interleave,
  printTable,
  printTargets,
  runJson,
  warm,
} from '../measure.mjs';
import { CALLS } from './calls.mjs';

const jade = (...words) => [process.execPath, benchFile('../dist/esm/cli/bin.js'), ...words];

/** In the shape of `CALLS`, with a command line for each way. */
const commands = ({ jpak, zip, output, names }) => ({
  'CLI: `extract`': [
    jade('extract', jpak, '-o', join(output, 'game')),
    '`unzip`',
    ['unzip', '-q', zip, '-d', join(output, 'game')],
    { most: 1 / 1.1 },
  ],
  'CLI: `verify`': [jade('verify', jpak), '`unzip -t`', ['unzip', '-qt', zip]],
  'CLI: `list`': [jade('list', jpak), '`unzip -l`', ['unzip', '-l', zip]],
  'CLI: `cat`': [jade('cat', jpak, names[0]), '`node -e 0`', [process.execPath, '-e', '0']],
  'CLI: `pull` from a path': [
    jade('pull', jpak, '-o', join(output, 'game.jpak')),
    '`unzip` and `sync`',
    ['sh', '-c', 'unzip -q "$0" -d "$1" && sync', zip, output],
  ],
});

async function prepare(folder, scratch) {
  const [jpak, zip, xml, overlay, output, file] = ['jpak', 'zip', 'xml', 'overlay', 'output', 'json'].map(
    (ending) => join(scratch, `calls.${ending}`),
  );
  const job = { folder, jpak, zip, xml, overlay, output, file, names: filesIn(folder) };
  await pack(folder, jpak);
  if (hasProgram('zip')) execFileSync('zip', ['-6', '-qr', zip, '.'], { cwd: folder });
  else await pack(folder, zip, { format: 'zip' });
  writeFileSync(xml, `<VFS><FilesSource Type="Storage" Name="Base" Path="${basename(jpak)}"/></VFS>`);
  // A folder for a few overrides has the way to them, and little else.
  mkdirSync(join(overlay, dirname(job.names[job.names.length >> 1])), { recursive: true });
  writeFileSync(file, JSON.stringify(job));
  [folder, jpak, zip].forEach(warm);
  return job;
}

function timeCommand([program, ...parameters]) {
  const start = performance.now();
  execFileSync(program, parameters, { stdio: ['ignore', 'ignore', 'inherit'] });
  return { time: performance.now() - start, result: 0 };
}

export async function benchCalls({ folder, scratch, rounds, targetsOnly }) {
  const job = await prepare(folder, scratch);
  if (!hasProgram('unzip')) console.log('The command line is skipped: it needs unzip.');
  const calls = Object.entries({ ...CALLS, ...(hasProgram('unzip') && commands(job)) }).filter(
    ([, [, , , { most } = {}]]) => most || !targetsOnly,
  );
  const aside = join(scratch, 'calls.earlier');
  let runs = 0;
  const task = (name, side, way) => () => {
    // Some disks are slow to make files where others have just been removed, so earlier output is only moved away.
    if (runs++ > 0) renameSync(job.output, join(aside, String(runs)));
    mkdirSync(job.output);
    if (hasProgram('sync')) execFileSync('sync');
    return Array.isArray(way)
      ? timeCommand(way)
      : runJson(process.execPath, [benchFile('calls/worker.mjs'), name, side, job.file]);
  };
  const rows = calls.map(([name, [ourWay, beside, otherWay, { alike, most } = {}]]) => {
    rmSync(aside, { recursive: true, force: true });
    mkdirSync(aside);
    const { ours, other } = interleave(
      { ours: task(name, 'ours', ourWay), other: task(name, 'other', otherWay) },
      rounds,
    );
    if (!alike && ours.result !== other.result)
      throw new Error(`${name} gave ${ours.result}, and ${beside} gave ${other.result}.`);
    return { name, beside, most, times: [ours.time, other.time], ratio: ours.time / other.time };
  });
  printTable(
    `Calls on ${basename(folder)}`,
    ['Work', 'ms', 'Beside it', 'ms', 'Time against that'],
    rows.map(({ name, beside, times, ratio }) => [
      name,
      figure(times[0]),
      beside,
      figure(times[1]),
      `${ratio.toFixed(2)} ×`,
    ]),
  );
  printTargets(
    'Targets for calls',
    rows
      .filter(({ most }) => most)
      .map(({ name, beside, ratio, most }) => [
        `${name}, time against ${beside}`,
        ratio,
        'at most',
        Number(most.toFixed(2)),
      ]),
  );
}
