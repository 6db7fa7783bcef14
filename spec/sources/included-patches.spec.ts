import { MemorySource, checkPatches, diff, pack } from '../../index.js';
import { loadFrom, vfsOf } from '../support/configuration.js';
import { archiveOf, layered, patchOf } from '../support/sources.js';
import { contentsOf, tempFolder } from '../support/trees.js';

const VERSIONS = [
  { 'd/a': '0', 'd/b': '0' },
  { 'd/a': '1', 'd/c': '1' },
  { 'd/a': '2', 'd/b': '2', 'd/c': '1' },
  { 'd/a': '3', 'd/b': '2' },
];

test.each([
  [0, 'jpak'],
  [1, 'jpak'],
  [2, 'jpak'],
  [3, 'jpak'],
  [2, 'zip'],
])('with %i of three patches flattened into a %s base, only the others are layers', async (count, format) => {
  const folder = tempFolder({
    'game.xml': vfsOf(
      ...[3, 2, 1].map((number) => `<FilesSource Type="Storage" Path="p${number}"/>`),
      '<FilesSource Type="Storage" Path="base"><DefinedPath Name="D" Path="d"/></FilesSource>',
    ),
  });
  const version = (number) => new MemorySource(VERSIONS[number]);
  for (const number of [1, 2, 3]) await diff(version(number - 1), version(number), `${folder}/p${number}`);
  await pack(version(count), `${folder}/base`, { format });
  const vfs = await loadFrom(`${folder}/game.xml`);
  expect(contentsOf(vfs)).toEqual(VERSIONS[3]);
  for (const path of ['d/a', 'D:a']) {
    expect(vfs.which(path).map(({ source }) => source.name)).toEqual([
      ...['p3', 'p2', 'p1'].slice(0, 3 - count),
      'base',
    ]);
  }
});

test('a patch that was passed over applies again once its own base is back', async () => {
  const vfs = layered(
    await patchOf(VERSIONS[0], VERSIONS[1]),
    await archiveOf(VERSIONS[1], { name: 'Base' }),
  );
  await checkPatches(vfs);
  expect(vfs.conflicts()).toEqual([]);
  vfs.replace('Base', await archiveOf(VERSIONS[0]));
  await checkPatches(vfs);
  expect(contentsOf(vfs)).toEqual(VERSIONS[1]);
});

test('a patch is still refused if no chain leads from it to the base', async () => {
  const vfs = layered(await patchOf(VERSIONS[0], VERSIONS[1]), await archiveOf(VERSIONS[3]));
  await expect(checkPatches(vfs)).rejects.toMatchObject({ code: 'ERR_VFS_CHANGED' });
});
