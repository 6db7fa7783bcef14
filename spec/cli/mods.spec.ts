import { withManifests } from '../support/mods.js';
import { tempFolder } from '../support/trees.js';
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
