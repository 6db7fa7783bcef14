import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  AesFilter,
  DeflateFilter,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  checkPatches,
  openProject,
  openStorage,
  verify,
} from '../../index.js';
import { layered } from '../support/sources.js';
import { contentsOf, expectBytes, packed } from '../support/trees.js';
import { KEY, LARGE, PASSWORD, VERSION_1, VERSION_2 } from './golden-content.js';
import { readJpak } from './reference-reader.js';

const golden = (name) => join(__dirname, '../golden/1', name);
const open = (name, secret) => openStorage(readFileSync(golden(name)), { secret });
const asHex = (files) =>
  Object.fromEntries(
    Object.entries(files).flatMap(([path, data]) =>
      path.endsWith('/') ? [] : [[path, Buffer.from(data).toString('hex')]],
    ),
  );
const hexOf = (source) =>
  Object.fromEntries(
    source.getFiles('', { recurse: true }).map((path) => [path, source.readFileSync(path, 'hex')]),
  );

describe.each([
  ['plain.jpak', undefined],
  ['key.jpak', KEY],
  ['password.jpak', PASSWORD],
])('%s', (name, secret) => {
  test('opens whole, under the content id that the same files get today', async () => {
    const storage = await open(name, secret);
    expect([hexOf(storage), storage.list('hollow'), (await verify(storage)).ok]).toEqual([
      asHex(VERSION_1),
      [],
      true,
    ]);
    expect(storage.info.contentId).toBe(
      (await openStorage(await packed(new MemorySource(VERSION_1)))).info.contentId,
    );
  });

  test('and what pack writes today can both be read from the specification alone', async () => {
    for (const bytes of [
      readFileSync(golden(name)),
      Buffer.from(await packed(new MemorySource(VERSION_1), { secret })),
    ]) {
      const { files, contentId, computedId } = readJpak(bytes, secret);
      expect([asHex(files), contentId]).toEqual([asHex(VERSION_1), computedId]);
    }
  });
});

test('a patch still fits its base', async () => {
  const vfs = layered(await open('patch.jpak', KEY), await open('plain.jpak'));
  await checkPatches(vfs);
  expect(hexOf(vfs)).toEqual(asHex(VERSION_2));
  expect(readJpak(readFileSync(golden('patch.jpak')), KEY)).toMatchObject({
    base: vfs.sources[1].info.contentId,
    deleted: ['empty.dat', 'maps/copy.map', 'maps/old level.map', 'ΟΔΟΣ'],
  });
});

test('filtered saves open', async () => {
  const saves = (...filters) =>
    new FilteredSource(new HardDiskSource(golden('')), [new DeflateFilter(), ...filters]);
  expectBytes(await saves(new AesFilter(PASSWORD)).readFile('password.save'), LARGE);
  expect(saves().readFileSync('plain.save', 'utf8')).toBe('level '.repeat(50));
});

test('a project file builds what it did', async () => {
  const { source, options, output } = await openProject(golden('project.json'));
  const storage = await openStorage(await packed(source, options));
  await source.close();
  expect(Object.keys(contentsOf(storage))).toEqual([
    'docs/a.txt',
    'empty.dat',
    'more/copy.map',
    'more/old level.map',
    'readme.txt',
    'saves/1',
    'ΟΔΟΣ/😀.txt',
  ]);
  const chains = await Promise.all(
    ['saves/1', 'docs/a.txt', 'more/copy.map'].map(async (path) => (await storage.details(path)).chain),
  );
  expect([chains, storage.exists('mods'), output]).toEqual([
    [[{ type: 'deflate', level: 9 }], [], []],
    true,
    golden('built.jpak'),
  ]);
});
