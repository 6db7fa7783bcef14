import { createHash } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { HardDiskSource, HttpCache, MemorySource, generateSigningKeys, openStorage } from '../../../index.js';
import { VERSION_1 } from '../../promises/golden-content.js';
import { forged } from '../../support/forging.js';
import { FILE_SIZE, bound, expectGame, inserted, startSite, tile, version } from '../../support/releases.js';
import { KEY, expectBytes, failureOf, noise, packed, tempFolder } from '../../support/trees.js';

const PARTS = { partSize: 200_000 };
let site, store, keys;

beforeAll(async () => (keys = await generateSigningKeys()));
beforeEach(async () => {
  site = await startSite();
  store = new MemorySource();
});

const storedBytes = () => store.list().reduce((sum, { size }) => sum + size, 0);

/** One visit of a player, who by default reads everything. Returns the warnings. */
async function visit(play, { name = 'game.jpak', maxBytes = 50_000_000, keyOf, ...options } = {}) {
  site.reset();
  const warnings = [];
  const cache = new HttpCache(store, { maxBytes, keyOf });
  const onWarning = ({ message }) => warnings.push(message);
  const source = await openStorage(site.url(name), { cache, retries: 0, onWarning, ...options });
  await (typeof play === 'function' ? play(source) : expectGame(source, play)).finally(() => source.close());
  return warnings;
}

async function offline(play, options) {
  site.bend = (_, request) => request.destroy();
  return visit(play, options).finally(() => (site.bend = undefined));
}

describe('a returning player fetches only what changed', () => {
  test.each([
    ['a fresh build', {}],
    ['an updated build', { update: true }],
    ['an encrypted fresh build', { secret: KEY }],
    ['an encrypted updated build', { secret: KEY, update: true }],
    ['a fresh build in parts', PARTS],
    ['an updated build in parts', { ...PARTS, update: true }],
    ['a signed and encrypted build in parts', { ...PARTS, secret: KEY, signed: true }],
  ])('of %s, then nothing, and starts offline', async (_, { signed, ...options }) => {
    const reading = { secret: options.secret, publicKey: signed && keys.publicKey };
    for (const number of [1, 2, 3]) {
      await site.publish(version(number), {
        ...options,
        release: number,
        signingKey: signed && keys.signingKey,
      });
      expect(await visit(version(number), reading)).toEqual([]);
      if (number > 1) expect(site.sent).toBeLessThan(bound(4));
    }
    await visit(version(3), reading);
    expect([site.requests.length, site.sent]).toEqual([1, 56]);
    await offline(version(3), reading);
  });

  test.each([
    ['five skipped versions', version(7), {}, 24],
    [
      'a renamed folder',
      Object.fromEntries(Object.entries(version(2)).map(([path, bytes]) => [`a/${path}`, bytes])),
      {},
      4,
    ],
    ['other filters', version(2), { filters: [] }, 4],
    ['a new URL', version(2), { name: 'game-2.jpak' }, 4],
  ])('after %s', async (_, files, { name, ...options }, changed) => {
    await site.publish(version(1));
    await visit(version(1));
    await site.publish(files, options, name);
    await visit(files, { name });
    expect(site.sent).toBeLessThan(bound(changed));
    await offline(files, { name });
  });

  test('when the files are read one by one, or all at once', async () => {
    const paths = Object.keys(version(1));
    const plays = [
      async (source) => expectGame(source, version(1)),
      async (source) => {
        for (const path of paths) await source.readFile(path);
      },
      (source) => Promise.all(paths.map((path) => source.readFile(path))),
    ];
    for (const [step, play] of plays.entries()) {
      await site.publish(version(1 + 10 * step));
      await visit(play);
      if (step > 0) expect(site.sent).toBeLessThan(bound(40));
    }
  });

  test('from a cache that the first release wrote', async () => {
    const folder = tempFolder();
    cpSync(join(__dirname, '../../golden/1/http-cache'), folder, { recursive: true });
    store = new HardDiskSource(folder, { writable: true });
    const old = Object.entries(VERSION_1).filter(([path]) => !path.endsWith('/'));
    const files = Object.fromEntries([
      ['a.bin', noise(8192)],
      ...old.map(([path, data]) => [path, Buffer.from(data)]),
    ]);
    await site.publish(files, {}, 'plain.jpak');
    await visit(files, { name: 'plain.jpak', keyOf: ({ pathname }) => pathname });
    expect(site.sent).toBeLessThan(site.files['plain.jpak'].length / 3);
  });

  test('by a delta, which is applied once and not kept', async () => {
    const older = tempFolder();
    await site.publish(version(1));
    cpSync(site.head, join(older, '1.jpak'));
    await visit(version(1));
    const files = version(1, { 'world.dat': inserted(version(1)['world.dat'], 1234) });
    await site.publish(files, { deltaFrom: [join(older, '1.jpak')] });
    expect(await visit(files)).toEqual([]);
    expect(site.sent).toBeLessThan(bound(0));
    await offline(files);
  });

  test('and what was never read is not fetched for the update', async () => {
    await site.publish(version(1));
    await visit((source) => source.readFile('world.dat'));
    await site.publish(version(2));
    await visit(async (source) => {
      expect(await source.downloadSize('world.dat')).toBe(0);
      expect(await source.downloadSize('tiles')).toBeGreaterThan(1_100_000);
    });
    expect(site.sent).toBeLessThan(bound(0));
  });

  describe('and holds one level of a large game', () => {
    const OTHERS = 10_000;
    const level = (nameOf) =>
      Object.fromEntries(Array.from({ length: 200 }, (_, at) => [nameOf(at), noise(FILE_SIZE, at + 1)]));
    const rest = Object.fromEntries(Array.from({ length: OTHERS }, (_, at) => [`rest/${at}`, `${at}`]));
    const play = (files) => async (source) => {
      for await (const { path, bytes } of source.readFiles('level')) expectBytes(bytes, files[path]);
    };

    test.each([
      ['fetches the hashes of that level alone', (at) => `level/${at}`, {}, 16],
      ['also when it is encrypted and has moved', (at) => `level/in/${at}`, { secret: KEY }, 40],
      ['fetches all hashes when its files have other names', (at) => `level/new-${at}`, {}, 50],
    ])('%s', async (_, nameOf, options, bytesPerEntry) => {
      const [before, after] = [level((at) => `level/${at}`), level(nameOf)];
      await site.publish({ ...before, ...rest }, options);
      await visit(play(before), options);
      after[nameOf(7)] = noise(FILE_SIZE, 999);
      await site.publish({ ...after, ...rest }, options);
      await visit(play(after), options);
      expect(site.sent).toBeLessThan(bytesPerEntry * OTHERS);
      await offline(play(after), options);
    });
  });
});

describe('the cache across updates', () => {
  test('stays under twice the archive through a hundred of them', async () => {
    const files = (number) => version(number, { 'world.dat': noise(100), 'story.txt': noise(100, 2) });
    for (let number = 1; number <= 100; number++) {
      site.files['game.jpak'] = await packed(new MemorySource(files(number)), { filters: [] });
      await visit((source) => source.prefetch(''));
      expect(storedBytes()).toBeLessThan(2 * site.files['game.jpak'].length + 50_000);
    }
    await offline(files(100));
  });

  test('carries an encrypted game over in little more room than it takes', async () => {
    for (const number of [1, 2]) {
      await site.publish(version(number), { secret: KEY });
      await visit(version(number), { secret: KEY, maxBytes: 2_600_000 });
    }
    expect(site.sent).toBeLessThan(bound(4));
  });

  test.each([
    ['reads', (source) => expectGame(source, version(2))],
    [
      'a stream',
      async (source) => expectBytes(await source.open('world.dat').read(), version(2)['world.dat']),
    ],
    ['a preload', (source) => source.preload('').then(() => source.readFileSync(tile(200)))],
  ])('mends damage to what it took over, for %s', async (_, play) => {
    for (const number of [1, 2]) {
      await site.publish(version(number));
      await visit(version(number));
    }
    for (const name of store.getFiles('', { pattern: '*.data.jcache' }))
      await store.writeFile(name, store.readFileSync(name).reverse());
    await visit(play);
    expect(site.sent).toBeGreaterThan(300_000);
  });

  test('reads what it holds once, however many earlier URLs it has', async () => {
    let read = 0;
    store.onRead(({ path }) => (read += store.stat(path)?.size ?? 0));
    for (let number = 1; number <= 6; number++) {
      const name = `game-${number}.jpak`;
      await site.publish(version(1, { 'news.bin': noise(5000 + number) }), {}, name);
      read = 0;
      await visit((source) => source.prefetch(''), { name });
    }
    expect(read).toBeLessThan(2 * site.files['game-6.jpak'].length);
  });

  test('serves two tabs that update at once', async () => {
    await site.publish(version(1));
    await visit(version(1));
    await site.publish(version(2), { filters: [] });
    await Promise.all([visit(version(2)), visit(version(2))]);
    await visit(version(2));
  });

  test('does not believe what another archive says of its own files', async () => {
    const [honest, other] = [noise(50_000, 1), noise(50_000, 2)];
    const build = (bytes) => packed(new MemorySource({ 'a.bin': bytes }));
    const mod = await forged(await build(other), ({ index, body }) => {
      const hashes = body.subarray(-64);
      createHash('sha256').update(honest).digest().copy(hashes, 32);
      Buffer.from(index.get('head')[0].buffer, index.get('head')[0].byteOffset).writeUInt32LE(
        crc32(hashes),
        52,
      );
    });
    site.files = { 'mod.jpak': mod, 'game.jpak': await build(honest) };
    await visit((source) => source.readFile('a.bin'), { name: 'mod.jpak' });
    await visit({ 'a.bin': honest });
  });
});

describe('a deploy', () => {
  const WARNING = [expect.stringContaining('cached version')];

  test.each([
    [
      'a head without its new part',
      { ...PARTS, update: true },
      ({ newParts }) => delete site.files[newParts[0]],
    ],
    ['half an archive', {}, () => (site.files['game.jpak'] = site.files['game.jpak'].subarray(0, 700_000))],
  ])('that has uploaded %s leaves the cached version whole', async (_, options, spoil) => {
    await site.publish(version(1), options);
    await visit(version(1));
    const result = await site.publish(version(2), options);
    const whole = { ...site.files };
    spoil(result);
    expect(await visit(version(1))).toEqual(WARNING);
    await offline(version(1));
    site.files = whole;
    expect(await visit(version(2))).toEqual([]);
    expect(site.sent).toBeLessThan(bound(4));
  });

  test('whose download is cut at any request leaves one version whole', async () => {
    await site.publish(version(1));
    await visit(version(1));
    await site.publish(version(2));
    const seen = new Set();
    for (let allowed = 0; !seen.has(2); allowed++) {
      site.bend = (serve, request) => (site.requests.length > allowed ? request.destroy() : serve());
      await visit(async (source) => {
        const isNew = (await source.downloadSize('')) > 0;
        seen.add(isNew ? 2 : 1);
        if (!isNew) await expectGame(source, version(1));
      });
    }
    site.bend = undefined;
    await visit(version(2));
    expect([...seen]).toEqual([1, 2]);
  });

  test('does not stop a player in mid-game, whose parts are still there', async () => {
    await site.publish(version(1), PARTS);
    await visit(async (source) => {
      await site.publish(version(50), PARTS);
      await expectGame(source, version(1));
    });
  });

  test('of an older signed release is not taken', async () => {
    const { signingKey, publicKey } = keys;
    await site.publish(version(2), { signingKey, release: 2 });
    await visit(version(2), { publicKey });
    await site.publish(version(1), { signingKey, release: 1, force: true });
    expect(await visit(version(2), { publicKey })).toEqual([expect.stringContaining('older than release 2')]);
  });

  test('that is not signed is an error, and costs nothing of the signed one', async () => {
    const { signingKey, publicKey } = keys;
    await site.publish(version(1), { signingKey, release: 1 });
    await visit(version(1), { publicKey });
    await site.publish(version(2), { force: true });
    expect(await failureOf(() => visit(version(2), { publicKey }))).toMatchObject({
      code: 'ERR_VFS_SIGNATURE',
    });
    await offline(version(1), { publicKey });
  });
});

describe('hosts', () => {
  test.each(['jpak', 'zip'])('the same %s, uploaded again, is not fetched again', async (format) => {
    await site.publish(version(1), { format });
    await visit(version(1));
    site.headers = { ETag: '"again"', 'Last-Modified': 'Tue, 02 Jan 2024 00:00:00 GMT' };
    await visit(version(1));
    expect(site.sent).toBeLessThan(format === 'jpak' ? 57 : 50_000);
    await visit(version(1));
    expect(site.sent).toBe(56);
  });

  test('another ZIP of the same size and end is fetched', async () => {
    await site.publish(version(1), { format: 'zip' });
    await visit(version(1));
    await site.publish(version(2), { format: 'zip' });
    await visit(version(2));
  });

  test('mirrors with their own ETags serve one .jpak', async () => {
    await site.publish(version(1));
    site.bend = (serve) => serve({ headers: { ETag: `"${site.requests.length}"` } });
    await visit(version(1), { cache: undefined });
  });

  test("a Wi-Fi portal's page neither stops the game nor costs its copy", async () => {
    await site.publish(version(1));
    await visit(version(1));
    site.bend = (serve) =>
      serve({ bytes: Buffer.from('<html>Accept our terms'), range: '', headers: { ETag: null } });
    expect(await visit(version(1))).toEqual([expect.stringContaining('portal')]);
    await offline(version(1));
  });

  test('a file that was refused with 403 is missing offline', async () => {
    site.bend = (serve, request, response) => response.writeHead(403).end();
    expect(await failureOf(() => visit({}))).toMatchObject({ code: 'ERR_VFS_HTTP' });
    expect(await failureOf(() => offline({}))).toMatchObject({ code: 'ENOENT' });
  });
});
