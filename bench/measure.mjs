// How every benchmark here is run and printed.
import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, openSync, readSync, readdirSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

export const KEY = `hex:${'5a'.repeat(32)}`;

export const benchFile = (path) => fileURLToPath(new URL(path, import.meta.url));

export const hasProgram = (name) => !spawnSync(name, ['--version']).error;

/** Runs a program that prints one JSON value. */
export const runJson = (program, parameters) =>
  JSON.parse(execFileSync(program, parameters, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }));

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
    .sort();
}

/** The same order on every run. */
export function shuffled(items) {
  const result = [...items];
  for (let at = result.length - 1, state = 1; at > 0; at--) {
    state = (state * 48_271) % 0x7fffffff;
    const other = state % (at + 1);
    [result[at], result[other]] = [result[other], result[at]];
  }
  return result;
}

/** Brings a file, or all of a folder, into the page cache. */
export function warm(path) {
  const buffer = Buffer.allocUnsafe(2 ** 20);
  for (const file of statSync(path).isDirectory() ? filesIn(path).map((name) => join(path, name)) : [path]) {
    const descriptor = openSync(file, 'r');
    while (readSync(descriptor, buffer) === buffer.length);
    closeSync(descriptor);
  }
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each field's median. */
export const medians = (runs) =>
  Object.fromEntries(Object.keys(runs[0]).map((field) => [field, median(runs.map((run) => run[field]))]));

/** Runs each task once a round, so that a slow spell of the machine hits all alike. Gives each field's median. */
export function interleave(tasks, rounds) {
  const samples = Object.keys(tasks).map(() => []);
  for (let round = 0; round < rounds; round++)
    Object.values(tasks).forEach((task, index) => samples[index].push(task()));
  return Object.fromEntries(Object.keys(tasks).map((name, index) => [name, medians(samples[index])]));
}

export const figure = (value) => value.toLocaleString('en', { maximumFractionDigits: value < 20 ? 1 : 0 });

export function printTable(title, head, rows) {
  console.log(`\n### ${title}\n`);
  for (const row of [head, head.map(() => '---'), ...rows]) console.log(`| ${row.join(' | ')} |`);
}

/** Each target is its name, the measured value, `at least` or `at most`, the bound, and a unit. */
export function printTargets(title, targets) {
  const rows = targets
    .filter(([, value]) => Number.isFinite(value))
    .map(([name, value, relation, bound, unit = '×']) => [
      name,
      `${relation} ${bound} ${unit}`,
      `${value.toFixed(value < 20 ? 2 : 0)} ${unit}`,
      (relation === 'at least' ? value >= bound : value <= bound) ? 'met' : 'missed',
    ]);
  printTable(title, ['Work', 'Target', 'Measured', ''], rows);
}
