// One run of one scale case: worker.mjs <case> <parameters…>. Prints its figures.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import {
  BytesStream,
  FileSource,
  HardDiskSource,
  Vfs,
  extract,
  openStorage,
  pack,
} from '../../dist/esm/index.js';
import { KEY } from '../measure.mjs';

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** On Linux `maxRSS` starts at what the parent process had, so it is only the second choice. */
function peakKibibytes() {
  const status = existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : '';
  return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
}

/** Folders of 1,000 small files that all differ, made up as they are asked for. */
class GeneratedSource extends FileSource {
  constructor(count) {
    super();
    this.folders = count / 1000;
  }
  lookUp() {}
  listFolder({ path }) {
    return Array.from({ length: path === '' ? this.folders : 1000 }, (_, number) =>
      path === ''
        ? { path: `region-${number}`, type: 'directory' }
        : { path: `${path}/tile-${number}-albedo.png`, type: 'file', size: 64 },
    );
  }
  openFound({ path }) {
    return new BytesStream(Buffer.from(path.padEnd(64)));
  }
}

const CASES = {
  /** Every name is asked once. The time includes whatever the Vfs builds on the way. */
  async lookUps(base, list, modsFolder) {
    const vfs = new Vfs();
    if (modsFolder) {
      const mods = vfs.mount(new Vfs());
      for (const path of readdirSync(modsFolder).map((name) => join(modsFolder, name))) {
        mods.mount(
          path.endsWith('.jpak') ? await openStorage(path) : new HardDiskSource(path, { snapshot: true }),
        );
      }
    }
    vfs.mount(await openStorage(base));
    const names = readFileSync(list, 'utf8').split('\n');
    const ask = (some) => timed(() => some.forEach((name) => vfs.stat(name).size));
    const [first, rest] = [
      await ask(names.slice(0, names.length >> 1)),
      await ask(names.slice(names.length >> 1)),
    ];
    return { time: first + rest, rest };
  },

  async eventLoop(archive) {
    const storage = await openStorage(archive, { secret: KEY });
    const delays = monitorEventLoopDelay({ resolution: 1 });
    delays.enable();
    await setTimeout(3);
    const time = await timed(() => storage.readFile('large'));
    await setTimeout(3);
    return { time, p99: delays.percentile(99) / 1e6, longest: delays.max / 1e6 };
  },

  async smallSteps(archive) {
    const file = new BytesStream(readFileSync(archive));
    let taken = 0;
    const counting = {
      size: file.size,
      read: (offset, length) => file.read(offset, length),
      readSync: (offset, length) => ((taken += length), file.readSync(offset, length)),
      close: () => file.close(),
    };
    const storage = await openStorage(counting, { secret: KEY });
    const { storedSize } = await storage.details('large');
    taken = 0;
    const stream = storage.open('large');
    for (let offset = 0; offset < stream.size; offset += 1024) stream.readSync(offset, 1024);
    if (taken < storedSize) throw new Error(`Only ${taken} of ${storedSize} stored bytes were counted.`);
    return { share: taken / storedSize };
  },

  packEntries: async (count, archive) => ({
    time: await timed(() => pack(new GeneratedSource(Number(count)), archive)),
  }),

  async mountEntries(count, archive) {
    const used = async () => {
      globalThis.gc();
      await setTimeout(50);
      globalThis.gc();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      return heapUsed + arrayBuffers;
    };
    const before = await used();
    const vfs = new Vfs();
    const time = await timed(async () => vfs.mount(await openStorage(archive)));
    vfs.readFileSync('region-7/TILE-7-albedo.png');
    const bytes = ((await used()) - before) / Number(count);
    await vfs.close();
    return { time, bytes };
  },

  async resident(command, from, to) {
    const time = await timed(() => (command === 'pack' ? pack : extract)(from, to, { secret: KEY }));
    return { time, megabytes: (peakKibibytes() * 1024) / 1e6 };
  },
};

const [name, ...parameters] = process.argv.slice(2);
console.log(JSON.stringify(await CASES[name](...parameters)));
