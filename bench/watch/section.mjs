// What it costs to start watching: generated mods, and the game's own folder.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MemorySource, pack } from '../../dist/esm/index.js';
import { benchFile, figure, filesIn, interleave, printTable, printTargets, runJson } from '../measure.mjs';

const run = (...parameters) => runJson(process.execPath, [benchFile('watch/worker.mjs'), ...parameters]);

const KINDS = {
  'folders of one file': { files: (mod) => [`textures/${mod}.png`] },
  'folders of ten files': {
    files: (mod) =>
      Array.from({ length: 10 }, (_, file) => `${['textures', 'sounds', 'maps'][file % 3]}/${mod}-${file}`),
  },
  'archives of one file': { files: (mod) => [`textures/${mod}.png`], isPacked: true },
};

async function install(folder, count, { files, isPacked }) {
  mkdirSync(join(folder, 'edited'), { recursive: true });
  writeFileSync(join(folder, 'edited/old.txt'), '');
  for (let mod = 1; mod < count; mod++) {
    if (isPacked) {
      await pack(
        new MemorySource(Object.fromEntries(files(mod).map((name) => [name, 'mod']))),
        join(folder, `${mod}.jpak`),
      );
      continue;
    }
    for (const path of files(mod).map((name) => join(folder, `${mod}`, name))) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, 'mod');
    }
  }
}

export async function benchWatching({ folder, scratch, rounds }) {
  const tasks = {};
  for (const [kind, shape] of Object.entries(KINDS)) {
    for (const count of kind === 'folders of one file' ? [500, 2000] : [2000]) {
      const installed = join(scratch, `${count} ${kind}`);
      await install(installed, count, shape);
      tasks[`${figure(count)} ${kind}`] = () => run('mods', installed);
    }
  }
  const results = Object.entries(interleave(tasks, rounds));
  printTable(
    'Watching mods: processor time',
    ['Mods', 'Open, ms', 'Start watching, ms', 'One new file, ms', 'inotify watches', 'Peak memory, MB'],
    results.map(([name, { open, start, change, watches, memory }]) => [
      name,
      ...[open, start, change, watches ?? NaN, memory].map(figure),
    ]),
  );

  const files = filesIn(folder);
  const middle = dirname(files[files.length >> 1]);
  const parts = interleave(
    { [middle]: () => run('folder', folder, middle), '.': () => run('folder', folder, '.') },
    rounds,
  );
  printTable(
    "Watching the game's folder",
    ['Folder', 'Files', 'Start watching, ms', 'inotify watches'],
    Object.entries(parts).map(([name, { start, watches }]) => [
      name,
      ...[filesIn(join(folder, name)).length, start, watches ?? NaN].map(figure),
    ]),
  );

  printTargets(
    'Watching: targets',
    results.slice(1).flatMap(([name, { open, start, memory }]) => [
      [`Start watching ${name}, against opening them`, start / open, 'at most', 3],
      [`Peak memory with ${name}`, memory, 'at most', 250, 'MB'],
    ]),
  );
}
