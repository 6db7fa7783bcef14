import { join } from 'node:path';
import { HttpCache, MemorySource, loadVfs, openStorage, pack } from '../../../index.js';
import { vfsOf } from '../../support/configuration.js';
import { startHost } from '../../support/range-host.js';
import { filesIn } from '../../support/releases.js';
import { failureOf, noise, packed, tempFolder } from '../../support/trees.js';

const headers = { Authorization: 'Bearer mine', 'X-Api-Key': 'mine' };
const loginsAt = (host) => [
  ...new Set(
    host.requests.map((request) => `${request.headers.authorization} ${request.headers['x-api-key']}`),
  ),
];
const [WITH, WITHOUT] = [['Bearer mine mine'], ['undefined undefined']];

async function inParts(name) {
  const folder = tempFolder();
  await pack(new MemorySource({ [name]: name }), join(folder, `${name}.jpak`), { partSize: 1024 });
  return filesIn(folder);
}

test('a configuration that names another origin does not hand it the headers', async () => {
  const other = await startHost(await inParts('mod'));
  const sources = ['game.jpak', other.url('mod.jpak')].map(
    (path) => `<FilesSource Type="Storage" Path="${path}"/>`,
  );
  const xml = Buffer.from(vfsOf(...sources));
  const own = await startHost({ 'game.xml': xml, ...(await inParts('game')) });
  await using vfs = await loadVfs(own.url('game.xml'), { headers });
  expect([await vfs.readFile('game', 'utf8'), await vfs.readFile('mod', 'utf8')]).toEqual(['game', 'mod']);
  expect([loginsAt(own), loginsAt(other)]).toEqual([WITH, WITHOUT]);
});

test('headers follow a redirect within their origin, and not out of it', async () => {
  const other = await startHost(await inParts('game'));
  const own = await startHost({});
  own.bend = (_, { url }, response) =>
    response
      .writeHead(302, { Location: url.startsWith('/moved/') ? other.url(url.slice(7)) : `/moved${url}` })
      .end();
  await using source = await openStorage(own.url('game.jpak'), { headers });
  expect(await source.readFile('game', 'utf8')).toBe('game');
  expect([loginsAt(own), loginsAt(other)]).toEqual([WITH, WITHOUT]);
  expect(other.requests.filter((request) => !request.headers.range)).toEqual([]);
});

test('redirects that go round are an error', async () => {
  const own = await startHost({});
  own.bend = (_, { url }, response) => response.writeHead(307, { Location: url }).end();
  const failure = await failureOf(() => openStorage(own.url('game.jpak'), { headers, retries: 0 }));
  expect(failure).toMatchObject({ code: 'ERR_VFS_HTTP', message: expect.stringContaining('redirects') });
});

describe('two logins that share a cache', () => {
  let host, store;
  const visit = async (login, options?) => {
    const cache = new HttpCache(store, { maxBytes: 2 ** 24, ...options });
    await using source = await openStorage(host.url(), {
      cache,
      retries: 0,
      headers: { Authorization: login },
    });
    return (await source.readFile('private')).length;
  };
  beforeEach(async () => {
    store = new MemorySource();
    host = await startHost({ 'mine.jpak': await packed(new MemorySource({ private: noise(900_000) })) });
  });

  test.each([{}, { keyOf: (url) => url.pathname }])(
    'get only their own copy while the host is down: %p',
    async (options) => {
      await visit('first', options);
      host.bend = (_, __, response) => response.writeHead(503).end();
      expect(await failureOf(() => visit('second', options))).toMatchObject({ code: 'ERR_VFS_HTTP' });
      expect(await visit('first', options)).toBe(900_000);
    },
  );

  test('fetch a file only once, so that a renewed token costs no download', async () => {
    await visit('first');
    host.reset();
    expect(await visit('second')).toBe(900_000);
    expect(host.sent).toBeLessThan(200_000);
  });
});
