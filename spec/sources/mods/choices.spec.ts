import { readFileSync, renameSync, rmSync } from 'node:fs';
import { MemorySource } from '../../../index.js';
import { load, vfsOf } from '../../support/configuration.js';
import { loadedIn, modsAt, modsIn, reasonsIn, withManifests, zipOf } from '../../support/mods.js';
import { contentsOf, tempFolder, writeTree } from '../../support/trees.js';

const manifest = 'mod.json';
const cheats = (version) => zipOf({ x: version }, { id: 'cheats', version });
const savedIn = (folder) => readFileSync(`${folder}/load-order.txt`, 'utf8');

/** The reasons now, which must be the same after a save and a fresh start. */
async function lasting(mods, from, options = {}) {
  await mods.rescan();
  await mods.saveOrder();
  const fresh = (await modsAt(from, { manifest, ...options })).mods;
  expect([loadedIn(fresh), reasonsIn(fresh)]).toEqual([loadedIn(mods), reasonsIn(mods)]);
  return reasonsIn(mods);
}

describe('a mod that is disabled', () => {
  test.each(['cheats', 'c1.zip', 'c2.zip', 'id:cheats'])('as %s is off in every version', async (name) => {
    const { folder, mods } = await modsIn(
      { 'c1.zip': await cheats('1'), 'c2.zip': await cheats('2') },
      { manifest },
    );
    mods.disable(name);
    expect(await lasting(mods, folder)).toEqual({ 'c1.zip': 'disabled', 'c2.zip': 'disabled' });
    expect(savedIn(folder)).toBe('-id:cheats\n');
  });

  test.each([true, false])('stays off and in its place through an upgrade, saved: %s', async (isSaved) => {
    const { folder, mods } = await modsIn({ 'a/x': '', 'c1.zip': await cheats('1') }, { manifest });
    mods.setOrder(['c1.zip', 'a']);
    mods.disable('c1.zip');
    if (isSaved) await mods.saveOrder();
    rmSync(`${folder}/c1.zip`);
    writeTree(folder, { 'z.zip': await cheats('2') });
    expect(await lasting(mods, folder)).toEqual({ 'z.zip': 'disabled' });
    expect(mods.mods.map(({ name }) => name)).toEqual(['z.zip', 'a']);
  });

  test('stays off if it is away during the save, and no other mod takes its line', async () => {
    const { folder, mods } = await modsIn({ 'c1.zip': await cheats('1') }, { manifest });
    mods.disable('cheats');
    rmSync(`${folder}/c1.zip`);
    await lasting(mods, folder);
    writeTree(folder, { 'c2.zip': await cheats('2'), ...withManifests({ cheats: { id: 'fair' } }) });
    expect(await lasting(mods, folder)).toEqual({ 'c2.zip': 'disabled' });
  });

  test('without a manifest stays off when it is unpacked, and its twin is chosen apart', async () => {
    const { folder, mods } = await modsIn({ 'hd.zip': await zipOf({ x: '' }) });
    mods.disable('hd.zip');
    await mods.saveOrder();
    writeTree(folder, { 'hd/x': '' });
    expect(await lasting(mods, folder)).toEqual({ hd: 'disabled', 'hd.zip': 'disabled' });
    mods.enable('hd');
    expect(await lasting(mods, folder)).toEqual({ 'hd.zip': 'disabled' });
  });
});

test('a line for one file picks an older version, and outlasts a save', async () => {
  const files = { 'c1.zip': await cheats('1'), 'c2.zip': await cheats('2'), 'load-order.txt': '-c2.zip' };
  const { folder, mods } = await modsIn(files, { manifest });
  expect([await lasting(mods, folder), loadedIn(mods)]).toEqual([{ 'c2.zip': 'disabled' }, ['c1.zip']]);
});

test('two sources on one folder lose none of each other’s choices', async () => {
  const { folder, mods } = await modsIn({ 'a/x': '', 'b/x': '', 'c/x': '' });
  const other = (await modsAt(folder)).mods;
  mods.disable('a');
  other.disable('b');
  await Promise.all([mods.saveOrder(), other.saveOrder()]);
  expect(savedIn(folder)).toBe('-a\n-b\nc\n');
});

test('a choice belongs to its Workshop item, whatever the files in it are named', async () => {
  const paths = ['111/main.zip', '111/more.zip', '222/main.zip', '333/main.zip'];
  const shop = tempFolder(
    Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await zipOf({ x: path })]))),
  );
  const items = paths.map((path) => `${shop}/${path}`);
  const { folder, mods } = await modsIn({}, { manifest, items });
  const off = async () =>
    Object.keys(await lasting(mods, folder, { items })).map(
      (name) => mods.mods.find((mod) => mod.name === name).path,
    );
  mods.disable('main.zip (2)');
  mods.disable('more.zip');
  expect(await off()).toEqual([items[2], items[1]]);

  items.splice(0, 1);
  renameSync(items[1], (items[1] = `${shop}/222/new.zip`));
  expect(await off()).toEqual([items[1], items[0]]);
  writeTree(shop, { '222/new.zip': await cheats('1') });
  expect(await off()).toEqual([items[1], items[0]]);
});

describe('a profile', () => {
  test('is plain data that another install takes up, with what it omits off and what it lacks reported', async () => {
    const here = await modsIn(
      { 'c1.zip': await cheats('1'), 'a/x': '', 'b/x': '', 'gone/x': '' },
      { manifest },
    );
    here.mods.setOrder(['cheats', 'gone', 'b', 'a']);
    here.mods.disable('a');
    const profile = JSON.parse(JSON.stringify(here.mods.profile));
    expect(profile.map(({ id, enabled }) => `${id} ${enabled}`)).toEqual([
      'cheats true',
      'gone true',
      'b true',
      'a false',
    ]);

    const files = {
      'z.zip': await cheats('2'),
      'a/x': '',
      'b/x': '',
      'extra/x': '',
      'load-order.txt': '-id:cheats',
    };
    const { folder, mods } = await modsIn(files, { manifest });
    expect([mods.applyProfile(profile), loadedIn(mods)]).toEqual([{ missing: ['gone'] }, ['z.zip', 'b']]);
    expect(await lasting(mods, folder)).toEqual({ a: 'disabled', extra: 'disabled' });
  });

  test('keeps twins and a chosen version apart', async () => {
    const twins = {
      'hd/x': '',
      'hd.zip': await zipOf({}),
      'c1.zip': await cheats('1'),
      'c2.zip': await cheats('2'),
    };
    const { mods } = await modsIn(
      { ...twins, 'load-order.txt': '-hd.zip\n-c2.zip\nhd\nc1.zip' },
      { manifest },
    );
    const { profile } = mods;
    mods.applyProfile([]);
    expect(loadedIn(mods)).toEqual([]);
    mods.applyProfile(profile);
    expect([loadedIn(mods), mods.profile]).toEqual([['hd', 'c1.zip'], profile]);
  });

  test.each([[null], [{}], [['a']], [[null]], [[{ id: 'a', enabled: 'no' }]]])(
    '%j is refused, and changes nothing',
    async (profile) => {
      const { mods } = await modsIn({ 'a/x': '' });
      expect(() => mods.applyProfile(profile)).toThrow(/profile is/);
      expect(loadedIn(mods)).toEqual(['a']);
    },
  );
});

test('onChange tells of a choice that changes no file, until it is stopped', async () => {
  const { mods } = await modsIn({ 'a/': '' });
  const seen = [];
  const stop = mods.onChange(() => seen.push(mods.mods[0].enabled));
  mods.disable('a');
  await Promise.resolve();
  stop();
  mods.enable('a');
  await Promise.resolve();
  expect(seen).toEqual([false]);
});

describe('what the game provides', () => {
  const manifests = {
    fits: { dependencies: { BASE: '^2' } },
    old: { dependencies: { base: '^1' } },
    rival: { conflicts: { base: '>=2' } },
    sham: { id: 'base', version: '1' },
  };
  const gameWith = (text) => new MemorySource({ 'mod.json': text });

  test.each([
    ['an option', { provides: { base: '2.1' } }],
    ['its manifest', { game: gameWith('{ id: "base", version: 2.1 }') }],
    [
      'an option over its manifest',
      { provides: { base: '2.1' }, game: gameWith('{ id: "base", version: 1 }') },
    ],
  ])('is checked, from %s', async (_from, options) => {
    const { mods } = await modsIn(withManifests(manifests), { manifest, ...options });
    expect(reasonsIn(mods)).toEqual({ old: 'wrong-version', rival: 'conflict' });
    expect(mods.mods[1].reason.message).toMatch(/^It needs "base" \^1, but the game has version 2\.1\.0/);
  });

  test('is named in XML', async () => {
    const files = withManifests({ 'mods/a': { dependencies: { base: '^2', dlc: '1' } } });
    const xml = vfsOf(
      '<FilesSource Type="Mods" Path="mods" Manifest="mod.json" Provides="base=2.1; dlc 1"/>',
    );
    expect(contentsOf(await load(xml, files))).toEqual({ x: 'mods/a' });
    await expect(load(xml.replace('=2.1', ''), files)).rejects.toThrow('as in "base=2.1"');
  });

  test('must have versions, and a broken manifest of the game is a warning', async () => {
    for (const provides of [{ base: 'new' }, { base: 2.1 }, ['base']])
      await expect(modsIn({}, { provides })).rejects.toMatchObject({ code: 'EINVAL' });
    const { warnings } = await modsIn({}, { manifest, game: gameWith('{') });
    expect(warnings).toEqual([expect.stringContaining("game's own manifest")]);
  });
});

test('a mod whose manifest is broken still has its id', async () => {
  const manifests = { a: { dependencies: ['core'] }, 'core-2': { id: 'core', version: '?' } };
  const { mods } = await modsIn(withManifests(manifests), { manifest });
  expect(reasonsIn(mods)).toEqual({ a: 'dependency-left-out', 'core-2': 'bad-manifest' });
});
