import { withManifests } from '../support/mods.js';
import { tempFolder, writeTree } from '../support/trees.js';
import { run, succeed } from './command-line.js';

const game = (order) =>
  tempFolder({
    ...withManifests({
      'mods/a': { id: 'hd', version: '2', dependencies: { b: '*' } },
      'mods/b': {},
      'mods/c': {},
    }),
    'mods/load-order.txt': order,
    'game.xml': '<VFS><FilesSource Type="Mods" Path="mods" Manifest="mod.json"/></VFS>',
    'empty.xml': '<VFS><FilesSource Type="Memory"/></VFS>',
  });

test.each(['mods mods --manifest mod.json', 'mods game.xml'])('%s shows order and state', async (line) => {
  expect((await succeed(game('a\nb\n-c'), line)).stdout.split('\n')).toEqual([
    'loaded    b  b',
    'loaded    a  hd 2.0.0',
    'disabled  c  c',
    '3 mods: 2 loaded, 0 left out for a fault.',
    '',
  ]);
});

test('a mod that is left out for a fault gives its reason, and status 1', async () => {
  const { status, json } = await run(game('a\n-b'), 'mods game.xml --json');
  expect([status, json.ok, json.mods[0].reason]).toMatchObject([
    1,
    false,
    { code: 'dependency-left-out', other: 'b' },
  ]);
});

test.each(['mods mods --manifest mod.json', 'mods game.xml'])('%s gives each fault once', async (line) => {
  const { stdout, stderr } = await run(game('a\n-b\nlost'), line);
  expect(stdout).toMatch(/left out +a .*"b" is disabled/);
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining('"lost", which is not installed')]);
});

test('a configuration without mods is a failure, and takes no flags for folders', async () => {
  const folder = game('');
  expect(await run(folder, 'mods empty.xml')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no mods folder'),
  });
  expect((await run(folder, 'mods game.xml --unwrap')).status).toBe(2);
});

test('it installs, switches and uninstalls mods, and moves the choices to another folder as a profile', async () => {
  const folder = game('a\n-b');
  writeTree(folder, {
    ...withManifests({ new: { dependencies: { base: '^2' } } }),
    'other/c/x': '',
    'other/d/x': '',
  });
  const flags = '--manifest mod.json --provides base=2.1';
  const changes = '--install new --uninstall hd --enable b --disable c --save-profile mine.json';
  const states = ({ json }) => json.mods.map(({ name, enabled }) => `${name} ${enabled}`);
  expect((await succeed(folder, `mods mods ${flags} ${changes}`)).stderr).toBe('');
  expect(states(await succeed(folder, `mods mods ${flags} --json`))).toEqual([
    'b true',
    'c false',
    'new true',
  ]);
  expect((await run(folder, 'mods other --profile mine.json')).stderr).toContain(
    '"new", which is not installed',
  );
  expect((await run(folder, 'mods other --enable c --disable typo')).status).toBe(1);
  expect(states(await succeed(folder, 'mods other --json'))).toEqual(['c false', 'd false']);
});
