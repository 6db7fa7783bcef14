import { join } from 'node:path';
import { MemorySource, Vfs, compare, loadVfs, openStorage, pack } from '../../../index.js';
import { collector, contentsOf, packed, tempFolder } from '../../support/trees.js';

function game() {
  const root = tempFolder({
    'game.xml': `<VFS>
      <FilesSource Type="HardDisk" Name="Saves" Path="user" MountAt="saves" Writable="true"/>
      <FilesSource Type="Mods" Name="Mods" Path="mods"/>
      <FilesSource Type="HardDisk" Name="Base" Path="base"/>
    </VFS>`,
    'whole.json': '{ "version": 1, "inputs": ["game.xml"] }',
    'modded.json': '{ "version": 1, "inputs": [{ "path": "game.xml", "layers": ["Mods", "Base"] }] }',
    'user/slot.json': 'mine',
    'mods/cheat/rules.txt': 'cheat',
    'base/rules.txt': 'fair',
  });
  return (name) => join(root, name);
}

const shipped = async (from, options) => contentsOf(await openStorage(await packed(from, options)));

test.each(['game.xml', 'whole.json'])(
  '%s ships without saves and mods, and with what they hid',
  async (name) => {
    const from = game()(name);
    expect(await shipped(from)).toEqual({ 'rules.txt': 'fair' });
    expect(await pack(from, collector())).toMatchObject({
      withheld: [
        { kind: 'saves', source: 'Saves' },
        { kind: 'mods', source: 'Mods' },
      ],
      warnings: [{ source: 'Saves' }, { source: 'Mods' }],
    });
  },
);

test('a configuration that is open ships the same, and keeps its layers', async () => {
  const vfs = await loadVfs(game()('game.xml'));
  expect(await shipped(vfs)).toEqual({ 'rules.txt': 'fair' });
  expect(await vfs.readFile('rules.txt', 'utf8')).toBe('cheat');
  await vfs.close();
});

test('layers picks sources by name', async () => {
  const path = game();
  expect(await shipped(path('game.xml'), { layers: ['mods', 'Base'] })).toEqual({ 'rules.txt': 'cheat' });
  expect(await shipped(path('game.xml'), { layers: 'Saves' })).toEqual({ 'saves/slot.json': 'mine' });
  expect(await shipped(path('modded.json'))).toEqual({ 'rules.txt': 'cheat' });
  const base = await packed(path('game.xml'));
  expect((await compare(base, path('game.xml'))).changed).toEqual([]);
  expect((await compare(base, path('game.xml'), { layers: ['Mods', 'Base'] })).changed).toEqual([
    'rules.txt',
  ]);
});

test.each([
  ['game.xml', ['Bsae'], /no source named "Bsae".*"Base"/],
  ['game.xml', [], /one or more/],
  ['base', ['Base'], /no configuration/],
])('%s refuses the layers %j', async (name, layers, message) => {
  await expect(packed(game()(name), { layers })).rejects.toThrow(message);
});

test('a writable source that a program has mounted ships', async () => {
  const vfs = new Vfs();
  vfs.mount(new MemorySource({ 'level.json': '{}' }, { writable: true }));
  expect(await shipped(vfs)).toEqual({ 'level.json': '{}' });
});
