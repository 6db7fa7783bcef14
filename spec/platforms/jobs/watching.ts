// The jobs for Node, Bun and Deno in which the disk changes under a game.
import fs from 'node:fs';
import { join } from 'node:path';
import * as jade from 'jade-vfs';
import { contentsOf, until } from '../../support/portable.js';
import { writeTree } from '../../support/write-tree.js';
import { same } from './checks.js';

/** What a game knows that reads each file when it is told of it. */
function follow(source) {
  const known = contentsOf(source);
  const errors = [];
  const listener = ({ type, path }) => {
    if (type === 'remove') delete known[path];
    else known[path] = source.exists(path) && source.readFileSync(path, 'utf8');
  };
  source.watch('', listener, { onError: (error) => errors.push(error.message) });
  const sorted = (files) => JSON.stringify(Object.entries(files).sort());
  return async (expected) => {
    await until(() => sorted(known) === sorted(expected)).catch(() => {});
    same([known, errors], [expected, []], 'What the events told');
  };
}

export const WATCHING = {
  async 'watches a folder through edits, a swap and its removal'({ folder }) {
    const root = writeTree(join(folder, 'build', 'assets'), { 'a.txt': 'a', 'ui/b.txt': 'b' });
    const source = new jade.HardDiskSource(root, { snapshot: true });
    const expect = follow(source);
    writeTree(root, { 'a.txt': 'edited', 'ui/新しい/c.txt': 'c' });
    fs.renameSync(join(root, 'ui/b.txt'), join(root, 'ui/d.txt'));
    await expect({ 'a.txt': 'edited', 'ui/d.txt': 'b', 'ui/新しい/c.txt': 'c' });

    fs.renameSync(root, join(folder, 'aside'));
    fs.renameSync(writeTree(join(folder, 'next'), { 'ui/d.txt': 'd' }), root);
    await expect({ 'ui/d.txt': 'd' });
    writeTree(root, { 'ui/d.txt': 'edited' });
    await expect({ 'ui/d.txt': 'edited' });

    fs.rmSync(root, { recursive: true });
    await expect({});
    writeTree(root, { 'ui/e.txt': 'e' });
    await expect({ 'ui/e.txt': 'e' });
    await source.close();
  },

  async 'follows a mounted archive through its rebuilds'({ folder }) {
    const build = (text) => jade.pack(new jade.MemorySource({ text }), join(folder, 'game.jpak'));
    await build('first');
    const archive = await jade.openStorage(join(folder, 'game.jpak'));
    const expect = follow(archive);
    for (const text of ['second', 'third']) await build(text).then(() => expect({ text }));
    await archive.close();
  },

  async 'orders mods by their manifests, and sees them installed and updated'({ folder }) {
    const zipped = (files) =>
      jade.pack(new jade.MemorySource(files), join(folder, 'z.zip'), { format: 'zip' });
    await zipped({ 'mod.json': '{ "id": "core" }', 'hero.txt': 'core', 'core.txt': 'one' });
    writeTree(join(folder, 'à la mode'), {
      'mod.json': '{ "dependencies": { "core": "*" } }',
      'HERO.txt': 'hd',
    });
    const mods = await jade.openMods(folder, { manifest: 'mod.json', strict: true });
    same(await mods.readFile('hero.txt', 'utf8'), 'hd');
    mods.disable('à la mode');
    await mods.saveOrder();
    const expect = follow(mods);
    await zipped({ 'mod.json': '{ "id": "core" }', 'core.txt': 'two' });
    await expect({ 'core.txt': 'two' });
    writeTree(join(folder, 'late'), { 'late.txt': 'late' });
    await expect({ 'core.txt': 'two', 'late.txt': 'late' });
    await mods.close();

    const again = await jade.openMods(folder, { manifest: 'mod.json' });
    same(again.mods.find(({ name }) => name === 'à la mode').enabled, false);
    await again.close();
  },
};
