import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import {
  FileSource,
  BytesStream,
  MemorySource,
  VfsError,
  normalizePath,
  pathKey,
  toReadableStream,
} from '../../index.js';
import { ALL_SOURCES } from '../support/sources.js';
import { expectBytes, failureOf, prose } from '../support/trees.js';

const LARGE = prose(200_000);
const FILES = {
  'prefabs/p.txt': 'prefab',
  'Textures/Hero.png': 'hero',
  'Textures/ui/button.png': 'button',
  'Textures/ui/hero.jpg': 'small hero',
  'a/hero.png': 'other hero',
  'bom.txt': '\ufeffmarked',
  'notepad.txt': Buffer.from('\ufeffwide é', 'utf16le'),
  'ΟΔΟΣ.png': 'street',
  'cafe\u0301.txt': 'coffee',
  'Straße.txt': 'road',
  'odd:name.txt': 'colon',
  LICENSE: 'free',
  'empty.dat': '',
  'large.bin': LARGE,
  'hollow/': '',
};

describe.each(Object.entries(ALL_SOURCES))('%s', (_kind, make) => {
  let source;
  beforeAll(async () => (source = await make(FILES)));
  afterAll(() => source.close());

  test.each([
    ['Prefabs/P.txt', 'prefab'],
    ['\\prefabs\\\\.\\p.txt/', 'prefab'],
    ['missing/../PREFABS/p.txt', 'prefab'],
    ['οδος.png', 'street'],
    ['οδοσ.PNG', 'street'],
    ['CAF\u00c9.txt', 'coffee'],
    ['STRASSE.TXT', 'road'],
    ['/odd:name.txt', 'colon'],
    ['bom.txt', 'marked'],
    ['notepad.txt', 'wide é'],
    ['empty.dat', ''],
  ])('reads %j', async (path, text) => {
    expect(source.readFileSync(path, 'utf8')).toBe(text);
    expect(await source.readFile(path, { encoding: 'utf8' })).toBe(text);
  });

  test.each([
    ['nothing.txt', 'ENOENT'],
    ['odd:name.txt', 'ENOENT'],
    ['textures', 'EISDIR'],
    ['', 'EISDIR'],
    ['bom.txt/inside', 'ENOTDIR'],
    ['a/../../secret', 'EINVAL'],
    ['nul\0byte', 'EINVAL'],
  ])('refuses to read %j with %s', async (path, code) => {
    for (const read of [
      () => source.readFile(path),
      () => source.readFileSync(path),
      () => source.open(path),
    ]) {
      const error = await failureOf(read);
      expect(error).toBeInstanceOf(VfsError);
      expect(error).toMatchObject({ code, path });
    }
  });

  test('stat gives the stored spelling and the size of a read', () => {
    expect(source.stat('textures/HERO.png')).toMatchObject({
      path: 'Textures/Hero.png',
      name: 'Hero.png',
      type: 'file',
      size: 4,
    });
    expect(source.stat('large.bin').size).toBe(LARGE.length);
    expect(source.stat('HOLLOW')).toMatchObject({ path: 'hollow', type: 'directory', size: 0 });
    expect(source.stat('bom.txt/inside')).toBeUndefined();
    expect([source.exists(''), source.exists('A'), source.exists('b')]).toEqual([true, true, false]);
  });

  test('lists a folder by name', () => {
    expect(source.list('textures').map(({ path, type }) => [path, type])).toEqual([
      ['Textures/Hero.png', 'file'],
      ['Textures/ui', 'directory'],
    ]);
    expect(source.list('hollow')).toEqual([]);
    expect(() => source.list('nowhere')).toThrow(expect.objectContaining({ code: 'ENOENT' }));
    expect(() => source.list('bom.txt')).toThrow(expect.objectContaining({ code: 'ENOTDIR' }));
  });

  test('getFiles gives paths that open accepts', () => {
    expect(source.getFiles('', { pattern: '*:*' })).toEqual(['/odd:name.txt']);
    expect(source.getFiles('', { pattern: '*.*' })).toContain('LICENSE');
    expect(source.getFiles('TEXTURES')).toEqual(['Textures/Hero.png']);
    expect(source.getFiles('textures', { recurse: true, pattern: '*.PNG' })).toEqual([
      'Textures/Hero.png',
      'Textures/ui/button.png',
    ]);
    expect(source.getFiles('textures', { pattern: 'ui/h*' })).toEqual(['Textures/ui/hero.jpg']);
    expect(() => source.getFiles('', { recursive: true })).toThrow(/"recurse"/);
    expect(source.getFiles('nowhere', { recurse: true })).toEqual([]);
  });

  test('findFile takes the files of a folder before its subfolders', () => {
    expect(source.findFile('BUTTON.png')).toBe('Textures/ui/button.png');
    expect(source.findFile('ui\\button.png')).toBe('Textures/ui/button.png');
    expect(source.findFile('button.png', { dir: 'Textures', recurse: false })).toBeUndefined();
    expect(source.findFile('hero', { dir: 'textures', ignoreExtension: true })).toBe('Textures/Hero.png');
    expect(source.findFile('hero.dds', { dir: 'textures/ui', ignoreExtension: true })).toBe(
      'Textures/ui/hero.jpg',
    );
    expect(source.findFile('hero')).toBeUndefined();
  });

  test('getFile finds, then opens', async () => {
    const stream = source.getFile('textures', 'button.png', { recurse: true });
    expect(Buffer.from(await stream.read()).toString()).toBe('button');
    await stream.close();
    expect(() => source.getFile('textures', 'button.png')).toThrow(
      expect.objectContaining({ code: 'ENOENT' }),
    );
  });

  test('suggests the file that was meant', () => {
    expect(source.suggest('textures/heor.png')).toBe('Textures/Hero.png');
    expect(source.suggest('button.png')).toBe('Textures/ui/button.png');
    expect(source.suggest('entirely/different.wav')).toBeUndefined();
  });

  test('a stream reads any range, cut at the end, into memory that the caller owns', async () => {
    const stream = source.open('large.bin');
    for (const [offset, length] of [
      [0],
      [65_530, 12],
      [65_530, 12],
      [65_536, 65_536],
      [199_990, 500],
      [200_000, 5],
      [900_000, 5],
      [7, 0],
    ]) {
      for (const bytes of [stream.readSync(offset, length), await stream.read(offset, length)]) {
        expectBytes(bytes, LARGE.subarray(offset, length === undefined ? undefined : offset + length));
        expect([bytes.constructor.name, bytes.buffer.byteLength]).toEqual(['Uint8Array', bytes.length]);
        bytes.fill(0);
      }
    }
    for (const range of [
      [-1, 1],
      [0.5, 1],
      [0, -1],
      [0, NaN],
    ]) {
      await expect(stream.read(...range)).rejects.toMatchObject({ code: 'EINVAL' });
    }
    await stream.close();
    await stream.close();
    await expect(stream.read()).rejects.toMatchObject({ code: 'ERR_VFS_CLOSED' });
  });

  test('a range becomes a web stream, and so a Node one', async () => {
    const stream = source.open('large.bin');
    expectBytes(
      await buffer(Readable.fromWeb(toReadableStream(stream, { start: 5, end: 150_000 }))),
      LARGE.subarray(5, 150_000),
    );
    expect(() => stream.readSync()).toThrow(expect.objectContaining({ code: 'ERR_VFS_CLOSED' }));
  });

  test('a cancelled read rejects with the reason of its signal', async () => {
    await expect(source.readFile('large.bin', { signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
  });

  test('after close, calls and open streams say so', async () => {
    const own = await make({ 'a.txt': 'a' });
    const stream = own.open('a.txt');
    await own[Symbol.asyncDispose]();
    await own.close();
    expect(() => own.stat('a.txt')).toThrow(expect.objectContaining({ code: 'ERR_VFS_CLOSED' }));
    await expect(stream.read()).rejects.toMatchObject({ code: 'ERR_VFS_CLOSED' });
  });
});

describe.each(Object.entries(ALL_SOURCES).filter(([kind]) => !kind.includes('filtered')))(
  'names that differ only in case, in %s',
  (_kind, make) => {
    test('files are all listed and the exact spelling wins; folders are one', async () => {
      const source = await make({ 'Art/a.png': 'lower', 'Art/A.png': 'upper', 'art/b.png': 'second' });
      expect(source.list().map(({ name }) => name)).toEqual(['Art']);
      expect(source.getFiles('ART')).toEqual(['Art/A.png', 'Art/a.png', 'art/b.png']);
      expect(
        ['Art/a.png', 'Art/A.png', 'art/a.png', 'Art/b.png'].map((path) => source.readFileSync(path, 'utf8')),
      ).toEqual(['lower', 'upper', 'lower', 'second']);
      await source.close();
    });
  },
);

test('a source with just the three required methods gets case, listing and searching', () => {
  const stored = [
    { path: 'Maps', type: 'directory' },
    { path: 'Maps/E1.txt', type: 'file', size: 1 },
  ];
  class Tiny extends FileSource {
    lookUp = (path) => stored.find((found) => found.path === path);
    listFolder = ({ path }) => [stored[path === '' ? 0 : 1]];
    openFound = () => new BytesStream(Uint8Array.of(7));
  }
  expect([...new Tiny().readFileSync('maps\\e1.TXT')]).toEqual([7]);
  expect(new Tiny().findFile('e1.txt')).toBe('Maps/E1.txt');
});

test('the dotless ı is not an i', () => {
  const source = new MemorySource({ 'ısı.txt': 'heat', 'ISI.txt': 'other' });
  expect([source.readFileSync('ıSı.txt', 'utf8'), source.readFileSync('isi.txt', 'utf8')]).toEqual([
    'heat',
    'other',
  ]);
});

test('other encodings work as in Node, or by their web label', () => {
  const source = new MemorySource({ 'a.bin': Uint8Array.of(0x80, 0x41) });
  expect(['hex', 'base64', 'koi8-r'].map((encoding) => source.readFileSync('a.bin', encoding))).toEqual([
    '8041',
    'gEE=',
    '─A',
  ]);
  expect(() => source.readFileSync('a.bin', 'utf9')).toThrow(expect.objectContaining({ code: 'EINVAL' }));
});

test('a name in a message cannot drive the terminal', () => {
  expect(() => new MemorySource().open('\x1b[2J\u202eevil')).toThrow('"\\u001b[2J\\u202eevil"');
});

test('all spellings of a path have one key', () => {
  expect(normalizePath('Shaders:\\a/./b/../C.glsl')).toBe('Shaders:a/C.glsl');
  expect(pathKey('/Gfx\\\\HERO.png')).toBe(pathKey('gfx/hero.PNG'));
});

test('onRead reports the plain path and the layer until it is stopped', async () => {
  const source = new MemorySource({ 'gfx/a.glsl': 'void' });
  source.definePath('Shaders', 'gfx');
  const events = [];
  const stop = source.onRead((event) => events.push(event));
  source.readFileSync('Shaders:A.glsl');
  await source.open('gfx/a.glsl').read(1, 2);
  stop();
  await source.readFile('gfx/a.glsl');
  expect(events.map(({ path, offset, bytes }) => [path, offset, bytes])).toEqual([
    ['gfx/a.glsl', 0, 4],
    ['gfx/a.glsl', 1, 2],
  ]);
  expect(events[0].source).toBe(source);
});
