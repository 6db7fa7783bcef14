// spec/golden/1-saves has slots of version 1 with their backups, and filtered files with a salt and with appends.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  AesFilter,
  DeflateFilter,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  openStorage,
} from '../../index.js';
import { openSaves } from '../../saves/index.js';
import { namesOf, textsOf } from '../saves/stored.js';
import { contentsOf, expectBytes } from '../support/trees.js';
import { KEY, PASSWORD } from './golden-content.js';

const golden = (name) => join(__dirname, '../golden/1-saves', name);
const chain = (secret) => (secret ? [new DeflateFilter(), new AesFilter(secret)] : []);
const NAME = 'Château 16:00';
const filesWith = (walls) => ({
  'state.json': '{"level":2}',
  'maps/é.bin': 'wall '.repeat(walls),
  empty: '',
});

function copyOf(name) {
  const disk = new HardDiskSource(golden(name));
  const paths = disk.getFiles('', { recurse: true });
  return new MemorySource(Object.fromEntries(paths.map((path) => [path, disk.readFileSync(path)])));
}

test.each([
  ['plain', undefined, 30, ['я'.repeat(21)]],
  ['key', KEY, 30_000, []],
  ['password', PASSWORD, 30_000, []],
])('the %s slots are listed, load, and have their backups', async (folder, secret, walls, others) => {
  const saves = await openSaves(copyOf(folder), { filters: chain(secret) });
  expect(await namesOf(saves)).toEqual([NAME, ...others]);
  expect(await textsOf(saves, NAME)).toEqual(filesWith(walls));
  for (const name of others) expect(await textsOf(saves, name)).toEqual({ long: 'name' });
  await saves.restore(NAME, (await saves.listBackups(NAME))[0].id);
  expect(await textsOf(saves, NAME)).toEqual({ 'state.json': '{"level":1}' });
});

test('a plain slot is a ZIP, and is still written byte for byte the same', async () => {
  const [path] = copyOf('plain').getFiles('', { pattern: 'Ch*' });
  const stored = readFileSync(golden(`plain/${path}`));
  expect(contentsOf(await openStorage(stored))).toEqual(filesWith(30));
  const source = new MemorySource();
  await (await openSaves(source)).import(NAME, stored);
  expectBytes(source.readFileSync(path), stored);
});

test('a salted file and an appended one open, and the second takes more', async () => {
  const source = new FilteredSource(copyOf('filtered'), chain(PASSWORD));
  await source.appendFile('appended.log', 'four\n');
  expect(contentsOf(source)).toEqual({ 'salted.sav': 'salted', 'appended.log': 'one\ntwo\nthree\nfour\n' });
});
