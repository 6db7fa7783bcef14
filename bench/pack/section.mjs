// Times whole commands, from the start of the process to its end.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  KEY,
  benchFile,
  figure,
  filesIn,
  hasProgram,
  interleave,
  printTable,
  printTargets,
  warm,
} from '../measure.mjs';

const IN_PARTS = '--part-size 8M --cache';

export function benchPacking({ folder, scratch, rounds, targetsOnly }) {
  const copy = join(scratch, 'assets');
  cpSync(folder, copy, { recursive: true });
  const files = filesIn(copy);
  const report = join(scratch, 'processor-time.json');

  /** Each archive has a folder of its own, since it may be in parts. */
  const timed = (home, program, parameters) => {
    warm(copy);
    // What an earlier run left for the system to write must not be charged to this one.
    if (hasProgram('sync')) execFileSync('sync');
    const start = performance.now();
    execFileSync(program, parameters, {
      cwd: copy,
      env: { ...process.env, JADE_VFS_SECRET: KEY, JADE_VFS_BENCH_REPORT: report },
      stdio: 'ignore',
    });
    const time = performance.now() - start;
    return { time, size: filesIn(home).reduce((total, file) => total + statSync(join(home, file)).size, 0) };
  };
  const emptied = (home) => {
    rmSync(home, { recursive: true, force: true });
    mkdirSync(home);
  };
  const jade = (name, flags) => () => {
    const [home, cache] = [join(scratch, name), join(scratch, `${name}-cache`)];
    if (flags.includes('--update')) {
      appendFileSync(join(copy, files[files.length >> 1]), '\n');
      warm(home);
    } else {
      [home, cache].forEach(emptied);
    }
    const command = [benchFile('../dist/esm/cli/bin.js'), 'pack', '.', '-o', join(home, 'game.jpak')];
    const options = flags.split(' ').flatMap((flag) => (flag === '--cache' ? [flag, cache] : flag || []));
    const result = timed(home, process.execPath, [
      '-r',
      benchFile('pack/processor-time.cjs'),
      ...command,
      ...options,
    ]);
    const { all, main } = JSON.parse(readFileSync(report, 'utf8'));
    return { ...result, processor: all, share: (100 * main) / all };
  };
  const zip = () => {
    const home = join(scratch, 'zip');
    emptied(home);
    return timed(home, 'zip', ['-6', '-qr', join(home, 'game.zip'), '.']);
  };

  if (!hasProgram('zip')) console.log('zip is skipped: it is not installed.');
  // An update follows the full pack of its name.
  const runs = [
    ['plain', '--threads 1'],
    ['plain', ''],
    ['plain', '--update'],
    ['sealed', '--encrypt'],
    ['sealed', '--encrypt --update'],
    ['parts', IN_PARTS],
    ['parts', `${IN_PARTS} --update`],
  ].filter(([name, flags]) => !targetsOnly || name === 'parts' || flags === '');
  const tasks = {
    ...Object.fromEntries(runs.map(([name, flags]) => [`pack ${flags}`.trim(), jade(name, flags)])),
    ...(hasProgram('zip') && { 'zip -6': zip }),
  };
  const results = interleave(tasks, rounds);
  const cell = (value) => (Number.isFinite(value) ? figure(value) : '');
  const rows = Object.entries(results).map(([name, { time, processor, share, size }]) => [
    `\`${name}\``,
    ...[time, processor, share].map(cell),
    (size / 1e6).toFixed(1),
  ]);
  printTable('Packing', ['Command', 'Time, ms', 'Processor, ms', 'Main thread, %', 'Archive, MB'], rows);
  const { pack, 'zip -6': zipped, [`pack ${IN_PARTS} --update`]: cachedUpdate } = results;
  printTargets('Packing targets', [
    ['Pack, against zip -6', zipped?.time / pack.time, 'at least', 3],
    ['Size, against zip -6', pack.size / zipped?.size, 'at most', 1.02],
    ['Update with parts and a cache, against a full pack', cachedUpdate.time / pack.time, 'at most', 0.33],
  ]);
}
