import fs, { readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkForUpdate, generateSigningKeys, openStorage, rollBack } from '../../../index.js';
import { expectGame, filesIn, litterIn } from '../../support/releases.js';
import { KEY, failureOf, noise } from '../../support/trees.js';
import { PARTS, diskUse, game, startPlayer } from './player.js';

afterEach(() => jest.restoreAllMocks());

const partsIn = (folder) => readdirSync(folder).filter((name) => name.endsWith('.bin'));

/** Counts the bytes that go to the disk. */
function countWrites() {
  const { write } = fs;
  const count = { bytes: 0 };
  jest.spyOn(fs, 'write').mockImplementation((...args) => ((count.bytes += args[3]), write(...args)));
  jest.spyOn(fs.promises, 'copyFile').mockRejectedValue(new Error('Nothing may be copied'));
  return count;
}

describe.each([
  ['one file', {}],
  ['parts', PARTS],
  ['encrypted parts', { ...PARTS, secret: KEY }],
])('a release in %s', (_, packing) => {
  let player;
  beforeEach(async () => {
    player = await startPlayer(packing, { secret: packing.secret });
    await player.publish(1);
    await (await player.check()).apply();
  });

  test('is checked with one request, downloaded beside the one in use, and applied with no network', async () => {
    const { site, folder } = player;
    expect([await player.check(), site.requests.length]).toEqual([undefined, 1]);
    const { contentId } = await player.publish(2);
    const before = filesIn(folder);
    const update = await player.check();
    expect([update, filesIn(folder)]).toMatchObject([{ release: 2, contentId }, before]);
    expect(Object.keys(filesIn(folder))).toEqual(Object.keys(before));
    site.reset();
    await update.download();
    expect([site.sent, update.bytes <= 10_100]).toEqual([update.bytes, true]);
    await player.has(game(1));

    expect([await player.check(), site.requests.length]).toMatchObject([{ release: 2, bytes: 0 }, 1]);
    await site.close();
    const writes = countWrites();
    await update.apply();
    await update.apply();
    await player.has(game(2));
    await rollBack(player.path);
    expect(writes.bytes).toBeLessThan(5000);
    await player.has(game(1));
    expect(litterIn(folder)).toEqual([]);
  });

  test('that was rolled back is not offered again, and the next one builds on it', async () => {
    const big = { 'new.bin': noise(100_000, 7) };
    await player.publish(2, big);
    await player.pull();
    await rollBack(player.path);
    expect([await player.check(), player.site.requests.length]).toEqual([undefined, 1]);
    await player.publish(2, big, { partSize: 90_000 });
    expect(await player.check()).toBeUndefined();
    expect(await player.pull()).toMatchObject({ changed: false, release: 1 });
    expect(await failureOf(() => rollBack(player.path))).toMatchObject({ code: 'ENOENT' });
    expect(await player.check({ force: true })).toMatchObject({ release: 2, bytes: 0 });

    await player.publish(3, big);
    const update = await player.check();
    expect(update.bytes).toBeLessThan(10_100);
    await update.apply();
    await player.has(game(3, big));
    await rollBack(player.path);
    await player.has(game(1));
  });

  test('leaves nothing behind when it is discarded', async () => {
    const before = Object.keys(filesIn(player.folder));
    await player.publish(2);
    const update = await player.check();
    await update.download();
    await update.discard();
    expect(Object.keys(filesIn(player.folder))).toEqual(before);
    await update.apply();
    await player.has(game(2));
  });

  test('is fetched once by two launchers at the same time', async () => {
    await player.publish(2);
    const updates = [await player.check(), await player.check()];
    player.site.reset();
    await Promise.all(updates.map((update) => update.apply()));
    expect(player.site.sent).toBe(updates[0].bytes);
    await player.has(game(2));
    await rollBack(player.path);
    await player.has(game(1));
  });
});

test('a download for a release that is then rolled back does not bring that release back', async () => {
  const player = await startPlayer(PARTS);
  for (const release of [1, 2]) await player.publish(release).then(() => player.pull());
  await (await player.check({ exclude: 'dlc' })).download();
  await rollBack(player.path);
  expect(await player.check({ exclude: 'dlc' })).toBeUndefined();
  expect(await player.pull({ exclude: 'dlc' })).toMatchObject({ release: 1, changed: false });
});

test('a one-file fix writes that file and the index, and the two releases share the rest', async () => {
  const player = await startPlayer(PARTS);
  await player.publish(1);
  await player.pull();
  const before = diskUse(player.folder);
  await player.publish(2);
  const writes = countWrites();
  await (await player.check()).apply();
  expect([writes.bytes < 15_000, diskUse(player.folder) - before < 15_000]).toEqual([true, true]);
});

test('a game plays on through a hundred updates, and the disk in use stays bounded', async () => {
  const player = await startPlayer({ partSize: 20_000 });
  await player.publish(0);
  await player.pull();
  const size = diskUse(player.folder);
  const running = await openStorage(player.path);
  const more = {};
  for (let release = 1; release <= 100; release++) {
    more[`tiles/${(release * 7) % 20}.bin`] = noise(5000, 1000 + release);
    more['main.bin'] = noise(release % 10 === 0 ? 10_000 : 100, release);
    await player.publish(release, more);
    await (await player.check()).apply();
    expect([diskUse(player.folder) < 1.35 * size, partsIn(player.folder).length < 50]).toEqual([true, true]);
  }
  await player.has(game(100, more));
  await expectGame(running, game(0)).finally(() => running.close());
});

test('from a host without ranges, a check fetches the head once', async () => {
  const player = await startPlayer({ ...PARTS, update: true });
  const { site } = player;
  site.bend = (serve) => serve({ range: '' });
  await player.publish(1);
  await player.pull();
  expect([await player.check(), site.requests.length]).toEqual([undefined, 1]);
  const { newParts } = await player.publish(2);
  await (await player.check()).apply();
  expect(site.requests.map(({ url }) => url.slice(1))).toEqual(['game.jpak', ...newParts]);
  await player.has(game(2));
});

describe('an update stays the release that was found', () => {
  test('when the host has a later one, and still has its parts', async () => {
    const player = await startPlayer(PARTS);
    await player.publish(1);
    const update = await player.check();
    await player.publish(2);
    await update.apply();
    await player.has(game(1));
  });

  test.each(['url', 'path'])('or fails, when the %s no longer has it', async (kind) => {
    const { site, path, publish } = await startPlayer();
    await publish(1);
    const update = await checkForUpdate(kind === 'url' ? site.url('game.jpak') : site.head, path);
    await publish(2);
    expect(await failureOf(update.apply)).toMatchObject({ code: 'ERR_VFS_CHANGED' });
  });

  test('and never replaces a later one that another launcher has installed', async () => {
    const player = await startPlayer(PARTS);
    await player.publish(1);
    const stale = await player.check();
    await stale.download();
    await player.publish(2);
    await player.pull();
    expect(await failureOf(stale.apply)).toMatchObject({ code: 'ERR_VFS_CHANGED' });
    await player.has(game(2));
  });
});

test('a check refuses another signer, and so does an apply of what waits on the disk', async () => {
  const [ours, theirs] = [await generateSigningKeys(), await generateSigningKeys()];
  const player = await startPlayer(PARTS);
  await player.publish(1, {}, { signingKey: ours.signingKey });
  await player.pull();
  await player.publish(2, {}, { signingKey: theirs.signingKey, force: true });
  expect(await failureOf(player.check)).toMatchObject({ code: 'ERR_VFS_SIGNATURE' });
  await (await player.check({ force: true })).download();
  for (const call of [player.check, player.pull, () => player.check({ publicKey: ours.publicKey })])
    expect(await failureOf(call)).toMatchObject({ code: 'ERR_VFS_SIGNATURE' });
  await player.has(game(1));
});

describe('a paused download', () => {
  const movie = {
    'movie.bin': noise(9_000_000, 5),
    ...Object.fromEntries([1, 2, 3].map((at) => [`${at}.ogg`, noise(2_500_000, at + 50)])),
  };
  let player;
  beforeEach(async () => {
    player = await startPlayer({ partSize: 3_000_000 });
    await player.publish(1);
    await player.pull();
    await player.publish(2, movie);
  });

  async function pauseAt(phase, share, reports = []) {
    const stop = new AbortController();
    const onProgress = (progress) => {
      reports.push(progress);
      if (progress.phase === phase && progress.loaded >= share * progress.total) stop.abort();
    };
    const update = await player.check();
    expect(await failureOf(() => update.download({ signal: stop.signal, onProgress }))).toBe(
      stop.signal.reason,
    );
    return update;
  }

  test('goes on with a bar that never falls, and a check or a dry run says what is left', async () => {
    const reports = [];
    const { bytes } = await pauseAt('downloading', 0.5, reports);
    const left = (await player.check()).bytes;
    expect([left < bytes * 0.51, (await player.pull({ dryRun: true })).downloaded - left < 10_000]).toEqual([
      true,
      true,
    ]);
    await pauseAt('installing', 0.5, reports);
    await (await player.check()).apply({ onProgress: (progress) => reports.push(progress) });
    for (const phase of ['downloading', 'installing']) {
      const own = reports.filter((report) => report.phase === phase);
      const loaded = own.map((report) => report.loaded);
      expect(loaded).toEqual([...loaded].sort((a, b) => a - b));
      expect([loaded[0], new Set(own.map(({ total }) => total))]).toEqual([0, new Set([loaded.at(-1)])]);
    }
    expect(reports[0]).toEqual({ phase: 'downloading', loaded: 0, total: bytes });
    await player.has(game(2, movie));
    expect(litterIn(player.folder)).toEqual([]);
  });

  test('serves the next release with its whole files', async () => {
    const { bytes } = await pauseAt('downloading', 0.99);
    await player.publish(3, movie);
    const update = await player.check();
    expect(update.bytes).toBeLessThan(bytes * 0.6);
    await update.apply();
    await player.has(game(3, movie));
    expect(litterIn(player.folder)).toEqual([]);
  });

  test('is deleted by discard', async () => {
    await (await pauseAt('downloading', 0.5)).discard();
    expect(litterIn(player.folder)).toEqual([]);
  });
});

describe('damage', () => {
  let player;
  beforeEach(async () => {
    player = await startPlayer(PARTS);
    await player.publish(1);
    await player.pull();
  });
  const largestPart = () =>
    partsIn(player.folder)
      .map((name) => join(player.folder, name))
      .sort((a, b) => statSync(b).size - statSync(a).size)[0];
  const spoil = (path, at) => writeFileSync(path, readFileSync(path).fill(0x55, at, at + 20));

  test('that shows without reading, as a missing part does, is offered as an update', async () => {
    rmSync(largestPart());
    const update = await player.check();
    expect([update.release, update.bytes > 195_000, update.bytes < 205_000]).toEqual([1, true, true]);
    await update.apply();
    await player.has(game(1));
  });

  test.each([
    ['a part', () => spoil(largestPart(), 1000), 210_000],
    ['the head', () => spoil(player.path, 300), 10_000],
    ['all of the head', () => writeFileSync(player.path, ''), 10_000],
  ])('to %s is repaired by pull, which fetches only that', async (_, damage, most) => {
    damage();
    expect(await player.pull({ onWarning() {} })).toMatchObject({ changed: true });
    expect(player.site.sent).toBeLessThan(most);
    await player.has(game(1));
    expect(await failureOf(() => rollBack(player.path))).toMatchObject({ code: 'ENOENT' });
  });

  test('to a file that an update copies has that file fetched', async () => {
    spoil(largestPart(), 1000);
    await player.publish(2, {}, { partSize: undefined });
    await (await player.check()).apply();
    await player.has(game(2));
  });

  test('to the earlier release stops a rollback, and to the one in use does not', async () => {
    await player.publish(2, { 'dlc/world.dat': noise(100, 3) });
    await player.pull();
    const [part, bytes] = [largestPart(), readFileSync(largestPart())];
    rmSync(part);
    expect(await failureOf(() => rollBack(player.path))).toMatchObject({ code: 'ERR_VFS_CORRUPT' });
    writeFileSync(part, bytes);
    writeFileSync(player.path, '');
    await rollBack(player.path);
    await player.has(game(1));
  });

  test('after a rollback is an error that says how to go on', async () => {
    await player.publish(2);
    await player.pull();
    await rollBack(player.path);
    spoil(largestPart(), 1000);
    expect((await failureOf(player.pull)).message).toMatch(/damaged.*"force"/);
    await player.pull({ force: true });
    await player.has(game(2));
  });
});
