// How the cost of a live folder grows with its size.
import { join } from 'node:path';
import { benchFile, figure, interleave, printTable, printTargets, runJson } from '../measure.mjs';

const COUNTS = [1000, 10_000, 100_000];
/** A round takes most of a minute. */
const MOST_ROUNDS = 3;
const WORKS = { writing: 'Write each file', lookingUp: 'Look each up in another case' };

export function benchWriting({ scratch, rounds }) {
  const run = (count) => () =>
    runJson(process.execPath, [benchFile('write/worker.mjs'), join(scratch, 'live'), String(count)]);
  const tasks = Object.fromEntries(COUNTS.map((count) => [count, run(count)]));
  const results = interleave(tasks, Math.min(rounds, MOST_ROUNDS));
  printTable(
    'One live folder, without syncs, in milliseconds',
    ['Work', ...COUNTS.map((count) => `${figure(count)} files`)],
    Object.entries(WORKS).map(([work, name]) => [
      name,
      ...COUNTS.map((count) => figure(results[count][work])),
    ]),
  );
  printTargets(
    'Ten times the files',
    Object.entries(WORKS).flatMap(([work, name]) =>
      COUNTS.slice(1).map((count) => [
        `${name}, ${figure(count)} against ${figure(count / 10)}`,
        results[count][work] / results[count / 10][work],
        'at most',
        15,
      ]),
    ),
  );
}
