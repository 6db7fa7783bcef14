import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource } from '../../index.js';
import { packed, readTree, tempFolder } from '../support/trees.js';
import { run, succeed } from './command-line.js';

const FILES = { 'maps/one.map': 'one '.repeat(100), 'readme.txt': 'read me' };

test('a ZIP is written, told by its content, and converted', async () => {
  const assets = tempFolder(FILES);
  const folder = tempFolder();
  await succeed(folder, ['pack', assets, '-o', 'game.dat', '--format', 'zip']);
  expect(readFileSync(join(folder, 'game.dat'), 'latin1')).toMatch(/^PK/);
  await succeed(folder, 'pack game.dat -o game.jpak');
  await succeed(folder, 'extract game.jpak -o out');
  expect(readTree(join(folder, 'out'))).toEqual(FILES);
});

test('--name-encoding gives the code page of an old ZIP', async () => {
  const zip = Buffer.from(await packed(new MemorySource({ 'NAME.txt': '' }), { format: 'zip' })).toString(
    'latin1',
  );
  const folder = tempFolder();
  writeFileSync(join(folder, 'old.zip'), zip.replaceAll('NAME', '\x8c\xa5\xad\xee'), 'latin1');
  expect((await succeed(folder, 'list old.zip --name-encoding ibm866')).stdout).toBe('Меню.txt\n');
});

test('an archive without names is read by name, and never listed as empty', async () => {
  const folder = tempFolder({ 'game.pak': await packed(new MemorySource(FILES), { format: 'tofupak' }) });
  expect((await succeed(folder, 'cat game.pak readme.txt')).stdout).toBe('read me');
  expect((await succeed(folder, 'info game.pak')).stdout).toContain('it stores no names');
  expect((await run(folder, 'cat game.pak other.txt --json')).json.error.code).toBe('ENOENT');
  expect(await run(folder, 'list game.pak')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no names'),
  });
});

test("the output's name does not choose the format, and one that misleads gets a warning", async () => {
  const { stderr, json } = await run(tempFolder({ 'in/a': 'a' }), 'pack in -o game.ZIP --json');
  expect([json.format, stderr]).toEqual(['jpak', expect.stringMatching(/^warning: .* add --format zip/)]);
});
