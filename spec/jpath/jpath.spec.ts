import { join } from 'node:path';
import { MemorySource } from '../../index.js';
import { JPath } from '../../jpath/index.js';
import { archiveOf, layered } from '../support/sources.js';
import { failureOf, readTree, tempFolder } from '../support/trees.js';

const GAME = {
  'Base/Textures/ui/hero.png': 'game hero',
  'Base/Models/hero.x': 'model',
  'Base/HD/hero.png': 'hd hero',
  'InHouse/Textures/hero.png': 'engine hero',
  'InHouse/Textures/grid.png': 'grid',
  'InHouse/Shaders/Lighting/phong.fx': 'phong',
};
const textures = { specialDirectory: 'Textures' };

async function textOf(stream) {
  const text = Buffer.from(await stream.read()).toString();
  await stream.close();
  return text;
}

describe('JPath', () => {
  test('options that are given by position are refused, and nothing is written', async () => {
    const jpath = new JPath(new MemorySource({}));
    const calls = [
      () => jpath.findFile('a', 'Textures'),
      () => jpath.getFile('a', 'Textures'),
      () => jpath.getFiles('', true),
      () => jpath.writeFile('a', 'text', 'Scenes'),
    ];
    for (const call of calls) expect((await failureOf(call)).message).toContain('{ specialDirectory');
    expect(jpath.getFiles()).toEqual([]);
  });

  test('fromRoot searches the game, whole, before the engine', async () => {
    const jpath = JPath.fromRoot(tempFolder(GAME));
    expect(jpath.findFile('HERO.png', textures)).toBe('Textures:ui/hero.png');
    expect(await textOf(jpath.getFile('hero.png', textures))).toBe('game hero');
    expect(jpath.findFile('phong.fx')).toBe('Shaders/Lighting/phong.fx');
    expect(await textOf(jpath.getFile('hero', { specialDirectory: 'models', ignoreExtension: true }))).toBe(
      'model',
    );
  });

  test('fromRoot has the seven special directories', () => {
    const names = ['Materials', 'Models', 'Particles', 'Scenes', 'Textures', 'Effects', 'Shaders'];
    const jpath = JPath.fromRoot(
      tempFolder(Object.fromEntries(names.map((name) => [`inhouse/${name}/a`, name]))),
    );
    const found = names.map((specialDirectory) => jpath.findFile('a', { specialDirectory }));
    expect(found.map((path) => jpath.source.readFileSync(path, 'utf8'))).toEqual(names);
  });

  test('fromRoot needs its folder, and neither layer', async () => {
    const root = tempFolder();
    expect((await failureOf(() => JPath.fromRoot(join(root, 'mistyped')))).code).toBe('ENOENT');
    await JPath.fromRoot(root).writeFile('a.txt', 'a');
    expect(readTree(root)).toEqual({ 'Base/a.txt': 'a' });
  });

  test('a miss is null, or no files', () => {
    const jpath = JPath.fromRoot(tempFolder(GAME));
    const misses = [
      ['nothing'],
      ['hero'],
      ['hero.x', textures],
      ['hero.png', { specialDirectory: 'Unknown' }],
    ];
    for (const miss of misses)
      expect([jpath.findFile(...miss), jpath.getFile(...miss)]).toEqual([null, null]);
    expect(jpath.getFiles('nowhere')).toEqual([]);
  });

  test('getFiles lists both layers', () => {
    const jpath = JPath.fromRoot(tempFolder(GAME));
    expect(jpath.getFiles('Textures')).toEqual(['Textures/grid.png', 'Textures/hero.png']);
    expect(jpath.getFiles('', { ...textures, recurse: true, pattern: 'h*' })).toEqual([
      'Textures:hero.png',
      'Textures:ui/hero.png',
    ]);
  });

  test('writes go to the game, never to the engine', async () => {
    const root = tempFolder(GAME);
    await JPath.fromRoot(root).writeFile('Lighting/phong.fx', 'mine', { specialDirectory: 'Shaders' });
    expect(readTree(root)).toEqual({ ...GAME, 'Base/Shaders/Lighting/phong.fx': 'mine' });
  });

  test('a write without a writable layer says how to make one', async () => {
    const jpath = new JPath(await archiveOf({ a: 'a' }));
    expect(await failureOf(() => jpath.writeFile('a', 'b'))).toMatchObject({
      code: 'EROFS',
      message: expect.stringContaining('new HardDiskSource(folder, { writable: true })'),
    });
  });

  test('setSpecialDirectory moves a special directory', async () => {
    const jpath = JPath.fromRoot(tempFolder(GAME));
    jpath.setSpecialDirectory('Textures', 'HD');
    expect(await textOf(jpath.getFile('hero.png', textures))).toBe('hd hero');
  });

  test('old and new calls share one source', async () => {
    const vfs = layered(new MemorySource());
    const jpath = new JPath(vfs);
    jpath.setSpecialDirectory('Scenes', 'levels');
    await jpath.writeFile('one.xml', '1', { specialDirectory: 'Scenes' });
    vfs.mount(new MemorySource({ 'levels/two.xml': '2' }));
    expect(vfs.readFileSync('Scenes:one.xml', 'utf8')).toBe('1');
    expect(jpath.findFile('two.xml', { specialDirectory: 'Scenes' })).toBe('Scenes:two.xml');
  });

  test('a folder in place of a source points to fromRoot', () => {
    expect(() => new JPath('assets')).toThrow('JPath.fromRoot');
  });
});
