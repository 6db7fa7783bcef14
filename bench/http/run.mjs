// node bench/http/run.mjs <folder>: what reading a game over HTTP costs, from a .jpak and with zip.js from a ZIP.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { pack } from '../../dist/esm/index.js';
import { benchFile, figure, filesIn, printTable, printTargets, shuffled } from '../measure.mjs';
import { startSlowHost } from './slow-host.mjs';

const ROUNDS = 5;
const LINKS = {
  loopback: {},
  '50 Mbit/s, 30 ms': { latency: 30, bytesPerSecond: 6_250_000 },
};

const folder = process.argv[2];
if (!folder || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
  console.error('Usage: node bench/http/run.mjs <folder>');
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), 'jade-vfs-bench-'));
const archives = { 'jade-vfs': join(scratch, 'game.jpak'), 'zip.js': join(scratch, 'game.zip') };
const readers = Object.keys(archives);
const sizeOf = (paths) => paths.reduce((sum, path) => sum + statSync(join(folder, path)).size, 0);

/** Mounts and reads in a fresh process. The counts are the reads' own, unless `withMount` is set. */
async function run(reader, work, link = {}) {
  const host = await startSlowHost(archives[reader], link);
  const job = join(scratch, 'job.json');
  writeFileSync(job, JSON.stringify({ reader, url: host.url, ...work }));
  try {
    const result = JSON.parse(
      (await promisify(execFile)(process.execPath, [benchFile('http/worker.mjs'), job])).stdout,
    );
    if (result.read !== sizeOf(work.paths))
      throw new Error(`${reader} read ${result.read} bytes, which is wrong.`);
    return result;
  } finally {
    host.close();
  }
}

async function countRequests(files) {
  const middle = files.length >> 1;
  const neighbours = files.slice(Math.max(0, middle - 250), middle + 250);
  const scattered = shuffled(files).slice(0, 200);
  const works = {
    Mount: { paths: [], withMount: true },
    'Mount, and the first asset': { paths: [files[middle]], withMount: true },
    [`${neighbours.length} neighbouring files, together`]: { paths: neighbours },
    [`${neighbours.length} neighbouring files, one by one`]: { paths: neighbours, inFlight: 1 },
    [`${scattered.length} scattered files, together`]: { paths: scattered },
  };
  const [rows, ours] = [[], []];
  for (const [name, work] of Object.entries(works)) {
    const results = [];
    for (const reader of readers) results.push(await run(reader, work));
    const counts = results.flatMap(({ requests, bytes }) => [figure(requests), figure(bytes / 1000)]);
    rows.push([name, figure(sizeOf(work.paths) / 1000), ...counts]);
    ours.push(results[0]);
  }
  const head = ['Work', 'Files, kB', ...readers.flatMap((reader) => [`${reader} requests`, `${reader} kB`])];
  printTable(`HTTP: ${figure(files.length)} files`, head, rows);
  printTargets('HTTP targets', [
    ['Requests to mount', ours[0].requests, 'at most', 3, ''],
    ['Bytes to mount', ours[0].bytes / 1000, 'at most', 600, 'kB'],
    ['Requests for neighbours', ours[2].requests, 'at most', 5, ''],
    ['Bytes for scattered files, over their own', ours[4].bytes / sizeOf(scattered), 'at most', 4],
  ]);
}

/** For a loader that keeps only a few reads in flight, and so relies on reading ahead. */
async function countReadAhead(files) {
  const middle = files.length >> 1;
  const neighbours = files.slice(Math.max(0, middle - 1000), middle + 1000);
  const scattered = shuffled(files).slice(0, 200);
  const targets = [];
  for (const inFlight of [2, 8, 32]) {
    const count = (paths) => run('jade-vfs', { paths, inFlight });
    const name = `${inFlight} in flight: `;
    const requests = `${name}requests for ${figure(neighbours.length)} neighbours`;
    targets.push(
      [requests, (await count(neighbours)).requests, 'at most', 20, ''],
      [`${requests}, backwards`, (await count(neighbours.toReversed())).requests, 'at most', 20, ''],
      [
        `${name}bytes for scattered files, over their own`,
        (await count(scattered)).bytes / sizeOf(scattered),
        'at most',
        4,
      ],
    );
  }
  printTargets('HTTP read-ahead targets', targets);
}

async function timeFirstAsset(path) {
  const rows = [];
  for (const [name, link] of Object.entries(LINKS)) {
    const times = readers.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, reader] of readers.entries())
        times[index].push((await run(reader, { paths: [path] }, link)).milliseconds);
    }
    rows.push([name, ...times.map((samples) => figure(samples.sort((a, b) => a - b)[ROUNDS >> 1]))]);
  }
  printTable(`HTTP: milliseconds to the first asset, median of ${ROUNDS}`, ['Link', ...readers], rows);
}

try {
  await pack(folder, archives['jade-vfs']);
  await pack(folder, archives['zip.js'], { format: 'zip' });
  const files = filesIn(folder);
  await countRequests(files);
  await countReadAhead(files);
  await timeFirstAsset(files[files.length >> 1]);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
