import { HardDiskSource, MemorySource, Vfs } from 'jade-vfs';
import { Assets } from 'jade-vfs/engine';
import { tempFolder, until, writeTree } from '../support/trees.js';
import { gatedLoader, recipeLoader } from './recipe-loader.js';

function setUp(files, ...loaders) {
  const vfs = new Vfs();
  const base = vfs.mount(new MemorySource(files, { name: 'Base' }));
  const recipes = recipeLoader();
  const errors = [];
  const assets = new Assets(vfs, { loaders: [recipes, ...loaders], onError: (error) => errors.push(error) });
  return { vfs, base, recipes, errors, assets };
}

const shows = (handle, text) => until(() => handle.value.text === text);

test('an edit on disk reaches the holder', async () => {
  const folder = tempFolder({ 'a.txt': 'old' });
  const source = new HardDiskSource(folder);
  const handle = await new Assets(source).load('A.TXT');
  const reloaded = new Promise((resolve) => handle.onReload(resolve));
  writeTree(folder, { 'a.txt': 'newer' });
  expect(await reloaded).toBe('newer');
  await source.close();
});

test('a change reloads each dependent once, and old values go only after their holders have heard', async () => {
  const { vfs, recipes, assets } = setUp({
    'top.recipe': '+left.recipe +base.recipe',
    'left.recipe': 'left +base.recipe',
    'base.recipe': 'one',
    'other.recipe': 'other',
  });
  const [top] = await Promise.all([assets.load('top.recipe'), assets.load('other.recipe')]);
  const heard = [];
  top.onReload(({ text }) => heard.push({ text, disposed: [...recipes.disposed] }));
  recipes.loads.length = 0;
  await vfs.writeFile('base.recipe', 'two');
  await shows(top, 'left two two');
  expect(recipes.loads).toEqual(['base.recipe', 'left.recipe', 'top.recipe']);
  expect(heard).toEqual([{ text: 'left two two', disposed: [] }]);
  expect(recipes.disposed).toEqual(['left one one', 'left one', 'one']);
});

test('a failed reload keeps the last good value, says why, and recovers', async () => {
  const { vfs, errors, assets } = setUp({ 'a.json': '[1]' });
  const handle = await assets.load('a.json');
  const failed = new Promise((resolve) => handle.onError(resolve));
  await vfs.writeFile('a.json', '[1,\n,]');
  expect((await failed).message).toMatch(/^a\.json:2: /);
  expect([handle.value, handle.error, errors]).toEqual([[1], await failed, []]);
  await vfs.writeFile('a.json', '[2]');
  await until(() => handle.value[0] === 2);
  expect(handle.error).toBeUndefined();
});

test('a removed dependency is reported to onError, and its dependent stays as it is', async () => {
  const { vfs, errors, recipes, assets } = setUp({ 'a.recipe': '+b.recipe', 'b.recipe': 'b' });
  const handle = await assets.load('a.recipe');
  await vfs.remove('b.recipe');
  await until(() => errors.length > 0);
  expect([errors[0].code, handle.value.text, recipes.disposed]).toEqual(['ENOENT', 'b', []]);
  await vfs.writeFile('b.recipe', 'back');
  await shows(handle, 'back');
});

test('the failed reload of a dependency is told once to those who hold its dependents', async () => {
  const files = { 'a.recipe': '+b.recipe +c.recipe', 'b.recipe': '+c.recipe', 'c.recipe': 'c' };
  const { vfs, errors, assets } = setUp(files);
  const handle = await assets.load('a.recipe');
  const heard = [];
  handle.onError((error) => heard.push(error));
  await vfs.writeFile('c.recipe', 'broken');
  await until(() => heard.length + errors.length > 0);
  expect([heard.map(({ path }) => path), errors, handle.value.text]).toEqual([['c.recipe'], [], 'c c']);
  expect(handle.error).toBe(heard[0]);
  await vfs.writeFile('c.recipe', 'C');
  await shows(handle, 'C C');
  expect(handle.error).toBeUndefined();
});

test.each(['before', 'after'])(
  'a dependency that is mended as it fails is picked up, if watchers hear %s',
  async (when) => {
    const mendedTooLate = {
      endings: ['.late'],
      async load(file) {
        const text = await file.text();
        if (text === 'mended') return { text };
        const noticed = new Promise((resolve) => vfs.watch('', resolve));
        await vfs.writeFile(file.path, 'mended');
        if (when === 'before') await noticed;
        throw new Error('It was broken when it was read.');
      },
    };
    const { vfs, assets } = setUp({ 'a.recipe': '?b.late', 'b.late': 'broken' }, mendedTooLate);
    const handle = await assets.load('a.recipe');
    expect(handle.value.text).toBe('none');
    await shows(handle, 'mended');
  },
);

test('a reload that lacked a file is tried again when the file comes, however deep it lies', async () => {
  const { vfs, assets } = setUp({ 'a.recipe': 'a', 'b.recipe': '+c.recipe' });
  const handle = await assets.load('a.recipe');
  await vfs.writeFile('a.recipe', '+b.recipe');
  await until(() => handle.error);
  await vfs.writeFile('c.recipe', 'c');
  await shows(handle, 'c');
});

test('an optional dependency is picked up when it appears', async () => {
  const { vfs, assets } = setUp({ 'a.recipe': '?b.recipe' });
  const handle = await assets.load('a.recipe');
  expect(handle.value.text).toBe('none');
  await vfs.writeFile('b.recipe', 'b');
  await shows(handle, 'b');
});

test('an edit that makes a cycle fails, and one that turns a dependency round does not', async () => {
  const { vfs, errors, recipes, assets } = setUp({ 'a.recipe': 'a +b.recipe', 'b.recipe': 'b' });
  const { handles, release } = await assets.loadGroup(['a.recipe', 'b.recipe']);
  await Promise.all([vfs.writeFile('a.recipe', 'A'), vfs.writeFile('b.recipe', 'B +a.recipe')]);
  await shows(handles[1], 'B A');
  expect(errors).toEqual([]);
  await vfs.writeFile('a.recipe', '+b.recipe');
  await until(() => handles[0].error?.code === 'ERR_VFS_CYCLE');
  release();
  expect(recipes.disposed.sort()).toEqual(['A', 'B A', 'a b', 'b']);
});

test('an edit that closes a cycle through a file that was not loaded yet fails, and leaks nothing', async () => {
  const { vfs, recipes, assets } = setUp({ 'a.recipe': 'a', 'b.recipe': 'b +a.recipe' });
  const handle = await assets.load('a.recipe');
  await vfs.writeFile('a.recipe', '+b.recipe');
  await until(() => handle.error);
  expect([handle.error.code, handle.value.text]).toEqual(['ERR_VFS_CYCLE', 'a']);
  handle.release();
  expect(recipes.disposed).toEqual(['a']);
});

test('a defined and a plain path part when a mod overrides one, and share again when it goes', async () => {
  const { vfs, base, recipes, assets } = setUp({ 'food/a.recipe': 'base' });
  base.definePath('Menu', 'food');
  const [defined, plain] = (await assets.loadGroup(['Menu:a.recipe', 'food/a.recipe'])).handles;
  const original = plain.value;
  const mod = new MemorySource({ 'own/a.recipe': 'mod' }, { name: 'Mod' });
  mod.definePath('Menu', 'own');
  vfs.mount(mod, { top: true });
  await shows(defined, 'mod');
  expect(plain.value).toBe(original);
  vfs.unmount('Mod');
  await until(() => defined.value === original);
  expect(recipes.disposed).toEqual(['mod']);
});

test('spellings that share a load share its reload', async () => {
  const { vfs, recipes, assets } = setUp({ 'a.recipe': 'one' });
  const { handles } = await assets.loadGroup(['a.recipe', 'A.recipe']);
  await vfs.writeFile('a.recipe', 'two');
  await shows(handles[0], 'two');
  expect(handles[1].value).toBe(handles[0].value);
  expect(recipes.loads).toHaveLength(2);
});

test('a change during the first load is not lost', async () => {
  const slow = gatedLoader();
  const { vfs, assets } = setUp({ 'a.slow': 'one' }, slow);
  const loading = assets.load('a.slow');
  await until(() => slow.signals.length > 0);
  const noticed = new Promise((resolve) => vfs.watch('', resolve));
  await vfs.writeFile('a.slow', 'two');
  await noticed;
  slow.open();
  const handle = await loading;
  await until(() => handle.value === 'two');
});

test('a listener that throws keeps no other from hearing', async () => {
  const { vfs, errors, assets } = setUp({ 'a.txt': 'one' });
  const handle = await assets.load('a.txt');
  handle.onReload(() => JSON.parse('{'));
  const heard = new Promise((resolve) => handle.onReload(resolve));
  await vfs.writeFile('a.txt', 'two');
  expect([await heard, errors.length]).toEqual(['two', 1]);
});

test('nothing is watched after the last release, or with hotReload off', async () => {
  class Counting extends MemorySource {
    watching = false;
    startWatching() {
      this.watching = true;
      return () => void (this.watching = false);
    }
  }
  const source = new Counting({ 'a.recipe': '+b.recipe ?c.recipe', 'b.recipe': 'b' });
  await new Assets(source, { loaders: [recipeLoader()], hotReload: false }).load('a.recipe');
  expect(source.watching).toBe(false);
  const handle = await new Assets(source, { loaders: [recipeLoader()] }).load('a.recipe');
  expect(source.watching).toBe(true);
  handle.release();
  await until(() => !source.watching);
});
