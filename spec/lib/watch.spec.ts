import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  DeflateFilter,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  openStorage,
  pack,
} from '../../index.js';
import { layered } from '../support/sources.js';
import { KEY, packed, tempFolder, writeTree } from '../support/trees.js';
import { watching } from '../support/watching.js';

describe.each([false, true])('a folder (snapshot: %s) in a Vfs', (snapshot) => {
  let top, base, vfs, next;
  beforeEach(async () => {
    top = tempFolder({ 'both.txt': 'top', 'own.txt': '1' });
    base = tempFolder({ 'both.txt': 'base' });
    vfs = layered(new HardDiskSource(top, { snapshot }), new HardDiskSource(base, { snapshot }));
    next = await watching(vfs, [top, base]);
  });
  afterEach(() => vfs.close());

  test('reports an edit, a new file in a new folder, and a removal, once each', async () => {
    expect(await next(() => writeFileSync(join(top, 'own.txt'), 'edited'))).toEqual(['change own.txt']);
    expect(await next(() => writeTree(top, { 'new/deep/a.txt': 'a' }))).toEqual(['add new/deep/a.txt']);
    expect(vfs.readFileSync('new/deep/a.txt', 'utf8')).toBe('a');
    expect(await next(() => rmSync(join(top, 'new'), { recursive: true }))).toEqual([
      'remove new/deep/a.txt',
    ]);
  });

  test("an editor's save by rename is one change", async () => {
    const save = () => {
      renameSync(join(top, 'own.txt'), join(top, 'own.txt~'));
      writeFileSync(join(top, 'own.tmp'), '2');
      renameSync(join(top, 'own.tmp'), join(top, 'own.txt'));
      rmSync(join(top, 'own.txt~'));
    };
    expect(await next(save)).toEqual(['change own.txt']);
  });

  test('an edit to a hidden file is silent, and removing the override is a change', async () => {
    expect(await next(() => writeFileSync(join(base, 'both.txt'), 'unseen'))).toEqual([]);
    expect(await next(() => rmSync(join(top, 'both.txt')))).toEqual(['change both.txt']);
    expect(vfs.readFileSync('both.txt', 'utf8')).toBe('unseen');
  });
});

test('mounting and unmounting report what readers see, in the form that is watched', async () => {
  const base = new MemorySource({ 'gfx/a.glsl': '', 'other.txt': '' });
  base.definePath('Shaders', 'gfx');
  const vfs = layered(base);
  const next = await watching(vfs, [base], { dir: 'Shaders:' });
  const mod = () =>
    new MemorySource({ 'GFX/A.glsl': '', 'gfx/b.glsl': '', 'other.txt': '' }, { name: 'Mod' });
  expect(await next(() => vfs.mount(mod(), { top: true }))).toEqual([
    'add Shaders:b.glsl',
    'change Shaders:A.glsl',
  ]);
  expect(await next(() => vfs.unmount('Mod'))).toEqual(['change Shaders:a.glsl', 'remove Shaders:b.glsl']);
  expect(await next(() => vfs.mount(new MemorySource({ 'gfx/a.glsl': 'hidden' })))).toEqual([]);
});

test('a write through filters to a folder that is made for it is one event', async () => {
  const saves = new HardDiskSource(join(tempFolder(), 'not/yet'), { writable: true });
  const other = tempFolder();
  const vfs = layered(
    [new FilteredSource(saves, [new DeflateFilter()]), { at: 'saves' }],
    new HardDiskSource(other),
  );
  const next = await watching(vfs, [other]);
  expect(await next(() => vfs.writeFile('saves/1.json', '{}'))).toEqual(['add saves/1.json']);
  expect(await next(() => vfs.writeFile('saves/1.json', '[]'))).toEqual(['change saves/1.json']);
  await vfs.close();
});

describe.each([undefined, KEY])('a rebuilt archive (secret: %s)', (secret) => {
  const OLD = { same: 'same', edited: 'old', removed: '' };
  const NEW = { added: '', same: 'same', edited: 'new' };
  const EVENTS = ['add added', 'change edited', 'remove removed'];
  let path, vfs, next, errors;
  beforeEach(async () => {
    path = join(tempFolder(), 'base.jpak');
    await pack(new MemorySource(OLD), path, { secret });
    const loose = tempFolder();
    errors = [];
    vfs = layered(new HardDiskSource(loose), await openStorage(path, { secret }));
    next = await watching(vfs, [loose], { onError: (error) => errors.push(error) });
  });
  afterEach(() => vfs.close());

  test('reports the files that differ, while an open stream keeps the old bytes', async () => {
    const stream = vfs.open('edited');
    expect(await next(() => pack(new MemorySource(NEW), path, { secret }), 3)).toEqual(EVENTS);
    expect([vfs.readFileSync('edited', 'utf8'), Buffer.from(await stream.read()).toString()]).toEqual([
      'new',
      'old',
    ]);
  });

  test('a broken build is reported, and the last good one stays until the next', async () => {
    const bytes = await packed(new MemorySource(NEW), { secret });
    writeFileSync(`${path}.new`, bytes.subarray(0, -9));
    expect(
      await next(
        () => renameSync(`${path}.new`, path),
        () => errors.length > 0,
      ),
    ).toEqual([]);
    expect([errors[0].code, vfs.readFileSync('edited', 'utf8')]).toEqual(['ERR_VFS_CORRUPT', 'old']);
    expect(await next(() => writeFileSync(path, bytes), 3)).toEqual(EVENTS);
  });
});

test('a stopped watcher is silent, and one that throws does not silence others', async () => {
  const source = new MemorySource();
  const [stopped, errors] = [[], []];
  source.watch('', (event) => stopped.push(event))();
  source.watch('', () => JSON.parse('{'), { onError: (error) => errors.push(error.name) });
  const next = await watching(source, [source]);
  expect(await next(() => source.writeFile('a', ''))).toEqual(['add a']);
  expect([stopped, errors[0]]).toEqual([[], 'SyntaxError']);
});
