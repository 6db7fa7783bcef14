import { readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import {
  FileSource,
  HardDiskSource,
  HttpCache,
  MemorySource,
  checkPatches,
  diff,
  openProject,
  openStorage,
  pack,
  pull,
  versionOf,
} from '../../index.js';
import { loadFrom, vfsOf } from '../support/configuration.js';
import { modsAt, modsIn, reasonsIn } from '../support/mods.js';
import { startHost } from '../support/range-host.js';
import { archiveOf, layered, patchOf } from '../support/sources.js';
import { contentsOf, packed, tempFolder } from '../support/trees.js';
import { watching } from '../support/watching.js';

const V1 = { 'd/a': '1', 'd/b': '1', 'd/old': '1' };
const V2 = { 'd/a': '2', 'd/b': '2', 'd/old': '1' };
const V3 = { 'd/a': '3', 'd/b': '2' };
const CHANGED = { code: 'ERR_VFS_CHANGED' };

describe('a patch over a .jpak that it does not fit', () => {
  test('serves no read, by any call', async () => {
    const vfs = layered(new MemorySource(), layered(await patchOf(V2, V3)), await archiveOf(V1));
    vfs.definePath('D', 'd');
    for (const path of ['d/a', 'D:a', 'd/old']) {
      expect(() => vfs.readFileSync(path)).toThrow(expect.objectContaining(CHANGED));
      expect(() => vfs.open(path)).toThrow(expect.objectContaining(CHANGED));
      await expect(vfs.readFile(path)).rejects.toMatchObject(CHANGED);
      await expect(vfs.copy(path, 'copy')).rejects.toMatchObject(CHANGED);
    }
    await expect(vfs.readFiles('d/a').next()).rejects.toMatchObject(CHANGED);
    await expect(vfs.readMerged('d/a')).rejects.toMatchObject(CHANGED);
    await expect(packed(vfs)).rejects.toMatchObject(CHANGED);
    await vfs.writeFile('save', 'kept');
    expect(vfs.readFileSync('save', 'utf8')).toBe('kept');
  });

  test('serves once the patch between is mounted, or with checkBase false', async () => {
    const vfs = layered(await patchOf(V2, V3), await archiveOf(V1, { name: 'Base' }));
    expect(() => vfs.readFileSync('d/a')).toThrow(/starts from content/);
    vfs.mount(await patchOf(V1, V2), { above: 'Base' });
    expect(contentsOf(vfs)).toEqual(V3);
    const trusting = layered([await patchOf(V2, V3), { checkBase: false }], await archiveOf(V1));
    expect(contentsOf(trusting)).toEqual({ 'd/a': '3', 'd/b': '1' });
  });

  test('serves when its base lies outside its own Vfs, or is a ZIP that a check has recognised', async () => {
    const inner = layered(await patchOf(V2, V3), await archiveOf({}));
    expect(contentsOf(layered(inner, await archiveOf(V2)))).toEqual(V3);
    const vfs = layered(await patchOf(V2, V3), await archiveOf({}), await archiveOf(V2, { format: 'zip' }));
    expect(() => vfs.readFileSync('d/a')).toThrow(/starts from content/);
    await checkPatches(vfs);
    expect(contentsOf(vfs)).toEqual(V3);
  });

  test('is left out among mods that were not given the game', async () => {
    const folder = tempFolder();
    await diff(new MemorySource(V2), new MemorySource(V3), `${folder}/fix.jpak`);
    await pack(new MemorySource({}), `${folder}/a-mod.jpak`);
    const [wrong, right] = [await modsAt(folder), await modsAt(folder)];
    const vfs = layered(wrong.mods, await archiveOf(V1));
    expect(reasonsIn(wrong.mods)).toEqual({ 'fix.jpak': 'wrong-base' });
    expect([contentsOf(vfs), wrong.warnings.length]).toEqual([V1, 1]);
    expect(contentsOf(layered(right.mods, await archiveOf(V2)))).toEqual(V3);
  });

  test('is refused in a project', async () => {
    const folder = tempFolder();
    await diff(new MemorySource(V2), new MemorySource(V3), `${folder}/patch.jpak`);
    await pack(new MemorySource(V1), `${folder}/base.jpak`);
    const inputs = [`${folder}/patch.jpak`, `${folder}/base.jpak`];
    writeFileSync(`${folder}/game.json`, JSON.stringify({ version: 1, inputs }));
    await expect(openProject(`${folder}/game.json`)).rejects.toMatchObject(CHANGED);
  });
});

test("a plugin's source learns what lies below it, and may refuse", async () => {
  class AddOn extends MemorySource {
    standingIn({ below }) {
      const hasGame = below().some(({ source }) => source.exists('game.txt'));
      return hasGame ? undefined : { refusal: new Error('It needs the game.') };
    }
  }
  const vfs = layered(new AddOn({ 'extra.txt': 'extra' }));
  expect(() => vfs.readFileSync('extra.txt')).toThrow('needs the game.');
  vfs.mount(new MemorySource({ 'game.txt': '' }));
  expect(vfs.readFileSync('extra.txt', 'utf8')).toBe('extra');
});

test.each([
  ['pull', pull],
  ['a shop', async (from, to) => writeFileSync(to, readFileSync(from))],
])('a watched game that %s installed keeps its release when the next is pulled', async (_, install) => {
  const folder = tempFolder();
  const [published, installed] = [`${folder}/published.jpak`, `${folder}/game.jpak`];
  await pack(new MemorySource(V1), published);
  await install(published, installed);
  await using game = await openStorage(installed);
  game.watch('d', () => {});
  await pack(new MemorySource(V2), published);
  await pull(published, installed);
  await game.catchUp();
  expect(contentsOf(game)).toEqual(V1);
  await using next = await openStorage(installed);
  expect(contentsOf(next)).toEqual(V2);
});

test('mods never show among the saves', async () => {
  const folder = tempFolder({
    'game.xml': vfsOf(
      '<FilesSource Type="Mods" Path="mods"/>',
      '<FilesSource Type="HardDisk" Path="saves" MountAt="user/saves" Writable="true"><DefinedPath Name="S" Path=""/></FilesSource>',
    ),
    'mods/a/User/Saves/slot1.json': 'mod',
    'mods/a/User/Saves/slot2.json': 'mod',
    'mods/a/User/face.png': 'mod',
    'mods/b/user': 'a file on the way',
    'saves/slot1.json': 'player',
  });
  const vfs = await loadFrom(`${folder}/game.xml`);
  expect(vfs.getFiles('S:')).toEqual(['S:slot1.json']);
  expect(vfs.readFileSync('user/saves/slot1.json', 'utf8')).toBe('player');
  expect(vfs.exists('user/face.png')).toBe(true);
  await vfs.remove('user/saves/slot1.json');
  expect(vfs.getFiles('user/saves')).toEqual([]);
});

test('an edit that keeps size and time is noticed', async () => {
  const folder = tempFolder({ 'a.js': 'one' });
  const path = `${folder}/a.js`;
  utimesSync(path, 1000, 1000);
  await using source = new HardDiskSource(folder);
  const eventsOf = await watching(source, [folder]);
  const before = versionOf(source, 'a.js');
  const edit = () => (writeFileSync(path, 'two'), utimesSync(path, 1000, 1000));
  expect(await eventsOf(edit, 1)).toEqual(['change a.js']);
  expect(versionOf(source, 'a.js')).not.toBe(before);
});

test('a folder mod that is edited without a rescan gives what is on the disk, or the layer below', async () => {
  const names = ['edited', 'stat', 'sync', 'async', 'open', 'batch'];
  const { folder, mods } = await modsIn(Object.fromEntries(names.map((name) => [`m/${name}`, 'mod'])));
  const vfs = layered(mods, new MemorySource(Object.fromEntries(names.map((name) => [name, 'base']))));
  expect(names.map((name) => vfs.stat(name).size)).toEqual(names.map(() => 3));
  writeFileSync(`${folder}/m/edited`, 'longer');
  for (const name of names.slice(1)) rmSync(`${folder}/m/${name}`);
  expect([vfs.stat('edited').size, vfs.stat('stat').size, vfs.open('open').size]).toEqual([6, 4, 4]);
  expect([vfs.readFileSync('sync', 'utf8'), await vfs.readFile('async', 'utf8')]).toEqual(['base', 'base']);
  expect((await vfs.readFiles('batch').next()).value.bytes.length).toBe(4);
});

test.each([
  ['stored', { filters: [] }],
  ['deflated', {}],
])('a range of a large, damaged, %s ZIP entry is an error', async (_, options) => {
  const data = Uint8Array.from({ length: 3 * 2 ** 20 }, (_, at) => (at * at) >>> 7);
  const bytes = await packed(new MemorySource({ big: data }), { format: 'zip', ...options });
  const folder = tempFolder({ 'good.zip': bytes.slice() });
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(`${folder}/bad.zip`, bytes);
  await using good = await openStorage(`${folder}/good.zip`);
  await using bad = await openStorage(`${folder}/bad.zip`);
  const corrupt = { code: 'ERR_VFS_CORRUPT' };
  for (const at of [0, 2 ** 21]) {
    expect(await good.open('big').read(at, 9)).toEqual(data.slice(at, at + 9));
    expect(() => bad.open('big').readSync(at, 9)).toThrow(expect.objectContaining(corrupt));
    await expect(bad.open('big').read(at, 9)).rejects.toMatchObject(corrupt);
  }
});

test('copy refuses a folder with a file that it would leave behind', async () => {
  const folder = tempFolder({ 'saves/a.json': '' });
  writeFileSync(`${folder}/saves/old\\save.json`, '');
  const source = new HardDiskSource(folder, { writable: true });
  await expect(source.copy('saves', 'backup')).rejects.toThrow(/old.+save\.json.* would be left out/);
  expect(source.exists('backup')).toBe(false);
});

test("a file is copied onto its alias in a plugin's wrapper", async () => {
  const inner = new MemorySource({ a: 'text' });
  class Wrapper extends FileSource {
    constructor() {
      super({ writable: true });
    }
    lookUp = (path) => inner.stat(`/${path}`);
    listFolder = ({ path }) => inner.list(`/${path}`);
    openFound = ({ path }) => inner.open(`/${path}`);
    createFile = (path) => inner.openWrite(`/${path}`);
  }
  const vfs = layered([new Wrapper(), { at: 'outer' }], [inner, { at: 'inner' }]);
  await Promise.all([vfs.copy('inner/a', 'outer/a'), vfs.copy('outer/a', 'inner/a')]);
  await vfs.appendFile('inner/a', '!');
  expect(vfs.readFileSync('outer/a', 'utf8')).toBe('text!');
  await vfs.close();
});

test('a cached copy that the host did not confirm says so, and warns by default', async () => {
  const host = await startHost({ 'game.jpak': await packed(new MemorySource(V1)) });
  const store = new MemorySource();
  const open = () =>
    openStorage(host.url(), { cache: new HttpCache(store, { maxBytes: 2 ** 20 }), retries: 0 });
  const first = await open();
  expect(first.info.unchecked).toBeUndefined();
  await first.prefetch('');
  await first.close();
  host.bend = (serve) => serve({ status: 500 });
  const warn = jest.spyOn(console, 'warn').mockImplementation(() => {});
  try {
    await using second = await open();
    expect(second.info.unchecked).toBe(true);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('is used unchecked')]]);
  } finally {
    warn.mockRestore();
  }
});
