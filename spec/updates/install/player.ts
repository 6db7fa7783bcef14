// A small game's releases, and a player who installs them.
import fs, { cpSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { checkForUpdate, openStorage, pull, verify } from '../../../index.js';
import { expectGame, startSite } from '../../support/releases.js';
import { noise, prose, tempFolder } from '../../support/trees.js';

export const PARTS = { partSize: 60_000 };

const UNCHANGING = {
  'story.txt': prose(150_000),
  'empty.txt': new Uint8Array(),
  'dlc/world.dat': noise(200_000, 1),
  'locale/de/lines.txt': prose(9000),
  'locale/fr/lines.txt': prose(8000),
  ...Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`tiles/${at}.bin`, noise(5000, 10 + at)])),
};

/** Each release changes one file of 10 kB. */
export const game = (release, more = {}) => ({
  ...UNCHANGING,
  'main.bin': noise(10_000, 100 + release),
  ...more,
});

export const only = (files, pattern) =>
  Object.fromEntries(Object.entries(files).filter(([path]) => pattern.test(path)));

/** The bytes that a folder takes. A file with two names counts once. */
export function diskUse(folder) {
  const all = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
  const sizes = new Map(all.filter((stats) => stats.isFile()).map(({ ino, size }) => [ino, size]));
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}

export async function expectInstalled(path, files, options = {}) {
  const source = await openStorage(path, options);
  await expectGame(source, files).finally(() => source.close());
  expect((await verify(path, options)).problems).toEqual([]);
}

/** `packing` and `reading` are the options of every pack, and of every call of the player's. */
export async function startPlayer(packing = {}, reading = {}) {
  const site = await startSite();
  const folder = tempFolder();
  const path = join(folder, 'base.jpak');
  const calling = (call) => (options) => {
    site.reset();
    return call(site.url('game.jpak'), path, { retries: 0, ...reading, ...options });
  };
  return {
    site,
    folder,
    path,
    publish: (release, more, options) =>
      site.publish(game(release, more), { ...packing, release, ...options }),
    pull: calling(pull),
    check: calling(checkForUpdate),
    has: (files) => expectInstalled(path, files, reading),
  };
}

const CHANGES = [
  [fs, ['rename', 'unlink', 'rmdirSync']],
  [fs.promises, ['link', 'unlink', 'rm', 'writeFile']],
];

/** Calls `onStep` before each change that the job makes to a name on the disk. */
export async function stepping(job, onStep) {
  let isInside = false;
  const spies = CHANGES.flatMap(([owner, names]) =>
    names.map((name) => {
      const real = owner[name];
      return jest.spyOn(owner, name).mockImplementation((...args) => {
        if (!isInside) {
          isInside = true;
          onStep();
          isInside = false;
        }
        return real(...args);
      });
    }),
  );
  await job().finally(() => spies.forEach((spy) => spy.mockRestore()));
}

/** A copy of the folder as a kill would leave it now. Its temporary files and its lock are those of a dead process. */
export function asIfKilled(folder) {
  const copy = tempFolder();
  // A write that is under way on another thread may take a name away.
  for (let isCopied = false; !isCopied;) {
    try {
      cpSync(folder, copy, { recursive: true });
      isCopied = true;
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
      rmSync(copy, { recursive: true, force: true });
    }
  }
  for (const name of readdirSync(copy, { recursive: true }).filter((one) => one.endsWith('.jade-tmp')))
    renameSync(join(copy, name), join(copy, name.replace(/\w{6}(?=\w{6}\.jade-tmp$)/, '7fffff')));
  return copy;
}
