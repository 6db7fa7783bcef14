// Many mods, many entries and large files. All but the look-ups use generated data.
import { randomBytes } from 'node:crypto';
import { closeSync, ftruncateSync, mkdirSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, extract, pack } from '../../dist/esm/index.js';
import {
  KEY,
  benchFile,
  figure,
  filesIn,
  interleave,
  printTable,
  printTargets,
  runJson,
  shuffled,
  warm,
} from '../measure.mjs';

const MODS = 199;
const MEBIBYTE = 2 ** 20;

const run = (...parameters) =>
  runJson(process.execPath, ['--expose-gc', benchFile('scale/worker.mjs'), ...parameters.map(String)]);

/** Each mod overrides 25 of the game's files and adds 25 beside them. */
async function lookUps({ folder, scratch, rounds }) {
  const [base, list, archives, folders] = ['base.jpak', 'asked.txt', 'archive-mods', 'folder-mods'].map(
    (name) => join(scratch, name),
  );
  await pack(folder, base);
  const names = shuffled(filesIn(folder));
  writeFileSync(list, shuffled(names).join('\n'));
  for (let mod = 0; mod < MODS; mod++) {
    const own = Array.from({ length: 25 }, (_, step) => names[(mod * 25 + step) % names.length]);
    const source = new MemorySource(
      Object.fromEntries(
        own.flatMap((name) => [
          [name, 'mod'],
          [`${name}.${mod}`, 'new'],
        ]),
      ),
    );
    await pack(source, join(archives, `${mod}.jpak`));
    await extract(source, join(folders, `${mod}`));
  }
  const tasks = {
    alone: () => run('lookUps', base, list),
    archives: () => run('lookUps', base, list, archives),
    folders: () => run('lookUps', base, list, folders),
  };
  return { count: names.length, ...interleave(tasks, rounds) };
}

/** Bytes that deflate to a little over half. */
const compressible = (length) => randomBytes(length).map((byte) => 97 + (byte & 15));

async function largeRead({ scratch, rounds }) {
  const archive = join(scratch, 'large.jpak');
  await pack(new MemorySource({ large: Buffer.alloc(256 * MEBIBYTE, compressible(MEBIBYTE)) }), archive, {
    secret: KEY,
  });
  return {
    ...interleave({ whole: () => (warm(archive), run('eventLoop', archive)) }, rounds).whole,
    ...run('smallSteps', archive),
  };
}

function manyEntries({ scratch, rounds }) {
  const each = (name) =>
    Object.fromEntries(
      [100_000, 1_000_000].map((count) => [count, () => run(name, count, join(scratch, `${count}.jpak`))]),
    );
  return {
    packing: interleave(each('packEntries'), Math.min(rounds, 3)),
    mounting: interleave(each('mountEntries'), rounds),
  };
}

/** Of every 16 MiB, one is noise, one compresses to half, and the rest is a hole, to spare the disk. */
function hugeFile({ scratch }) {
  const [input, archive, output] = ['huge', 'huge.jpak', 'huge-out'].map((name) => join(scratch, name));
  mkdirSync(input);
  const descriptor = openSync(join(input, 'huge'), 'w');
  const part = Buffer.concat([randomBytes(MEBIBYTE), compressible(MEBIBYTE)]);
  ftruncateSync(descriptor, 5120 * MEBIBYTE);
  for (let at = 0; at < 5120; at += 16) writeSync(descriptor, part, 0, part.length, at * MEBIBYTE);
  closeSync(descriptor);
  const results = {
    packing: run('resident', 'pack', input, archive),
    extracting: run('resident', 'extract', archive, output),
  };
  for (const path of [input, archive, output]) rmSync(path, { recursive: true });
  return results;
}

export async function benchScale(job) {
  const asked = await lookUps(job);
  const large = await largeRead(job);
  const { packing, mounting } = manyEntries(job);
  const huge = hugeFile(job);

  const growth = (results) => results[1_000_000].time / results[100_000].time;
  const times = (...results) => `${results.map(({ time }) => figure(time)).join(' / ')} ms`;
  printTable(
    'Scale',
    ['Work', 'Time'],
    [
      [
        `${figure(asked.count)} look-ups: one archive / under ${MODS} archives / under ${MODS} folders`,
        times(asked.alone, asked.archives, asked.folders),
      ],
      [
        'Async read of 256 MiB, compressed and encrypted / its longest stall',
        times(large, { time: large.longest }),
      ],
      ['Pack 100,000 / 1,000,000 entries', times(...Object.values(packing))],
      ['Mount 100,000 / 1,000,000 entries', times(...Object.values(mounting))],
      ['Pack / extract one 5 GiB file, encrypted (one run)', times(huge.packing, huge.extracting)],
    ],
  );
  printTargets('Scale targets', [
    [
      `Look-ups under ${MODS} archives, against one archive`,
      asked.archives.time / asked.alone.time,
      'at most',
      3,
    ],
    [
      `Look-ups under ${MODS} snapshot folders, against one archive`,
      asked.folders.time / asked.alone.time,
      'at most',
      3,
    ],
    ['The second half of those under archives', asked.archives.rest / asked.alone.rest, 'at most', 3],
    ['Event-loop delay while 256 MiB is read, p99', large.p99, 'at most', 8, 'ms'],
    ['Bytes read in 1 KiB steps, against the stored size', large.share, 'at most', 1],
    ['Pack time for 10 × the entries', growth(packing), 'at most', 15],
    ['Mount time for 10 × the entries', growth(mounting), 'at most', 15],
    [
      'Memory of a mounted archive, for each of 1,000,000 entries',
      mounting[1_000_000].bytes,
      'at most',
      100,
      'bytes',
    ],
    ['Resident memory to pack 5 GiB', huge.packing.megabytes, 'at most', 256, 'MB'],
    ['Resident memory to extract 5 GiB', huge.extracting.megabytes, 'at most', 256, 'MB'],
  ]);
}
