import { HardDiskSource, MemorySource, Vfs, openStorage } from '../../index.js';
import { archiveOf, layered, memfsWith, patchOf } from '../support/sources.js';
import { contentsOf, packed, tempFolder } from '../support/trees.js';

const memory = (name, files = { 'x.txt': name }) => new MemorySource(files, { name });
const names = (items) => items.map(({ name }) => name);
const providers = (layers) =>
  layers.map(({ source, path, deleted }) => `${source.name} ${deleted ? 'deletes' : 'has'} ${path}`);

describe('mounting', () => {
  test('the first mounted wins, unless a later one goes above it or on top', () => {
    const vfs = layered(
      memory('A'),
      memory('B'),
      [memory('C'), { above: 'b' }],
      [memory('D'), { top: true }],
    );
    expect(names(vfs.sources)).toEqual(['D', 'A', 'C', 'B']);
    expect(vfs.readFileSync('x.txt', 'utf8')).toBe('D');
    expect(vfs.source('B').readFileSync('x.txt', 'utf8')).toBe('B');
    expect(vfs.stat('x.txt').source).toBe(vfs.source('D'));
  });

  test('a read sees old, new and old as an override comes and goes', async () => {
    const vfs = layered(await archiveOf({ 'x.txt': 'old' }));
    const reads = [vfs.readFileSync('x.txt', 'utf8')];
    vfs.mount(memory('new'), { top: true });
    reads.push(vfs.readFileSync('x.txt', 'utf8'));
    const removed = vfs.unmount('new');
    expect([...reads, vfs.readFileSync('x.txt', 'utf8'), removed.readFileSync('x.txt', 'utf8')]).toEqual([
      'old',
      'new',
      'old',
      'new',
    ]);
  });

  test('a change inside a nested Vfs shows outside at once', () => {
    const inner = layered(memory('Old'));
    const outer = layered(layered(inner));
    expect(outer.readFileSync('x.txt', 'utf8')).toBe('Old');
    inner.mount(memory('New'), { top: true });
    expect(outer.readFileSync('x.txt', 'utf8')).toBe('New');
    expect(outer.source('New').name).toBe('New');
  });

  test('replace keeps the place and the mount point', () => {
    const vfs = layered(
      memory('Top', {}),
      [memory('English'), { at: 'text' }],
      memory('Base', { 'text/x.txt': 'base' }),
    );
    expect(vfs.replace('English', memory('French')).name).toBe('English');
    expect(names(vfs.sources)).toEqual(['Top', 'French', 'Base']);
    expect(vfs.readFileSync('text/x.txt', 'utf8')).toBe('French');
  });

  test('given names must be unique, and default ones are made so', () => {
    const vfs = layered(new MemorySource(), new MemorySource(), memory('Memory'));
    expect(names(vfs.sources)).toEqual(['Memory (3)', 'Memory (2)', 'Memory']);
    expect(() => vfs.mount(memory('MEMORY'))).toThrow(/mounted already/);
    expect(() => vfs.unmount(vfs.sources[0])).toThrow(/by its name/);
    expect(() => vfs.unmount('Memroy')).toThrow(/Did you mean "Memory"/);
  });

  test('a cycle, and what is not a source, are refused', () => {
    const inner = new Vfs();
    const outer = layered(layered(inner));
    expect(() => inner.mount(outer)).toThrow(/contain itself/);
    expect(() => inner.mount(inner)).toThrow(/contain itself/);
    expect(() => inner.mount(archiveOf({}))).toThrow(/await it/);
  });

  test('close closes what is mounted, except with keepOpen', async () => {
    const [own, shared] = [memory('Own'), memory('Shared')];
    await layered(own, [shared, { keepOpen: true }]).close();
    expect(() => own.list()).toThrow(expect.objectContaining({ code: 'ERR_VFS_CLOSED' }));
    expect(shared.exists('x.txt')).toBe(true);
  });

  test('an empty Vfs has a root', () => {
    expect([new Vfs().list(), new Vfs().stat('/').type, new Vfs().writable]).toEqual([
      [],
      'directory',
      false,
    ]);
  });
});

describe('layers', () => {
  test('the root lists a folder and a pack together', async () => {
    expect(
      names(layered(new HardDiskSource(tempFolder({ a: '' })), await archiveOf({ b: '' })).list()),
    ).toEqual(['a', 'b']);
  });

  test('a mod in another case wins, and its folder merges', async () => {
    const vfs = layered(
      memory('Mod', { 'TEXTURES/Hero.png': 'mod' }),
      await archiveOf({ 'Textures/hero.png': 'base', 'Textures/b.png': 'b' }),
    );
    expect(vfs.readFileSync('Textures/hero.png', 'utf8')).toBe('mod');
    expect(names(vfs.list())).toEqual(['TEXTURES']);
    expect(names(vfs.list('textures'))).toEqual(['Hero.png', 'b.png']);
  });

  test('the folders that lead to a mount point exist', () => {
    const vfs = layered(
      [memory('Dlc'), { at: 'Content\\dlc/1' }],
      memory('Base', { 'content/base.txt': 'base' }),
    );
    expect(contentsOf(vfs)).toEqual({ 'content/base.txt': 'base', 'Content/dlc/1/x.txt': 'Dlc' });
    expect(vfs.stat('CONTENT/DLC')).toMatchObject({ type: 'directory', path: 'Content/dlc' });
    expect(vfs.exists('x.txt')).toBe(false);
  });

  test('from, include and exclude confine a source', () => {
    const files = {
      'top/textures/a.png': 'a',
      'top/textures/a.psd': '',
      'top/scripts/run.lua': '',
      'outside.txt': '',
    };
    const vfs = layered([
      memory('Mod', files),
      { from: 'top', at: 'game', include: 'textures/**', exclude: ['*.psd'] },
    ]);
    expect(contentsOf(vfs)).toEqual({ 'game/textures/a.png': 'a' });
    expect(
      ['game/scripts', 'game/scripts/run.lua', 'game/textures/a.psd'].map((path) => vfs.exists(path)),
    ).toEqual([false, false, false]);
  });

  test('a file hides a folder below it, and the folders below that', () => {
    const vfs = layered(
      memory('Top', { 'a/new': '1' }),
      memory('Middle', { a: 'file' }),
      memory('Base', { 'a/old': '2' }),
    );
    expect([contentsOf(vfs), vfs.exists('a/old')]).toEqual([{ 'a/new': '1' }, false]);
  });

  test('a deletion mark hides all below, also from inside a nested Vfs, and only which shows it', async () => {
    const base = { 'keep.txt': 'kept', 'gone.txt': '', 'old/a.txt': '' };
    const vfs = layered(
      layered(await patchOf(base, { 'keep.txt': 'kept' }, { name: 'Patch' })),
      memory('Base', base),
    );
    expect(names(vfs.list())).toEqual(['keep.txt']);
    expect([vfs.exists('GONE.txt'), vfs.exists('old/a.txt'), vfs.findFile('a.txt')]).toEqual([
      false,
      false,
      undefined,
    ]);
    expect(providers(vfs.which('old/a.txt'))).toEqual(['Patch deletes old', 'Base has old/a.txt']);
    expect(vfs.conflicts().map(({ path, layers }) => [path, ...providers(layers)])).toEqual([
      ['gone.txt', 'Patch deletes gone.txt', 'Base has gone.txt'],
      ['old/a.txt', 'Patch deletes old', 'Base has old/a.txt'],
    ]);
  });

  test('which and conflicts name the innermost layers, by their own paths', () => {
    const mods = layered(memory('B', { 'X.txt': '' }), memory('A', { 'x.txt': '', 'only.txt': '' }));
    const vfs = layered([mods, { at: 'data' }], memory('Base', { 'data/x.txt': '' }));
    const expected = ['B has X.txt', 'A has x.txt', 'Base has data/x.txt'];
    expect(providers(vfs.which('data/x.txt'))).toEqual(expected);
    expect(vfs.conflicts().map(({ path, layers }) => [path, providers(layers)])).toEqual([
      ['data/X.txt', expected],
    ]);
    expect(vfs.which('nothing')).toEqual([]);
  });

  test('findFile searches each source whole before the next', () => {
    expect(layered(memory('Mod', { 'deep/down/x.txt': '' }), memory('Base')).findFile('x.txt')).toBe(
      'deep/down/x.txt',
    );
  });

  test('a layer that fails is no reason to fall through', async () => {
    const bytes = await packed(memory('Mod'));
    bytes[56] ^= 1;
    const fs = {
      ...memfsWith(),
      lstatSync: () => {
        throw Object.assign(new Error('i/o error'), { code: 'EIO' });
      },
    };
    const damaged = layered(await openStorage(bytes, { name: 'Mod' }), memory('Base'));
    await expect(damaged.readFile('x.txt')).rejects.toMatchObject({
      code: 'ERR_VFS_CORRUPT',
      source: 'Mod',
      path: 'x.txt',
    });
    const failing = layered(new HardDiskSource('/game', { fs, name: 'Disk' }), memory('Base'));
    await expect(failing.readFile('x.txt')).rejects.toMatchObject({
      name: 'VfsError',
      code: 'EIO',
      source: 'Disk',
    });
  });

  test('a look-up under many archives asks the live layers above them too', async () => {
    const live = memory('Live', {});
    const archives = await Promise.all(
      Array.from({ length: 12 }, (_, n) => archiveOf({ [`d/${n}`]: `${n}`, 'd/all': `${n}` })),
    );
    const vfs = layered(...archives.slice(0, 3), live, ...archives.slice(3));
    expect([vfs.readFileSync('D/7', 'utf8'), vfs.readFileSync('d/all', 'utf8'), vfs.exists('d/new')]).toEqual(
      ['7', '0', false],
    );
    await Promise.all(['d/1', 'd/7', 'd/new'].map((path) => live.writeFile(path, 'live')));
    expect(['d/1', 'd/7', 'd/new'].map((path) => vfs.readFileSync(path, 'utf8'))).toEqual([
      '1',
      'live',
      'live',
    ]);
  });
});

describe('defined paths', () => {
  const defining = (source, folder) => {
    source.definePath('Shaders', folder);
    return source;
  };
  const base = () =>
    defining(
      memory('Base', { 'gfx/shaders/a.glsl': 'base a', 'gfx/shaders/lib/b.glsl': 'base b' }),
      'gfx\\shaders',
    );

  test('each layer that defines the name looks in its own folder, and results keep the form', () => {
    const vfs = layered(
      defining(memory('Game', { 'fx/a.glsl': 'game a', 'gfx/shaders/lib/b.glsl': 'elsewhere' }), 'fx'),
      base(),
    );
    expect(contentsOf(vfs, 'Shaders:')).toEqual({
      'Shaders:a.glsl': 'game a',
      'Shaders:lib/b.glsl': 'base b',
    });
    expect(vfs.stat('SHADERS:/LIB\\b.glsl').path).toBe('SHADERS:lib/b.glsl');
    expect([vfs.findFile('b.glsl', { dir: 'Shaders:' }), vfs.findFile('Shaders:b.glsl')]).toEqual([
      'Shaders:lib/b.glsl',
      'Shaders:lib/b.glsl',
    ]);
    expect(providers(vfs.which('Shaders:a.glsl'))).toEqual([
      'Game has fx/a.glsl',
      'Base has gfx/shaders/a.glsl',
    ]);
  });

  test('a mod overrides and a patch deletes without declaring the name', async () => {
    const patch = await patchOf(
      { 'gfx/shaders/lib/b.glsl': '', 'gfx/shaders/a.glsl': '' },
      { 'gfx/shaders/a.glsl': '' },
    );
    const mods = layered(memory('Mod', { 'engine/GFX/shaders/a.glsl': 'mod a' }));
    const vfs = layered(mods, [patch, { at: 'engine' }], [base(), { at: 'engine' }]);
    expect(contentsOf(vfs, 'Shaders:')).toEqual({ 'Shaders:a.glsl': 'mod a' });
  });

  test('a layer does not look where only layers above it put the name', () => {
    const vfs = layered(base(), memory('Lower', { 'gfx/shaders/c.glsl': 'lower', 'own/d.glsl': 'own' }));
    expect(vfs.exists('Shaders:c.glsl')).toBe(false);
    vfs.definePath('shaders', 'own');
    expect(vfs.readFileSync('Shaders:d.glsl', 'utf8')).toBe('own');
  });

  test('a source mounted inside the folder shows through the name', () => {
    const vfs = layered([memory('Extra'), { at: 'gfx/shaders/extra' }], base());
    expect(vfs.readFileSync('Shaders:extra/x.txt', 'utf8')).toBe('Extra');
  });

  test('the folder need not exist, and cannot be left', () => {
    const source = defining(memory('Base'), 'later');
    expect([source.list('Shaders:'), source.getFiles('Shaders:'), source.definedPaths]).toEqual([
      [],
      [],
      { Shaders: 'later' },
    ]);
    expect(() => source.open('Shaders:../x.txt')).toThrow(expect.objectContaining({ code: 'EINVAL' }));
  });

  test('a mistyped name does not exist, and the error lists the names that do', () => {
    const vfs = layered(base());
    expect(vfs.exists('Shader:a.glsl')).toBe(false);
    expect(() => vfs.open('Shader:a.glsl')).toThrow(
      /No path is defined as "Shader". Did you mean "Shaders"\? Known: "Shaders"/i,
    );
    expect(() => vfs.definePath('a/b', 'c')).toThrow(expect.objectContaining({ code: 'EINVAL' }));
  });
});
