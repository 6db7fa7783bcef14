// What the Packager shows of layers and of what is left out is what the disk and the project have just now.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, generateSigningKeys, openStorage, pack } from '../../index.js';
import {
  KEY,
  OTHER_KEY,
  contentsOf,
  noise,
  readTree,
  tempFolder,
  until,
  writeTree,
} from '../support/trees.js';
import { PLAIN, namesIn, startPackager } from './running-packager.js';

const FILES = { 'art/a.txt': 'a', 'art/sub/c.txt': 'c' };
const leftOutBy = async (call) =>
  Object.fromEntries((await call('leftOut')).result.map(({ path, kind }) => [path, kind]));

test('Layers follows a first mod, a load order that is saved in place, and an optional archive', async () => {
  const xml = `<VFS><FilesSource Type="Mods" Path="mods" LoadOrder="order.txt"/>
    <FilesSource Type="Storage" Path="dlc.jpak" Optional="true"/><FilesSource Type="HardDisk" Path="art"/></VFS>`;
  const root = tempFolder({ ...FILES, 'mods/': '', 'order.txt': '', 'a.xml': xml });
  const { call } = await startPackager(root, 'a.xml');
  async function expectAfter(change, names) {
    const { revision } = (await call('view')).result;
    await change();
    await call('follow', { revision });
    await until(async () => String((await call('layers')).result.layers.map(({ name }) => name)) === names);
  }
  await expectAfter(() => writeTree(root, { 'mods/dark/a.txt': '' }), 'mods,dark,art');
  await expectAfter(() => writeTree(root, { 'mods/snow/a.txt': '' }), 'mods,snow,dark,art');
  await expectAfter(() => writeFileSync(join(root, 'order.txt'), 'snow\ndark'), 'mods,dark,snow,art');
  await expectAfter(() => pack(join(root, 'art'), join(root, 'dlc.jpak')), 'mods,dark,snow,dlc.jpak,art');
  expect(await leftOutBy(call)).toEqual({ mods: 'layer' });
});

test.each(['', 'Secret="MODS"'])('an encrypted mod can be unlocked (%s)', async (attribute) => {
  const root = tempFolder({ 'a.xml': `<VFS><FilesSource Type="Mods" Path="mods" ${attribute}/></VFS>` });
  await pack(new MemorySource({ 'a.txt': 'a' }), join(root, 'mods/dark.jpak'), { secret: KEY });
  const { call } = await startPackager(root);
  const { failure } = await call('open', { path: 'a.xml' });
  if (failure) await call('open', { path: 'a.xml', secrets: { [failure.path]: OTHER_KEY } });
  const mod = async () => (await call('layers')).result.layers[1];
  expect((await mod()).isLocked).toBe(true);
  expect((await call('view')).result.work.notices).toEqual([
    expect.stringContaining('Unlock it under Layers'),
  ]);
  expect((await call('unlockMod', { name: 'dark.jpak', secret: OTHER_KEY })).failure.message).toContain(
    'does not open',
  );
  await call('unlockMod', { name: 'dark.jpak', secret: KEY });
  expect(await mod()).toMatchObject({ name: 'dark.jpak', wins: 1 });
});

test('what an edit deletes or covers is listed as left out, also in a folder that has moved', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  await call('rename', { path: 'a.txt', name: 'b.txt' });
  await call('remove', { paths: ['sub/c.txt'] });
  await call('rename', { path: 'sub', name: 'deep' });
  expect(await leftOutBy(call)).toEqual({ 'deep/c.txt': 'deleted' });
  writeTree(root, { 'art/b.txt': 'real' });
  await until(async () => 'b.txt' in (await leftOutBy(call)));
  await call('undo');
  await call('undo');
  expect(await leftOutBy(call)).toEqual({ 'b.txt': 'replaced' });
});

test('what is private is listed as left out, and ships once it is allowed', async () => {
  const { signingKey } = await generateSigningKeys();
  const root = tempFolder({
    ...FILES,
    'art/.git/HEAD': '',
    'art/[a].key': signingKey,
    'art/sub/[a].key': signingKey,
    '.env': 'A=1',
  });
  const { call } = await startPackager(root, 'art');
  const { undo } = (await call('add', { paths: [join(root, '.env')], into: '' })).result.work;
  expect(undo).toBe('Added “.env”, but “.env” is left out');
  expect(await leftOutBy(call)).toEqual({
    '.env': 'private',
    '.git': 'private',
    '[a].key': 'private',
    'sub/[a].key': 'private',
  });
  const shown = namesIn(await call('allow', { path: '[a].key' }));
  expect(shown).toEqual(['[a].key', 'a.txt', 'sub/c.txt']);
  await call('build', { ...PLAIN, output: 'a.jpak' });
  await call('extract', { to: 'out' });
  expect(Object.keys(contentsOf(await openStorage(readFileSync(join(root, 'a.jpak'))))).sort()).toEqual(
    shown,
  );
  expect(Object.keys(readTree(join(root, 'out'))).sort()).toEqual(shown);
  renameSync(join(root, 'art/sub/[a].key'), join(root, 'art/a.txt'));
  await call('undo');
  expect(namesIn(await call('refresh'))).toEqual(['sub/c.txt']);
});

test('a rule takes a bare folder, and patterns that match nothing are told', async () => {
  const { call } = await startPackager(
    tempFolder({ ...FILES, 'art/music/b.ogg': '', 'art/c.psd': '' }),
    'art',
  );
  const rules = [{ pattern: ['music', '*.wav'], filters: [] }];
  const { files } = (await call('configure', { rules, exclude: ['*.psd', '*.xcf'] })).result.listing;
  expect(files.filter(([, , rule]) => rule === 0).map(([path]) => path)).toEqual(['music/b.ogg']);
  expect((await call('idlePatterns')).result).toEqual({ rules: ['*.wav'], exclude: ['*.xcf'] });
});

test('extracting from a damaged archive names the file, plainly', async () => {
  const root = tempFolder();
  await pack(new MemorySource({ 'sub/a.bin': noise(50_000) }), join(root, 'a.jpak'));
  const bytes = readFileSync(join(root, 'a.jpak'));
  writeFileSync(join(root, 'a.jpak'), bytes.with(2000, bytes[2000] ^ 1));
  const { call } = await startPackager(root, 'a.jpak');
  expect((await call('extract', { to: 'out' })).failure.message).toBe('“sub/a.bin” in “a.jpak” is damaged.');
});
