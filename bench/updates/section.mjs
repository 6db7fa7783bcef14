// What a returning player downloads, and what signing costs.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { diff, generateSigningKeys, openStorage, pack } from '../../dist/esm/index.js';
import {
  KEY,
  benchFile,
  figure,
  filesIn,
  interleave,
  printTable,
  printTargets,
  runJson,
  shuffled,
} from '../measure.mjs';
import { desktopTargets } from './desktop.mjs';
import { edited } from './edited.mjs';
import { startHost } from './host.mjs';
import { insertingAt, largeTargets, writeNoise } from './large.mjs';
import { benchPair } from './pairs.mjs';
import { returningPlayers } from './players.mjs';
import { publishingTargets } from './publishing.mjs';

async function benchReturning(job, { signingKey, publicKey }) {
  const { folder, site, host } = job;
  const files = shuffled(filesIn(folder));
  const percent = (count) => files.slice(0, Math.round((count * files.length) / 100));
  const CASES = {
    '1% of the files changed, packed with `update`': { options: { update: true } },
    'The same, packed with no earlier output': {},
    'The same, in a renamed folder': { mountAt: 'renamed' },
    'The same, at a new URL': { name: 'other.jpak' },
    'The same, encrypted': { options: { secret: KEY } },
    'The same, signed and in parts': { options: { signingKey, partSize: 2 ** 23 }, reading: { publicKey } },
    'Six versions later, each with another 1%': { changed: percent(6) },
    'Nothing changed': { changed: [] },
  };
  const rows = [];
  const targets = [];
  for (const [
    title,
    { changed = percent(1), mountAt, name = 'game.jpak', options, reading },
  ] of Object.entries(CASES)) {
    await pack(folder, join(site, 'game.jpak'), { ...options, release: 1, force: true });
    const publish = async () => (
      await pack(edited(folder, changed, mountAt), join(site, name), { ...options, release: 2 }),
      host.url(name)
    );
    const players = await returningPlayers(job, host.url('game.jpak'), publish, {
      secret: options?.secret,
      ...reading,
    });
    const source = await openStorage(join(site, name), { secret: options?.secret });
    const details = await Promise.all(changed.map((path) => source.details(`${mountAt ?? ''}/${path}`)));
    await source.close();
    const [loose, stored] = ['size', 'storedSize'].map((field) =>
      details.reduce((sum, one) => sum + one[field], 0),
    );
    const bound = changed.length > 0 ? 1.1 * stored + 60 * files.length + 20_000 : 2000;
    const cells = Object.values(players).flatMap(({ bytes, requests, time }) => [
      bytes / 1000,
      requests,
      time / 1000,
    ]);
    rows.push([title, ...[loose / 1000, stored / 1000, ...cells].map(figure)]);
    targets.push([
      title,
      Math.max(players.cache.bytes, players.pull.bytes) / 1000,
      'at most',
      Math.round(bound / 1000),
      'kB',
    ]);
  }
  const columns = ['Cache', '`pull`'].flatMap((name) => [`${name}, kB`, 'Requests', 'Seconds']);
  printTable(
    'A returning player who reads everything',
    ['Update', 'Changed, loose kB', 'Stored kB', ...columns],
    rows,
  );
  return targets;
}

async function deltaTargets({ scratch }) {
  const older = writeNoise(join(scratch, 'before'), 'a', 26);
  const newer = writeNoise(join(scratch, 'after'), 'a', 26, insertingAt(13));
  const sizeWith = async (secret) =>
    (await diff(older, newer, join(scratch, 'patch.jpak'), { delta: true, secret })).storedSize / 1000;
  return [
    ['Ten bytes inserted in 27 MB', await sizeWith(), 'at most', 20, 'kB'],
    ['The same, encrypted', await sizeWith(KEY), 'at most', 20, 'kB'],
  ];
}

async function signingTargets({ folder, scratch, rounds }, { signingKey, publicKey }) {
  const [plain, signed] = ['plain.jpak', 'signed.jpak'].map((name) => join(scratch, name));
  await pack(folder, plain);
  await pack(folder, signed, { signingKey, release: 1 });
  const run =
    (...parameters) =>
    () =>
      runJson(process.execPath, [benchFile('updates/worker.mjs'), ...parameters]);
  return Object.entries({ readFiles: 'read', readFileSync: 'readEach' }).map(([call, name]) => {
    const times = interleave({ plain: run(name, plain), signed: run(name, signed, publicKey) }, rounds);
    const title = `Reading all of a signed archive by \`${call}\`, against ${figure(times.plain.time)} ms unsigned`;
    return [title, times.signed.time / times.plain.time, 'at most', 1.6];
  });
}

/** `newer` is a later version of the game, if there is one. With it, only that pair is measured. */
export async function benchUpdates({ newer, large, ...given }) {
  const site = join(given.scratch, 'site');
  mkdirSync(site);
  const job = { ...given, site, host: await startHost(site) };
  try {
    if (newer) return await benchPair(job, job.folder, newer);
    const keys = await generateSigningKeys();
    printTargets('Updates: targets', [
      ...(await benchReturning(job, keys)),
      ...(await publishingTargets(job)),
      ...(await desktopTargets(job, keys, large)),
      ...(await deltaTargets(job)),
      ...(await signingTargets(job, keys)),
      ...(large ? await largeTargets(job) : []),
    ]);
  } finally {
    job.host.close();
  }
}
