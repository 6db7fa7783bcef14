import { HttpCache, MemorySource, openStorage } from '../../../index.js';
import { Player } from '../../support/player.js';
import { expectGame, startSite, tile, version } from '../../support/releases.js';
import { KEY, expectBytes, failureOf, noise, until } from '../../support/trees.js';

const PARTS = { partSize: 400_000 };
let site, player;

beforeEach(async () => {
  site = await startSite();
  player = new Player(site);
});

const numbered = (count, size, nameOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [nameOf(at), noise(size, at + 1)]));

const WAYS = {
  'Promise.all': (vfs, paths) => Promise.all(paths.map((path) => vfs.readFile(path))),
  async readFiles(vfs, paths) {
    for await (const file of vfs.readFiles(paths)) void file;
  },
  preload: (vfs, paths) => vfs.preload(paths),
  prefetch: (vfs, paths) => vfs.prefetch(paths),
};

describe.each([
  ['large', 20, 100_000],
  ['small', 600, 1500],
])('one format of two, in %s files that lie in turns', (_, count, size) => {
  test.each(Object.keys(WAYS))('by %s fetches little else, and what downloadSize said', async (way) => {
    const files = numbered(count, size, (at) => `sounds/${at >> 1}.${at % 2 ? 'ogg' : 'mp3'}`);
    await site.publish(files, { order: Object.keys(files) });
    const paths = Object.keys(files).filter((path) => path.endsWith('.ogg'));
    await player.visit(async (vfs) => {
      const said = await vfs.downloadSize(paths);
      site.reset();
      await WAYS[way](vfs, paths);
      expect(site.sent).toBeLessThanOrEqual(paths.length * (1.1 * size + 2000));
      expect(site.requests.length).toBeLessThanOrEqual(paths.length);
      expect(Math.abs(said / site.sent - 1)).toBeLessThan(0.1);
    });
  });
});

test('files that were put first, read one by one, fetch at most a quarter more', async () => {
  const files = numbered(400, 10_000, (at) => `files/${at}`);
  const order = Object.keys(files)
    .filter((_, at) => at % 5 === 0)
    .slice(0, 70);
  await site.publish(files, { order });
  await player.visit(async (vfs) => {
    site.reset();
    for (const path of order) await vfs.readFile(path);
  });
  expect(site.sent).toBeLessThan(1.25 * 700_000);
});

test('reading what was prefetched fetches nothing ahead', async () => {
  await site.publish(version(1));
  await player.visit(async (vfs) => {
    await vfs.prefetch('tiles/1*');
    site.reset();
    for (let at = 100; at < 200; at++) await vfs.readFile(tile(at));
    await vfs.prefetch(tile(150));
    expect(site.sent).toBe(0);
  });
});

describe('a read during a prefetch', () => {
  const files = { ...numbered(30, 100_000, (at) => `dlc/${at}.bin`), 'dlc/z.bin': noise(2) };

  test.each([
    ['of that file', [['game.jpak']], {}],
    ['with two requests allowed', [['game.jpak']], { concurrency: 2 }],
  ])('%s does not wait for it', async (_, [names], options) => {
    await site.publish({ ...files, 'end/padding': noise(20_000, 99) });
    await player.visit(
      async (vfs) => {
        const stop = new AbortController();
        site.reset();
        site.bend = (serve, { headers }) => {
          const [start, end] = headers.range.match(/\d+/g);
          serve(end - start > 100_000 ? { cutAfter: 1000, hang: true } : {});
        };
        const prefetching = vfs.prefetch('dlc', { signal: stop.signal }).catch(() => {});
        await until(() => site.requests.length > 0);
        expectBytes(await vfs.readFile('dlc/z.bin'), files['dlc/z.bin']);
        expect(site.sent).toBeLessThan(40_000);
        stop.abort();
        await prefetching;
      },
      names,
      options,
    );
  });

  test('of everything leaves every file right, and held', async () => {
    await site.publish(files);
    await player.visit(async (vfs) => {
      site.reset();
      const prefetching = vfs.prefetch('');
      await until(() => site.requests.length > 0);
      await Promise.all([expectGame(vfs, files), prefetching]);
    });
    await player.offline(() => player.visit((vfs) => expectGame(vfs, files)));
  });
});

describe('evict', () => {
  const twins = { 'twin-1.bin': noise(9000, 777), 'twin-2.bin': noise(9000, 777) };
  const files = (number) => version(number, twins);
  const odd = Array.from({ length: 100 }, (_, at) => tile(101 + 2 * at));

  test.each([
    ['that were fetched', 1, {}],
    ['that an update took over', 2, {}],
    ['that an update encrypted anew', 2, { secret: 'open sesame' }],
  ])('frees files %s, and leaves their neighbours', async (_, last, options) => {
    for (let number = 1; number <= last; number++) {
      await site.publish(files(number), options);
      await player.visit((vfs) => vfs.prefetch(''), undefined, options);
    }
    const gone = [...odd, 'world.dat'];
    const rest = Object.keys(files(1)).filter((path) => !gone.includes(path));
    const expectEvicted = async (vfs) => {
      expect(await vfs.downloadSize(rest)).toBe(0);
      for (const path of odd) expect(await vfs.downloadSize(path)).toBeGreaterThanOrEqual(3000);
      for await (const { path, bytes } of vfs.readFiles(rest)) expectBytes(bytes, files(last)[path]);
    };
    const before = player.storedBytes;
    await player.visit(
      async (vfs) => {
        await vfs.readFile(odd[0]);
        await vfs.evict([...gone, 'twin-1.bin']);
        await player.offline(() => expectEvicted(vfs));
      },
      undefined,
      options,
    );
    expect(before - player.storedBytes).toBeGreaterThan(660_000);
    await player.offline(() => player.visit(expectEvicted, undefined, options));
    await player.visit((vfs) => vfs.prefetch(''), undefined, options);
    await player.offline(() => player.visit((vfs) => expectGame(vfs, files(last)), undefined, options));
  });

  test('leaves preloaded files readable, and a prefetch stores them again', async () => {
    await site.publish(files(1));
    await player.visit(async (vfs) => {
      await vfs.preload('tiles/2*');
      await vfs.evict('tiles');
      expectBytes(vfs.readFileSync(tile(222)), files(1)[tile(222)]);
      await player.offline(() => vfs.prefetch('tiles/2*'));
    });
    expect(await player.visit((vfs) => vfs.downloadSize('tiles/2*'))).toBe(0);
  });

  test('has nothing to do without a cache', async () => {
    await site.publish(files(1));
    await player.visit((vfs) => vfs.evict('').then(() => expectGame(vfs, files(1))), undefined, {
      cache: undefined,
    });
  });
});

describe.each([
  ['with ranges', {}, {}],
  ['without ranges', { range: '' }, {}],
  ['encrypted', {}, { secret: KEY }],
])('a part whose end is zeroed, on a host %s', (_, answer, options) => {
  let mend;
  beforeEach(async () => {
    const { parts } = await site.publish(version(1), { ...PARTS, ...options });
    const name = parts[parts.length >> 1];
    const sound = site.files[name];
    site.files[name] = Buffer.from(sound).fill(0, sound.length - 5000);
    site.bend = (serve) => serve(answer);
    mend = () => (site.files[name] = sound);
  });

  test('heals once the host is mended', () =>
    player.visit(
      async (vfs) => {
        expect(await failureOf(() => expectGame(vfs, version(1)))).toMatchObject({ code: 'ERR_VFS_CORRUPT' });
        mend();
        await expectGame(vfs, version(1));
      },
      undefined,
      options,
    ));

  test('fails a prefetch, and does not count as held', async () => {
    await player.visit(
      async (vfs) => {
        expect(await failureOf(() => vfs.prefetch(''))).toMatchObject({ code: 'ERR_VFS_CORRUPT' });
        expect(await vfs.downloadSize('')).toBeGreaterThan(0);
        mend();
        await vfs.prefetch('');
      },
      undefined,
      options,
    );
    await player.offline(() => player.visit((vfs) => expectGame(vfs, version(1)), undefined, options));
  });
});

test('a store that takes long over each write is given many at once', async () => {
  await site.publish(version(1));
  const writeFile = player.store.writeFile.bind(player.store);
  let [waiting, most] = [0, 0];
  player.store.writeFile = async (...file) => {
    most = Math.max(most, ++waiting);
    await new Promise((resolve) => setTimeout(resolve, 200));
    waiting--;
    return writeFile(...file);
  };
  await player.visit((vfs) =>
    WAYS['Promise.all'](
      vfs,
      Array.from({ length: 30 }, (_, at) => tile(20 + 12 * at)),
    ),
  );
  expect(most).toBeGreaterThan(10);
});

describe('hosts', () => {
  const unlabelled = (serve) => serve({ status: 200, headers: { 'Content-Range': null } });

  test.each([
    ['one file', version(1), {}],
    ['parts', version(1), PARTS],
    ['parts with a small head', { a: noise(500_000), b: noise(30_000, 2) }, PARTS],
  ])('one that sends a range with status 200, as a file: URL does, serves %s', async (_, files, options) => {
    await site.publish(files, options);
    site.bend = unlabelled;
    await player.visit((vfs) => expectGame(vfs, files));
    for (const name of player.store
      .getFiles('', { pattern: '*.jcache' })
      .filter((name) => /\.(262144|\d+\.data)\./.test(name)))
      await player.store.remove(name);
    await player.visit((vfs) => expectGame(vfs, files));
  });

  test.each([
    ['beside the head that it redirects to', 'v3/'],
    ['beside the first URL', ''],
  ])('parts are found %s', async (_, folder) => {
    const { parts } = await site.publish(version(1), PARTS);
    const own = site.files;
    site.files = {
      'v3/game.jpak': own['game.jpak'],
      ...Object.fromEntries(parts.map((name) => [folder + name, own[name]])),
    };
    site.bend = (serve, { url }, response) =>
      url === '/latest.jpak' ? response.writeHead(302, { Location: '/v3/game.jpak' }).end() : serve();
    await player.visit(
      async (vfs) => {
        await vfs.readFile(tile(100));
        site.reset();
        await expectGame(vfs, version(1));
        expect(site.requests.filter(({ url }) => url.endsWith('.bin') && !site.files[url.slice(1)])).toEqual(
          [],
        );
      },
      ['latest.jpak'],
    );
  });

  test("parts on the host that a head redirects to do not get the caller's headers", async () => {
    const other = await startSite();
    await other.publish(version(1), PARTS);
    site.bend = (serve, { url }, response) =>
      url === '/game.jpak' ? response.writeHead(302, { Location: other.url('game.jpak') }).end() : serve();
    await player.visit((vfs) => expectGame(vfs, version(1)), undefined, { headers: { 'X-Api-Key': 'mine' } });
    expect(other.requests.filter(({ headers }) => headers['x-api-key'])).toEqual([]);
  });

  test('a signature for the head alone is named as the cause, and one for each URL works', async () => {
    await site.publish(version(1), PARTS);
    const signed = (url) => `${new URL(url).origin}${new URL(url).pathname}?for=${new URL(url).pathname}`;
    site.bend = (serve, { url }, response) => {
      const [path, query] = url.split('?');
      return query === `for=${path}` ? serve() : response.writeHead(403).end();
    };
    const source = await openStorage(signed(site.url('game.jpak')));
    expect(await failureOf(() => source.readFile(tile(100)))).toMatchObject({
      code: 'ERR_VFS_HTTP',
      message: expect.stringContaining('each part needs its own signature'),
    });
    await source.close();
    await player.visit((vfs) => expectGame(vfs, version(1)), undefined, {
      fetch: (url, init) => fetch(signed(url), init),
    });
  });
});

test('the hashes are fetched once a player holds enough, so that the next release need not read it all', async () => {
  const files = (seed) => ({ ...numbered(1500, 4000, (at) => `files/${at}`), news: noise(100, seed) });
  const store = new MemorySource();
  let read = 0;
  store.onRead(({ path }) => (read += store.stat(path)?.size ?? 0));
  const open = () => openStorage(site.url('game.jpak'), { cache: new HttpCache(store, { maxBytes: 1e8 }) });
  await site.publish(files(1));
  const first = await open();
  await first.prefetch('');
  await until(() => site.sent > site.files['game.jpak'].length - 1000);
  await first.readFile('news');
  await first.close();
  await site.publish(files(2));
  read = 0;
  await (await open()).close();
  expect(read).toBeLessThan(1_500_000);
});
