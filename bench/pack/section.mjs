// Times whole commands, from the start of the process to its end.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, rmSync, statSync } from 'node:fs';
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

export function benchPacking({ folder, scratch, rounds }) {
  const copy = join(scratch, 'assets');
  cpSync(folder, copy, { recursive: true });
  const files = filesIn(copy);

  const timed = (output, program, parameters) => {
    warm(copy);
    // What an earlier run left for the system to write must not be charged to this one.
    if (hasProgram('sync')) execFileSync('sync');
    const start = performance.now();
    execFileSync(program, parameters, {
      cwd: copy,
      env: { ...process.env, JADE_VFS_SECRET: KEY },
      stdio: 'ignore',
    });
    return { time: performance.now() - start, size: statSync(output).size };
  };
  const jade = (name, flags) => () => {
    const output = join(scratch, name);
    if (flags.includes('--update')) {
      appendFileSync(join(copy, files[files.length >> 1]), '\n');
      warm(output);
    } else {
      rmSync(output, { force: true });
    }
    return timed(output, process.execPath, [
      benchFile('../dist/esm/cli/bin.js'),
      'pack',
      '.',
      '-o',
      output,
      ...flags,
    ]);
  };
  const zip = () => {
    const output = join(scratch, 'pack.zip');
    rmSync(output, { force: true });
    return timed(output, 'zip', ['-6', '-qr', output, '.']);
  };

  if (!hasProgram('zip')) console.log('zip is skipped: it is not installed.');
  const tasks = {
    pack: jade('pack.jpak', []),
    'pack --update': jade('pack.jpak', ['--update']),
    'pack --encrypt': jade('pack.sealed', ['--encrypt']),
    'pack --encrypt --update': jade('pack.sealed', ['--encrypt', '--update']),
    ...(hasProgram('zip') && { 'zip -6': zip }),
  };
  const results = interleave(tasks, rounds);
  const rows = Object.entries(results).map(([name, { time, size }]) => [
    `\`${name}\``,
    figure(time),
    (size / 1e6).toFixed(1),
  ]);
  printTable('Packing', ['Command', 'Time, ms', 'Archive, MB'], rows);
  printTargets('Packing targets', [
    ['Pack, against zip -6', results['zip -6']?.time / results.pack.time, 'at least', 2.5],
    ['Size, against zip -6', results.pack.size / results['zip -6']?.size, 'at most', 1.02],
    [
      'Update after one change, against a full pack',
      results['pack --update'].time / results.pack.time,
      'at most',
      0.33,
    ],
  ]);
}
