// Random deploys, checks, pauses, evictions and reloads, against a model of what the player must be able to read offline.
import { checkForUpdate } from '../../../index.js';
import { Player, deployRenamed, replaceSite } from '../../support/player.js';
import { startSite } from '../../support/releases.js';
import { KEY, expectBytes, noise } from '../../support/trees.js';

const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1);
const SEEDS = Array.from({ length: 2 * Number(process.env.FUZZ_RUNS ?? 1) }, (_, at) => FIRST_SEED + at);
const FOLDERS = ['base', 'dlc', 'music'];
const PARTS = { partSize: 150_000 };

function dice(seed) {
  let state = seed * 7919;
  const below = (bound) => (state = (state * 48_271) % 0x7fffffff) % bound;
  return { below, pick: (items) => items[below(items.length)] };
}

const fixed = (options) => async (site, files) => {
  await replaceSite(site, files, options);
  return [['game.jpak'], { secret: options.secret }];
};
const SITES = {
  'one file': fixed({}),
  'encrypted parts': fixed({ ...PARTS, secret: KEY }),
  'new URLs': (site, game) => deployRenamed(site, { game }, PARTS),
};

async function play(kind, seed, log) {
  const { below, pick } = dice(seed);
  const site = await startSite();
  const player = new Player(site);
  const isRenamed = kind === 'new URLs';
  let contents = 0;
  const newFile = () => noise(1 + below(below(5) === 0 ? 200_000 : 9000), ++contents);
  const pathsIn = ({ files }, folder) => Object.keys(files).filter((path) => path.startsWith(folder));
  /** `held` are the files that the player is sure to have of a release. */
  const publish = async (files) => ({ files, page: await SITES[kind](site, files), held: new Set<string>() });

  let live = await publish(
    Object.fromEntries(
      FOLDERS.flatMap((folder) => [1, 2, 3, 4, 5, 6].map((at) => [`${folder}/${at}`, newFile()])),
    ),
  );
  let [running, startsOffline] = [live, live];
  let vfs = await player.open(...live.page);
  let found;

  const expectHeld = async (source, { files, held }) => {
    expect(source.getFiles('', { recurse: true }).sort()).toEqual(Object.keys(files).sort());
    for (const path of held) expectBytes(await source.readFile(path), files[path]);
  };
  const isServed = (path) => Object.values(live.files).includes(running.files[path]);
  const carryOver = () => {
    const holdsAll = (folder) => pathsIn(running, folder).every((path) => running.held.has(path));
    for (const path of Object.keys(live.files))
      if (path in running.files ? running.held.has(path) : holdsAll(path.split('/')[0])) live.held.add(path);
  };
  const reload = async (release) => {
    await vfs.close();
    [vfs, running, found] = [await player.open(...release.page), release, undefined];
  };

  const steps = {
    async deploy() {
      const files = { ...live.files };
      for (let edits = 1 + below(4); edits > 0; edits--) files[pick(Object.keys(files))] = newFile();
      const [old, folder] = [pick(Object.keys(files)), pick(FOLDERS)];
      files[`${folder}/new-${++contents}`] = below(2) ? newFile() : files[old];
      if (below(2) && old.includes('new')) delete files[old];
      [live, found] = [await publish(files), undefined];
    },
    async read() {
      const path = pick(Object.keys(running.files));
      const bytes = await vfs.readFile(path).catch((error) => {
        if (isServed(path) || running.held.has(path) || error.code !== 'ERR_VFS_CHANGED') throw error;
      });
      if (!bytes) return;
      expectBytes(bytes, running.files[path]);
      await vfs.prefetch(path);
      running.held.add(path);
    },
    async prefetch() {
      const paths = pathsIn(running, pick(['', ...FOLDERS])).filter(isServed);
      await vfs.prefetch(paths);
      for (const path of paths) running.held.add(path);
    },
    async evict() {
      const paths = pathsIn(running, pick(FOLDERS)).filter(() => below(2));
      await vfs.evict(paths);
      const gone = paths.map((path) => running.files[path]);
      for (const { files, held } of [running, startsOffline, live])
        for (const path of held) if (gone.includes(files[path])) held.delete(path);
    },
    async check() {
      found = await checkForUpdate(vfs);
      expect(found !== undefined).toBe(running !== live);
    },
    async pause() {
      const stop = new AbortController();
      const onProgress = ({ loaded }) => loaded > 0 && stop.abort();
      await found
        ?.download({ signal: stop.signal, onProgress })
        .catch((error) => expect(error).toBe(stop.signal.reason));
    },
    async download() {
      if (!found) await steps.check();
      if (!found) return;
      await found.download();
      carryOver();
      if (isRenamed && below(2)) startsOffline = live;
    },
    async apply() {
      if (!found) await steps.check();
      if (!found) return;
      await found.apply();
      carryOver();
      startsOffline = live;
    },
    async discard() {
      if (!found || startsOffline === live) return;
      await found.discard();
      live.held.clear();
    },
    async reload() {
      await reload(live);
      startsOffline = live;
    },
    async 'reload offline'() {
      await player.offline(() => reload(startsOffline));
    },
  };

  try {
    for (let step = 0; step < 40; step++) {
      log.push(pick([...Object.keys(steps), 'deploy', 'prefetch']));
      await steps[log.at(-1)]();
      await player.offline(() => expectHeld(vfs, running));
    }
    await steps['reload offline']();
    await player.offline(() => expectHeld(vfs, running));
  } finally {
    await vfs.close();
  }
  expect(player.warnings.filter((warning) => !warning.includes('unchecked'))).toEqual([]);
}

describe.each(Object.keys(SITES))('a site of %s', (kind) => {
  test.each(SEEDS)(
    'always leaves the player one whole release, with seed %i',
    async (seed) => {
      const log = [];
      await play(kind, seed, log).catch((cause) => {
        throw new Error(`After ${log.join(', ')}: ${cause.message}`, { cause });
      });
    },
    60_000,
  );
});
