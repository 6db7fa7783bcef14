import fs, {
  copyFileSync,
  existsSync,
  readFileSync,
  readdirSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { MemorySource, Vfs, diff, generateSigningKeys, openStorage, pull, verify } from '../../../index.js';
import { bound, expectGame, inserted, litterIn, startSite, version } from '../../support/releases.js';
import { KEY, failureOf, noise, packed, tempFolder } from '../../support/trees.js';

const PARTS = { partSize: 200_000 };
let site, folder, path, keys;

beforeAll(async () => (keys = await generateSigningKeys()));
beforeEach(async () => {
  site = await startSite();
  folder = tempFolder();
  path = join(folder, 'base.jpak');
});
afterEach(() => jest.restoreAllMocks());

function update(options, name = 'game.jpak') {
  site.reset();
  return pull(site.url(name), path, { retries: 0, ...options });
}

async function expectInstalled(files, options) {
  const source = await openStorage(path, options);
  await expectGame(source, files).finally(() => source.close());
  expect((await verify(path, options)).problems).toEqual([]);
}

async function install(files = version(1), options = {}) {
  await site.publish(files, options);
  await update({ secret: options.secret });
}

function spoil(file, at) {
  const bytes = readFileSync(file);
  bytes[at < 0 ? bytes.length + at : at] ^= 1;
  writeFileSync(file, bytes);
}

describe('pull', () => {
  test.each([
    ['fresh builds', {}],
    ['encrypted builds', { secret: KEY }],
    ['updated builds in parts', { ...PARTS, update: true }],
    ['signed and encrypted builds in parts', { ...PARTS, secret: KEY, signed: true }],
  ])('installs and updates %s', async (_, { signed, ...options }) => {
    const reading = { secret: options.secret, publicKey: signed && keys.publicKey };
    for (const [number, changed] of [[1], [2, 4], [8, 24]]) {
      const { contentId } = await site.publish(version(number), {
        ...options,
        release: number,
        signingKey: signed && keys.signingKey,
      });
      const planned = await update({ ...reading, dryRun: true });
      const result = await update(reading);
      expect(result).toEqual({ ...planned, contentId, downloaded: site.sent, changed: true });
      expect(Math.abs(planned.downloaded - result.downloaded)).toBeLessThan(100);
      if (changed) expect([site.sent < bound(changed), result.reused > 1_500_000]).toEqual([true, true]);
      await expectInstalled(version(number), reading);
    }
    expect(await update(reading)).toMatchObject({ changed: false, downloaded: 56 });
    expect([site.requests.length, litterIn(folder)]).toEqual([1, []]);
  });

  test('takes up an archive that was copied by hand, and one from a path', async () => {
    await site.publish(version(1));
    copyFileSync(site.head, path);
    expect(await update()).toMatchObject({ changed: false });
    await site.publish(version(2), PARTS);
    expect((await pull(site.head, path)).downloaded).toBeLessThan(bound(4));
    await expectInstalled(version(2));
  });

  test('from a host without ranges fetches only the parts that it needs', async () => {
    site.bend = (serve) => serve({ range: '' });
    await install(version(1), PARTS);
    const { newParts } = await site.publish(version(2), { ...PARTS, update: true });
    await update();
    expect(new Set(site.requests.map(({ url }) => url.slice(1)))).toEqual(
      new Set(['game.jpak', ...newParts]),
    );
    await expectInstalled(version(2));
  });

  test.each([{}, { secret: KEY, ...PARTS }])(
    'uses a delta from the installed version: %j',
    async (options) => {
      await install(version(1), options);
      const files = version(1, { 'world.dat': inserted(version(1)['world.dat'], 99_999) });
      const { secret } = options;
      await site.publish(files, {
        ...options,
        deltaFrom: [site.url('game.jpak')],
        signingKey: keys.signingKey,
        release: 2,
      });
      await update({ secret, publicKey: keys.publicKey });
      expect(site.sent).toBeLessThan(bound(0));
      await expectInstalled(files, { secret, publicKey: keys.publicKey });
    },
  );

  test('installs a patch of deltas', async () => {
    const files = version(2, { 'world.dat': inserted(version(1)['world.dat'], 7) });
    const patch = join(site.folder, 'patch.jpak');
    await diff(new MemorySource(version(1)), new MemorySource(files), patch, { delta: true });
    await pull(patch, path);
    const vfs = new Vfs();
    vfs.mount(await openStorage(path));
    vfs.mount(await openStorage(await packed(new MemorySource(version(1)))));
    await expectGame(vfs, files).finally(() => vfs.close());
  });

  test('leaves a game that has the old version mounted playing', async () => {
    await install();
    const game = await openStorage(path);
    await install(version(60));
    await expectGame(game, version(1)).finally(() => game.close());
  });

  test('twice at once ends whole, and fetches once', async () => {
    await site.publish(version(1));
    const results = await Promise.all([update(), update()]);
    expect(results.map(({ changed }) => changed).sort()).toEqual([false, true]);
    await expectInstalled(version(1));
  });

  test('with dryRun writes nothing', async () => {
    await site.publish(version(1));
    expect((await update({ dryRun: true })).downloaded).toBeGreaterThan(1_500_000);
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe('pull repairs', () => {
  test.each([
    ['a file', () => spoil(path, 700_000), 1],
    ['the hashes', () => spoil(path, -12_000), 0],
    ['the index', () => spoil(path, -1000), 0],
    ['the header', () => spoil(path, 20), 0],
    ['an archive that is cut short', () => truncateSync(path, statSync(path).size - 50_000), 134],
  ])('%s, and fetches only what is damaged', async (_, damage, lost) => {
    await install();
    damage();
    expect(await update()).toMatchObject({ changed: true });
    expect(site.sent).toBeLessThan(bound(lost));
    await expectInstalled(version(1));
  });

  test('an archive that changes under it', async () => {
    await install();
    await site.publish(version(2));
    site.bend = (serve) => {
      if (site.requests.length === 5) spoil(path, 700_000);
      serve();
    };
    await update();
    await expectInstalled(version(2));
  });
});

describe('a pull that fails leaves the installed version whole', () => {
  beforeEach(() => install(version(1), { release: 5 }));
  afterEach(() => expectInstalled(version(1)));

  test('when the release is older, unless that is allowed', async () => {
    await site.publish(version(2), { release: 4, force: true });
    const message = expect.stringContaining('is release 5, and the new archive is the older release 4');
    expect(await failureOf(update)).toMatchObject({ code: 'ERR_VFS_CHANGED', message });
    await site.publish(version(1), { force: true });
    expect(await update({ allowOlder: true })).toMatchObject({ changed: true, release: undefined });
  });

  test('when it is not signed', async () => {
    await site.publish(version(2), { release: 6 });
    expect(await failureOf(() => update({ publicKey: keys.publicKey }))).toMatchObject({
      code: 'ERR_VFS_SIGNATURE',
    });
  });

  test('when a part is missing', async () => {
    const { parts } = await site.publish(version(50), { ...PARTS, release: 6 });
    const largest = parts.slice(3).sort((a, b) => site.files[b].length - site.files[a].length)[0];
    delete site.files[largest];
    expect((await failureOf(update)).message).toContain(largest);
  });

  test('when the server has a damaged file', async () => {
    await site.publish({ ...version(1), 'a.bin': noise(50_000, 9999) }, { release: 6 });
    site.files['game.jpak'][20_000] ^= 1;
    expect(await failureOf(update)).toMatchObject({
      code: 'ERR_VFS_CORRUPT',
      message: expect.stringContaining('"a.bin"'),
    });
  });

  test('when it is no .jpak', async () => {
    await site.publish(version(2), { format: 'zip', force: true });
    expect(await failureOf(update)).toMatchObject({ code: 'ERR_VFS_UNSUPPORTED' });
  });
});

describe('pull goes on where it stopped', () => {
  const files = version(1, { 'movie.bin': noise(12_000_000, 5) });
  beforeEach(async () => {
    await install();
    await site.publish(files);
  });

  async function expectResumed(most) {
    await expectInstalled(version(1));
    site.bend = undefined;
    jest.restoreAllMocks();
    await update();
    expect(site.sent).toBeLessThan(most);
    await expectInstalled(files);
    expect(litterIn(folder)).toEqual([]);
  }

  test('after the connection is cut', async () => {
    site.bend = (serve) => serve(site.sent > 5_000_000 ? { cutAfter: 1000 } : {});
    expect(await failureOf(update)).toMatchObject({ code: 'ERR_VFS_HTTP' });
    await expectResumed(7_100_000);
  });

  test('after it is cancelled', async () => {
    const stop = new AbortController();
    const onProgress = ({ loaded }) => loaded > 9_000_000 && stop.abort();
    expect(await failureOf(() => update({ signal: stop.signal, onProgress }))).toBe(stop.signal.reason);
    await expectResumed(3_100_000);
  });

  const FULL = Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });

  test('after the disk fills during the download', async () => {
    const { writeFile } = fs.promises;
    let room = 7_000_000;
    jest
      .spyOn(fs.promises, 'writeFile')
      .mockImplementation((name, bytes) =>
        (room -= bytes.length) < 0 ? Promise.reject(FULL) : writeFile(name, bytes),
      );
    expect(await failureOf(update)).toMatchObject({ code: 'ENOSPC' });
    await expectResumed(5_500_000);
  });

  test('after the disk fills while the archive is written', async () => {
    jest.spyOn(fs, 'write').mockImplementation((...args) => args.at(-1)(FULL));
    expect(await failureOf(update)).toMatchObject({ code: 'ENOSPC' });
    await expectResumed(30_000);
  });
});

test('pull never replaces a file of another kind', async () => {
  await site.publish(version(1));
  writeFileSync(path, 'My only save');
  expect(await failureOf(update)).toMatchObject({ code: 'EEXIST' });
  expect(readFileSync(path, 'utf8')).toBe('My only save');
});

test('a pull from a URL that is missing leaves nothing behind', async () => {
  path = join(folder, 'new/base.jpak');
  expect(await failureOf(update)).toMatchObject({ code: 'ENOENT' });
  expect(existsSync(join(folder, 'new'))).toBe(false);
});
