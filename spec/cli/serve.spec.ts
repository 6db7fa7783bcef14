import { rmSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { loadVfs, openDevServer, openStorage } from '../../index.js';
import { checkSource } from '../../testing/index.js';
import { serve } from '../support/dev-server.js';
import { startHost } from '../support/range-host.js';
import { expectBytes, failureOf, noise, packed, tempFolder, until, writeTree } from '../support/trees.js';

let source;
afterEach(() => source?.close());

/** `fetch` would neither send a Host of our choice nor leave a path as it is. */
function ask(url, options = {}) {
  return new Promise((resolve, reject) =>
    request(url, options, (response) => resolve(response.resume()))
      .on('error', reject)
      .end(),
  );
}

function watchAll(watched, dir = '') {
  const seen = { events: [], errors: [] };
  watched.watch(dir, ({ type, path }) => seen.events.push(`${type} ${path}`), {
    onError: (error) => seen.errors.push(error),
  });
  return seen;
}

describe('jade-vfs serve', () => {
  test('a folder is mounted, listed and read, whatever its names', async () => {
    const long = noise(2_500_000);
    const odd = 'Ünï/a b#c?d%20e.txt';
    const folder = tempFolder({ [odd]: 'odd', 'music.ogg': long, 'empty/': '', 'nothing.txt': '' });
    writeTree(folder, { 'inner.jpak': await packed(tempFolder({ 'a.txt': 'packed' })) });
    const server = await serve(folder);
    source = await openDevServer(server.url);
    expect(source.list().map(({ name }) => name)).toEqual([
      'empty',
      'inner.jpak',
      'music.ogg',
      'nothing.txt',
      'Ünï',
    ]);
    expect(source.stat('MUSIC.OGG')).toMatchObject({ size: long.length, modified: expect.any(Date) });
    expect([await source.readFile(odd, 'utf8'), await source.readFile('nothing.txt', 'utf8')]).toEqual([
      'odd',
      '',
    ]);
    expectBytes(await source.readFile('music.ogg'), long);
    await checkSource(source, { [odd]: 'odd' });
    const stream = source.open('music.ogg');
    expectBytes(await stream.read(2_000_000, 50), long.subarray(2_000_000, 2_000_050));

    writeTree(folder, { 'music.ogg': 'shorter' });
    expect(await failureOf(() => stream.read(0, 5))).toMatchObject({ code: 'ERR_VFS_CHANGED' });
    expect(await source.readFile('music.ogg', 'utf8')).toBe('shorter');

    const archive = await openStorage(`${server.url}inner.jpak`);
    expect(await archive.readFile('a.txt', 'utf8')).toBe('packed');
    await archive.close();
    expect(await server.stop()).toBe(0);
  });

  test('watch reports changes, keeps preloaded files fresh, and outlasts a restart', async () => {
    const folder = tempFolder({ 'a.txt': 'one', 'old/b.txt': 'b' });
    const server = await serve(folder);
    source = await openDevServer(server.url);
    await source.preload('a.txt');
    const { events, errors } = watchAll(source);

    writeTree(folder, { 'a.txt': 'two', 'new/c.txt': 'c' });
    rmSync(join(folder, 'old'), { recursive: true });
    await until(() => new Set(events).size === 3);
    expect([...new Set(events)].sort()).toEqual(['add new/c.txt', 'change a.txt', 'remove old/b.txt']);
    expect([source.readFileSync('a.txt', 'utf8'), source.exists('old')]).toEqual(['two', false]);

    await server.stop();
    writeTree(folder, { 'd.txt': 'd' });
    await serve(folder, '--port', new URL(server.url).port);
    await until(() => events.includes('add d.txt'));
    expect(errors).toEqual([expect.objectContaining({ code: 'ERR_VFS_HTTP' })]);
  });

  test("a configuration's layers and defined paths read as they do on the server", async () => {
    const folder = tempFolder({
      'mod/fx/a.glsl': 'mod',
      'base/shaders/a.glsl': 'base',
      'base/shaders/b.glsl': 'b',
      'base/art/hero.png': 'hero',
      'game.xml': `<VFS><DefinedPath Name="Art" Path="art"/>
        <FilesSource Type="HardDisk" Path="mod"><DefinedPath Name="Shaders" Path="fx"/></FilesSource>
        <FilesSource Type="HardDisk" Path="base"><DefinedPath Name="shaders" Path="shaders"/></FilesSource></VFS>`,
    });
    const { url } = await serve(join(folder, 'game.xml'));
    writeTree(folder, { 'page.xml': `<VFS><FilesSource Type="DevServer" Path="${url}"/></VFS>` });
    source = await loadVfs(join(folder, 'page.xml'));
    const paths = ['Shaders:a.glsl', 'Shaders:b.glsl', 'Art:hero.png', 'shaders/a.glsl'];
    expect(await Promise.all(paths.map((path) => source.readFile(path, 'utf8')))).toEqual([
      'mod',
      'b',
      'hero',
      'base',
    ]);
    expect(source.list().map(({ name }) => name)).toEqual(['art', 'fx', 'shaders']);
    expect(source.sources[0].definedPaths.Art).toBe('art');

    const { events } = watchAll(source, 'Shaders:');
    writeTree(folder, { 'mod/fx/b.glsl': 'overridden' });
    await until(() => events.includes('change Shaders:b.glsl'));
    expect(await source.readFile('Shaders:b.glsl', 'utf8')).toBe('overridden');
  });

  test('only pages on this machine and named origins may read, and nothing outside the source', async () => {
    const folder = tempFolder({ 'served/a.txt': 'a', 'private.txt': 'private' });
    const server = await serve(join(folder, 'served'), '--allow-origin', 'https://Mine.test/');
    const url = `${server.url}a.txt`;
    const statusWith = async (headers) => (await ask(url, { headers })).statusCode;
    for (const origin of ['http://localhost:5173', 'http://127.0.0.1:8080', 'https://mine.test'])
      expect((await ask(url, { headers: { origin } })).headers['access-control-allow-origin']).toBe(origin);
    for (const origin of ['https://other.test', 'http://localhost.other.test', 'null'])
      expect(await statusWith({ origin })).toBe(403);
    for (const host of ['other.test', 'localhost.other.test:80'])
      expect(await statusWith({ host })).toBe(403);
    const listing = await ask(`${server.url}?jade-vfs=list`, { headers: { origin: 'https://other.test' } });
    expect(listing.statusCode).toBe(403);
    const embedded = await ask(url, { headers: { referer: 'https://other.test/' } });
    expect(embedded.headers['cross-origin-resource-policy']).toBe('same-origin');
    for (const path of [
      '/../private.txt',
      '/..%2fprivate.txt',
      '/%2e%2e%5cprivate.txt',
      '//private.txt',
      '/a%00',
    ])
      expect((await ask(server.url, { path })).statusCode).toBe(404);
    expect((await ask(url, { method: 'PUT' })).statusCode).toBe(405);
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    await until(() => server.errors.includes('--allow-origin'));
  });

  test('a port that is taken, and a server that is another or is not running, are explained', async () => {
    const host = await startHost({ '': Buffer.from('<html>') });
    const url = host.url();
    const server = await serve(tempFolder(), '--port', new URL(url).port);
    expect([await server.stop(), server.errors + server.output]).toEqual([
      1,
      expect.stringContaining('--port'),
    ]);
    expect((await failureOf(() => openDevServer(url))).message).toContain('is not "jade-vfs serve"');
    await host.close();
    expect(await failureOf(() => openDevServer(url))).toMatchObject({ code: 'ENOENT' });
  });
});
