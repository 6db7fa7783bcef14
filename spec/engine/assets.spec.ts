import { MemorySource, Vfs } from 'jade-vfs';
import { Assets } from 'jade-vfs/engine';
import { failureOf, until } from '../support/trees.js';
import { gatedLoader, recipeLoader } from './recipe-loader.js';

function setUp(files, ...loaders) {
  const recipes = recipeLoader();
  const source = new MemorySource(files);
  return { source, recipes, assets: new Assets(source, { loaders: [recipes, ...loaders] }) };
}

describe('sharing', () => {
  test.each([
    ['a lone source', (source) => source],
    ['a Vfs', (source, vfs = new Vfs()) => (vfs.mount(source), vfs)],
  ])('every spelling of a path in %s shares one load, which the last release disposes', async (_, wrap) => {
    const { source, recipes } = setUp({ 'Food/Café.recipe': 'x' });
    source.definePath('Menu', 'food');
    const assets = new Assets(wrap(source), { loaders: [recipes] });
    const spellings = [
      'Food/Café.recipe',
      '\\FOOD\\cafe\u0301.RECIPE',
      'a/../food//café.recipe',
      'menu:café.recipe',
    ];
    const handles = await Promise.all(spellings.map((path) => assets.load(path)));
    expect(new Set(handles.map((handle) => handle.value)).size).toBe(1);
    expect(recipes.loads).toHaveLength(1);

    const last = handles.pop();
    handles.forEach((handle) => (handle.release(), handle.release()));
    expect(recipes.disposed).toEqual([]);
    last.release();
    expect(recipes.disposed).toEqual(['x']);
    expect(() => last.value).toThrow('is released');
    await assets.load('menu:café.recipe');
    expect(recipes.loads).toHaveLength(2);
  });

  test('a failed load is tried afresh', async () => {
    const { source, assets } = setUp({});
    expect(await failureOf(() => assets.load('a.txt'))).toMatchObject({ code: 'ENOENT', path: 'a.txt' });
    await source.writeFile('a.txt', 'here');
    expect((await assets.load('a.txt')).value).toBe('here');
  });

  test('closing releases everything and cuts short what is loading', async () => {
    const { assets, recipes } = setUp({ 'a.recipe': 'a', 'b.slow': 'b' }, gatedLoader());
    await assets.load('a.recipe');
    const loading = assets.load('b.slow');
    assets.close();
    expect(recipes.disposed).toEqual(['a']);
    expect((await failureOf(() => loading)).code).toBe('ERR_VFS_CLOSED');
    expect((await failureOf(() => assets.load('a.recipe'))).code).toBe('ERR_VFS_CLOSED');
  });
});

describe('loaders', () => {
  test("the longest ending wins, and a user's loader replaces a built-in one", async () => {
    const named = (ending) => ({ endings: [ending], load: () => ending });
    const files = { 'a.json': '', 'a.level.JSON': '', 'a.bin': '' };
    const { assets } = setUp(files, named(''), named('.json'), named('.Level.json'));
    const { handles } = await assets.loadGroup(Object.keys(files));
    expect(handles.map(({ value }) => value)).toEqual(['.json', '.Level.json', '']);
  });

  test('a file that no loader takes is refused with the endings that have one', async () => {
    const error = await failureOf(() => setUp({ 'a.obj': '' }).assets.load('a.obj'));
    expect(error).toMatchObject({
      code: 'ERR_VFS_UNSUPPORTED',
      message: expect.stringContaining('.mesh.lua'),
    });
  });

  test('what a loader throws names the file and those that needed it', async () => {
    const { assets } = setUp({ 'a.recipe': '+b.recipe', 'b.recipe': 'broken' });
    expect(await failureOf(() => assets.load('a.recipe'))).toMatchObject({
      code: 'ERR_VFS_ASSET',
      path: 'b.recipe',
      message: 'Cannot load "a.recipe": Cannot load "b.recipe": It is broken.',
    });
  });
});

describe('dependencies', () => {
  test('they are found relative to the file, shared, and disposed after their users', async () => {
    const { assets, recipes } = setUp({
      'x/top.recipe': 'top +left.recipe +/x/right.recipe',
      'x/left.recipe': 'left +../base.recipe',
      'x/right.recipe': 'right +../base.recipe',
      'base.recipe': 'base',
    });
    const top = await assets.load('x/top.recipe');
    expect(top.value.text).toBe('top left base right base');
    expect(recipes.loads).toHaveLength(4);
    top.release();
    expect(recipes.disposed).toEqual(['top left base right base', 'left base', 'right base', 'base']);
  });

  test('a failure lets go of those that had loaded', async () => {
    const { assets, recipes } = setUp({ 'a.recipe': '+b.recipe +gone.recipe', 'b.recipe': 'b' });
    expect((await failureOf(() => assets.load('a.recipe'))).code).toBe('ENOENT');
    await until(() => recipes.disposed.includes('b'));
  });

  test('a cycle is an error that shows the chain, from whichever ends it is entered', async () => {
    const { assets } = setUp({ 'a.recipe': '+b.recipe', 'b.recipe': '+c.recipe', 'c.recipe': '+a.recipe' });
    expect(await failureOf(() => assets.load('a.recipe'))).toMatchObject({
      code: 'ERR_VFS_CYCLE',
      message: expect.stringContaining('"a.recipe" -> "b.recipe" -> "c.recipe" -> "a.recipe"'),
    });
    const errors = await Promise.all(
      [...'abc'].map((name) => failureOf(() => assets.load(`${name}.recipe`))),
    );
    expect(errors.map(({ code }) => code)).toEqual(Array(3).fill('ERR_VFS_CYCLE'));
  });

  test('a file that asks for itself by another spelling is a cycle', async () => {
    const { assets } = setUp({ 'a.recipe': '+A.RECIPE' });
    expect((await failureOf(() => assets.load('a.recipe'))).code).toBe('ERR_VFS_CYCLE');
  });
});

describe('groups and cancelling', () => {
  test('a group reports progress, keeps its names and is released as one', async () => {
    const { assets, recipes } = setUp({ 'a.recipe': 'aa', 'b.recipe': 'bbb' });
    const reports = [];
    const paths = { first: 'a.recipe', second: 'b.recipe' };
    const group = await assets.loadGroup(paths, { onProgress: (progress) => reports.push(progress) });
    expect(group.handles.second.value.text).toBe('bbb');
    expect(reports).toEqual([
      { loaded: 0, total: 5, assetsLoaded: 0, assetsTotal: 2 },
      { loaded: 2, total: 5, assetsLoaded: 1, assetsTotal: 2, path: 'a.recipe' },
      { loaded: 5, total: 5, assetsLoaded: 2, assetsTotal: 2, path: 'b.recipe' },
    ]);
    group.release();
    expect(recipes.disposed).toEqual(['aa', 'bbb']);
  });

  test('what is no array or record is refused, and not taken for an empty group', async () => {
    const { assets } = setUp({ 'a.txt': 'a' });
    for (const paths of [
      'a.txt',
      new Set(['a.txt']),
      new Map([['a', 'a.txt']]),
      Promise.resolve(['a.txt']),
    ]) {
      expect((await failureOf(() => assets.loadGroup(paths))).code).toBe('EINVAL');
    }
  });

  test('a cancelled group holds nothing, not even what finishes afterwards', async () => {
    const slow = gatedLoader();
    const { assets, recipes } = setUp({ 'a.recipe': 'a', 'b.slow': 'b' }, slow);
    const controller = new AbortController();
    const onProgress = ({ assetsLoaded }) => assetsLoaded === 1 && controller.abort('enough');
    const loading = assets.loadGroup(['a.recipe', 'b.slow'], { signal: controller.signal, onProgress });
    expect(await failureOf(() => loading)).toBe('enough');
    expect(recipes.disposed).toEqual(['a']);
    expect(slow.signals[0].aborted).toBe(true);
    slow.open();
    await until(() => slow.disposed.includes('b'));
  });

  test('a group with a missing file holds nothing', async () => {
    const { assets, recipes } = setUp({ 'a.recipe': 'a', 'b.recipe': '+a.recipe +gone.recipe' });
    expect((await failureOf(() => assets.loadGroup(['a.recipe', 'b.recipe']))).code).toBe('ENOENT');
    await until(() => recipes.disposed.includes('a'));
  });

  test('cancelling reaches a dependency that is still loading', async () => {
    const slow = gatedLoader();
    const { assets } = setUp({ 'a.recipe': '+b.slow', 'b.slow': 'b' }, slow);
    const controller = new AbortController();
    const loading = assets.load('a.recipe', { signal: controller.signal });
    await until(() => slow.signals.length > 0);
    controller.abort('no');
    expect([await failureOf(() => loading), slow.signals[0].aborted]).toEqual(['no', true]);
  });

  test('one caller who cancels does not cancel another', async () => {
    const slow = gatedLoader();
    const { assets } = setUp({ 'a.slow': 'a' }, slow);
    const controller = new AbortController();
    const [cancelled, kept] = [assets.load('a.slow', { signal: controller.signal }), assets.load('a.slow')];
    controller.abort('no');
    expect(await failureOf(() => cancelled)).toBe('no');
    slow.open();
    expect((await kept).value).toBe('a');
  });
});
