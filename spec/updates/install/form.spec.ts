// What an installed copy holds: which files, and whether they are inflated.
import { copyFileSync, cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  MemorySource,
  diff,
  generateSigningKeys,
  openStorage,
  pack,
  pull,
  rollBack,
} from '../../../index.js';
import { forged } from '../../support/forging.js';
import { litterIn } from '../../support/releases.js';
import { layered } from '../../support/sources.js';
import { KEY, failureOf, tempFolder } from '../../support/trees.js';
import { PARTS, diskUse, expectInstalled, game, only, startPlayer } from './player.js';

let signingKey, publicKey;
beforeAll(async () => ({ signingKey, publicKey } = await generateSigningKeys()));

async function isInflated({ path }, secret) {
  await using source = await openStorage(path, { secret });
  const { size, storedSize } = await source.details('story.txt');
  return storedSize >= size;
}

describe.each([
  ['one file', {}],
  ['parts', PARTS],
  ['encrypted parts', { ...PARTS, secret: KEY }],
])('a signed release in %s', (_, packing) => {
  const { secret } = packing;
  let player;
  beforeEach(async () => {
    player = await startPlayer({ ...packing, signingKey }, { secret, publicKey });
    await player.publish(1);
  });

  test('is inflated unless it is to be compact, which is remembered and changed with no download', async () => {
    await player.pull();
    expect(await isInflated(player, secret)).toBe(true);
    await player.has(game(1));
    const words = Buffer.from(game(1)['story.txt'].subarray(0, 40));
    const files = readdirSync(player.folder).filter((name) => name.startsWith('base'));
    expect(files.some((name) => readFileSync(join(player.folder, name)).includes(words))).toBe(!secret);

    const update = await player.check({ compact: true });
    expect(update.bytes).toBe(0);
    await update.apply();
    await player.publish(2);
    await player.pull();
    expect(await isInflated(player, secret)).toBe(false);
    await player.has(game(2));
    await player.pull({ compact: false });
    expect([await isInflated(player, secret), player.site.sent < 20_000]).toEqual([true, true]);
    await player.has(game(2));
  });

  test('has only the chosen files, and another choice fetches or frees the difference', async () => {
    const { site, folder } = player;
    await player.pull({ exclude: ['dlc', 'locale/fr'] });
    const basic = /^(?!dlc|locale\/fr)/;
    await player.has(only(game(1), basic));
    expect([
      site.sent < 260_000,
      await player.check(),
      await player.check({ exclude: ['locale/fr', 'dlc'] }),
    ]).toEqual([true, undefined, undefined]);
    const small = diskUse(folder);

    const update = await player.check({ exclude: 'locale/fr' });
    expect([update.bytes > 190_000, update.bytes < 201_000]).toEqual([true, true]);
    await update.apply();
    await player.publish(2);
    await player.pull();
    await player.has(only(game(2), /^(?!locale\/fr)/));

    await player.pull({ exclude: ['dlc', 'locale/fr'] });
    await player.has(only(game(2), basic));
    expect(diskUse(folder)).toBeLessThan((packing.partSize ? 1 : 2) * small + 20_000);
    await rollBack(player.path);
    await player.has(only(game(1), basic));
    expect(litterIn(folder)).toEqual([]);
  });
});

describe('a partial copy', () => {
  let player;
  beforeEach(async () => {
    player = await startPlayer({ signingKey });
    await player.publish(1);
    await player.pull({ include: ['LOCALE/de', '*.txt'], exclude: 'fr' });
  });

  test('shows nothing of the other files, in any spelling, until all are chosen', async () => {
    await using source = await openStorage(player.path, { publicKey });
    expect(source.getFiles('', { recurse: true })).toEqual(['empty.txt', 'locale/de/lines.txt', 'story.txt']);
    expect(['dlc', 'DLC/World.dat', 'locale/fr', 'main.bin'].filter((path) => source.exists(path))).toEqual(
      [],
    );
    expect([source.info.partial, readFileSync(player.path)[12]]).toEqual([true, 1 | 8]);
    await player.pull({ exclude: [] });
    expect(readFileSync(player.path)[12]).toBe(1);
    await player.has(game(1));
  });

  test('fits no patch', async () => {
    const patch = join(tempFolder(), 'patch.jpak');
    await diff(new MemorySource(game(1)), new MemorySource(game(2)), patch);
    await using vfs = layered(await openStorage(patch), await openStorage(player.path));
    const message = expect.stringContaining('only some files');
    expect(await failureOf(() => vfs.readFile('main.bin'))).toMatchObject({
      code: 'ERR_VFS_CHANGED',
      message,
    });
    const installing = () => pull(patch, join(tempFolder(), 'patch.jpak'), { exclude: 'main.bin' });
    expect(await failureOf(installing)).toMatchObject({ code: 'EINVAL' });
  });

  test('cannot be served in the place of the signed release', async () => {
    const bytes = (player.site.files['game.jpak'] = readFileSync(player.path));
    const url = player.site.url('game.jpak');
    for (const from of [url, new Uint8Array(bytes)])
      expect(await failureOf(() => openStorage(from, { publicKey }))).toMatchObject({
        code: 'ERR_VFS_SIGNATURE',
      });
    const pulling = () => pull(player.path, join(tempFolder(), 'base.jpak'), { publicKey });
    expect(await failureOf(pulling)).toMatchObject({ code: 'ERR_VFS_UNSUPPORTED' });
  });

  test('gives no bytes for a file that it is made to show', async () => {
    writeFileSync(
      player.path,
      await forged(readFileSync(player.path), ({ index }) => index.get('omit')[0].fill(0)),
    );
    await using source = await openStorage(player.path, { publicKey });
    expect(await failureOf(() => source.readFile('main.bin'))).toMatchObject({ code: 'ERR_VFS_SIGNATURE' });
  });

  test('keeps its choice when its index is damaged', async () => {
    writeFileSync(player.path, readFileSync(player.path).subarray(0, -100));
    await player.pull({ onWarning() {} });
    await player.has(only(game(1), /^(empty|story|locale\/de)/));
  });
});

test('a choice that matches nothing is warned of, and a wrong one is refused before any request', async () => {
  const player = await startPlayer(PARTS);
  await player.publish(1);
  for (const options of [{ include: [7] }, { compact: 'yes' }]) {
    expect(await failureOf(() => player.check(options))).toMatchObject({ code: 'EINVAL' });
    expect(player.site.requests).toEqual([]);
  }
  const onWarning = jest.fn();
  await player.pull({ include: 'tyops', onWarning });
  expect(onWarning.mock.calls).toEqual([[{ message: expect.stringContaining('No file') }]]);
  await player.has({});
});

test('a copy that 0.1.0 installed is taken over with no download, stays compact, and can be rolled back to', async () => {
  const golden = join(__dirname, '../../golden/1-releases');
  const player = await startPlayer({ ...PARTS, force: true });
  copyFileSync(join(golden, 'pulled.jpak'), player.path);
  await using old = await openStorage(join(golden, 'pulled.jpak'));
  const files = Object.fromEntries(
    old.getFiles('', { recurse: true }).map((path) => [path, old.readFileSync(path)]),
  );
  await player.site.publish({ ...files, 'new.txt': 'new' }, { ...PARTS, release: 3 });
  const update = await player.check({ force: true });
  expect(update.bytes).toBe(3);
  await update.apply();
  await player.has({ ...files, 'new.txt': Buffer.from('new') });
  expect(diskUse(player.folder)).toBeLessThan(2 * old.info.size + 5000);
  await rollBack(player.path);
  expect(readFileSync(player.path).equals(readFileSync(join(golden, 'pulled.jpak')))).toBe(true);
});

test("the parts of a copy of the site go once no release needs them, and a neighbour's stay", async () => {
  const player = await startPlayer(PARTS);
  const { folder, site } = player;
  const { parts } = await player.publish(1);
  cpSync(site.folder, folder, { recursive: true });
  const path = join(folder, 'game.jpak');
  const other = await pack(new MemorySource({ a: 'a' }), join(folder, 'other.jpak'), PARTS);
  await pull(site.head, join(folder, 'second.jpak'));
  for (const release of [2, 3]) {
    expect(readdirSync(folder)).toEqual(expect.arrayContaining(parts));
    await player.publish(release);
    await pull(site.head, path);
  }
  expect(readdirSync(folder).filter((name) => [...parts, ...other.parts].includes(name))).toEqual(
    other.parts,
  );
  await expectInstalled(path, game(3));
  await expectInstalled(join(folder, 'second.jpak'), game(1));
});
