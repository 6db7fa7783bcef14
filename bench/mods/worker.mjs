// One measurement in a fresh process. It prints { time } in milliseconds.
import { readFileSync } from 'node:fs';
import { ArchiveReader, libarchiveWasm } from 'libarchive-wasm';
import { openMods, openStorage } from '../../dist/esm/index.js';
import libarchive from '../../dist/esm/integrations/libarchive/index.js';
import { shuffled } from '../measure.mjs';
import { timeMods } from './workload.mjs';

const TASKS = {
  mods: (folder, order) => timeMods(openMods, () => folder, order.split(',')),
  /** The library alone, in the archive's own order. */
  async onePass(archive) {
    const reader = new ArchiveReader(await libarchiveWasm(), new Int8Array(readFileSync(archive)));
    for (const entry of reader.entries()) entry.readData();
  },
  async shuffled(archive, cache) {
    const source = await openStorage(archive, { plugins: [libarchive({ cache })] });
    for (const path of shuffled(source.getFiles('', { recurse: true }))) source.readFileSync(path);
  },
};

const [task, ...parameters] = process.argv.slice(2);
// Loading code would flatter the ratio of many mods to few.
if (task === 'mods') await openMods([]);
const start = performance.now();
const time = (await TASKS[task](...parameters)) ?? performance.now() - start;
console.log(JSON.stringify({ time }));
