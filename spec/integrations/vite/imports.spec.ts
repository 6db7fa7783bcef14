import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage } from '../../../index.js';
import { BLUE, YELLOW, png } from '../../browser/game-assets.js';
import { tempFolder, until, writeTree } from '../../support/trees.js';
import { build, builtFiles, tryBuild, useVite, viteProject } from '../../support/vite.js';

describe("the plugin's `imports`", () => {
  const startVite = useVite();
  const withCache = () => ({ JADE_VFS_CACHE: tempFolder() });
  const SPRITES = { 'assets/units/hero.png': png(BLUE), 'assets/items/gem.png': png(BLUE) };

  test('in development, an edit changes one page, and a bad save keeps the last good one', async () => {
    const project = viteProject(`'assets', { imports: ['atlas'] }`, SPRITES);
    const { url, log } = await startVite(project, 'dev', withCache());
    const versions = async () => {
      const { entries } = await (await fetch(`${url}@jade-vfs/0/?jade-vfs=list`)).json();
      return entries.filter(({ type }) => type === 'file').map(({ path, version }) => `${path} ${version}`);
    };
    const before = await versions();
    writeTree(project, { 'assets/units/hero.png': 'half saved' });
    await until(() => log().includes('fails on "units/hero.png"'));
    expect(await versions()).toEqual(before);
    writeTree(project, { 'assets/units/hero.png': png(YELLOW) });
    let changed = [];
    while (changed.length === 0) changed = (await versions()).filter((line) => !before.includes(line));
    expect(changed).toEqual([expect.stringMatching(/^units\/_atlas\/hero\.\w+\.webp /)]);
    writeTree(project, { 'assets/units/foe.png': png(YELLOW) });
    await until(() => readFileSync(join(project, 'jade-vfs-env.d.ts'), 'utf8').includes('"units/foe.png"'));
  });

  test('a build keeps what is excluded off its pages, and the rules replace those of a project', async () => {
    const project = viteProject(`'game.json', { imports: ['atlas'], exclude: 'spoiler.png' }`, {
      ...SPRITES,
      'assets/units/spoiler.png': png(YELLOW),
      'game.json': '{ "version": 1, "inputs": ["assets"], "imports": ["webp"] }',
    });
    await build(project, withCache());
    const head = Object.keys(builtFiles(project)).find((name) => name.endsWith('.jpak'));
    await using archive = await openStorage(join(project, 'dist', head));
    const [sheet] = archive.getFiles('units', { recurse: true });
    expect(Object.keys(JSON.parse(await archive.readFile(sheet, 'utf8')).frames)).toEqual(['hero.png']);
    expect(archive.exists('units/spoiler.png')).toBe(false);
  });

  test('a build names all three broken images', async () => {
    const broken = {
      'assets/a.png': 'a',
      'assets/b.png': png(BLUE).subarray(0, 45),
      'assets/units/c.png': '',
    };
    const project = viteProject(`'assets', { imports: ['atlas'] }`, { ...SPRITES, ...broken });
    const { status, log } = await tryBuild(project, withCache());
    expect(status).toBe(1);
    for (const name of ['"a.png"', '"b.png"', '"units/c.png"']) expect(log).toContain(name);
  });
});
