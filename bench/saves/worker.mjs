// node worker.mjs <folder>: saves, lists and appends on a disk.
import fs from 'node:fs/promises';
import { AesFilter, DeflateFilter, FilteredSource, HardDiskSource } from '../../dist/esm/index.js';
import { openSaves } from '../../dist/esm/saves/index.js';
import { KEY } from '../measure.mjs';
import { MEGABYTE, timeInTurns } from './timing.mjs';

const folder = process.argv[2];
const diskAt = (name) => new HardDiskSource(`${folder}/${name}`, { writable: true });
const filteredAt = (name) => new FilteredSource(diskAt(name), [new DeflateFilter(), new AesFilter(KEY)]);

async function sync(path, flag, bytes) {
  const file = await fs.open(path, flag);
  if (bytes) await file.writeFile(bytes);
  await file.sync();
  await file.close();
}

async function writeDurably() {
  await sync(`${folder}/bare/next`, 'w', MEGABYTE);
  await fs.rename(`${folder}/bare/next`, `${folder}/bare/slot`);
  await sync(`${folder}/bare`, 'r');
}

/** One log of 1,000 lines and ten of 100 take turns. */
async function timeAppends() {
  const source = filteredAt('logs');
  const times = { appends100: 0, appends1000: 0 };
  for (let line = 0; line < 1000; line++) {
    for (const [work, path, share] of [
      ['appends100', `short-${Math.floor(line / 100)}`, 0.1],
      ['appends1000', 'long', 1],
    ]) {
      const start = performance.now();
      await source.appendFile(path, `${line} ${Math.random()}`.padEnd(99) + '\n');
      times[work] += (performance.now() - start) * share;
    }
  }
  return times;
}

await fs.mkdir(`${folder}/bare`, { recursive: true });
const [plain, filtered] = [diskAt('plain'), filteredAt('filtered')];
const [slots, filteredSlots, many] = await Promise.all(
  [diskAt('slots'), filteredAt('both'), diskAt('many')].map((one) => openSaves(one)),
);
const writes = await timeInTurns({
  bare: writeDurably,
  file: () => plain.writeFile('slot', MEGABYTE),
  slot: () => slots.save('slot', { world: MEGABYTE }),
  filteredFile: () => filtered.writeFile('slot', MEGABYTE),
  filteredSlot: () => filteredSlots.save('slot', { world: MEGABYTE }),
});
for (let slot = 0; slot < 1000; slot++) many.saveNow(`Slot ${slot}`, { state: '{}' });
const { list } = await timeInTurns({ list: () => many.list() });
const appends = await timeAppends();
await fs.rm(folder, { recursive: true });
console.log(JSON.stringify({ ...writes, list, ...appends }));
