import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  AesFilter,
  BytesStream,
  DeflateFilter,
  FileSource,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  Vfs,
  diff,
  openMods,
  openStorage,
} from '../../index.js';
import { checkSource } from '../../testing/index.js';
import { mendedMemfs } from '../support/sources.js';
import { KEY, collector, failureOf, noise, packed, prose, tempFolder, writeTree } from '../support/trees.js';

const FILES = {
  'Read Me.txt': 'hello',
  'empty.bin': '',
  'hollow/': '',
  'Textures/Héro.png': noise(70_000),
  'Textures/ui/ΟΔΟΣ.txt': prose(140_000),
};

async function filled(source) {
  for (const [path, data] of Object.entries(FILES)) {
    await source.writeFile(path.endsWith('/') ? `${path}keep` : path, data);
  }
  return source;
}

describe('the built-in sources keep every rule', () => {
  const memory = () => new MemorySource(FILES);
  const sources = {
    'a folder': () => new HardDiskSource(tempFolder(FILES)),
    'a writable folder': () => new HardDiskSource(tempFolder(FILES), { writable: true }),
    'a snapshot': () => new HardDiskSource(tempFolder(FILES), { writable: true, snapshot: true }),
    'a folder on memfs': () => filled(new HardDiskSource('/game', { writable: true, fs: mendedMemfs() })),
    memory,
    'a filtered folder': () =>
      filled(
        new FilteredSource(new HardDiskSource(tempFolder(), { writable: true }), [
          new DeflateFilter(),
          new AesFilter(KEY),
        ]),
      ),
    'a plain archive': async () => openStorage(await packed(memory())),
    'an encrypted archive': async () => openStorage(await packed(memory(), { secret: KEY }), { secret: KEY }),
    'a Vfs with a patch': async () => {
      const old = new MemorySource({ 'gone/a.txt': 'a', 'Read Me.txt': 'old' });
      const patch = collector();
      await diff(old, memory(), patch);
      const vfs = new Vfs();
      vfs.mount(new MemorySource());
      vfs.mount(await openStorage(patch.bytes));
      vfs.mount(await openStorage(await packed(old)));
      return vfs;
    },
    mods: async () => {
      const folder = tempFolder({ 'a.jpak': await packed(new MemorySource({ 'textures/héro.png': 'old' })) });
      writeTree(join(folder, 'b'), FILES);
      return openMods(folder);
    },
  };

  test.each(Object.keys(sources))('%s', async (name) => {
    const source = await sources[name]();
    await expect(checkSource(source, FILES)).resolves.toBeUndefined();
    await source.close();
  });
});

test('writes go where they are told, and leave nothing behind', async () => {
  const folder = tempFolder({ 'slot.txt': 'mine' });
  const vfs = new Vfs();
  vfs.mount(new HardDiskSource(folder, { writable: true }), { at: 'saves' });
  await checkSource(vfs, {}, { writeIn: 'saves' });
  await checkSource(vfs, {}, { writeIn: false });
  expect(readdirSync(folder)).toEqual(['slot.txt']);
  expect((await failureOf(() => checkSource(vfs))).message).toMatch(/no writable source covers/);
});

/** A correct source, for the cases below to break one thing each. */
class MapSource extends FileSource {
  files = new Map([
    ['a.txt', prose(100)],
    ['sub/B.txt', prose(50, 2)],
  ]);

  lookUp(path) {
    if (this.files.has(path)) return { path, type: 'file', size: this.files.get(path).length };
    const isFolder = [...this.files.keys()].some((file) => file.startsWith(`${path}/`));
    return isFolder ? { path, type: 'directory' } : undefined;
  }

  listFolder({ path }) {
    const prefix = path && `${path}/`;
    const inside = [...this.files.keys()].filter((file) => file.startsWith(prefix));
    const names = new Set(inside.map((file) => file.slice(prefix.length).split('/')[0]));
    return [...names].map((name) => MapSource.prototype.lookUp.call(this, prefix + name));
  }

  openFound({ path }) {
    return new BytesStream(this.files.get(path));
  }

  createFile(path) {
    const output = collector();
    return { ...output, close: async () => void this.files.set(path, output.bytes) };
  }

  async removeFound({ path }) {
    this.files.delete(path);
  }
}

const right = new MapSource();
const withStream = (change) => ({
  openFound(file) {
    const stream = right.openFound.call(this, file);
    return Object.assign(stream, change(this.files.get(file.path), this, file));
  },
});
const withOutput = (change) => ({
  createFile(path) {
    const output = right.createFile.call(this, path);
    return { ...output, ...change(output, this, path) };
  },
});
const broken = (changes) => Object.assign(new MapSource({ name: 'Mine', writable: true }), changes);

test('a correct source from outside the package passes', async () => {
  await expect(checkSource(broken({}), { 'sub/B.txt': prose(50, 2) })).resolves.toBeUndefined();
});

test.each([
  [
    'lists names in place of paths',
    /by its whole clean path/,
    {
      listFolder: (folder) =>
        right.listFolder(folder).map((found) => ({ ...found, path: found.path.split('/').pop() })),
    },
  ],
  [
    'lists a name twice',
    /lists "a.txt" twice/,
    { listFolder: (folder) => [...right.listFolder(folder), ...right.listFolder(folder)] },
  ],
  [
    'calls a folder "folder"',
    /has the type "folder"/,
    { listFolder: () => [{ path: 'sub', type: 'folder' }] },
  ],
  ['lists the root in every folder', /lies in ""/, { listFolder: () => right.listFolder({ path: '' }) }],
  [
    'has folders without end',
    /The tree of folders ends/,
    {
      listFolder: ({ path }) =>
        ['x', 'y'].map((name) => ({ path: path ? `${path}/${name}` : name, type: 'directory' })),
    },
  ],
  ['lists nothing', /it is not listed/, { listFolder: () => [] }],
  [
    'cannot look up folders',
    /"sub": it is listed, and lookUp gives nothing/,
    {
      lookUp: (path) => (path.includes('.') ? right.lookUp(path) : undefined),
    },
  ],
  [
    'throws for a missing name',
    /lookUp gives undefined for what is not there/,
    { lookUp: (path) => (path ? { ...right.lookUp(path), size: right.lookUp(path).size } : undefined) },
  ],
  [
    'finds what every object inherits',
    /"constructor": it gives a file/,
    {
      lookUp: (path) => right.lookUp(path) ?? (path in {} ? { path, type: 'file' } : undefined),
    },
  ],
  [
    'matches names by exact case only',
    /any letter case/,
    {
      spellingsOf: (folder, name) => right.listFolder(folder).filter(({ path }) => path.endsWith(name)),
    },
  ],
  [
    'gives another size than it reads',
    /stat gives 100, and a read 99/,
    { openFound: ({ path }) => new BytesStream(right.files.get(path).subarray(1)) },
  ],
  [
    'ignores the offset',
    /Any range can be read/,
    withStream((bytes) => ({ read: async (_, length) => bytes.slice(0, length) })),
  ],
  [
    'pads a read past the end',
    /cut at the end/,
    withStream((bytes) => ({
      read: async (offset = 0, length = bytes.length) =>
        Uint8Array.from({ length }, (_, at) => bytes[offset + at]),
    })),
  ],
  [
    'reads other bytes synchronously',
    /Synchronous reads/,
    withStream((bytes) => ({
      read: (offset, length) => new BytesStream(bytes).read(offset, length),
      readSync: () => new Uint8Array(bytes.length),
    })),
  ],
  [
    'returns Buffers',
    /it gave a Buffer/,
    withStream((bytes) => ({
      read: async (offset, length) => Buffer.from(await new BytesStream(bytes).read(offset, length)),
    })),
  ],
  [
    'hands out its own memory',
    /The caller owns the result/,
    withStream((bytes) => ({
      read: async (offset = 0, length = Infinity) => bytes.subarray(offset, offset + length),
    })),
  ],
  [
    'seeks one shared cursor',
    /at the same time/,
    withStream((bytes) => ({
      async read(offset, length) {
        this.cursor = offset;
        await null;
        return new BytesStream(bytes).read(this.cursor, length);
      },
    })),
  ],
  [
    'cannot be closed twice',
    /even twice/,
    withStream(() => ({
      async close() {
        if (this.isClosed) throw new Error('EBADF');
        this.isClosed = true;
      },
    })),
  ],
  [
    'lets a write change an open stream',
    /keeps its bytes/,
    withStream((_, source, { path }) => ({
      read: (offset, length) => new BytesStream(source.files.get(path)).read(offset, length),
    })),
  ],
  [
    'writes in place',
    /Nothing is visible before/,
    withOutput((output, source, path) => ({
      write: (chunk) => (source.files.set(path, chunk.slice()), output.write(chunk)),
    })),
  ],
  ['commits on abort', /aborted output leaves/, withOutput((output) => ({ abort: output.close }))],
  [
    'keeps the chunk that it is given',
    /may reuse a chunk/,
    withOutput((output) => {
      const chunks = [];
      return {
        write: async (chunk) => void chunks.push(chunk),
        close: () => Promise.all(chunks.map(output.write)).then(output.close),
      };
    }),
  ],
  [
    'loses the earlier bytes in an append',
    /An append keeps the earlier bytes/,
    {
      async extendFile(path, bytes) {
        this.files.set(path, bytes);
      },
    },
  ],
  [
    'renames by copying, and then removing any spelling',
    /may change only the letter case/,
    {
      async renameFound(found, path) {
        this.files.set(path, this.files.get(found.path));
        for (const old of this.files.keys())
          if (old.toLowerCase() === found.path.toLowerCase()) this.files.delete(old);
      },
    },
  ],
  [
    'takes a folder for a prefix of names',
    /and nothing beside it/,
    {
      async removeTree({ path }) {
        for (const old of this.files.keys()) if (old.startsWith(path)) this.files.delete(old);
      },
    },
  ],
  ['does not remove', /A removed file is gone/, { removeFound: async () => {} }],
])('a source that %s is caught', async (_, expected, changes) => {
  const error = await failureOf(() => checkSource(broken(changes)));
  expect(error).toMatchObject({
    name: 'VfsError',
    code: 'ERR_VFS_CONFORMANCE',
    message: expect.stringMatching(expected),
  });
});

test('one error lists every broken rule, and no other', async () => {
  const source = broken(withOutput((output) => ({ abort: output.close })));
  const { message } = await failureOf(() => checkSource(source, { 'a.txt': 'other', 'c.txt': '' }));
  expect(message.split('\n').filter((line) => !line.includes('jade-vfs-check'))).toEqual([
    'The source "Mine" breaks 2 rules:',
    '- The expected files are listed, with their contents.',
    '    "a.txt": reading it gave 100 bytes, not 5',
    '    "c.txt": it does not exist',
    '- An aborted output leaves what was there.',
  ]);
});

test('a source with nothing to check does not pass', async () => {
  const error = await failureOf(() => checkSource(new MemorySource({}, { writable: false })));
  expect(error.message).toMatch(/There are files to check/);
});
