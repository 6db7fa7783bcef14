import { execFile } from 'node:child_process';
import { closeSync, openSync, truncateSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { HardDiskSource, MemorySource, openStorage, pack } from '../../index.js';
import { expectBytes, noise, tempFolder } from '../support/trees.js';

/** Runs the body in a process of its own with 256 descriptors, and gives what it returns. */
async function underLimits(folder, body) {
  const script = `
    const jade = require(${JSON.stringify(join(__dirname, '../../dist/cjs/index.js'))});
    const descriptors = () => require('node:fs').readdirSync('/dev/fd').length;
    (async () => { ${body} })().then((result) => console.log(JSON.stringify(result)));`;
  const command = ['-c', 'ulimit -n 256 && exec "$@"', 'sh', process.execPath, '--expose-gc', '-e', script];
  return JSON.parse((await promisify(execFile)('sh', command, { cwd: folder })).stdout);
}

async function gameFolder() {
  const folder = tempFolder({ 'loose/small': 'small', 'loose/large': noise(140_000) });
  await pack(join(folder, 'loose'), join(folder, 'base.jpak'));
  return folder;
}

test('10,000 concurrent reads, and 1,000 concurrent writes, pass with 256 descriptors', async () => {
  const result = await underLimits(
    await gameFolder(),
    `const saves = new jade.FilteredSource(new jade.HardDiskSource('saves', { writable: true }), [new jade.DeflateFilter()]);
     await Promise.all(Array.from({ length: 1000 }, (_, n) => saves.writeFile('slot' + n, 'x')));
     const cases = [[new jade.HardDiskSource('loose'), 'large'], [await jade.openStorage('base.jpak'), 'large'], [saves, 'slot7']];
     const totals = [];
     for (const [source, path] of cases) {
       const sizes = await Promise.all(Array.from({ length: 10000 }, () => source.readFile(path).then((bytes) => bytes.length)));
       totals.push(sizes.reduce((a, b) => a + b));
     }
     return [...totals, saves.getFiles().length];`,
  );
  expect(result).toEqual([1_400_000_000, 1_400_000_000, 10_000, 1000]);
});

test('10,000 mount and unmount cycles leave descriptors and memory flat', async () => {
  const [early, late] = await underLimits(
    await gameFolder(),
    `const shared = new jade.MemorySource({ a: 'a' });
     const vfs = new jade.Vfs();
     const samples = [];
     for (let cycle = 1; cycle <= 11000; cycle++) {
       const level = vfs.mount(new jade.Vfs({ name: 'Level' }));
       level.mount(await jade.openStorage('base.jpak'));
       level.mount(shared, { keepOpen: true });
       await vfs.readFile('small');
       await vfs.unmount('Level').close();
       if (cycle !== 1000 && cycle !== 11000) continue;
       await new Promise(setImmediate);
       gc();
       gc();
       const { heapUsed, arrayBuffers } = process.memoryUsage();
       samples.push({ descriptors: descriptors(), bytes: heapUsed + arrayBuffers });
     }
     return samples;`,
  );
  expect(late.descriptors).toBe(early.descriptors);
  expect((late.bytes - early.bytes) / 10_000).toBeLessThan(100);
});

test("closing a source with reads in flight never reads another file's bytes", async () => {
  const [mine, other] = [noise(3_000_000, 1), noise(3_000_000, 2)];
  const folder = tempFolder({ mine, other });
  await pack(new MemorySource({ mine }), join(folder, 'mine.jpak'));
  const others = new HardDiskSource(folder);
  for (let round = 0; round < 20; round++) {
    const source = round % 2 ? new HardDiskSource(folder) : await openStorage(join(folder, 'mine.jpak'));
    const stream = source.open('mine');
    const reads = Promise.allSettled(
      Array.from({ length: 12 }, (_, n) => (n % 2 ? stream.read() : source.readFile('mine'))),
    );
    await source.close();
    const taking = Array.from({ length: 12 }, () => others.open('other'));
    for (const read of await reads) {
      if (read.status === 'fulfilled') expectBytes(read.value, mine);
      else expect(read.reason.code).toBe('ERR_VFS_CLOSED');
    }
    await Promise.all(taking.map((taken) => taken.close()));
  }
});

test('an entry of 2^32 + 1 bytes, and entries past 2^31 and 2^32, are packed, listed and read by range', async () => {
  const SIZE = 2 ** 32 + 1;
  const folder = tempFolder({ 'in/huge': '', 'in/later': 'past 4 GiB' });
  truncateSync(join(folder, 'in/huge'), SIZE);
  const input = openSync(join(folder, 'in/huge'), 'r+');
  writeSync(input, 'half', 2 ** 31 - 2);
  writeSync(input, 'end', SIZE - 3);
  closeSync(input);

  // The archive is written as a sparse file too.
  const descriptor = openSync(join(folder, 'huge.jpak'), 'w');
  const zeros = Buffer.alloc(2 ** 20);
  let position = 0;
  const output = {
    async write(chunk) {
      if (!zeros.equals(chunk)) writeSync(descriptor, chunk, 0, chunk.length, position);
      position += chunk.length;
    },
    close: async () => closeSync(descriptor),
    abort: async () => closeSync(descriptor),
  };
  await pack(join(folder, 'in'), output, { filters: [] });

  const storage = await openStorage(join(folder, 'huge.jpak'));
  const stream = storage.open('huge');
  expect(storage.list().map(({ size }) => size)).toEqual([SIZE, 10]);
  expect(
    [stream.readSync(2 ** 31 - 2, 4), await stream.read(SIZE - 3), storage.readFileSync('later')].map(
      (bytes) => Buffer.from(bytes).toString(),
    ),
  ).toEqual(['half', 'end', 'past 4 GiB']);
  await expect(storage.readFile('huge')).rejects.toMatchObject({ code: 'ERR_VFS_LIMIT' });
  await storage.close();
}, 600_000);
