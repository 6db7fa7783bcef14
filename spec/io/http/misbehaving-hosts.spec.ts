import { gzipSync } from 'node:zlib';
import { HttpCache, MemorySource, loadVfs, openStorage } from '../../../index.js';
import { pakOf } from '../../support/foreign-archives.js';
import { startHost } from '../../support/range-host.js';
import { buildGame, sprite } from '../../support/remote-game.js';
import { failureOf } from '../../support/trees.js';

const SAMPLE = [sprite(1), sprite(150), 'music/theme.ogg', 'text/story.txt'];
const GZIP = { 'Content-Encoding': 'gzip' };
let game, rebuilt, gzipped, host, storage;

beforeAll(async () => {
  game = await buildGame({ sprites: 300 });
  rebuilt = await buildGame({ sprites: 300, seed: 1000 });
  gzipped = gzipSync(game.archive, { level: 1 });
});
beforeEach(async () => (host = await startHost({ 'game.jpak': game.archive })));
afterEach(() => storage?.close());

const mount = async (options = {}) => (storage = await openStorage(host.url(), options));
const readFailure = () => failureOf(() => storage.readFile(sprite(150)));
const startOf = (request) => Number(/\d+/.exec(request.headers.range));

/** The start of the range that was asked for, if one was. */
function cut({ headers: { range = '' } }, most) {
  return range.replace(/(\d+)-(\d*)/, (_, first, last) => {
    const limit = Math.min(Number(first) + most, game.archive.length) - 1;
    return `${first}-${Math.min(last || limit, limit)}`;
  });
}

/** Bends only the next `count` answers. */
function bendNext(count, bend) {
  host.reset();
  host.bend = (serve, ...rest) => (host.requests.length <= count ? bend(serve, ...rest) : serve());
}

const ODD_HOSTS = {
  'refuses all but GET': (serve, request, response) =>
    request.method === 'GET' ? serve() : response.writeHead(403).end(),
  'gzips whatever is not a range': (serve, request) =>
    serve(request.headers.range ? {} : { bytes: gzipped, headers: GZIP }),
  'cuts ranges out of the gzipped file': (serve) => serve({ bytes: gzipped, headers: GZIP }),
  'ignores ranges': (serve) => serve({ range: '' }),
  'ignores ranges and gzips': (serve) => serve({ range: '', bytes: gzipped, headers: GZIP }),
  'sends ranges with status 200': (serve) => serve({ status: 200 }),
  'sends the whole file, and calls it the range': (serve, { headers: { range } }) =>
    serve({
      range: '',
      status: range ? 206 : 200,
      headers: { 'Content-Range': range ? `${range.replace('=', ' ')}/${game.archive.length}` : null },
    }),
  'hides Content-Range': (serve) => serve({ headers: { 'Content-Range': null } }),
  'hides Content-Range, and widens ranges': (serve, { headers: { range = '' } }) =>
    serve({
      range: range.replace(/\d+/, (start) => start - (start % 4096)),
      headers: { 'Content-Range': null },
    }),
  'sends the whole file as a range of unknown place and length': (serve, { headers: { range } }) =>
    serve({ range: '', status: range ? 206 : 200, headers: { 'Content-Length': null } }),
  'widens ranges, and names those that were asked for': (serve, { headers: { range = '' } }) =>
    serve({
      range: range.replace(/\d+/, (start) => start - (start % 4096)),
      headers: { 'Content-Range': range ? `${range.replace('=', ' ')}/${game.archive.length}` : null },
    }),
  'sends at most 100 kB at a time': (serve, request) =>
    serve({ range: `bytes=${startOf(request)}-${startOf(request) + 99_999}` }),
  'sends at most 100 kB at a time, and hides Content-Range': (serve, request) =>
    serve({ range: cut(request, 100_000), headers: { 'Content-Range': null } }),
  'sends at most 64 KiB and a byte at a time, and gives the size as unknown': (serve, request) => {
    const range = cut(request, 65_537);
    serve({ range, headers: { 'Content-Range': range ? `${range.replace('=', ' ')}/*` : null } });
  },
  'names a range that ends before it starts, and sends other bytes': (serve, { headers: { range } }) => {
    const [start] = /\d+/.exec(range) ?? [];
    const headers = { 'Content-Range': `bytes ${start}-0/${game.archive.length}`, 'Content-Length': null };
    serve(Number(start) > 1 ? { range: 'bytes=0-', headers } : {});
  },
  'widens ranges to whole blocks': (serve, request) =>
    serve({ range: request.headers.range.replace(/\d+/, (start) => start - (start % 4096)) }),
  'marks the ETag of some answers as weak': (serve) =>
    serve({ headers: { ETag: host.requests.length % 2 ? '"a"' : 'W/"a-gzip"' } }),
  'breaks off after 500 kB': (serve, request) =>
    serve(request.headers.range.split('-')[1] - startOf(request) > 500_000 ? { cutAfter: 500_000 } : {}),
};

describe.each(Object.keys(ODD_HOSTS))('a host that %s', (kind) => {
  test('gives the right bytes', async () => {
    host.bend = ODD_HOSTS[kind];
    await game.expectFiles(await mount({ retries: 1 }), SAMPLE);
  });

  test('gives the right bytes if it starts to in mid-game', async () => {
    await mount({ retries: 1 });
    host.bend = ODD_HOSTS[kind];
    await game.expectFiles(storage, SAMPLE);
  });
});

describe('a host with ranges', () => {
  test.each(['', 'Identity', 'aws-chunked'])(
    'is read by range under Content-Encoding: %j',
    async (coding) => {
      host.headers = { 'Content-Encoding': coding };
      const cache = new HttpCache(new MemorySource(), { maxBytes: 1_000_000 });
      await game.expectFiles(await mount({ cache }), [sprite(1)]);
      expect(host.sent).toBeLessThan(game.archive.length / 4);
      await storage.close();
      host.reset();
      await game.expectFiles(await mount({ cache }), [sprite(1)]);
      expect(host.requests).toHaveLength(1);
    },
  );

  test('is read by range if it hides Content-Range and the size is round', async () => {
    const pak = pakOf([['a.txt', 'a'.repeat(200_000 - 12 - 64)]]);
    expect(pak).toHaveLength(200_000);
    host.files['game.jpak'] = pak;
    host.bend = (serve) => serve({ headers: { 'Content-Range': null, ETag: '"a"' } });
    expect((await mount()).stat('a.txt').size).toBe(199_924);
    expect(host.requests.filter(({ headers }) => !headers.range)).toEqual([]);
  });
});

test('ranges of a gzipped file are noticed where CORS hides both their place and their coding', async () => {
  host.bend = ODD_HOSTS['cuts ranges out of the gzipped file'];
  const acrossOrigins = async (url, init) => {
    const { body, status, headers } = await fetch(url, init);
    return new Response(body, { status, headers: { 'Content-Length': headers.get('Content-Length') } });
  };
  await game.expectFiles(await mount({ fetch: acrossOrigins, retries: 0 }), SAMPLE);
});

describe('a host without ranges', () => {
  test('sends the file once, and a warning says so', async () => {
    host.bend = ODD_HOSTS['ignores ranges'];
    const onWarning = jest.fn();
    await game.expectFiles(await mount({ onWarning }), SAMPLE);
    expect(host.requests).toHaveLength(1);
    expect(onWarning.mock.calls).toEqual([
      [{ message: expect.stringContaining('ranges'), path: host.url() }],
    ]);
  });

  test.each([
    ['plain', (serve) => serve(), 1],
    ['gzipped', (serve) => serve({ range: '', bytes: gzipSync(host.files['a.xml']), headers: GZIP }), 1],
    ['gzipped in a range', (serve) => serve({ bytes: gzipSync(host.files['a.xml']), headers: GZIP }), 2],
  ])('a small configuration that comes %s is cheap', async (_, bend, requests) => {
    host.files['a.xml'] = Buffer.from('<VFS><FilesSource Type="Memory" Name="Scratch"/></VFS>');
    host.bend = bend;
    storage = await loadVfs(host.url('a.xml'));
    expect([storage.sources[0].name, host.requests.length]).toEqual(['Scratch', requests]);
  });
});

describe('failures', () => {
  test.each([404, 410])('%d on opening is ENOENT', async (status) => {
    host.bend = (serve, request, response) => response.writeHead(status).end();
    expect(await failureOf(mount)).toMatchObject({ code: 'ENOENT' });
  });

  test('403 is not retried, and its message leaves the signature out', async () => {
    host.bend = (serve, request, response) => response.writeHead(403).end();
    const error = await failureOf(() => openStorage(`${host.url()}?signature=hush`));
    expect([error.code, host.requests.length]).toEqual(['ERR_VFS_HTTP', 1]);
    expect(error.message).toMatch(/game\.jpak.*403/);
    expect(error.message).not.toContain('hush');
  });

  test("a source's location leaves the signature out", async () => {
    storage = await openStorage(`${host.url()}?signature=hush`);
    expect(storage.location).toBe(host.url());
  });

  test('credentials in a URL are refused and not shown', async () => {
    const error = await failureOf(() => openStorage(host.url().replace('//', '//me:hush@')));
    expect(error.code).toBe('EINVAL');
    expect(error.message).not.toContain('hush');
  });

  test('an empty file is said to be empty', async () => {
    host.files['game.jpak'] = new Uint8Array();
    expect((await failureOf(mount)).message).toContain('is empty');
  });

  test.each([
    ['429', (serve, request, response) => response.writeHead(429).end()],
    ['503', (serve, request, response) => response.writeHead(503).end()],
    ['a dropped connection', (serve, request) => request.socket.destroy()],
    ['silence', () => {}],
    ['a body that stalls', (serve) => serve({ cutAfter: 0, hang: true })],
    ['a wrong range', (serve, request) => serve({ range: `bytes=${startOf(request) + 1}-` })],
  ])('%s is retried, and then reported', async (_, bend) => {
    await mount({ retries: 1, timeout: 1000 });
    bendNext(1, bend);
    await game.expectFiles(storage, [sprite(20)]);
    bendNext(Infinity, bend);
    expect([(await readFailure()).code, host.requests.length]).toEqual(['ERR_VFS_HTTP', 2]);
  });

  test.each([() => '1', () => new Date(Date.now() + 2000).toUTCString()])(
    'Retry-After is honoured',
    async (when) => {
      await mount();
      bendNext(1, (serve, request, response) => response.writeHead(429, { 'Retry-After': when() }).end());
      const start = Date.now();
      await game.expectFiles(storage, [sprite(20)]);
      expect(Date.now() - start).toBeGreaterThan(950);
    },
  );

  test('a Retry-After of an hour is reported at once', async () => {
    await mount();
    bendNext(1, (serve, request, response) => response.writeHead(503, { 'Retry-After': '3600' }).end());
    expect(await readFailure()).toMatchObject({ code: 'ERR_VFS_HTTP' });
  });

  test('a damaged answer is an error, and is not remembered', async () => {
    await mount();
    bendNext(1, (serve) => serve({ bytes: game.archive.map((byte) => byte ^ 1) }));
    expect(await readFailure()).toMatchObject({ code: 'ERR_VFS_CORRUPT' });
    await game.expectFiles(storage, [sprite(150)]);
  });
});

describe('an archive that is redeployed in mid-game', () => {
  const [MONDAY, TUESDAY] = ['Mon, 01 Jan 2024 00:00:00 GMT', 'Tue, 02 Jan 2024 00:00:00 GMT'];
  const ofSameSize = () => Buffer.concat([rebuilt.archive], game.archive.length);

  test.each([
    ['another ETag', { ETag: '"a"' }, { ETag: '"b"' }, ofSameSize],
    ['another date', { 'Last-Modified': MONDAY }, { 'Last-Modified': TUESDAY }, ofSameSize],
    ['another size', {}, {}, () => game.archive.subarray(0, -1)],
    ['a 416', {}, {}, () => game.archive.subarray(0, 1000)],
    ['a 404', {}, {}, () => undefined],
  ])('is told by %s', async (_, before, after, replacement) => {
    host.headers = before;
    await mount();
    Object.assign(host, { headers: after, files: { 'game.jpak': replacement() } });
    expect(await readFailure()).toMatchObject({ code: 'ERR_VFS_CHANGED', path: sprite(150) });
  });

  test('is told by the length of a whole answer', async () => {
    await mount();
    host.bend = (serve) => serve({ range: '', bytes: game.archive.subarray(1) });
    expect(await readFailure()).toMatchObject({ code: 'ERR_VFS_CHANGED' });
  });

  test('fails its checksums where the host gives no sign', async () => {
    await mount();
    host.bend = (serve) => serve({ bytes: rebuilt.archive, headers: { 'Content-Range': null } });
    expect(await readFailure()).toMatchObject({ code: 'ERR_VFS_CORRUPT' });
  });
});

describe('an archive without checksums', () => {
  const build = (letter) =>
    pakOf(Object.entries({ 'a.txt': letter.repeat(200_000), 'b.txt': 'b'.repeat(50_000) }));
  const lettersIn = async (source) => [...new Set(await source.readFile('a.txt', 'utf8'))].join('');

  beforeEach(() => (host.files = { 'game.jpak': build('x') }));

  test('is downloaded whole from a host that could replace it without a sign', async () => {
    await mount();
    host.files['game.jpak'] = build('y');
    expect(await lettersIn(storage)).toBe('x');
  });

  test('is not taken from the cache when such a host may have replaced it', async () => {
    const cache = new HttpCache(new MemorySource(), { maxBytes: 1_000_000 });
    expect(await lettersIn(await mount({ cache }))).toBe('x');
    await storage.close();
    host.files['game.jpak'] = build('y');
    expect(await lettersIn(await mount({ cache }))).toBe('y');
  });

  test('is read by range from a host that sends an ETag', async () => {
    host.headers = { ETag: '"a"' };
    await mount();
    expect(host.sent).toBeLessThan(20_000);
    expect(await lettersIn(storage)).toBe('x');
  });
});
