import fs, { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkForUpdate, openStorage, pull, rollBack } from '../../../index.js';
import { lockFolderOf } from '../../../io/disk/process-lock.js';
import { temporaryPathIn } from '../../../io/disk/temporary-files.js';
import { disk } from '../../../lib/platform/node/disk.js';
import { expectGame, filesIn, litterIn } from '../../support/releases.js';
import { failureOf } from '../../support/trees.js';
import { PARTS, asIfKilled, diskUse, expectInstalled, game, only, startPlayer, stepping } from './player.js';

afterEach(() => jest.restoreAllMocks());

const systemError = (code) => Object.assign(new Error(code), { code });

async function releaseAt(path) {
  await using source = await openStorage(path);
  await expectGame(source, game(source.info.release));
  return source.info.release;
}

/** Has release 2 in use and 1 before it, and 3 on the host. */
async function veteran(packing) {
  const player = await startPlayer(packing);
  for (const release of [1, 2]) await player.publish(release).then(() => player.pull());
  await player.publish(3);
  return player;
}

describe.each([
  ['one file', {}],
  ['parts', PARTS],
])('an install in %s', (_, packing) => {
  let player, url;
  beforeEach(async () => {
    player = await veteran(packing);
    url = player.site.url('game.jpak');
  });

  /** The install as a kill at each step of the job leaves it. */
  async function killedAtEachStep(job) {
    const folders = [];
    await stepping(job, () => folders.push(asIfKilled(player.folder)));
    expect(folders.length).toBeGreaterThan(3);
    return folders.map((folder) => ({ folder, path: join(folder, 'base.jpak') }));
  }

  test('survives a kill at each step of a download and an apply, and can go back or on from there', async () => {
    const update = await player.check();
    const seen = new Set();
    for (const { folder, path } of await killedAtEachStep(() => update.download().then(update.apply))) {
      const release = await releaseAt(path);
      seen.add(release);
      const twin = join(asIfKilled(folder), 'base.jpak');
      await rollBack(twin);
      expect(await releaseAt(twin)).toBe(release - 1);
      await pull(url, path);
      expect([await releaseAt(path), litterIn(folder)]).toEqual([3, []]);
      expect(diskUse(folder)).toBeLessThan(diskUse(player.folder) + 100);
    }
    expect(seen).toEqual(new Set([2, 3]));
  });

  test('survives a kill at each step of a rollback', async () => {
    await player.pull();
    for (const { path } of await killedAtEachStep(() => rollBack(player.path))) {
      if ((await releaseAt(path)) === 3) await rollBack(path);
      expect([await releaseAt(path), await checkForUpdate(url, path)]).toEqual([2, undefined]);
    }
  });

  test('survives a kill at each step of another choice', async () => {
    await player.pull();
    for (const { path } of await killedAtEachStep(() => player.pull({ exclude: 'dlc' }))) {
      await pull(url, path, { exclude: 'dlc' });
      await expectInstalled(path, only(game(3), /^(?!dlc)/));
      await rollBack(path);
      await expectInstalled(path, only(game(2), /^(?!dlc)/));
    }
  });

  test('survives a disk that fills at each write', async () => {
    const { write } = fs;
    for (let allowed = 0; (await releaseAt(player.path)) === 2; allowed++) {
      let left = allowed;
      const spy = jest
        .spyOn(fs, 'write')
        .mockImplementation((...args) => (left-- > 0 ? write(...args) : args.at(-1)(systemError('ENOSPC'))));
      const failure = await player.pull().then(
        () => undefined,
        (error) => error,
      );
      spy.mockRestore();
      expect(failure?.code).toBe((await releaseAt(player.path)) === 2 ? 'ENOSPC' : undefined);
    }
    expect(litterIn(player.folder)).toEqual([]);
    await rollBack(player.path);
    await player.has(game(2));
  });

  test('can be rolled back on a disk without links', async () => {
    jest.spyOn(fs.promises, 'link').mockRejectedValue(systemError('EPERM'));
    await player.pull();
    await rollBack(player.path);
    expect([await releaseAt(player.path), await player.check()]).toEqual([2, undefined]);
  });
});

test('a disk without room says so before anything is fetched or written', async () => {
  const player = await veteran({});
  const before = filesIn(player.folder);
  const update = await player.check();
  player.site.reset();
  jest.spyOn(fs, 'statfsSync').mockReturnValue({ blocks: 1000, bavail: 100, bsize: 1000 });
  const message = expect.stringMatching(/needs 0\.5 MB .* 0\.1 MB are free/);
  expect(await failureOf(update.download)).toMatchObject({ code: 'ENOSPC', message });
  expect([player.site.requests, Object.keys(filesIn(player.folder))]).toEqual([[], Object.keys(before)]);
});

test('on Windows, an apply waits for a scanner that holds the head', async () => {
  const player = await veteran(PARTS);
  const update = await player.check();
  await update.download();
  // Longer than any other write waits.
  const until = Date.now() + 4000;
  const isHeld = (...paths) => paths.includes(player.path) && Date.now() < until;
  const { rename, renameSync } = fs;
  jest.replaceProperty(disk, 'isWindows', true);
  jest
    .spyOn(fs, 'rename')
    .mockImplementation((from, to, done) =>
      isHeld(from, to) ? done(systemError('EPERM')) : rename(from, to, done),
    );
  jest.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (isHeld(from, to)) throw systemError('EPERM');
    renameSync(from, to);
  });
  await update.apply();
  await player.has(game(3));
});

test('a pull says what it waits for, when the id of a killed process is in use again', async () => {
  const player = await veteran(PARTS);
  mkdirSync(lockFolderOf(player.path));
  writeFileSync(temporaryPathIn(lockFolderOf(player.path)), '');
  const stop = new AbortController();
  const failure = await failureOf(() =>
    player.pull({ signal: stop.signal, onWarning: (warning) => stop.abort(warning) }),
  );
  expect(failure.message).toMatch(/^Waiting for another update of ".*base.jpak"/);
});
