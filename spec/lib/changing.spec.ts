import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  DeflateFilter,
  FileSource,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  loadVfs,
} from '../../index.js';
import { blocksOf } from '../support/guides.js';
import { WRITABLE_SOURCES, archiveOf, layered, patchOf } from '../support/sources.js';
import { contentsOf, expectBytes, failureOf, noise, packed, readTree, tempFolder } from '../support/trees.js';
import { watching } from '../support/watching.js';

const FILES = { 'Saves/Slot': 'old', 'Saves/shots/1.png': 'png', 'Other/x': 'x' };
const codeOf = async (call) => (await failureOf(() => call)).code;
const namesIn = (source, dir) => source.list(dir).map(({ name }) => name);

function streamOf(chunks, more = {}) {
  const pull = (controller) => {
    const chunk = chunks.shift();
    if (chunk instanceof Error) throw chunk;
    return chunk === undefined ? controller.close() : controller.enqueue(chunk);
  };
  return new ReadableStream({ pull, ...more });
}

describe.each(Object.entries(WRITABLE_SOURCES))('changing files in %s', (_kind, make) => {
  let source;
  beforeEach(async () => (source = await make({ ...FILES, 'Saves/empty/': '' })));
  afterEach(() => source.close());

  test('the flags are as in Node', async () => {
    await source.writeFile('saves/slot', ' two', { flag: 'a' });
    expect(await codeOf(source.writeFile('saves/SLOT', 'lost', { flag: 'wx' }))).toBe('EEXIST');
    expect(await codeOf(source.writeFile('saves/slot', 'lost', { flag: 'r+' }))).toBe('EINVAL');
    await source.writeFile('new', 'new', { flag: 'wx' });
    await source.writeFile('other/x', 'y', 'utf8');
    expect(await codeOf(source.writeFile('other/x', 'eQ==', 'base64'))).toBe('EINVAL');
    expect(contentsOf(source)).toEqual({ ...FILES, 'Saves/Slot': 'old two', 'Other/x': 'y', new: 'new' });
  });

  test('data may be a Blob or a stream, and keeps its place in the order', async () => {
    const large = noise(2_500_000);
    await Promise.all([
      source.writeFile('a', new Blob([large])),
      source.appendFile('a', streamOf(['text', Uint8Array.of(33)])),
      source.appendFile('a', new Blob(['?'])),
    ]);
    expectBytes(source.readFileSync('a'), Buffer.concat([large, Buffer.from('text!?')]));
  });

  test.each(['writeFile', 'appendFile'])('a stream that fails leaves %s without effect', async (method) => {
    const error = await failureOf(() =>
      source[method]('saves/slot', streamOf(['half', new Error('No network.')])),
    );
    expect([error.message, contentsOf(source)]).toEqual([expect.stringContaining('no network'), FILES]);
  });

  test('a stream is cancelled when the write is refused, and cannot be used twice', async () => {
    const cancel = jest.fn();
    const stream = streamOf(['a', 'b', 'c'], { cancel });
    expect(await codeOf(source.writeFile('saves', stream))).toBe('EISDIR');
    expect([cancel.mock.calls.length, await codeOf(source.writeFile('a', stream))]).toEqual([1, 'EINVAL']);
  });

  test('an output takes text and a flag', async () => {
    const [log, fresh] = [
      source.openWrite('saves/slot', { flag: 'a' }),
      source.openWrite('new', { flag: 'wx' }),
    ];
    await Promise.all([log.write(' é'), log.write(Uint8Array.of(33).buffer), fresh.write('second')]);
    await source.writeFile('NEW', 'first');
    await log.close();
    expect(await codeOf(fresh.close())).toBe('EEXIST');
    expect(contentsOf(source)).toEqual({ ...FILES, 'Saves/Slot': 'old é!', new: 'first' });
  });

  test.each([
    ['written', (source) => source.writeFile('slot.sav', 'old')],
    [
      'renamed',
      (source) =>
        source
          .writeFile('a', 'old')
          .then(() => source.rename('a', 'slot.sav').then(() => source.rename('slot.sav', 'SLOT.SAV'))),
    ],
  ])('an output replaces a file that was %s in another spelling meanwhile', async (_, change) => {
    const output = source.openWrite('Slot.sav');
    await change(source);
    await output.write('new');
    await output.close();
    expect([source.getFiles(), source.readFileSync('slot.sav', 'utf8')]).toEqual([['Slot.sav'], 'new']);
  });

  test.each([
    ['removed', (source) => source.remove('saves', { recursive: true })],
    ['renamed', (source) => source.rename('saves', 'moved')],
  ])('a large output lands though its folder was %s meanwhile', async (_, change) => {
    const data = noise(2_500_000);
    const output = source.openWrite('saves/replays/1');
    await output.write(data);
    await change(source);
    await output.close();
    expect(source.getFiles('saves', { recurse: true })).toEqual(['Saves/replays/1']);
    expectBytes(source.readFileSync('saves/replays/1'), data);
  });

  test('rename changes the letter case of a file or a folder', async () => {
    await Promise.all([source.rename('saves/slot', 'saves/slot'), source.rename('Saves', 'SAVES')]);
    expect(contentsOf(source)).toEqual({ 'SAVES/slot': 'old', 'SAVES/shots/1.png': 'png', 'Other/x': 'x' });
  });

  test('rename replaces a file under its stored spelling, whose reader keeps its bytes', async () => {
    const reader = source.open('saves/slot');
    await source.rename('other/x', 'SAVES/SLOT');
    expect(contentsOf(source)).toEqual({ 'Saves/Slot': 'x', 'Saves/shots/1.png': 'png' });
    expect(String(Buffer.from(await reader.read()))).toBe('old');
  });

  test.each([
    ['rename', 'missing', 'a', 'ENOENT'],
    ['rename', 'saves/slot', 'other', 'EISDIR'],
    ['rename', 'other', 'saves/slot', 'ENOTDIR'],
    ['rename', 'other/x', 'saves/slot/x', 'ENOTDIR'],
    ['rename', 'other', 'saves', 'ENOTEMPTY'],
    ['rename', 'saves', 'SAVES/inner', 'EINVAL'],
    ['rename', '', 'a', 'EBUSY'],
    ['rename', 'other', '', 'ENOTEMPTY'],
    ['copy', 'missing', 'a', 'ENOENT'],
    ['copy', 'saves', 'SAVES/inner', 'EINVAL'],
    ['copy', 'saves', 'other/x', 'ENOTDIR'],
    ['copy', 'other/x', 'saves', 'EISDIR'],
    ['appendFile', 'saves', 'text', 'EISDIR'],
    ['remove', '', { recursive: true }, 'EISDIR'],
    ['remove', 'missing', { recursive: true }, 'ENOENT'],
  ])('%s(%j, %j) is %s, and changes nothing', async (method, first, second, code) => {
    expect([await codeOf(source[method](first, second)), contentsOf(source)]).toEqual([code, FILES]);
  });

  test('copy merges a folder into another, with its empty folders', async () => {
    await source.copy('saves', 'other');
    expect(contentsOf(source, 'other')).toEqual({
      'Other/Slot': 'old',
      'Other/shots/1.png': 'png',
      'Other/x': 'x',
    });
    expect(source.list('other/empty')).toEqual([]);
  });

  test('a file and its folder can be removed together', async () => {
    await Promise.all([source.remove('other/x'), source.remove('OTHER')]);
    expect(namesIn(source)).toEqual(['Saves']);
  });

  test('watch sees every call', async () => {
    const eventsOf = await watching(source, [source]);
    expect(await eventsOf(() => source.appendFile('other/x', 'y'))).toEqual(['change Other/x']);
    expect(await eventsOf(() => source.copy('other', 'b'))).toEqual(['add b/x']);
    expect(await eventsOf(() => source.rename('b', 'c'))).toEqual(['add c/x', 'remove b/x']);
    expect(await eventsOf(() => source.rename('c/x', 'c/X'))).not.toEqual([]);
    expect(await eventsOf(() => source.remove('c', { recursive: true }))).toEqual(['remove c/X']);
  });

  test('close waits for a copy that has not begun', async () => {
    const calls = [source.writeFile('saves/slot', 'new'), source.copy('saves', 'a'), source.rename('a', 'b')];
    await source.close();
    await expect(Promise.all(calls)).resolves.toHaveLength(3);
  });
});

test('writes in two spellings make one folder on disk', async () => {
  const folder = tempFolder();
  const source = new HardDiskSource(folder, { writable: true });
  const output = source.openWrite('Saves/c');
  await Promise.all([
    source.writeFile('Saves/a', ''),
    source.writeFile('saves/b', ''),
    source.appendFile('SAVES/d', ''),
  ]);
  await output.close();
  expect(readdirSync(folder)).toEqual(['Saves']);
});

test('a slow write holds up only what touches it', async () => {
  const source = new MemorySource();
  const { readable, writable } = new TransformStream();
  const slow = [source.writeFile('slots/a', readable), source.rename('slots', 'moved')];
  await source.writeFile('beside/b', 'b');
  expect(contentsOf(source)).toEqual({ 'beside/b': 'b' });
  await Promise.all([writable.close(), ...slow]);
  expect(contentsOf(source)).toEqual({ 'beside/b': 'b', 'moved/a': '' });
});

describe('through layers', () => {
  let saves, vfs;
  beforeEach(async () => {
    saves = new MemorySource({ 'maps/mine': 'mine' }, { name: 'Saves' });
    vfs = layered(saves, await archiveOf({ 'maps/base': 'base', log: 'one' }, { name: 'Base' }));
  });

  test('copy and appendFile read from any layer', async () => {
    await Promise.all([vfs.copy('maps', 'backup'), vfs.appendFile('log', ' two')]);
    expect(contentsOf(saves)).toEqual({
      'maps/mine': 'mine',
      'backup/base': 'base',
      'backup/mine': 'mine',
      log: 'one two',
    });
  });

  test.each([
    ['rename', 'log', 'a', 'EXDEV'],
    ['rename', 'maps', 'a', 'EXDEV'],
    ['remove', 'maps', { recursive: true }, 'EROFS'],
    ['writeFile', 'log', '', 'EEXIST'],
  ])(
    '%s of %s, which a read-only layer has a part in, changes nothing',
    async (method, path, second, code) => {
      expect(await codeOf(vfs[method](path, second, { flag: 'wx' }))).toBe(code);
      expect(contentsOf(saves)).toEqual({ 'maps/mine': 'mine' });
    },
  );

  test('between two writable sources, rename is EXDEV and copy works', async () => {
    vfs.mount(new MemorySource(), { at: 'cloud', top: true });
    expect(await codeOf(vfs.rename('maps/mine', 'cloud/mine'))).toBe('EXDEV');
    expect(await codeOf(vfs.rename('cloud', 'a'))).toBe('EBUSY');
    await vfs.copy('maps/mine', 'cloud/mine');
    expect(vfs.readFileSync('cloud/mine', 'utf8')).toBe('mine');
  });

  test('calls keep their order through a defined path, a Vfs and the source itself', async () => {
    vfs.definePath('Maps', 'maps');
    await Promise.all([
      vfs.appendFile('Maps:mine', '1'),
      saves.rename('maps/mine', 'maps/b'),
      vfs.rename('Maps:b', 'c'),
    ]);
    expect(contentsOf(saves)).toEqual({ c: 'mine1' });
  });

  test('nothing is copied or moved to where a higher layer would hide a part of it', async () => {
    vfs.mount(await patchOf({ 'to/mine': '', 'to/kept': '' }, { 'to/kept': '' }), { top: true });
    await vfs.writeFile('own/mine', '');
    expect([await codeOf(vfs.copy('maps', 'to')), await codeOf(vfs.rename('own', 'to'))]).toEqual([
      'EROFS',
      'EROFS',
    ]);
    expect(saves.exists('to')).toBe(false);
  });

  test('a folder does not take along the files that its mount leaves out', async () => {
    const source = new MemorySource({ 'slot/save': '', 'slot/key.secret': '' });
    const confined = layered([source, { exclude: ['*.secret'] }]);
    expect(await codeOf(confined.remove('slot', { recursive: true }))).toBe('ENOTEMPTY');
    expect(await codeOf(confined.rename('slot', 'a'))).toBe('ENOTEMPTY');
    await confined.remove('slot/save');
    expect([await codeOf(confined.remove('slot')), contentsOf(source)]).toEqual([
      'ENOTEMPTY',
      { 'slot/key.secret': '' },
    ]);
  });

  test('a damaged file is not copied or appended to, and the error names it', async () => {
    const inner = new MemorySource({ broken: 'junk' });
    const source = new FilteredSource(inner, [new DeflateFilter()]);
    for (const method of ['copy', 'appendFile'])
      await expect(source[method]('broken', 'a')).rejects.toMatchObject({
        code: 'ERR_VFS_CORRUPT',
        message: expect.stringContaining('"broken"'),
      });
    await source.rename('broken', 'aside');
    expect(contentsOf(inner)).toEqual({ aside: 'junk' });
  });
});

describe('a source that is mounted beside one that wraps it', () => {
  const filtered = (inner) => new FilteredSource(inner, [new DeflateFilter()]);

  test.each([
    ['one filtered source', filtered],
    ['two', (inner) => filtered(filtered(inner))],
    ['a filtered Vfs', (inner) => filtered(layered(inner))],
  ])('is copied onto itself through %s, in call order', async (_, wrap) => {
    const inner = new MemorySource({ a: 'plain' });
    const vfs = layered([inner, { at: 'raw' }], [wrap(inner), { at: 'packed' }]);
    await Promise.all([
      vfs.appendFile('raw/a', '!'),
      vfs.copy('raw/a', 'packed/a'),
      vfs.rename('packed/a', 'packed/b'),
      vfs.copy('packed/b', 'raw/a'),
      vfs.appendFile('raw/a', '?'),
    ]);
    expect(['raw/a', 'packed/b'].map((path) => vfs.readFileSync(path, 'utf8'))).toEqual([
      'plain!?',
      'plain!',
    ]);
    await vfs.close();
  });

  class Forwarding extends FileSource {
    constructor(private inner) {
      super({ writable: true });
    }
    lookUp = (path) => (path ? this.inner.stat(path) : undefined);
    listFolder = ({ path }) => this.inner.list(path);
    openFound = ({ path }) => this.inner.open(path);
    createFile = (path) => this.inner.openWrite(path);
    removeFound = ({ path }) => this.inner.remove(path);
  }

  describe.each([
    ['above', (inner, outer) => layered([outer, { include: ['saves/**'] }], inner)],
    ['below', (inner, outer) => layered([inner, { exclude: ['saves/**'] }], outer)],
  ])('which lies %s it and takes some of the paths', (_, mount) => {
    test.each([
      ['filtered', filtered],
      ["a plugin's", (inner) => new Forwarding(inner)],
    ])('lets files be written and removed, if that one is %s', async (_, wrap) => {
      const inner = new MemorySource({ 'saves/empty/': '' });
      const vfs = mount(inner, wrap(inner));
      await Promise.all([
        vfs.writeFile('saves/a', '1'),
        vfs.appendFile('saves/a', '2'),
        vfs.openWrite('saves/b').close(),
        vfs.remove('saves/b'),
        vfs.remove('saves/empty'),
      ]);
      expect([namesIn(vfs, 'saves'), vfs.readFileSync('saves/a', 'utf8')]).toEqual([['a'], '12']);
    });
  });
});

test('a folder is removed after its files, whichever writable layer has them', async () => {
  const vfs = layered([new MemorySource(), { include: ['**/*.sav'] }], new MemorySource({ 'slot/note': '' }));
  await vfs.writeFile('slot/a.sav', '');
  await Promise.all([vfs.remove('slot/a.sav'), vfs.remove('slot/note'), vfs.remove('slot')]);
  expect(vfs.sources.map((source) => source.list())).toEqual([[], []]);
});

test('folders in two spellings are removed together, and files in two are not copied onto one another', async () => {
  const source = new MemorySource({ 'D/a': '1', 'd/A': '2', 'e/b': '', 'E/c': '' });
  expect(await codeOf(source.copy('d', 'to'))).toBe('EEXIST');
  await source.remove('e', { recursive: true });
  expect(Object.keys(contentsOf(source)).sort()).toEqual(['D/a', 'd/A']);
});

describe('a source that has only createFile and removeFound', () => {
  /** Overriding them also takes away the shortcuts of its base class, which would bypass them. */
  class Audited extends HardDiskSource {
    calls = [];
    createFile(path) {
      this.calls.push(`create ${path}`);
      return super.createFile(path);
    }
    removeFound(found) {
      this.calls.push(`remove ${found.path}`);
      return super.removeFound(found);
    }
  }

  test('gets the calls that can be made of those', async () => {
    const folder = tempFolder({ a: 'a', 'd/e/f': '' });
    const source = new Audited(folder, { writable: true });
    await source.appendFile('a', '+');
    await source.rename('a', 'b');
    await source.remove('d', { recursive: true });
    expect(source.calls).toEqual([
      'create a',
      'create b',
      'remove a',
      'remove d/e/f',
      'remove d/e',
      'remove d',
    ]);
    expect(readTree(folder)).toEqual({ b: 'a+' });
  });

  test.each([
    ['a', 'A'],
    ['d', 'e'],
  ])('refuses to rename %s to %s, which could lose files', async (from, to) => {
    const folder = tempFolder({ a: 'a', 'd/f': 'f' });
    await expect(new Audited(folder, { writable: true }).rename(from, to)).rejects.toMatchObject({
      code: 'ERR_VFS_UNSUPPORTED',
      message: expect.stringContaining('renameFound'),
    });
    expect(readTree(folder)).toEqual({ a: 'a', 'd/f': 'f' });
  });
});

test.each([
  ['README.md', () => blocksOf(join(__dirname, '../../README.md'))],
  ['docs/configuration.md', () => blocksOf(join(__dirname, '../../docs/configuration.md'))],
  [
    'config-samples/game.xml',
    () => [{ text: readFileSync(join(__dirname, '../../config-samples/game.xml'), 'utf8') }],
  ],
])('the XML of %s keeps mods out of the saves', async (_, blocks) => {
  const { text } = blocks().find(({ text }) => /MountAt="saves"/.test(text) && /Type="Mods"/.test(text));
  const xml = `<VFS><FilesSource Type="Memory" MountAt="saves"/>${/<FilesSource Type="Mods"[^>]*\/>/.exec(text)[0]}</VFS>`;
  const mod = await packed(new MemorySource({ 'saves/slot9.json': '{}', 'a.txt': '' }));
  const vfs = await loadVfs(join(tempFolder({ 'game.xml': xml, 'mods/cheat.jpak': mod }), 'game.xml'));
  expect([vfs.exists('a.txt'), vfs.list('saves')]).toEqual([true, []]);
  await vfs.close();
});
