import fc from 'fast-check';
import { MemorySource } from '../../index.js';
import { archiveOf, layered, patchOf } from '../support/sources.js';

const NAMES = ['hero', 'hero.png', 'Hero.PNG', 'hero.jpg', 'hero.png.bak', '.hero', 'é.txt'];
const FOLDERS = ['', 'a/', 'A/', 'a/ui/', 'a-b/', 'b/', 'b/ui/', 'ui/'];
const paths = FOLDERS.flatMap((folder) => NAMES.map((name) => folder + name));
const trees = fc.subarray(paths).map((some) => Object.fromEntries(some.map((path) => [path, ''])));

test('findFile answers from an archive as it does from a source that it must walk', async () => {
  const searches = [...NAMES, 'HERO.dds', 'ui/hero.png', 'É'].flatMap((name) =>
    ['', 'A', 'b/ui', 'hero', 'none'].flatMap((dir) =>
      [true, false].map((ignoreExtension) => [name, { dir, ignoreExtension }]),
    ),
  );
  const answers = (vfs) => searches.map(([name, options]) => vfs.findFile(name, options));
  const property = fc.asyncProperty(trees, trees, async (upper, lower) => {
    const walked = layered(new MemorySource(upper), new MemorySource(lower));
    expect(answers(layered(await archiveOf(upper), await archiveOf(lower)))).toEqual(answers(walked));
  });
  await fc.assert(property, { numRuns: 15 });
});

test('findFile lists an archive once, and again when a patch comes', async () => {
  const base = await archiveOf({ 'a/x': '', 'b/x': '' });
  const vfs = layered(base);
  const listing = jest.spyOn(base, 'listFolder');
  expect(['x', 'y', 'x'].map((name) => vfs.findFile(name))).toEqual(['a/x', undefined, 'a/x']);
  expect(listing).toHaveBeenCalledTimes(3);
  vfs.mount(await patchOf({ 'a/x': '', 'b/x': '' }, { 'b/x': '', 'c/y': '' }), { top: true });
  expect(['x', 'y'].map((name) => vfs.findFile(name))).toEqual(['b/x', 'c/y']);
});
