import {
  HardDiskSource,
  MemorySource,
  Vfs,
  createObjectUrls,
  createRequestHandler,
  openStorage,
} from '../../index.js';
import { expectBytes, failureOf, noise, packed, tempFolder, writeTree } from '../support/trees.js';

const LONG = noise(3_000_000);
let source;

beforeEach(() => {
  source = new MemorySource({
    'digits.txt': '0123456789',
    'empty.bin': '',
    'music/Long Theme.OGG': LONG,
    'menu/index.html': 'menu',
    '100%.png': 'percent',
    '/a:b.json': 'colon',
  });
  source.definePath('Pages', 'menu');
});

const get = (path, headers = {}, { method = 'GET', ...options } = {}) =>
  createRequestHandler(source, options)(new Request(`app://game${path}`, { method, headers }));
const tagOf = async (path) => (await get(path, {}, { method: 'HEAD' })).headers.get('ETag');

describe('createRequestHandler', () => {
  test.each([
    ['/digits.txt?v=2', '0123456789', 'text/plain; charset=utf-8'],
    ['/empty.bin', '', 'application/octet-stream'],
    ['/menu/', 'menu', 'text/html; charset=utf-8'],
    ['/Pages:index.html', 'menu', 'text/html; charset=utf-8'],
    ['/100%25.png', 'percent', 'image/png'],
    ['/100%.png', 'percent', 'image/png'],
    ['/a:b.json', 'colon', 'application/json'],
  ])('serves %s', async (path, text, type) => {
    const response = await get(path);
    expect([response.status, await response.text()]).toEqual([200, text]);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': type,
      'content-length': String(text.length),
    });
  });

  test.each(['/missing', '/music/', '/', '/..%2Fdigits.txt', '/%00', '/%ff', '/Nowhere:a', '/digits.txt/a'])(
    '%s is 404',
    async (path) => expect((await get(path)).status).toBe(404),
  );

  test.each([
    ['bytes=2-4', 206, '234', 'bytes 2-4/10'],
    ['bytes=7-', 206, '789', 'bytes 7-9/10'],
    ['bytes=-2', 206, '89', 'bytes 8-9/10'],
    ['bytes=-99', 206, '0123456789', 'bytes 0-9/10'],
    ['bytes=8-99999999999999999999999', 206, '89', 'bytes 8-9/10'],
    ['bytes=10-', 416, '', 'bytes */10'],
    ['bytes=-0', 416, '', 'bytes */10'],
    ['bytes=4-2', 200, '0123456789', null],
    ['bytes=0-1,4-5', 200, '0123456789', null],
    ['lines=1-2', 200, '0123456789', null],
  ])('Range: %s is %d', async (range, ...expected) => {
    const response = await get('/digits.txt', { range });
    expect([response.status, await response.text(), response.headers.get('Content-Range')]).toEqual(expected);
  });

  test('a long file is read only as its body is', async () => {
    let read = 0;
    source.onRead(({ bytes }) => (read += bytes));
    await (await get('/music/long%20theme.ogg')).body.cancel();
    expect(read).toBeLessThan(600_000);
    const response = await get('/music/long%20theme.ogg', { range: 'bytes=1000-' });
    expect(response.headers.get('Content-Type')).toBe('audio/ogg');
    expectBytes(new Uint8Array(await response.arrayBuffer()), LONG.subarray(1000));
  });

  test('HEAD has the headers and no body, and other methods are refused', async () => {
    const response = await get('/digits.txt', {}, { method: 'HEAD' });
    expect([response.headers.get('Content-Length'), response.body]).toEqual(['10', null]);
    expect((await get('/digits.txt', {}, { method: 'DELETE' })).status).toBe(405);
  });

  test('the ETag answers If-None-Match and If-Range', async () => {
    const tag = await tagOf('/digits.txt');
    const statuses = async () => [
      (await get('/digits.txt', { 'If-None-Match': `"other", W/${tag}` })).status,
      (await get('/digits.txt', { 'If-Range': tag, range: 'bytes=1-2' })).status,
    ];
    expect(await statuses()).toEqual([304, 206]);
    await source.writeFile('digits.txt', '9876543210');
    expect(await statuses()).toEqual([200, 200]);
  });

  test('If-Match takes only the current tag, compared strongly, and comes before the other conditions', async () => {
    const tag = await tagOf('/digits.txt');
    const statusWith = async (match, others = { range: 'bytes=1-2' }) =>
      (await get('/digits.txt', { 'If-Match': match, ...others })).status;
    const matches = [tag, `"other", ${tag}`, '*', '"other"', `W/${tag}`];
    expect(await Promise.all(matches.map((match) => statusWith(match)))).toEqual([206, 206, 206, 412, 412]);
    expect(await statusWith('"other"', { 'If-None-Match': tag })).toBe(412);
  });

  test('Range does not apply to HEAD, nor to the end of an empty file', async () => {
    const head = await get('/digits.txt', { range: 'bytes=2-4' }, { method: 'HEAD' });
    expect([head.status, head.headers.get('Content-Length')]).toEqual([200, '10']);
    expect((await get('/empty.bin', { range: 'bytes=-5' })).status).toBe(200);
  });

  test('an answer without the file does not have its type', async () => {
    for (const headers of [{ 'If-None-Match': '*' }, { range: 'bytes=10-' }])
      expect((await get('/digits.txt', headers)).headers.get('Content-Type')).toBeNull();
  });

  test('the ETag changes with an edit on disk and with each layer that takes over', async () => {
    const folder = tempFolder({ 'a.txt': '1' });
    source = new Vfs();
    source.mount(new HardDiskSource(folder));
    const tags = [await tagOf('/a.txt')];
    writeTree(folder, { 'a.txt': '22' });
    tags.push(await tagOf('/a.txt'));
    for (const format of ['jpak', 'jpak', 'zip', 'zip']) {
      const archive = await packed(new MemorySource({ 'a.txt': String(tags.length) }), { format });
      source.mount(await openStorage(archive), { top: true });
      tags.push(await tagOf('/a.txt'));
    }
    expect(new Set(tags.filter(Boolean)).size).toBe(6);
  });

  test('a folder with a page is sent to its slash', async () => {
    const response = await get('/menu?a=1');
    expect([response.status, response.headers.get('Location')]).toEqual([302, './menu/?a=1']);
  });

  test('prefix, types and headers apply', async () => {
    const options = {
      prefix: 'my assets',
      types: { txt: 'text/x-own' },
      headers: { 'cache-control': 'max-age=5' },
    };
    const { headers } = await get('/my%20assets/digits.txt', {}, options);
    expect([headers.get('Content-Type'), headers.get('Cache-Control')]).toEqual(['text/x-own', 'max-age=5']);
    for (const path of ['/digits.txt', '/my%20assetsdigits.txt'])
      expect((await get(path, {}, options)).status).toBe(404);
  });

  test('damage is status 500, or an error in a body that has begun', async () => {
    const archive = await packed(new MemorySource({ a: noise(5000), b: LONG }));
    archive[2000] ^= 1;
    archive[2_000_000] ^= 1;
    source = await openStorage(archive);
    const onError = jest.fn();
    expect((await get('/a', {}, { onError })).status).toBe(500);
    expect(onError.mock.calls).toEqual([[expect.objectContaining({ code: 'ERR_VFS_CORRUPT' })]]);
    await expect((await get('/b')).arrayBuffer()).rejects.toBeDefined();
  });
});

describe('createObjectUrls', () => {
  test('gives typed URLs for files and folders, under any spelling', async () => {
    const onProgress = jest.fn();
    const urls = await createObjectUrls(source, ['music', './100%.png', 'Pages:'], { onProgress });
    const response = await fetch(urls.get('MUSIC\\long theme.ogg'));
    expect([response.headers.get('Content-Type'), (await response.blob()).size]).toEqual([
      'audio/ogg',
      LONG.length,
    ]);
    expect(urls.resolve('models/../music/Long%20Theme.OGG?v=1')).toBe(urls.get('music/Long Theme.OGG'));
    expect(await (await fetch(urls.resolve('Pages:index.html'))).text()).toBe('menu');
    expect(urls.resolve('100%.png')).toMatch(/^blob:/);
    for (const other of ['digits.txt', '../up.png', 'data:,a']) expect(urls.resolve(other)).toBe(other);
    expect(() => urls.get('digits.txt')).toThrow('has no object URL');
    expect(onProgress.mock.lastCall[0]).toMatchObject({ loaded: LONG.length + 11, total: LONG.length + 11 });

    const url = urls.get('100%.png');
    urls.revoke();
    await expect(fetch(url)).rejects.toBeDefined();
  });

  test('a missing file is ENOENT', async () => {
    expect(await failureOf(() => createObjectUrls(source, 'missing.png'))).toMatchObject({ code: 'ENOENT' });
  });
});
