// States that an earlier failure leaves behind, none of which may stop a later pull.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { generateSigningKeys, openStorage, pull } from '../../../index.js';
import { temporaryPathIn } from '../../../io/disk/temporary-files.js';
import { expectGame, startSite, version } from '../../support/releases.js';
import { failureOf, noise, tempFolder } from '../../support/trees.js';

let site, folder, path;

beforeEach(async () => {
  site = await startSite();
  path = join((folder = tempFolder()), 'base.jpak');
});

const update = (options) => pull(site.url('game.jpak'), path, { retries: 0, ...options });

async function expectInstalled(files, options) {
  const source = await openStorage(path, options);
  await expectGame(source, files).finally(() => source.close());
}

test('hashes that the host once sent wrong are fetched again', async () => {
  await site.publish(version(1));
  const bytes = site.files['game.jpak'];
  bytes[bytes.length - 12_000] ^= 1;
  expect(await failureOf(update)).toMatchObject({ code: 'ERR_VFS_CORRUPT' });
  bytes[bytes.length - 12_000] ^= 1;
  await update();
  await expectInstalled(version(1));
});

test('a release number that the key has not signed stops no update', async () => {
  const { signingKey, publicKey } = await generateSigningKeys();
  await site.publish(version(1), { release: 999 });
  await update();
  await site.publish(version(2), { release: 2, signingKey, force: true });
  await update({ publicKey });
  await expectInstalled(version(2), { publicKey });
});

test('mirrors that differ during a deploy do not pass the old version off as the new one', async () => {
  const files = (seed) => ({ 'a.bin': noise(100_000, seed) });
  const bySize = new Map();
  let seed = 0;
  let older;
  while (!older) {
    await site.publish(files(++seed));
    older = bySize.get(site.files['game.jpak'].length);
    bySize.set(site.files['game.jpak'].length, site.files['game.jpak']);
  }
  site.bend = (serve, { headers }) => {
    const [start, end] = headers.range.match(/\d+/g);
    serve(end - start < 100 ? {} : { bytes: older });
  };
  await update().catch(() => {});
  site.bend = undefined;
  await update();
  await expectInstalled(files(seed));
});

test('what a killed pull left is removed before anything is fetched', async () => {
  await site.publish(version(1));
  const dead = spawnSync(process.execPath, ['-e', '']).pid.toString(16).padStart(6, '0');
  const left = join(folder, basename(temporaryPathIn(folder)).replace(/(?<=^.{5}).{6}/, dead));
  writeFileSync(left, 'Most of an archive');
  const seen = new Set();
  site.bend = (serve) => seen.add(existsSync(left)) && serve();
  await update();
  expect([...seen]).toEqual([false]);
});

test('a file of zeros is replaced, and a disc image that only begins with them is not', async () => {
  await site.publish(version(1));
  const image = Buffer.concat([Buffer.alloc(32_768), Buffer.from('\x01CD001'), Buffer.alloc(300_000)]);
  writeFileSync(path, image);
  expect(await failureOf(update)).toMatchObject({ code: 'EEXIST' });
  expect(readFileSync(path).equals(image)).toBe(true);
  writeFileSync(path, image.fill(0));
  await update();
  await expectInstalled(version(1));
});

test('files that compress extremely well pass their check', async () => {
  const files = { 'small.bin': new Uint8Array(8_000_000), 'large.bin': new Uint8Array(9_000_000) };
  await site.publish(files);
  await update();
  await expectInstalled(files);
});
