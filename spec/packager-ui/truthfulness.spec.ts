// What the Packager says of files and layers is so.
import { execFileSync } from 'node:child_process';
import { renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, pack } from '../../index.js';
import { emptyTree, withListing } from '../../packager-ui/page/tree.js';
import { PROJECT_ROOT } from '../support/browser.js';
import { until } from '../support/portable.js';
import { noise, readTree, tempFolder } from '../support/trees.js';
import { wadOf } from './art-files.js';
import { BIN, namesIn, startPackager } from './running-packager.js';

const FILES = { 'art/a.txt': 'a', 'art/deep/down/b.txt': 'b' };

test('Verify says that a WAD has no checksums, here and on the command line', async () => {
  const root = tempFolder({ 'a.wad': wadOf({ DEMO1: noise(99) }) });
  const { call } = await startPackager(root, 'a.wad');
  expect((await call('verify')).result).toMatchObject({ files: 1, unchecked: 1, problems: [] });
  expect(String(execFileSync(process.execPath, [BIN, 'verify', 'a.wad'], { cwd: root }))).toContain(
    'no checksums',
  );
});

test('Verify of an edited archive says that it checked the saved one', async () => {
  const root = tempFolder(FILES);
  await pack(join(root, 'art'), join(root, 'a.jpak'));
  const { call } = await startPackager(root, 'a.jpak');
  await call('remove', { paths: ['a.txt'] });
  expect((await call('verify')).result).toMatchObject({
    files: 2,
    unchecked: 0,
    scope: expect.stringContaining('without your changes'),
  });
});

(process.platform === 'win32' ? test.skip : test)(
  'what is left out is listed with its reason, and blocks nothing',
  async () => {
    const root = tempFolder({ ...FILES, 'art/Thumbs.db': '', 'art/back\\slash.txt': '', 'outside.txt': '' });
    symlinkSync(join(root, 'outside.txt'), join(root, 'art/link.txt'));
    const { call } = await startPackager(root, 'art');
    expect(
      Object.fromEntries((await call('leftOut')).result.map(({ path, reason }) => [path, reason])),
    ).toEqual({
      'Thumbs.db': expect.stringContaining('file managers'),
      'back\\slash.txt': expect.stringContaining('backslash'),
      'link.txt': expect.stringContaining('link'),
    });
    expect((await call('rename', { path: 'a.txt', name: 'Thumbs.db' })).failure.message).toContain(
      'file managers',
    );
    expect((await call('verify')).result.files).toBe(2);
  },
);

test('equal files count once in the stored size', async () => {
  const root = tempFolder();
  await pack(
    new MemorySource({ 'a/x.bin': noise(5000), 'b/x.bin': noise(5000), 'c.bin': noise(5000, 2) }),
    join(root, 'a.jpak'),
  );
  const { call } = await startPackager(root, 'a.jpak');
  const { size, storedSize } = withListing(emptyTree(), (await call('view')).result.listing).root;
  expect([size, Math.round(storedSize / 1000)]).toEqual([15_000, 10]);
});

test('two layers of one name have their own counts, and a conflict has the spelling that is shown', async () => {
  const xml = '<VFS><FilesSource Type="Mods" Path="mods"/><FilesSource Type="HardDisk" Path="art"/></VFS>';
  const root = tempFolder({ ...FILES, 'art/c.txt': '', 'mods/art/Deep/Down/B.txt': 'modded', 'a.xml': xml });
  const { call } = await startPackager(root, 'a.xml');
  const { layers, conflicts } = (await call('layers')).result;
  expect(layers.filter(({ name }) => name === 'art').map(({ wins, hidden }) => [wins, hidden])).toEqual([
    [1, 0],
    [2, 1],
  ]);
  expect(namesIn(await call('view'))).toContain(conflicts[0].path);
});

test('mods show in the layers, and ship once they are chosen', async () => {
  const xml = `<VFS><FilesSource Type="Mods" Path="mods"/><FilesSource Type="HardDisk" Path="dlc" Optional="true"/>
    <FilesSource Type="HardDisk" Path="art"/></VFS>`;
  const mod = { 'mods/dark/a.txt': 'modded', 'mods/dark/new.txt': '' };
  const root = tempFolder({ ...FILES, ...mod, 'dlc/': '', 'a.xml': xml });
  const { call } = await startPackager(root, 'a.xml');
  const saved = async () => {
    await call('saveProject', { path: 'a.json' });
    return JSON.parse(readTree(root)['a.json']).inputs;
  };
  expect((await call('layers')).result.layers[0].whyNotShipped).toContain('mods of this machine');
  expect((await call('layersOf', { path: 'a.txt' })).result).toMatchObject([
    { layer: 'dark', ships: false },
    { layer: 'art', ships: true },
  ]);
  expect(namesIn(await call('shipLayer', { name: 'mods', ships: true }))).toContain('new.txt');
  expect(await saved()).toEqual([{ path: 'a.xml', layers: ['mods', 'dlc', 'art'] }]);

  renameSync(join(root, 'dlc'), join(root, 'away'));
  expect((await call('refresh')).result.work.missing).toEqual([expect.stringContaining('no layer "dlc"')]);
  expect((await call('forgetMissing')).result.work.missing).toEqual([]);
  expect(namesIn(await call('shipLayer', { name: 'mods', ships: false }))).not.toContain('new.txt');
  expect(await saved()).toEqual(['a.xml']);
  expect((await call('shipLayer', { name: 'art', ships: false })).failure.message).toContain('At least one');
});

test('the disk is followed without being asked', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  const { revision } = (await call('view')).result;
  writeFileSync(join(root, 'art/new.txt'), '');
  expect(namesIn(await call('follow', { revision }))).toContain('new.txt');
});

test.each([
  ['an archive that is built again', 'a.jpak', (root) => pack(join(root, 'next'), join(root, 'a.jpak'))],
  [
    'a folder that takes the place of the open one',
    'art',
    (root) => {
      renameSync(join(root, 'art'), join(root, 'old'));
      renameSync(join(root, 'next'), join(root, 'art'));
    },
  ],
])('%s is shown without being asked', async (_, input, change) => {
  const root = tempFolder({ ...FILES, 'next/new.txt': '' });
  await pack(join(root, 'art'), join(root, 'a.jpak'));
  const { call } = await startPackager(root, input);
  const { revision } = (await call('view')).result;
  await change(root);
  expect(namesIn(await call('follow', { revision }))).toContain('new.txt');
});

test('a mod that is installed joins the layers without being asked', async () => {
  const xml = '<VFS><FilesSource Type="Mods" Path="mods"/></VFS>';
  const root = tempFolder({ 'snow/b.txt': '', 'mods/dark/a.txt': '', 'game.xml': xml });
  const { call } = await startPackager(root, 'game.xml');
  await call('view');
  renameSync(join(root, 'snow'), join(root, 'mods/snow'));
  const names = async () => (await call('layers')).result.layers.map(({ name }) => name);
  await until(async () => (await names()).includes('snow'));
  expect(await names()).toEqual(expect.arrayContaining(['dark', 'snow']));
});

test('one file is extracted without its folders', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  await call('extract', { to: 'out', paths: ['deep/down/b.txt'] });
  expect(readTree(join(root, 'out'))).toEqual({ 'b.txt': 'b' });
});

test('a folder named like a project opens, and a rule for `deep/` matches what is in it', async () => {
  const { call } = await startPackager(
    tempFolder({ 'pack.json/a.txt': '', 'pack.json/deep/b.txt': '' }),
    'pack.json',
  );
  const { files } = (await call('configure', { rules: [{ pattern: 'deep/', filters: [] }] })).result.listing;
  expect(Object.fromEntries(files.map(([path, , rule]) => [path, rule]))).toEqual({
    'a.txt': -1,
    'deep/b.txt': 0,
  });
});

test('names that cannot both be had are refused at once, with no question', async () => {
  const root = tempFolder({ deep: 'a file' });
  await pack(new MemorySource({ 'a.txt': '1', 'A.txt': '2', 'deep/b.txt': '' }), join(root, 'a.jpak'));
  const { call } = await startPackager(root, 'a.jpak');
  expect((await call('move', { paths: ['a.txt', 'A.txt'], into: 'deep' })).failure.code).toBe('EEXIST');
  expect((await call('add', { paths: [join(root, 'deep')], into: '' })).failure.code).toBe('EEXIST');
  expect((await call('view')).result.work.unsaved).toBe(false);
});

test("a web game's configuration opens, without the browser's storage", async () => {
  const { call } = await startPackager(join(PROJECT_ROOT, 'demo'));
  const { failure } = await call('open', { path: 'game.xml' });
  const view = await call('open', { path: 'game.xml', secrets: { [failure.path]: 'GAME_KEY' } });
  expect(namesIn(view)).toEqual(expect.arrayContaining(['Scripts/rules.lua', 'Voxels/lighthouse.voxels']));
});
