// spec/golden/1-releases has version 1 of the format with its feature flags: signatures, deltas and parts.
import { copyFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  HardDiskSource,
  HttpCache,
  MemorySource,
  diff,
  openStorage,
  pack,
  pull,
  verify,
} from '../../index.js';
import { startHost } from '../support/range-host.js';
import { expectGame } from '../support/releases.js';
import { layered } from '../support/sources.js';
import { collector, packed, tempFolder } from '../support/trees.js';
import {
  KEY,
  PUBLIC_KEY as publicKey,
  SIGNING_KEY as signingKey,
  VERSION_1,
  VERSION_3,
} from './golden-content.js';
import { readJpak } from './reference-reader.js';

const golden = (name) => join(__dirname, '../golden/1-releases', name);
const FIRST_RELEASE = join(__dirname, '../golden/1/plain.jpak');
const [older, newer] = [VERSION_1, VERSION_3].map((tree) =>
  Object.fromEntries(
    Object.entries(tree).flatMap(([path, data]) => (path.endsWith('/') ? [] : [[path, Buffer.from(data)]])),
  ),
);
const byThePage = (path, secret) =>
  readJpak(readFileSync(path), secret, { older, readPart: (name) => readFileSync(join(path, '..', name)) });
const SIGNED = { release: 2, signedBy: publicKey.split(':')[1] };

describe.each([['parts.jpak', 1], ['signed-key.jpak', 1, KEY], ['pulled.jpak']])(
  '%s',
  (name, listedDeltas, secret) => {
    test('opens whole', async () => {
      const source = await openStorage(golden(name), { secret, publicKey });
      await expectGame(source, newer).finally(() => source.close());
      expect((await verify(golden(name), { secret, publicKey })).problems).toEqual([]);
    });

    test('is as docs/format.md says', () => {
      const read = byThePage(golden(name), secret);
      expect(read).toMatchObject({ ...SIGNED, files: newer, listedDeltas, computedId: read.contentId });
    });
  },
);

test('the patch of deltas opens over an archive of the first release, and is as the page says', async () => {
  const vfs = layered(
    await openStorage(golden('delta-patch.jpak'), { publicKey }),
    await openStorage(FIRST_RELEASE),
  );
  await expectGame(vfs, newer).finally(() => vfs.close());
  expect(byThePage(golden('delta-patch.jpak'))).toMatchObject({
    ...SIGNED,
    files: { 'large.bin': newer['large.bin'] },
  });
});

test('an archive of the first release is updated by a listed delta, and a pulled one is known to be current', async () => {
  const path = join(tempFolder(), 'base.jpak');
  copyFileSync(FIRST_RELEASE, path);
  expect((await pull(golden('parts.jpak'), path, { publicKey })).downloaded).toBeLessThan(5000);
  expect(byThePage(path)).toMatchObject({ ...SIGNED, files: newer });
  copyFileSync(golden('pulled.jpak'), path);
  expect(await pull(golden('parts.jpak'), path, { publicKey })).toMatchObject({ changed: false });
});

test('an archive with an id opens, is as the page says, and updates an install that has none', async () => {
  const facts = { release: 3, id: 'bäse' };
  await using source = await openStorage(golden('with-id.jpak'), { publicKey });
  expect(source.info).toMatchObject(facts);
  expect(byThePage(golden('with-id.jpak'))).toMatchObject({ ...SIGNED, ...facts, files: older });
  const path = join(tempFolder(), 'base.jpak');
  copyFileSync(golden('pulled.jpak'), path);
  await pull(golden('with-id.jpak'), path);
  expect(byThePage(path)).toMatchObject({ ...facts, files: older });
});

test('signed archives without a number update one another, and the next pack is release 1', async () => {
  const path = join(tempFolder(), 'base.jpak');
  for (const name of ['unnumbered-1.jpak', 'unnumbered-2.jpak'])
    expect(await pull(golden(name), path, { publicKey })).toMatchObject({
      changed: true,
      release: undefined,
    });
  expect((await pack(new MemorySource(VERSION_1), path, { signingKey })).release).toBe(1);
});

test('a cache that has been through an update starts a game whose server is gone', async () => {
  const host = await startHost({});
  host.bend = (_, request) => request.destroy();
  const folder = tempFolder();
  cpSync(golden('http-cache'), folder, { recursive: true });
  const store = new HardDiskSource(folder, { writable: true });
  const cache = new HttpCache(store, { maxBytes: 1_000_000, keyOf: ({ pathname }) => pathname });
  const source = await openStorage(host.url('parts.jpak'), { cache, publicKey, retries: 0 });
  await expectGame(source, newer).finally(() => source.close());
});

test('what is written today is as the page says', async () => {
  const [before, after] = [VERSION_1, VERSION_3].map((tree) => new MemorySource(tree));
  const [head, patch] = ['game.jpak', 'patch.jpak'].map((name) => join(tempFolder(), name));
  const options = { secret: KEY, signingKey, release: 2, partSize: 30_000 };
  await pack(after, head, { ...options, deltaFrom: [before] });
  expect(byThePage(head, KEY)).toMatchObject({ ...SIGNED, files: newer, listedDeltas: 1 });
  await diff(before, after, patch, { ...options, delta: true });
  expect(byThePage(patch, KEY)).toMatchObject({ ...SIGNED, files: { 'large.bin': newer['large.bin'] } });
});

test('a signature, deltas and parts each set their feature flag, and a secret, a number or an id sets none', async () => {
  const flagsOf = (bytes) => bytes[12];
  const [before, after] = [VERSION_1, VERSION_3].map((tree) => new MemorySource(tree));
  const patch = collector();
  await diff(before, after, patch, { delta: true });
  const archives = [
    { secret: KEY },
    { release: 1, id: 'base' },
    { signingKey, release: 1 },
    { deltaFrom: [before] },
  ].map((options) => packed(after, options));
  expect([...(await Promise.all(archives)), patch.bytes].map(flagsOf)).toEqual([0, 0, 1, 2, 2]);
  const head = join(tempFolder(), 'game.jpak');
  await pack(after, head, { partSize: 30_000 });
  expect(flagsOf(readFileSync(head))).toBe(4);
  expect(flagsOf(readFileSync(golden('parts.jpak')))).toBe(7);
});
