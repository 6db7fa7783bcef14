// The samples run as a user runs them: in Node, against the built package, on a copy of their folder.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { loadFrom } from '../support/configuration.js';
import { startSite, version } from '../support/releases.js';
import { contentsOf, tempFolder, writeTree } from '../support/trees.js';

const ROOT = join(__dirname, '../..');
let folder;
let tour;

const node = (...parameters) => execFileSync(process.execPath, parameters, { cwd: folder, encoding: 'utf8' });

beforeAll(() => {
  folder = tempFolder({ 'node_modules/': '' });
  symlinkSync(ROOT, join(folder, 'node_modules/jade-vfs'), 'junction');
  cpSync(join(ROOT, 'config-samples'), folder, {
    recursive: true,
    filter: (path) => basename(path) !== 'built',
  });
  tour = node('tour.mjs');
});

test('the tour shows which layer serves which file', () => {
  expect(tour).toMatch(/Shaders\/water\.glsl +\d+ bytes {2}from Work, hiding Base/);
  expect(tour).toMatch(/Shaders:basic\.glsl +\d+ bytes {2}from Engine/);
  expect(tour).toMatch(/HERO\.svg +\d+ bytes {2}from golden-hero, hiding Patch and Base/);
  expect(tour).toMatch(/rules\.lua +\d+ bytes {2}from Patch, hiding Base/);
  expect(tour).toMatch(/beta\.txt +deleted by Patch/);
});

test("the tour's save outlasts a run, and neither it nor the base can be read on disk", () => {
  expect(node('tour.mjs')).toContain('{"runs":2}');
  expect(readFileSync(join(folder, 'built/jade-vfs-sample/slot1.json'), 'latin1')).not.toContain('runs');
  expect(readFileSync(join(folder, 'built/base.jpak'), 'latin1')).not.toMatch(/rules|lives/);
});

test('without mods, game.xml reads as next-version.xml', async () => {
  const secret = readFileSync(join(folder, 'built/sample.key'), 'utf8').trim();
  const game = await loadFrom(join(folder, 'game.xml'), { secret, variables: { USER_DATA: tempFolder() } });
  await game.unmount('Mods').close();
  expect(contentsOf(game)).toEqual(contentsOf(await loadFrom(join(folder, 'next-version.xml'))));
  expect(game.readFileSync('rules.lua', 'utf8')).toContain('lives = 5');
});

test('folders.xml finds shaders in both folders', async () => {
  const vfs = await loadFrom(join(folder, 'folders.xml'));
  expect(vfs.getFiles('Shaders:')).toEqual(['Shaders:basic.glsl', 'Shaders:water.glsl']);
});

describe('the example plugins', () => {
  const withPlugins = (body) =>
    JSON.parse(
      node(
        '--input-type=module',
        '-e',
        `import { loadVfs, openStorage, pack, MemorySource } from 'jade-vfs';
         import { checkFilter, checkSource } from 'jade-vfs/testing';
         import delta, { DeltaFilter } from './plugins/delta-filter.mjs';
         import json, { JsonSource } from './plugins/json-source.mjs';
         import bundle from './plugins/bundle-format.mjs';
         const plugins = [delta, json, bundle];
         console.log(JSON.stringify(await (async () => { ${body} })()));`,
      ),
    );

  test('work in XML', () => {
    const result = withPlugins(`
      const vfs = await loadVfs('plugins.xml', { plugins });
      await vfs.writeFile('recordings/a.raw', 'samples');
      await checkSource(vfs, {}, { writeIn: 'recordings' });
      return ['recordings/a.raw', 'text/Menu/Start.txt', 'shaders/basic.glsl'].map((path) => vfs.readFileSync(path, 'utf8'));`);
    expect(result).toEqual([
      'samples',
      'New game',
      readFileSync(join(folder, 'assets/engine/Shaders/basic.glsl'), 'utf8'),
    ]);
  });

  test('work in code, and keep the rules', () => {
    const result = withPlugins(`
      const files = { 'a/b.txt': 'text', 'n.txt': '7', 'empty/': '' };
      const source = new JsonSource({ a: { 'b.txt': 'text' }, 'n.txt': 7, empty: {}, gone: null });
      await checkSource(source, files);
      await checkFilter(() => new DeltaFilter({ stride: 3 }));
      await pack(source, 'a.bundle', { plugins, format: 'bundle' });
      await checkSource(await openStorage('a.bundle', { plugins }), files);
      await pack(source, 'a.jpak', { plugins, filters: [{ type: 'delta', stride: 2 }] });
      const storage = await openStorage('a.jpak', { plugins });
      await checkSource(storage, files);
      return [(await storage.details('a/b.txt')).filters, await openStorage('a.bundle').catch(({ code }) => code)];`);
    expect(result).toEqual([['delta'], 'ERR_VFS_UNSUPPORTED']);
  });
});

test.each(['configuration', 'plugins'])('docs/%s.md runs as written, and prints what it says', (page) => {
  const blocks = [...readFileSync(join(ROOT, `docs/${page}.md`), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)];
  expect(blocks.map(([, language]) => language)).toContain('text');
  let script;
  for (const [, language, text] of blocks) {
    // A block that begins with a file's name is that file, and a block of text is what the last script prints.
    const name = /^(?:\/\/|<!--) (\S+\.(?:mjs|xml))\s/.exec(text)?.[1];
    if (name) writeTree(folder, { [name]: text });
    if (name?.endsWith('.mjs')) script = name;
    if (language === 'text') expect(node(script)).toBe(text);
  }
});

test('the launcher installs with a bar that only rises, rolls back, and plays offline', async () => {
  const site = await startSite();
  const launch = async (...flags) => {
    const parameters = ['launcher.mjs', url, 'built/game/base.jpak', ...flags];
    return (await promisify(execFile)(process.execPath, parameters, { cwd: folder })).stdout;
  };
  const url = site.url('game.jpak');
  await site.publish(version(1), { partSize: 200_000, release: 1 });
  const first = await launch();
  for (const phase of ['downloading', 'installing']) {
    const shown = [...first.matchAll(new RegExp(`${phase}.*?(\\d+)%`, 'g'))].map(([, percent]) =>
      Number(percent),
    );
    expect([shown[0], shown.at(-1), shown.length > 5, shown]).toEqual([
      0,
      100,
      true,
      shown.toSorted((a, b) => a - b),
    ]);
  }
  await site.publish(version(2), { partSize: 200_000, release: 2 });
  expect(await launch()).toMatch(/^Release 2: 0\.0 MB.*Playing release 2/s);
  expect(await launch('--roll-back')).toMatch(/^Playing release 1/);
  site.files = {};
  expect(await launch()).toMatch(/^Playing release 1/);
});
