import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, checkForUpdate, generateSigningKeys } from '../../../index.js';
import { Player, deployRenamed, replaceSite } from '../../support/player.js';
import { FILE_SIZE, bound, expectGame, inserted, startSite, tile, version } from '../../support/releases.js';
import { KEY, expectBytes, failureOf, noise, tempFolder } from '../../support/trees.js';

const PARTS = { partSize: 200_000 };
const prefetchAll = (vfs) => vfs.prefetch('');
const plays = (files) => (vfs) => expectGame(vfs, files);
let site, player;

beforeEach(async () => {
  site = await startSite();
  player = new Player(site);
});

describe('an archive at a fixed URL', () => {
  test('has no update while the server has the same, which takes one request to tell', async () => {
    await site.publish(version(1));
    await player.visit(async (vfs) => {
      await vfs.prefetch('');
      site.reset();
      expect(await checkForUpdate(vfs)).toBeUndefined();
      expect([site.requests.length, site.sent]).toEqual([1, 56]);
    });
  });

  test.each([
    ['one file', {}],
    ['parts', PARTS],
    ['encrypted parts', { ...PARTS, secret: KEY }],
    ['an archive under a password', { secret: 'open sesame' }],
  ])('is downloaded while the game plays, and switched to by apply: %s', async (_, options) => {
    const reading = { secret: options.secret };
    const startsOffline = (number) =>
      player.offline(() => player.visit(plays(version(number)), undefined, reading));
    await site.publish(version(1), { ...options, release: 1 });
    const vfs = await player.open(undefined, reading);
    await vfs.prefetch('');
    const { contentId } = await replaceSite(site, version(2), { ...options, release: 2 });

    const update = await checkForUpdate(vfs);
    expect(update).toMatchObject({ release: 2, contentId });
    site.reset();
    await update.download();
    expect(site.sent).toBe(update.bytes);
    expect(update.bytes).toBeLessThan(4.5 * FILE_SIZE);
    await startsOffline(1);

    await player.offline(() => update.apply());
    await player.offline(() => expectGame(vfs, version(1)));
    await vfs.close();
    await startsOffline(2);
  });

  test('fetches what the player holds, and what is new beside it', async () => {
    const release = (seed, more?) => ({
      ...{ 'base/a': noise(50_000, seed), 'dlc/a': noise(60_000, seed), 'dlc/b': noise(70_000, 9) },
      ...more,
    });
    await site.publish(release(1), PARTS);
    await player.visit(async (vfs) => {
      await vfs.prefetch(['base', 'dlc/b']);
      const added = { 'base/new': noise(1000, 3), 'base/deep/new': noise(2000, 4), 'dlc/new': noise(80_000) };
      await site.publish(release(2, added), PARTS);
      const update = await checkForUpdate(vfs);
      expect(update.bytes).toBe(53_000);
      await update.apply();
    });
    await player.offline(() =>
      player.visit(async (vfs) => {
        expect(await vfs.downloadSize(['base', 'dlc/b'])).toBe(0);
        expect(await vfs.downloadSize('dlc')).toBeGreaterThan(140_000);
      }),
    );
  });

  test('takes in what was read between download and apply', async () => {
    await site.publish(version(1), PARTS);
    await player.visit(async (vfs) => {
      await site.publish(version(2), PARTS);
      const update = await checkForUpdate(vfs);
      expect(update.bytes).toBe(0);
      await update.download();
      await vfs.prefetch('');
      await update.apply();
    });
    await player.offline(() => player.visit(plays(version(2))));
  });

  test('fetches a delta in place of its file', async () => {
    const older = join(tempFolder(), '1.jpak');
    await site.publish(version(1));
    cpSync(site.head, older);
    const files = version(1, { 'world.dat': inserted(version(1)['world.dat'], 1234) });
    await player.visit(async (vfs) => {
      await vfs.prefetch('');
      await site.publish(files, { deltaFrom: [older] });
      site.reset();
      await (await checkForUpdate(vfs)).apply();
      expect(site.sent).toBeLessThan(bound(0));
    });
    await player.offline(() => player.visit(plays(files)));
  });

  test('can be paused, and goes on in the same visit or the next, with a bar that never falls', async () => {
    const release = (seed) => ({ big: noise(9_000_000, seed) });
    const steps = [];
    const pauseAt = async (update, share) => {
      const stop = new AbortController();
      const onProgress = (step) => steps.push(step) && step.loaded > share * step.total && stop.abort();
      expect(await failureOf(() => update.download({ signal: stop.signal, onProgress }))).toBe(
        stop.signal.reason,
      );
    };
    await site.publish(release(1));
    await player.visit(async (vfs) => {
      await vfs.prefetch('');
      await site.publish(release(2));
      const update = await checkForUpdate(vfs);
      await pauseAt(update, 0.2);
      await pauseAt(update, 0.5);
      expect(new Set(steps.map(({ phase, total }) => `${phase} ${total}`))).toEqual(
        new Set([`downloading ${update.bytes}`]),
      );
      expect(steps.map(({ loaded }) => loaded)).toEqual(
        steps.map(({ loaded }) => loaded).sort((a, b) => a - b),
      );
    });
    const vfs = await player.offline(() => player.open());
    await expectGame(vfs, release(1));
    const update = await checkForUpdate(vfs);
    expect(update.bytes).toBeLessThan(4_700_000);
    await update.apply({ onProgress: (step) => steps.push(step) });
    expect(steps.at(-1)).toEqual({ phase: 'downloading', loaded: update.bytes, total: update.bytes });
    await vfs.close();
    await player.offline(() => player.visit(plays(release(2))));
  });

  test('discard frees what was downloaded, and a later download starts again', async () => {
    await site.publish(version(1));
    await player.visit(async (vfs) => {
      await vfs.prefetch('');
      const before = player.storedBytes;
      await site.publish(version(30));
      const update = await checkForUpdate(vfs);
      await update.download();
      expect(player.storedBytes).toBeGreaterThan(before + 300_000);
      await update.discard();
      expect(player.storedBytes).toBe(before);
      await update.apply();
    });
    await player.offline(() => player.visit(plays(version(30))));
  });

  test('a running game keeps its release through several updates, whose leftovers go at the next start', async () => {
    const release = (seed) => ({ big: noise(900_000, seed), same: noise(600_000, 77) });
    await site.publish(release(1));
    await player.visit(async (vfs) => {
      await vfs.prefetch('');
      for (const seed of [2, 3, 4]) {
        await site.publish(release(seed));
        await (await checkForUpdate(vfs)).apply();
      }
      await player.offline(() => expectGame(vfs, release(1)));
    });
    await player.visit(plays(release(4)));
    expect(player.storedBytes).toBeLessThan(1_900_000);
  });

  test('an update that has been overtaken is not applied', async () => {
    await site.publish(version(1));
    await player.visit(async (vfs) => {
      await site.publish(version(2));
      const update = await checkForUpdate(vfs);
      await site.publish(version(3));
      await checkForUpdate(vfs);
      expect(await failureOf(() => update.apply())).toMatchObject({ code: 'ERR_VFS_CHANGED' });
    });
  });

  test('an update that does not fit beside the open release says so first', async () => {
    player.maxBytes = 1_500_000;
    await site.publish({ big: noise(1_000_000, 1) });
    await player.visit(async (vfs) => {
      await vfs.prefetch('');
      await site.publish({ big: noise(1_000_000, 2) });
      const update = await checkForUpdate(vfs);
      site.reset();
      expect(await failureOf(() => update.download())).toMatchObject({ code: 'ENOSPC' });
      expect(site.sent).toBe(0);
    });
    await player.offline(() => player.visit(plays({ big: noise(1_000_000, 1) })));
  });

  test.each([
    ['is down', (_, request) => request.destroy(), 'ERR_VFS_HTTP'],
    ['lacks the archive', (serve, request, response) => response.writeHead(404).end(), 'ENOENT'],
  ])('a check fails while the host %s, and costs nothing', async (_, bend, code) => {
    await site.publish(version(1));
    await player.visit(async (vfs) => {
      await vfs.prefetch('');
      site.bend = bend;
      expect(await failureOf(() => checkForUpdate(vfs))).toMatchObject({ code });
    });
    await player.offline(() => player.visit(plays(version(1))));
  });

  test.each([
    ['an older number', { release: 1, id: 'game' }, 'older than release 2'],
    ['another id', { release: 3, id: 'language pack' }, 'the id "game"'],
  ])('a signed release with %s is neither offered nor opened', async (_, options, reason) => {
    const { signingKey, publicKey } = await generateSigningKeys();
    await site.publish(version(1), { signingKey, release: 2, id: 'game' });
    const vfs = await player.open(undefined, { publicKey });
    await vfs.prefetch('');
    await site.publish(version(2), { signingKey, force: true, ...options });
    const message = expect.stringContaining(reason);
    expect(await failureOf(() => checkForUpdate(vfs))).toMatchObject({ code: 'ERR_VFS_CHANGED', message });
    await vfs.close();
    await player.visit(plays(version(1)), undefined, { publicKey });
    expect(player.warnings).toEqual([message]);
  });

  test('needs a cache, while local files simply have no update', async () => {
    await site.publish(version(1));
    const failure = await failureOf(() => player.visit(checkForUpdate, undefined, { cache: undefined }));
    expect(failure).toMatchObject({ code: 'EINVAL', message: expect.stringContaining('"cache"') });
    expect(await checkForUpdate(new MemorySource())).toBeUndefined();
  });
});

describe('a game whose releases have new URLs', () => {
  test('starts offline on either release once the new one is downloaded, with no request', async () => {
    const first = await deployRenamed(site, { game: version(1) });
    await player.visit(prefetchAll, ...first);
    expect(await player.visit(checkForUpdate, ...first)).toBeUndefined();
    const second = await deployRenamed(site, { game: version(2) });
    site.reset();
    await player.visit(async (vfs) => (await checkForUpdate(vfs)).download(), ...first);
    expect(site.sent).toBeLessThan(bound(4));
    site.reset();
    await player.visit(plays(version(1)), ...first);
    await player.visit(plays(version(2)), ...second);
    await player.visit(plays(version(1)), ...first);
    expect([site.requests.length, player.warnings]).toEqual([0, []]);
  });

  test('brings a new layer for a player who holds everything', async () => {
    const first = await deployRenamed(site, { game: version(1) });
    await player.visit(prefetchAll, ...first);
    const extra = { [tile(1)]: noise(20_000, 5), 'extra.bin': noise(30_000, 6) };
    const second = await deployRenamed(site, { extra, game: version(1) });
    await player.visit(async (vfs) => (await checkForUpdate(vfs)).download(), ...first);
    await player.offline(() => player.visit(plays(version(1, extra)), ...second));
  });

  test('a file under a patch does not keep its new neighbours from coming', async () => {
    const patch = { 'a/1': noise(20_000, 1) };
    const game = { 'a/1': noise(20_000, 2), 'a/2': noise(20_000, 3) };
    const first = await deployRenamed(site, { patch, game });
    await player.visit(prefetchAll, ...first);
    const second = await deployRenamed(site, { patch, game: { ...game, 'a/3': noise(20_000, 4) } });
    await player.visit(async (vfs) => (await checkForUpdate(vfs)).download(), ...first);
    await player.offline(() =>
      player.visit(async (vfs) => expectBytes(await vfs.readFile('a/3'), noise(20_000, 4)), ...second),
    );
  });

  test.each([true, false])(
    "offers a release of new scripts alone, and runs the feed's steps; cache: %s",
    async (hasCache) => {
      const [names, { feed }] = await deployRenamed(site, { game: version(1) });
      const calls = [];
      feed.latest = async () => ({
        archives: names.map(site.url),
        download: async () => void calls.push('download'),
        apply: () => void calls.push('apply'),
      });
      const update = await player.visit(checkForUpdate, names, {
        feed,
        ...(!hasCache && { cache: undefined }),
      });
      expect(update.bytes).toBe(0);
      await update.apply();
      expect(calls).toEqual(['download', 'apply']);
    },
  );

  test('keeps two releases, however many there have been', async () => {
    for (let seed = 1; seed <= 8; seed++) {
      const page = await deployRenamed(site, {
        game: { big: noise(500_000, seed), same: noise(500_000, 99) },
      });
      await player.visit(prefetchAll, ...page);
    }
    expect(player.storedBytes).toBeLessThan(1_600_000);
  });
});
