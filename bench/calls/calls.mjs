// Each call has our way and, beside it, what a program would do without us. A way prepares, untimed, and returns its
// work. That gives a number, which must be the same for both unless the call is only `alike`.
import fs from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { Assets } from '../../dist/esm/engine/index.js';
import { HardDiskSource, MemorySource, Vfs, loadVfs, openStorage, pack } from '../../dist/esm/index.js';
import { createFs } from '../../dist/esm/integrations/fs/index.js';
import { JPath } from '../../dist/esm/jpath/index.js';
import { filesIn, shuffled } from '../measure.mjs';

const sum = (items, count) => items.reduce((total, item) => total + count(item), 0);

async function inTurn(items, count) {
  let total = 0;
  for (const item of items) total += await count(item);
  return total;
}

const together = async (items, count) => sum(await Promise.all(items.map(count)), Number);

async function bytesOfBatch(source, paths) {
  let total = 0;
  for await (const { bytes } of source.readFiles(paths)) total += bytes.length;
  return total;
}

/** The first source wins. */
function vfsOf(...sources) {
  const vfs = new Vfs();
  for (const source of sources) vfs.mount(source);
  return vfs;
}

const MOUNTS = {
  folder: ({ folder }) => vfsOf(new HardDiskSource(folder)),
  snapshot: ({ folder }) => vfsOf(new HardDiskSource(folder, { snapshot: true })),
  archive: async ({ jpak }) => vfsOf(await openStorage(jpak)),
  'archive under a folder': async ({ jpak, overlay }) =>
    vfsOf(new HardDiskSource(overlay), await openStorage(jpak)),
  'archive under a snapshot': async ({ jpak, overlay }) =>
    vfsOf(new HardDiskSource(overlay, { snapshot: true }), await openStorage(jpak)),
  XML: ({ xml }) => loadVfs(xml),
};

/** The mount is timed too. */
const on = (mount, work) => (job) => async () => work(await MOUNTS[mount](job), job);
const loose = (work) => (job) => () => work((name) => `${job.folder}/${name}`, job);

const some = (names, count) => shuffled(names).slice(0, count);
const readAll = (vfs, { names }) => sum(names, (name) => vfs.readFileSync(name).length);
const statAll = (vfs, { names }) => sum(names, (name) => vfs.stat(name).size);
const listAll = (vfs) => vfs.getFiles('', { recurse: true }).length;
const findSome = (count) => (finder, job) =>
  sum(some(job.names, count), (name) => Number(Boolean(finder.findFile(basename(name)))));

const looseRead = loose((at, { names }) => sum(names, (name) => fs.readFileSync(at(name)).length));
const looseOverlaid = loose((at, { names, overlay }) =>
  sum(names, (name) => (fs.existsSync(`${overlay}/${name}`) ? 0 : fs.readFileSync(at(name)).length)),
);
const looseStat = loose((at, { names }) => sum(names, (name) => fs.statSync(at(name)).size));
const looseList = loose((at) => filesIn(at('')).length);
const looseAsync = loose((at, { names }) =>
  inTurn(names, async (name) => (await fs.promises.readFile(at(name))).length),
);
const looseLanes = loose((at, { names }) => {
  const queue = names.values();
  const lane = () => inTurn(queue, async (name) => (await fs.promises.readFile(at(name))).length);
  return together(Array.from({ length: 32 }), lane);
});

/** A glob for each of so many folders. */
const globs =
  (count) =>
  async ({ output }) => {
    const folders = Array.from({ length: count }, (_, number) => `units/unit${number}`);
    const files = Object.fromEntries(folders.map((folder) => [`${folder}/idle.png`, folder]));
    await pack(new MemorySource(files), join(output, 'units.jpak'));
    const vfs = vfsOf(await openStorage(join(output, 'units.jpak')));
    const patterns = folders.map((folder) => `${folder}/*.png`);
    return () => bytesOfBatch(vfs, patterns);
  };

const SAVE = Buffer.alloc(2 ** 20, 'save');
const SLOTS = Array.from({ length: 100 }, (_, number) => `slot${number % 4}.sav`);

async function saveByHand(path) {
  await fs.promises.writeFile(`${path}.new`, SAVE, { flush: true });
  await fs.promises.rename(`${path}.new`, path);
  const folder = await fs.promises.open(dirname(path));
  await folder.sync().finally(() => folder.close());
  return 1;
}

const headOf = async (stream) => (await stream.read(0, 64).finally(() => stream.close())).length;
const looseHead = async (path) => {
  const file = await fs.promises.open(path);
  return (await file.read(Buffer.alloc(64), 0, 64, 0).finally(() => file.close())).bytesRead;
};

/** It takes every ending, also those that have a loader of their own. */
const bytesLoader = (names) => ({
  endings: ['', '.mesh.lua', ...new Set(names.map((name) => extname(name)))],
  load: (file) => file.bytes(),
});

/** By name: our way, what the other way is, that way, and any more about the call. `most` bounds our time against the other. */
export const CALLS = {
  'Folder: `readFileSync`': [on('folder', readAll), '`node:fs`', looseRead, { most: 1 / 0.6 }],
  'Folder: `readFile`': [
    on('folder', (vfs, { names }) => inTurn(names, async (name) => (await vfs.readFile(name)).length)),
    '`fs.promises`',
    looseAsync,
  ],
  'Folder: `readFiles`': [on('folder', (vfs) => bytesOfBatch(vfs, '')), '32 async reads', looseLanes],
  'Folder: `stat`': [on('folder', statAll), '`node:fs`', looseStat],
  'Folder: `getFiles`': [on('folder', listAll), '`readdirSync`', looseList],
  'Folder: 20 of `findFile`': [on('folder', findSome(20)), 'One `readdirSync`', looseList, { alike: true }],
  'Folder: 100 of `writeFile`, 1 MiB': [
    (job) => () => {
      const vfs = vfsOf(new HardDiskSource(job.output, { writable: true }));
      return inTurn(SLOTS, (slot) => vfs.writeFile(slot, SAVE).then(() => 1));
    },
    'Write, sync, rename, sync',
    (job) => () => inTurn(SLOTS, (slot) => saveByHand(join(job.output, slot))),
  ],
  'Snapshot: `readFileSync`': [on('snapshot', readAll), '`node:fs`', looseRead],
  'Archive: `readFile`': [
    on('archive', (vfs, { names }) => inTurn(names, async (name) => (await vfs.readFile(name)).length)),
    '`fs.promises`',
    looseAsync,
  ],
  'Archive: `readFile`, all at once': [
    on('archive', (vfs, { names }) => together(names, async (name) => (await vfs.readFile(name)).length)),
    '32 async reads',
    looseLanes,
  ],
  'Archive: `readFiles` of a list': [
    on('archive', (vfs, { names }) => bytesOfBatch(vfs, names)),
    '32 async reads',
    looseLanes,
  ],
  'Archive: `open`, and 64 bytes': [
    on('archive', (vfs, { names }) => inTurn(names, (name) => headOf(vfs.open(name)))),
    '`fs.promises`',
    loose((at, { names }) => inTurn(names, (name) => looseHead(at(name)))),
  ],
  'Archive: `stat`': [on('archive', statAll), '`node:fs`', looseStat],
  'Archive: `exists` of missing files': [
    on('archive', (vfs, { names }) => sum(names, (name) => Number(vfs.exists(`${name}.none`)))),
    '`node:fs`',
    loose((at, { names }) => sum(names, (name) => Number(fs.existsSync(at(`${name}.none`))))),
  ],
  'Archive: `getFiles`': [on('archive', listAll), '`readdirSync`', looseList],
  'Archive: 200 of `findFile`': [
    on('archive', findSome(200)),
    'One `getFiles`',
    on('archive', listAll),
    { alike: true, most: 3 },
  ],
  'Archive: `readFiles`, 5,000 globs': [globs(5000), '500 globs', globs(500), { alike: true, most: 12 }],
  'Archive under a folder: `readFileSync`': [
    on('archive under a folder', readAll),
    '`existsSync`, then a read',
    looseOverlaid,
  ],
  'Archive under a snapshot: `readFileSync`': [
    on('archive under a snapshot', readAll),
    '`existsSync`, then a read',
    looseOverlaid,
  ],
  'XML: `loadVfs` and `readFileSync`': [on('XML', readAll), '`node:fs`', looseRead],
  '`jade-vfs/fs`: `readFileSync`': [
    on('archive', (vfs, job) => readAll(createFs(vfs), job)),
    '`node:fs`',
    looseRead,
  ],
  '`jade-vfs/fs`: `statSync`': [
    on('archive', (vfs, job) => statAll({ stat: createFs(vfs).statSync }, job)),
    '`node:fs`',
    looseStat,
  ],
  'JPath: 200 of `findFile`': [
    on('archive', (vfs, job) => findSome(200)(new JPath(vfs), job)),
    'One `readdirSync`',
    looseList,
    { alike: true },
  ],
  'Engine: `loadGroup`': [
    on('archive', async (vfs, { names }) => {
      const { handles } = await new Assets(vfs, {
        hotReload: false,
        loaders: [bytesLoader(names)],
      }).loadGroup(names);
      return handles.length;
    }),
    '32 async reads',
    looseLanes,
    { alike: true },
  ],
};
