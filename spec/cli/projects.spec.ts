import { join } from 'node:path';
import { serve } from '../support/dev-server.js';
import { KEY, packed, readTree, tempFolder } from '../support/trees.js';
import { succeed } from './command-line.js';

const folderWith = (settings, files) =>
  tempFolder({
    'assets/a.txt': 'one',
    'assets/b.psd': 'two',
    'game.json': JSON.stringify({ version: 1, inputs: 'assets', exclude: '*.psd', ...settings }),
    ...files,
  });

test.each([
  ['list game.json', { entries: [{ path: 'a.txt', size: 3 }] }],
  ['info game.json', { files: 1, size: 3 }],
  ['cat game.json a.txt', { data: btoa('one') }],
  ['verify game.json', { ok: true, files: 1 }],
  ['which game.json a.txt', { layers: [{ path: 'a.txt' }] }],
  ['conflicts game.json', { conflicts: [] }],
  ['diff game.json assets --dry-run', { added: ['b.psd'] }],
])('%s reads the files of a project', async (line, result) => {
  expect((await succeed(folderWith(), `${line} --json`)).json).toMatchObject(result);
});

test('extract and serve take a project', async () => {
  const folder = folderWith();
  await succeed(folder, 'extract game.json -o out');
  expect(readTree(join(folder, 'out'))).toEqual({ 'a.txt': 'one' });
  const { url } = await serve(join(folder, 'game.json'));
  expect(await (await fetch(new URL('a.txt', url))).text()).toBe('one');
});

test("a patch to a project has the project's encryption and filters", async () => {
  const base = await packed(tempFolder({ 'a.txt': 'old' }));
  const folder = folderWith({ encrypt: true, filters: [] }, { 'base.jpak': base });
  const env = { JADE_VFS_SECRET: KEY };
  const { json } = await succeed(folder, 'diff base.jpak game.json -o patch.jpak --json', env);
  expect(json).toMatchObject({ encrypted: true, changed: ['a.txt'], added: [] });
  expect((await succeed(folder, 'list patch.jpak --json', env)).json.entries).toMatchObject([
    { filters: ['aes'] },
  ]);
});
