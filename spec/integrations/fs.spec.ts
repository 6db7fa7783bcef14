import nodeFs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { once } from 'node:events';
import { pipeline } from 'node:stream/promises';
import fastGlob from 'fast-glob';
import serveHandler from 'serve-handler';
import { DeflateFilter, FilteredSource, HardDiskSource, MemorySource, openStorage } from '../../index.js';
import { createFs, materialize } from '../../integrations/fs/index.js';
import { startHost } from '../support/range-host.js';
import { archiveOf, layered } from '../support/sources.js';
import {
  KEY,
  contentsOf,
  expectBytes,
  failureOf,
  noise,
  packed,
  readTree,
  tempFolder,
} from '../support/trees.js';

describe('real libraries', () => {
  const MUSIC = noise(300_000);
  const GAME = {
    'index.html': '<h1>Hi</h1>',
    'maps/a.json': '{}',
    'maps/deep/b.json': '[]',
    'maps/.hidden.json': '',
    'theme.ogg': MUSIC,
  };

  test('fast-glob finds files in an encrypted archive under a mod, in all its forms', async () => {
    const vfs = layered(new MemorySource({ 'maps/mod.json': '1' }), await archiveOf(GAME, { secret: KEY }));
    const options = { fs: createFs(vfs), cwd: '/' };
    const maps = ['maps/a.json', 'maps/deep/b.json', 'maps/mod.json'];
    expect(fastGlob.sync('**/*.json', options).sort()).toEqual(maps);
    expect((await fastGlob(['maps/**', 'missing/**', 'theme.ogg'], options)).sort()).toEqual([
      ...maps,
      'theme.ogg',
    ]);
    expect(await fastGlob.stream('*.ogg', { ...options, stats: true }).toArray()).toMatchObject([
      { path: 'theme.ogg', stats: { size: MUSIC.length } },
    ]);
  });

  test('serve-handler serves pages, ranges, listings and misses from a ZIP', async () => {
    const fs = createFs(await archiveOf(GAME, { format: 'zip' }));
    const methods = {
      ...fs.promises,
      lstat: (path) => fs.promises.lstat(path),
      createReadStream: fs.createReadStream,
    };
    const server = createServer((request, response) =>
      serveHandler(request, response, { public: '/', etag: true }, methods),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const get = (path, headers) => fetch(`http://127.0.0.1:${server.address().port}${path}`, { headers });
    try {
      expect(await (await get('/')).text()).toBe('<h1>Hi</h1>');
      const range = await get('/theme.ogg', { Range: 'bytes=70000-200000' });
      expectBytes(new Uint8Array(await range.arrayBuffer()), MUSIC.subarray(70_000, 200_001));
      expect(await (await get('/maps')).text()).toContain('a.json');
      expect((await get('/etc/passwd')).status).toBe(404);
    } finally {
      server.closeAllConnections();
      server.close();
    }
  });
});

describe('createFs', () => {
  test('takes any spelling, relative paths, buffers and URLs, and never leaves the root', () => {
    const fs = createFs(new MemorySource({ 'Maps/a b.json': 'map' }));
    const paths = [
      'maps\\A B.JSON',
      '/../../maps/a b.json',
      Buffer.from('Maps/a b.json'),
      new URL('jade-vfs:/Maps/a%20b.json'),
    ];
    expect(paths.map((path) => fs.realpathSync(path))).toEqual(paths.map(() => '/Maps/a b.json'));
    expect(new Set([...paths, '/Maps'].map((path) => fs.statSync(path).ino)).size).toBe(2);
    expect(() => fs.statSync({})).toThrow(expect.objectContaining({ code: 'ERR_INVALID_ARG_TYPE' }));
  });

  test("gives a source's own failures Node's fields", async () => {
    const host = await startHost({ 'game.jpak': await packed(new MemorySource({ big: noise(2_000_000) })) });
    const source = await openStorage(host.url('game.jpak'));
    const fs = createFs(source);
    expect(await failureOf(() => fs.readFileSync('/big'))).toMatchObject({
      code: 'ERR_VFS_NOT_SYNC',
      syscall: 'read',
      path: '/big',
      errno: expect.any(Number),
    });
    expect(await fs.promises.readFile('/big')).toHaveLength(2_000_000);
    expect(await failureOf(() => fs.promises.writeFile('/new', ''))).toMatchObject({
      code: 'EROFS',
      syscall: 'open',
      path: '/new',
    });
    await source.close();
  });

  test('refuses what a source cannot do, and changes nothing', async () => {
    const source = new MemorySource({ save: 'old' });
    const fs = createFs(source);
    const handle = await fs.promises.open('/other', 'w');
    const calls = [
      () => fs.writeFileSync('/save', 'new'),
      () => fs.openSync('/save', 'w'),
      () => fs.promises.open('/save', 'r+'),
      () => fs.promises.open('/save', nodeFs.constants.O_WRONLY),
      () => fs.promises.symlink('/save', '/link'),
      () => fs.createWriteStream('/save', { start: 1 }),
      () => handle.write('gap', 5),
    ];
    for (const call of calls) expect((await failureOf(call)).code).toBe('ERR_VFS_UNSUPPORTED');
    expect(contentsOf(source)).toEqual({ save: 'old' });
  });

  test('a write that breaks off leaves the old file, and a log shows each line at once', async () => {
    const folder = tempFolder({ save: 'old' });
    const fs = createFs(new HardDiskSource(folder, { writable: true }));
    async function* breaking() {
      yield noise(300_000);
      throw new Error('Out of fuel');
    }
    await expect(fs.promises.writeFile('/save', breaking())).rejects.toThrow('Out of fuel');
    const stream = fs.createWriteStream('/save');
    const closed = new Promise((resolve) => stream.on('close', resolve));
    await expect(pipeline(breaking(), stream)).rejects.toThrow('Out of fuel');
    await closed;
    const log = fs.createWriteStream('/log', { flags: 'a' });
    await new Promise((resolve) => log.write('line\n', resolve));
    expect(readTree(folder)).toEqual({ save: 'old', log: 'line\n' });
    await new Promise((resolve) => log.close(resolve));
  });

  test.each([
    ['w', 'one two'],
    ['a', 'oldone two'],
  ])('closing a handle with the flag %s waits for its writes, which land in order', async (flag, save) => {
    const folder = tempFolder({ save: 'old' });
    const handle = await createFs(new HardDiskSource(folder, { writable: true })).promises.open(
      '/save',
      flag,
    );
    const writes = Promise.all([handle.writeFile('one'), handle.write(' two')]);
    await handle.close();
    expect(readTree(folder)).toEqual({ save });
    await writes;
  });

  test.each([
    ['a piece that is no data', (handle) => handle.writeFile([' more', 1])],
    ['another position', (handle) => handle.write('head', 0)],
  ])('closing a handle leaves the old file after a write has failed by %s', async (_, write) => {
    const source = new MemorySource({ save: 'old' });
    const handle = await createFs(source).promises.open('/save', 'w');
    await handle.write('part');
    const { code } = await failureOf(() => write(handle));
    expect([(await failureOf(() => handle.close())).code, contentsOf(source)]).toEqual([
      code,
      { save: 'old' },
    ]);
  });

  test('O_TRUNC empties a file even with O_APPEND', async () => {
    const source = new MemorySource({ log: 'old' });
    const { O_WRONLY, O_TRUNC, O_APPEND } = nodeFs.constants;
    await createFs(source).promises.writeFile('/log', 'new', { flag: O_WRONLY | O_TRUNC | O_APPEND });
    expect(contentsOf(source)).toEqual({ log: 'new' });
  });

  test('of two plain mkdir calls at once only one succeeds, so a folder can be a lock', async () => {
    const { promises } = createFs(new MemorySource());
    const [, error] = await Promise.all([promises.mkdir('/lock'), failureOf(() => promises.mkdir('/Lock'))]);
    expect(error.code).toBe('EEXIST');
    await promises.rmdir('/lock');
    await promises.mkdir('/lock');
  });

  test('many calls can make the same folders at once', async () => {
    const source = new MemorySource();
    const { promises } = createFs(source);
    await Promise.all(['a/b/c', 'a/b/d', 'a/b/c'].map((path) => promises.mkdir(path, { recursive: true })));
    expect(await promises.readdir('/', { recursive: true })).toEqual(
      ['a', 'a/b', 'a/b/c', 'a/b/d'].map((path) => join(path)),
    );
  });

  test('a handle reads lines, and a closed descriptor is EBADF', async () => {
    const fs = createFs(new MemorySource({ list: 'a\r\nb\n' }));
    const handle = await fs.promises.open('/list');
    const lines = [];
    for await (const line of handle.readLines()) lines.push(line);
    await handle.close();
    expect(lines).toEqual(['a', 'b']);
    expect(() => fs.fstatSync(handle.fd)).toThrow(expect.objectContaining({ code: 'EBADF' }));
  });
});

describe('materialize', () => {
  const VIDEO = noise(2_500_000);

  test('gives a loose file its own path, and copies one that is stored through filters', async () => {
    const [folder, cache] = [tempFolder({ 'Intro.mp4': 'loose' }), tempFolder()];
    const saves = new FilteredSource(new HardDiskSource(tempFolder(), { writable: true }), [
      new DeflateFilter(),
    ]);
    await saves.writeFile('replay', 'plain');
    const vfs = layered([new HardDiskSource(folder), { at: 'video' }], saves);
    expect(await materialize(vfs, 'video/intro.mp4', { cache })).toBe(join(folder, 'Intro.mp4'));
    expect(readTree(cache)).toEqual({});
    expect(nodeFs.readFileSync(await materialize(vfs, 'replay', { cache }), 'utf8')).toBe('plain');
  });

  test('writes once for each content, whatever holds it and however many ask at once', async () => {
    const cache = join(tempFolder(), 'not/yet');
    const files = { 'video/intro.mp4': VIDEO };
    const sources = [
      await archiveOf(files, { secret: KEY }),
      await archiveOf(files, { format: 'zip' }),
      new MemorySource(files),
    ];
    const all = () => Promise.all(sources.map((source) => materialize(source, 'VIDEO/intro.mp4', { cache })));
    const [path, ...others] = await all();
    const { ino, mtimeMs } = nodeFs.statSync(path);
    expect([...others, ...(await all())]).toEqual(Array(5).fill(path));
    expect(nodeFs.statSync(path)).toMatchObject({ ino, mtimeMs });
    expect(Object.keys(readTree(cache))).toEqual([expect.stringMatching(/^\w+\/intro\.mp4$/)]);
    expectBytes(nodeFs.readFileSync(path), VIDEO);
  });

  test('gives new contents a new path, and mends a copy that was damaged', async () => {
    const [source, cache] = [new MemorySource({ 'a.dll': 'one' }), tempFolder()];
    const first = await materialize(source, 'a.dll', { cache });
    await source.writeFile('a.dll', 'two');
    const second = await materialize(source, 'a.dll', { cache });
    nodeFs.writeFileSync(second, 'tw0');
    expect(await materialize(source, 'a.dll', { cache })).toBe(second);
    expect([first, second].map((path) => nodeFs.readFileSync(path, 'utf8'))).toEqual(['one', 'two']);
  });

  test('leaves nothing when it fails', async () => {
    class WrongHash extends MemorySource {
      hashFound = async () => '0'.repeat(64);
    }
    const [source, cache] = [new WrongHash({ 'lib/a.dll': VIDEO }), tempFolder()];
    const codeFor = async (path, options = { cache }) =>
      (await failureOf(() => materialize(source, path, options))).code;
    expect([
      await codeFor('lib/a.dll'),
      await codeFor('lib'),
      await codeFor('b'),
      await codeFor('lib/a.dll', {}),
    ]).toEqual(['ERR_VFS_CHANGED', 'EISDIR', 'ENOENT', 'EINVAL']);
    expect(nodeFs.readdirSync(cache)).toEqual([]);
  });
});
