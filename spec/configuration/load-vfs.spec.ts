import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  AesFilter,
  DeflateFilter,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  diff,
  loadVfs,
} from '../../index.js';
import { digest } from '../../lib/platform/node/digest.js';
import { load, loadFrom, vfsOf } from '../support/configuration.js';
import {
  KEY,
  OTHER_KEY,
  collector,
  contentsOf,
  failureOf,
  packed,
  tempFolder,
  writeTree,
} from '../support/trees.js';

const archive = (files, options) => packed(new MemorySource(files), options);
const namesOf = (vfs) => vfs.sources.map(({ name }) => name);
const typed = (create) => ({ plugins: [{ sources: [{ id: 'Mine', label: 'Mine', create }] }] });

afterEach(() => {
  delete process.env.JADE_VFS_TEST;
  jest.restoreAllMocks();
});

test("a configuration in Jade's style loads, from a path or a file URL", async () => {
  const folder = tempFolder({
    'Game/Sparks/fire.txt': 'fire',
    'Game/Images/wall.txt': 'game',
    'Tools/Art/wall.txt': 'tools',
    'Tools/Art/Handles/move.txt': 'move',
    'bin/debug/files.xml': vfsOf(
      '<FilesSource Type="HardDisk" Name="Game" Path="../../Game">',
      '<DefinedPath Name="Sparks" Path="Sparks "/><DefinedPath Name="Images" Path="Images"/>',
      '<DefinedPath Name="Unused" Path="Absent"/></FilesSource>',
      '<FilesSource Type="HardDisk" Name="Tools" Path="../../Tools">',
      '<DefinedPath Name="Images" Path="Art"/></FilesSource>',
      '<DefinedPath Name="Root" Path=""/>',
    ),
  });
  const path = join(folder, 'bin/debug/files.xml');
  for (const location of [path, pathToFileURL(path), pathToFileURL(path).href]) {
    const vfs = await loadFrom(location);
    expect([vfs.name, ...namesOf(vfs)]).toEqual(['files.xml', 'Game', 'Tools']);
    expect(contentsOf(vfs, 'Images:')).toEqual({
      'Images:wall.txt': 'game',
      'Images:Handles/move.txt': 'move',
    });
    expect(contentsOf(vfs, 'Sparks:')).toEqual({ 'Sparks:fire.txt': 'fire' });
    expect(vfs.exists('Root:Art/wall.txt')).toBe(true);
  }
});

test('a missing configuration is ENOENT, with the nearest name', async () => {
  const error = await failureOf(() => loadVfs(join(tempFolder({ 'game.xml': '' }), 'gmae.xml')));
  expect(error).toMatchObject({
    code: 'ENOENT',
    message: expect.stringMatching(/Did you mean ".*game\.xml"/),
  });
});

test('sources open at the same time, and mount in the order of the file', async () => {
  let release;
  const secondHasBegun = new Promise((resolve) => (release = resolve));
  const options = typed(async (_, { name }) => {
    await (name === 'A' ? secondHasBegun : release());
    return new MemorySource({ 'who.txt': name });
  });
  const vfs = await load(
    vfsOf('<FilesSource Type="Mine" Name="A"/>', '<FilesSource Type="Mine" Name="B"/>'),
    {},
    options,
  );
  expect(namesOf(vfs)).toEqual(['A', 'B']);
  expect(contentsOf(vfs)).toEqual({ 'who.txt': 'A' });
});

test('Include and Exclude take lists of globs', async () => {
  const xml = vfsOf(
    '<FilesSource Type="HardDisk" Path="d" MountAt="m" Include="art/**; *.{lua,ini};" Exclude="*.psd"/>',
  );
  const vfs = await load(xml, { 'd/art/a.png': '', 'd/art/a.psd': '', 'd/b.lua': '', 'd/c.txt': '' });
  expect(vfs.getFiles('', { recurse: true })).toEqual(['m/art/a.png', 'm/b.lua']);
});

test('a source for another platform needs no type, variable or secret here', async () => {
  const vfs = await load(
    vfsOf(
      '<FilesSource Platform="web" Type="Unknown" Name="Saves" Path="${UNSET}" Secret="UNSET"/>',
      '<FilesSource Platform="Node" Type="Memory" Name="Saves"/>',
    ),
  );
  expect(namesOf(vfs)).toEqual(['Saves']);
});

test('variables come from the option and the environment, and their values stay text', async () => {
  process.env.JADE_VFS_TEST = 'fr';
  const xml = vfsOf('<FilesSource Type="HardDisk" Name="${N}" Path="${D}/${env:JADE_VFS_TEST}"/>');
  const vfs = await load(xml, { 'text/fr/a.txt': 'oui' }, { variables: { D: 'text', N: '${D} &amp; $&' } });
  expect(namesOf(vfs)).toEqual(['${D} &amp; $&']);
  expect(contentsOf(vfs)).toEqual({ 'a.txt': 'oui' });
});

test('of two folders that differ only in case, the exact one is used', async () => {
  const folder = tempFolder({
    'art/a.txt': 'lower',
    'game.xml': vfsOf('<FilesSource Type="HardDisk" Path="Art"/>'),
  });
  expect(contentsOf(await loadFrom(join(folder, 'game.xml')))).toEqual({ 'a.txt': 'lower' });
  writeTree(folder, { 'Art/a.txt': 'exact' });
  expect(contentsOf(await loadFrom(join(folder, 'game.xml')))).toEqual({ 'a.txt': 'exact' });
});

describe('Optional', () => {
  const xml = vfsOf('<FilesSource Type="Storage" Path="dlc.jpak" Secret="DLC" Optional="true"/>');

  test('leaves out what is absent, even without its secret', async () => {
    expect(namesOf(await load(xml))).toEqual([]);
    const folders = vfsOf(
      ...['HardDisk', 'Mods'].map((type) => `<FilesSource Type="${type}" Path="x" Optional="1"/>`),
    );
    expect((await load(folders)).sources).toMatchObject([{ mods: [] }]);
  });

  test('excuses neither damage nor a wrong or missing secret', async () => {
    const bytes = await archive({ 'a.txt': 'a' }, { secret: KEY });
    for (const [file, secrets, code, text] of [
      [bytes.subarray(0, -9), { DLC: KEY }, 'ERR_VFS_CORRUPT', 'dlc.jpak'],
      [bytes, { DLC: OTHER_KEY }, 'ERR_VFS_SECRET', 'dlc.jpak'],
      [bytes, { DCL: KEY }, 'ERR_VFS_SECRET', '"DLC" is not set. Did you mean "DCL"?'],
    ]) {
      const error = await failureOf(() => load(xml, { 'dlc.jpak': file }, { secrets }));
      expect(error).toMatchObject({ code, message: expect.stringContaining('game.xml, line 2: ') });
      expect(error.message).toContain(text);
    }
  });
});

test('a secret comes from secrets, then the environment, then the secret option', async () => {
  const files = { 'a.jpak': await archive({ 'a.txt': 'a' }, { secret: KEY }) };
  const xml = vfsOf('<FilesSource Type="Storage" Path="a.jpak" Secret="JADE_VFS_TEST"/>');
  for (const [given, environment, secret] of [
    [KEY, OTHER_KEY, OTHER_KEY],
    [undefined, KEY, OTHER_KEY],
    [undefined, '', KEY],
  ]) {
    process.env.JADE_VFS_TEST = environment;
    expect(contentsOf(await load(xml, files, { secrets: { JADE_VFS_TEST: given }, secret }))).toEqual({
      'a.txt': 'a',
    });
  }
});

describe('filters', () => {
  const saves = (name) =>
    `<FilesSource Type="HardDisk" Name="${name}" Path="\${USER_DATA}/${name}" MountAt="${name}" Writable="true">
      <DefinedPath Name="${name}" Path=""/><Filter Type="Deflate"/><Filter Type="AES" Secret="SAVE"/></FilesSource>`;

  test('read what the same filters wrote in code and back, and stretch a password once for each folder', async () => {
    const USER_DATA = tempFolder();
    const disk = new HardDiskSource(join(USER_DATA, 'a'), { writable: true });
    const inCode = new FilteredSource(disk, [new DeflateFilter(), new AesFilter('pässword')]);
    await inCode.writeFile('old.sav', 'old');
    const stretch = jest.spyOn(digest, 'pbkdf2');
    const vfs = await load(
      vfsOf(saves('a'), saves('b')),
      {},
      { variables: { USER_DATA }, secrets: { SAVE: 'pässword' } },
    );
    await vfs.writeFile('a:new.sav', 'new'.repeat(1000));
    expect(vfs.readFileSync('a/old.sav', 'utf8')).toBe('old');
    expect(inCode.readFileSync('new.sav', 'utf8')).toBe('new'.repeat(1000));
    expect(disk.stat('new.sav').size).toBeLessThan(300);
    expect(stretch).toHaveBeenCalledTimes(2);
    expect(namesOf(vfs)).toEqual(['a', 'b']);
    expect(existsSync(join(USER_DATA, 'b'))).toBe(false);
  });

  test('name the line of a secret that is not set', async () => {
    const error = await failureOf(() =>
      load(vfsOf(saves('a')), {}, { variables: { USER_DATA: tempFolder() } }),
    );
    expect(error).toMatchObject({
      code: 'ERR_VFS_SECRET',
      message: expect.stringMatching(/line 3: .*"SAVE"/),
    });
  });
});

describe('Mods', () => {
  const mods = (attributes) =>
    vfsOf(
      `<FilesSource Type="Mods" Name="Mods" ${attributes}/>`,
      '<FilesSource Type="HardDisk" Path="base"/>',
    );
  const FILES = { 'base/units/a.txt': 'base', 'mods/m1/units/a.txt': '1', 'shop/m2/units/a.txt': '2' };
  const providers = (vfs) => vfs.which('units/a.txt').map(({ source }) => source.name);

  test('come from several folders, of which Optional excuses each', async () => {
    expect(providers(await load(mods('Path="mods; absent; shop" Optional="true"'), FILES))).toEqual([
      'm2',
      'm1',
      'base',
    ]);
  });

  test('follow a load order that is named relative to the XML', async () => {
    const vfs = await load(mods('Path="mods;shop" LoadOrder="order.txt"'), {
      ...FILES,
      'order.txt': 'm2\nm1',
    });
    expect(providers(vfs)).toEqual(['m1', 'm2', 'base']);
  });

  test('are unwrapped by what the layers below hold', async () => {
    const vfs = await load(mods('Path="mods" Unwrap="true"'), {
      ...FILES,
      'mods/z/release/units/a.txt': 'z',
    });
    expect(providers(vfs)).toEqual(['z', 'm1', 'base']);
  });

  test('are rescanned against the layers that are below them by then', async () => {
    const vfs = await load(mods('Path="mods" Unwrap="true"'), {
      ...FILES,
      'mods/z/release/towns/a.txt': 'z',
    });
    expect(vfs.exists('towns/a.txt')).toBe(false);
    await vfs.replace('base', new MemorySource({ 'towns/a.txt': 'new base' })).close();
    await vfs.source('Mods').rescan();
    expect(vfs.readFileSync('towns/a.txt', 'utf8')).toBe('z');
  });

  test('are picked by Pattern, and a broken one stops the game only with Strict', async () => {
    const good = await archive({ 'units/a.txt': 'good' });
    const files = { ...FILES, 'mods/good.jpak': good, 'mods/bad.jpak': good.subarray(0, -9) };
    const onWarning = jest.fn();
    expect(providers(await load(mods('Path="mods" Pattern="*.jpak"'), files, { onWarning }))).toEqual([
      'good.jpak',
      'base',
    ]);
    expect(onWarning.mock.calls.map(([{ source }]) => source)).toEqual(['bad.jpak']);
    expect(await failureOf(() => load(mods('Path="mods" Strict="true"'), files))).toMatchObject({
      code: 'ERR_VFS_CORRUPT',
    });
  });
});

test('a patch needs its base below it, unless CheckBase is false', async () => {
  const patch = collector();
  await diff(new MemorySource({ 'a.txt': '1' }), new MemorySource({ 'b.txt': '2' }), patch);
  const files = { 'p/p.jpak': patch.bytes, 'base.jpak': await archive({ 'a.txt': '1' }), 'loose/a.txt': '1' };
  const loose = '<FilesSource Type="HardDisk" Path="loose"/>';
  const patchWith = (attribute) => `<FilesSource Type="Storage" Name="P" Path="p/p.jpak" ${attribute}/>`;
  for (const xml of [
    vfsOf(patchWith(''), '<FilesSource Type="Storage" Path="base.jpak"/>'),
    vfsOf(patchWith('CheckBase="false"'), loose),
    vfsOf('<FilesSource Type="Mods" Path="p" CheckBase="false"/>', loose),
  ]) {
    expect(contentsOf(await load(xml, files))).toEqual({ 'b.txt': '2' });
  }
  expect(await failureOf(() => load(vfsOf('', patchWith(''), loose), files))).toMatchObject({
    code: 'ERR_VFS_CHANGED',
    source: 'P',
    message: expect.stringMatching(/game\.xml, line 3: .*CheckBase="false"/),
  });
});

test.each([
  ['a later source', '<FilesSource Type="HardDisk" Path="absent"/>'],
  ['its own filter', '<FilesSource Type="Mine"><Filter Type="AES"/></FilesSource>'],
  ['its own secret', '<FilesSource Type="Mine" Secret="JADE_VFS_TEST"/>'],
  ['a cancellation', '<FilesSource Type="Mine" Name="Cancels"/>'],
])('all that was opened is closed after a failure through %s', async (_, element) => {
  const opened = [];
  const controller = new AbortController();
  const options = typed(async (_options, { name }) => {
    await new Promise((resolve) => setTimeout(resolve, 20));
    if (name === 'Cancels') controller.abort();
    opened.push(new MemorySource());
    return opened.at(-1);
  });
  await failureOf(() =>
    load(vfsOf('<FilesSource Type="Mine"/>', element), {}, { ...options, signal: controller.signal }),
  );
  expect(opened.length).toBeGreaterThan(0);
  for (const source of opened) expect(() => source.list()).toThrow(/closed/);
});

test('a source type gets the layers below it from its mount point, and a key that is its own', async () => {
  let seen;
  const options = typed(async (_, context) => {
    seen = { names: (await context.below()).getFiles(), key: await context.key() };
    return new MemorySource();
  });
  const folder = '<FilesSource Type="HardDisk" Path="d"/>';
  const xml = vfsOf(folder, '<FilesSource Type="Mine" MountAt="sub" Secret="K"/>', folder, folder);
  const vfs = await load(
    xml,
    { 'd/top.txt': '', 'd/sub/inner.txt': '' },
    { ...options, secrets: { K: KEY } },
  );
  expect(seen.names).toEqual(['inner.txt']);
  expect(Buffer.from(seen.key).toString('hex')).toMatch(new RegExp(`^(?!${KEY.slice(4)})[0-9a-f]{64}$`));
  expect(namesOf(vfs)).toEqual(['d', 'Memory', 'd (2)', 'd (3)']);
});

test.each([undefined, null, {}])('a source type whose factory returns %p is named', async (result) => {
  const loading = load(
    vfsOf('<FilesSource Type="Mine"/>'),
    {},
    typed(() => result),
  );
  await expect(loading).rejects.toThrow('"Mine" needs a create() that returns a FileSource');
});
