import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pack } from '../../index.js';
import { KEY, readTree, tempFolder } from '../support/trees.js';
import { run, succeed } from './command-line.js';

const env = { JADE_VFS_SECRET: KEY };
const layer = (name, inside = '') =>
  `<FilesSource Type="Storage" Name="${name}" Path="${name}.jpak" Secret="GAME_KEY">${inside}</FilesSource>`;
const BASE = layer('Base', '<DefinedPath Name="Art" Path="art"/>');
const folder = tempFolder({
  'v1/art/hero.png': 'hero 1',
  'v1/art/old map.png': 'map',
  'v1/rules.lua': 'rules 1',
  'v2/art/hero.png': 'hero 2',
  'v2/rules.lua': 'rules 1',
  'v1/art/odd map.png': 'odd',
  'v2/art/odd map.png': 'odd',
  'v2/news.txt': 'news',
  'mods/hd/ART/Hero.png': 'hero HD',
  'release.xml': `<VFS>${layer('Patch')}${BASE}</VFS>`,
  'game.xml': `<VFS><FilesSource Type="Mods" Name="Mods" Path="\${MODS}"/>${layer('Patch')}${BASE}</VFS>`,
});
const GAME = 'game.xml --var MODS=mods';
let made;

beforeAll(async () => {
  await pack(join(folder, 'v1'), join(folder, 'Base.jpak'), { secret: KEY });
  made = await succeed(folder, 'diff Base.jpak v2 -o Patch.jpak --encrypt', env);
});

test('diff sums up the patch, which over its base reads as the new version', async () => {
  expect(made.stdout.split('\n')).toEqual([
    expect.stringMatching(/^Wrote Patch.jpak .* 2 files, .*, encrypted.$/),
    '1 added, 1 changed, 1 deleted.',
    '  added    news.txt',
    '  changed  art/hero.png',
    '  deleted  art/old map.png',
    '',
  ]);
  await succeed(folder, 'extract release.xml -o patched', env);
  expect(readTree(join(folder, 'patched'))).toEqual(readTree(join(folder, 'v2')));
});

test('diff --dry-run lists the changes and writes nothing', async () => {
  const { json } = await succeed(folder, 'diff v1 v2 --dry-run -o unwanted.jpak --json');
  expect(json).toMatchObject({
    added: ['news.txt'],
    changed: ['art/hero.png'],
    deleted: ['art/old map.png'],
  });
  expect(existsSync(join(folder, 'unwanted.jpak'))).toBe(false);
});

test.each([
  ['Base.jpak v1 --dry-run', 0, 'are equal'],
  ['Base.jpak v2 --dry-run', 1, '1 added, 1 changed, 1 deleted'],
  ['v1 v2 --dry-run --exclude *.png --exclude *.txt', 0, 'are equal'],
  ['absent.jpak v2 --dry-run', 2, 'absent.jpak'],
  ['v1 v2 -o unwanted.jpak', 2, 'needs --dry-run'],
])('diff %s --exit-code exits with %i', async (words, expected, text) => {
  const { status, stdout, stderr } = await run(folder, `diff ${words} --exit-code`, env);
  expect([status, stdout + stderr]).toEqual([expected, expect.stringContaining(text)]);
});

test('diff does not write the patch over its base', async () => {
  const { status, stderr } = await run(folder, 'diff Base.jpak v2 -o ./Base.jpak --encrypt', env);
  expect([status, stderr]).toEqual([1, expect.stringContaining('The patch would replace')]);
});

test('pack flattens a configuration', async () => {
  await succeed(folder, 'pack release.xml -o full.jpak --encrypt', env);
  expect((await succeed(folder, 'diff full.jpak v2 --dry-run', env)).stdout).toBe(
    'The two versions are equal.\n',
  );
});

test('which names the mod that wins, all that it hides, and who deleted a file', async () => {
  expect((await succeed(folder, `which ${GAME} Art:hero.png`, env)).stdout).toBe(
    'wins    hd     ART/Hero.png\nhidden  Patch  art/hero.png\nhidden  Base   art/hero.png\n',
  );
  expect(
    (await succeed(folder, ['which', 'release.xml', 'art/old map.png', '--json'], env)).json.layers,
  ).toEqual([
    { source: 'Patch', path: 'art/old map.png', deleted: true },
    { source: 'Base', path: 'art/old map.png', deleted: false },
  ]);
});

test('conflicts lists each contested file with its layers', async () => {
  const { json } = await succeed(folder, `conflicts ${GAME} --json`, env);
  expect(json.conflicts.map(({ layers }) => layers.map(({ source }) => source))).toEqual([
    ['hd', 'Patch', 'Base'],
    ['Patch', 'Base'],
  ]);
  expect((await succeed(folder, 'conflicts release.xml', env)).stdout).toContain(
    'art/old map.png\n  deletes  Patch  art/old map.png\n  hidden   Base   art/old map.png\n2 conflicts.\n',
  );
});

test("info shows a configuration's layers, and how its patch fits its base", async () => {
  const { json } = await succeed(folder, `info ${GAME} --json`, env);
  const [mods, patch, base] = json.layers;
  expect(mods.layers).toMatchObject([{ name: 'hd', type: 'folder' }]);
  expect(base).toMatchObject({
    encrypted: true,
    definedPaths: { Art: 'art' },
    contentId: expect.any(String),
  });
  expect(patch.baseId).toBe(base.contentId);
});

test('info shows what a patch deletes', async () => {
  expect((await succeed(folder, 'info Patch.jpak', env)).stdout).toMatch(/^Deletes +art\/old map.png$/m);
});

test('a miss on a deleted file names the patch, and suggests no other file', async () => {
  const { stderr } = await run(folder, ['cat', 'release.xml', 'art/old map.png'], env);
  expect(stderr).toMatch(/"Patch".* deletes it.\n$/);
});

test('list takes a glob through a defined path', async () => {
  expect((await succeed(folder, 'list release.xml Art:h*.png', env)).stdout).toBe('Art:hero.png\n');
});
