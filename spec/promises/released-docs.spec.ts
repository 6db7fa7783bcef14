// Programs that follow the docs of the last release run on this build. fixtures/released-docs holds their examples, word
// for word. Change one only by a step of CHANGELOG.md, with a comment beside it that begins "Upgrade:" and gives the step.
// scripts/check-docs.mjs type-checks them all, and runs those that stand alone. Here are those that need files or a shell.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, openStorage } from '../../index.js';
import { watch } from '../cli/command-line.js';
import { wadOf, zipOf } from '../support/foreign-archives.js';
import { blocksOf, followGuide, projectWith, saveBlock, testWithShell } from '../support/guides.js';
import { startHost } from '../support/range-host.js';
import { contentsOf, packed, writeTree } from '../support/trees.js';

const pageOf = (name) => join(__dirname, 'fixtures/released-docs', `${name}.md`);
const textsOf = (name) => blocksOf(pageOf(name)).map(({ text }) => text);
const archiveOf = (files, options) => packed(new MemorySource(files), options);
const contentsAt = async (folder, name) => contentsOf(await openStorage(readFileSync(join(folder, name))));

/** Runs a program, which must succeed, and gives what it printed. A test may add lines that print its variables. */
async function run(folder, ...lines) {
  writeTree(folder, { 'program.mjs': lines.join('\n') });
  const env = { HOME: folder, APPDATA: folder, XDG_DATA_HOME: folder, FORCE_COLOR: '0' };
  const { status, stdout, stderr } = await watch(process.execPath, ['program.mjs'], folder, env).ended;
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

test('the README', async () => {
  const [xml, program] = textsOf('readme').slice(-2);
  const base = { 'gfx/shaders/basic.glsl': 'base', 'music/theme.ogg': Buffer.alloc(7_100_000, 7) };
  const folder = projectWith({
    'game.xml': xml,
    'base.jpak': await archiveOf(base, { secret: 'a password' }),
    'mods/hd/gfx/shaders/basic.glsl': 'mod',
  });
  const report = `console.log(shader, middle.length, middle[0], vfs.readFileSync('saves/slot1.json', 'utf8'));`;
  expect(await run(folder, program, report, 'await vfs.close();')).toBe('mod 4096 7 {}\n');
});

test('archive formats', async () => {
  const wad = wadOf([
    ['MAP01', ''],
    ['THINGS', 'things'],
  ]);
  const folder = projectWith({
    'pak0.pk3': zipOf([{ name: 'default.cfg', data: 'old' }]),
    'pak6-patch085.pk3': zipOf([{ name: 'default.cfg', data: 'new' }]),
    'mods.zip': zipOf([{ name: 'freedoom2.wad', data: wad }]),
  });
  const report = 'console.log(script, new TextDecoder().decode(things));';
  expect(await run(folder, textsOf('archive-formats')[0], report)).toBe('new things\n');
  expect(await contentsAt(folder, 'base.jpak')).toEqual({ 'default.cfg': 'old' });
});

test('configuration', async () => {
  const [xml, program, printed] = textsOf('configuration');
  const folder = projectWith({ 'files.xml': xml, 'assets/base/Shaders/water.glsl': '', 'mods/a/b.txt': '' });
  expect(await run(folder, program)).toBe(printed);
});

test('HTTP, from a host of our own', async () => {
  const files = { 'tiles/a': 'a', 'tiles/b': 'b', 'scripts/main.lua': 'go()', 'levels/1/a.json': '{}' };
  const host = await startHost({ 'game.jpak': await archiveOf(files) });
  const program = textsOf('http')[0].replace('https://cdn.example.com/', host.url(''));
  const show = 'let shown; const show = (share) => (shown = share);';
  const report = 'console.log(tiles.length, main, shown);';
  expect(await run(projectWith(), show, program, report)).toBe('2 go() 1\n');
});

test('JPath', async () => {
  const printed = await run(
    projectWith({ 'my-game/': '' }),
    ...textsOf('jpath'),
    'console.log(path, scene);',
  );
  expect(printed).toBe('Scenes:intro.xml <Scene/>\n');
});

test('a project file', async () => {
  const [project, program] = textsOf('projects');
  const folder = projectWith({
    LICENSE: 'MIT',
    'game/game.json': project,
    'game/assets/ui/old-title.png': 'title',
    'game/assets/ui/title.psd': 'layers',
    'game/assets/levels/test/1.map': 'test',
    'game/vendor/sounds.zip': zipOf([{ name: 'ogg/hit.ogg', data: 'hit' }]),
  });
  await run(folder, `process.chdir('game');`, program);
  expect(await contentsAt(folder, 'game/build/base.jpak')).toEqual({
    'docs/license.txt': 'MIT',
    'sounds/hit.ogg': 'hit',
    'ui/title.png': 'title',
  });
});

test('plugins', async () => {
  const folder = projectWith();
  const blocks = blocksOf(pageOf('plugins'));
  const printed = blocks.pop().text;
  for (const block of blocks) saveBlock(folder, block);
  expect(await run(folder, `import './check.mjs';`)).toBe(printed);
});

testWithShell.each(['patching', 'updates'])('the guide to %s', (page) => followGuide(pageOf(page)));
