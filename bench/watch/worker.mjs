// node worker.mjs mods <folder>, or: node worker.mjs folder <game> <subfolder>. Prints one measurement as JSON.
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HardDiskSource, openMods } from '../../dist/esm/index.js';

/** Longer than any timer that starting to watch sets. */
const SETTLE_MS = 500;

/** In milliseconds. Waiting for quiet costs nothing, and what is put off until after `watch` returns is counted. */
async function processorTimeOf(work) {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

async function untilIdle() {
  while ((await processorTimeOf(() => sleep(SETTLE_MS))) > SETTLE_MS / 20);
}

/** Linux lists each watch of the process. */
function countWatches() {
  if (process.platform !== 'linux') return NaN;
  const linesOf = (name) => {
    try {
      return readFileSync(join('/proc/self/fdinfo', name), 'utf8').split('\n');
    } catch {
      // The listing's own descriptor is closed by now.
      return [];
    }
  };
  return readdirSync('/proc/self/fdinfo')
    .flatMap(linesOf)
    .filter((line) => line.startsWith('inotify')).length;
}

async function mods(folder) {
  let source, onEvent;
  const open = await processorTimeOf(async () => (source = await openMods(folder)));
  const start = await processorTimeOf(() => {
    source.watch('', () => onEvent());
    return untilIdle();
  });
  const [watches, memory] = [countWatches(), (process.resourceUsage().maxRSS * 1024) / 1e6];
  const added = join(folder, 'edited/new.txt');
  const change = await processorTimeOf(() => {
    writeFileSync(added, '');
    return new Promise((resolve) => (onEvent = resolve));
  });
  await source.close();
  rmSync(added);
  return { open, start, change, watches, memory };
}

async function folder(game, subfolder) {
  const source = new HardDiskSource(game);
  const start = await processorTimeOf(() => source.watch(subfolder, () => {}));
  const watches = countWatches();
  await source.close();
  return { start, watches };
}

const [task, ...parameters] = process.argv.slice(2);
console.log(JSON.stringify(await { mods, folder }[task](...parameters)));
