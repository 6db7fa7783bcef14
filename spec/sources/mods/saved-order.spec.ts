import { existsSync, readFileSync } from 'node:fs';
import { MemorySource, diff, openMods } from '../../../index.js';
import { loadedIn, modsAt, modsIn, reasonsIn, withManifests } from '../../support/mods.js';
import { archiveOf } from '../../support/sources.js';
import { tempFolder, writeTree } from '../../support/trees.js';

const ABC = { 'a/x': 'a', 'b/x': 'b', 'c/x': 'c' };
const savedIn = (folder) => readFileSync(`${folder}/load-order.txt`, 'utf8');

test('an order outlasts a rescan, and mods that it omits follow', async () => {
  const { folder, mods } = await modsIn(ABC);
  mods.setOrder(['C', 'a']);
  writeTree(folder, { '0/x': '0' });
  await mods.rescan();
  expect(loadedIn(mods)).toEqual(['c', 'a', '0', 'b']);
  expect(() => mods.setOrder(['a', 'd'])).toThrow('No mod is named "d"');
  expect(() => mods.setOrder(['a', 'A'])).toThrow('twice');
  expect(() => mods.setOrder('a')).toThrow('a list');
  expect(loadedIn(mods)).toEqual(['c', 'a', '0', 'b']);
});

test('saving keeps comments, spellings, line ends and the lines of absent mods', async () => {
  const lines = ['# My list', '', '# About A', 'A  # first', 'gone', '-b # broken', '# The end', ''];
  const { folder, mods } = await modsIn({ ...ABC, 'load-order.txt': lines.join('\r\n') });
  mods.setOrder(['b', 'c', 'a']);
  mods.enable('b');
  mods.disable('a');
  await mods.saveOrder();
  const saved = ['# My list', '', 'gone', 'b # broken', 'c', '# About A', '-A  # first', '# The end', ''];
  expect(savedIn(folder)).toBe(saved.join('\r\n'));
  await mods.saveOrder();
  expect(savedIn(folder)).toBe(saved.join('\r\n'));
});

test('any name survives a save', async () => {
  const names = ['x', '-x', '# y', 'z #1', 'z', 'é'];
  const { folder, mods } = await modsIn(Object.fromEntries(names.map((name) => [`${name}/f`, ''])));
  mods.setOrder(names);
  for (const name of ['x', '# y']) mods.disable(name);
  await mods.saveOrder();
  const again = await modsAt(folder);
  expect([again.mods.mods, again.warnings]).toEqual([mods.mods, []]);
});

test("the player's order is saved, and not the one that dependencies force", async () => {
  const files = withManifests({ a: { id: 'first', dependencies: { b: '*' } }, b: {} });
  const { folder, mods } = await modsIn({ ...files, 'load-order.txt': 'first' }, { manifest: 'mod.json' });
  await mods.saveOrder();
  expect([savedIn(folder), loadedIn(mods)]).toEqual(['first\nb\n', ['b', 'a']]);
});

test('after a save an edit of the file counts again, and a choice made during the save stays', async () => {
  const { folder, mods } = await modsIn(ABC);
  mods.setOrder(['c', 'b', 'a']);
  mods.disable('a');
  const saving = mods.saveOrder();
  await new Promise(setImmediate);
  mods.disable('b');
  await saving;
  writeTree(folder, { 'load-order.txt': 'a\nb\nc' });
  await mods.rescan();
  expect(loadedIn(mods)).toEqual(['a', 'c']);
});

test('a folder in place of the file is named as the cause', async () => {
  const { folder, mods, warnings } = await modsIn({ ...ABC, 'load-order.txt/': '' });
  const cause = /load order.*it is a folder/;
  expect([loadedIn(mods), warnings]).toEqual([['a', 'b', 'c'], [expect.stringMatching(cause)]]);
  await expect(mods.saveOrder()).rejects.toThrow(cause);
  await expect(modsAt(folder, { strict: true })).rejects.toThrow(cause);
});

test('without a folder there is nowhere to save', async () => {
  await expect((await openMods([])).saveOrder()).rejects.toThrow('"loadOrder"');
});

describe.each([false, true])('patches among mods, with strict %s,', (strict) => {
  async function over(version) {
    const folder = tempFolder();
    for (const to of [1, 2])
      await diff(new MemorySource({ x: `${to - 1}` }), new MemorySource({ x: `${to}` }), `${folder}/p${to}`);
    return (await modsAt(folder, { strict, game: await archiveOf({ x: version }) })).mods;
  }

  test('are judged again when the order changes', async () => {
    const mods = await over('0');
    mods.setOrder(['p2', 'p1']);
    expect([loadedIn(mods), reasonsIn(mods)]).toEqual([['p1'], { p2: 'wrong-base' }]);
    mods.setOrder(['p1', 'p2']);
    expect(loadedIn(mods)).toEqual(['p1', 'p2']);
  });

  test('are passed over where the game includes them', async () => {
    const mods = await over('2');
    expect([loadedIn(mods), reasonsIn(mods)]).toEqual([[], { p1: 'included', p2: 'included' }]);
  });
});

test('a mod that is disabled by its id stays so through a save while its manifest is broken', async () => {
  const files = { ...ABC, 'a/mod.json': '{', 'load-order.txt': '-first\nb' };
  const { folder, mods } = await modsIn(files, { manifest: 'mod.json' });
  await mods.saveOrder();
  writeTree(folder, { 'a/mod.json': '{ "id": "first" }' });
  await mods.rescan();
  expect([savedIn(folder), reasonsIn(mods)]).toEqual(['-first\nb\nc\n', { a: 'disabled' }]);
});

test.each(['load-order.txt.txt', 'Load-Order.txt', 'load_order.txt', 'LoadOrder.txt'])(
  '%s is either read or reported',
  async (name) => {
    const { folder, mods, warnings } = await modsIn({ ...ABC, [name]: '-a', 'readme.txt': '' });
    expect([reasonsIn(mods), warnings]).toEqual(
      existsSync(`${folder}/load-order.txt`)
        ? [{ a: 'disabled' }, []]
        : [{}, [`"${name}" is not read: the load order must be named "load-order.txt".`]],
    );
  },
);
