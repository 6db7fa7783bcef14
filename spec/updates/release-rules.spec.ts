import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import {
  MemorySource,
  diff,
  generateKey,
  generateSigningKeys,
  openStorage,
  pack,
  pull,
} from '../../index.js';
import { filesIn, startSite } from '../support/releases.js';
import { tempFolder } from '../support/trees.js';

const secret = generateKey();
let ours, theirs, signingKey;
beforeAll(async () => {
  [ours, theirs] = [await generateSigningKeys(), await generateSigningKeys()];
  ({ signingKey } = ours);
});

const game = (text) => new MemorySource({ 'main.js': text });
const fresh = () => join(tempFolder(), 'base.jpak');

async function built(text, options = {}) {
  const path = fresh();
  await pack(game(text), path, options);
  return path;
}

async function infoOf(path, options = {}) {
  await using archive = await openStorage(path, options);
  return archive.info;
}

/** The call must fail, and leave the folder of `path` as it was. */
async function expectRefused(path, call, code, words) {
  const before = filesIn(dirname(path));
  await expect(call()).rejects.toMatchObject({ code, message: expect.stringMatching(words) });
  expect(filesIn(dirname(path))).toEqual(before);
}

describe('pack and diff', () => {
  test.each(['publisher.key', 'assets/hero.png', 'game.xml'])(
    'keep %s unless they are forced',
    async (name) => {
      const root = tempFolder({
        'publisher.key': signingKey,
        'assets/hero.png': 'PNG',
        'game.xml': '<VFS/>',
      });
      const [assets, path] = [join(root, 'assets'), join(root, name)];
      const before = readFileSync(path);
      for (const options of [{}, { update: true }, { partSize: 2000 }, { format: 'zip' }])
        await expect(pack(assets, path, options)).rejects.toThrow(/would be lost.*--force/);
      await expect(diff(game('1'), assets, path)).rejects.toMatchObject({ code: 'EEXIST' });
      expect(readFileSync(path)).toEqual(before);
      await pack(assets, path, { force: true });
      expect((await infoOf(path)).format).toBe('jpak');
    },
  );

  test.each(['zip', 'jpak'])('tell a %s among the assets from their own last output', async (format) => {
    const assets = tempFolder({ 'a.txt': 'a' });
    const [maps, output] = [join(assets, 'maps.pak'), join(assets, 'game.pak')];
    await pack(game('a map'), maps, { format });
    await expectRefused(maps, () => pack(assets, maps, { format }), 'EEXIST', /one of the files to pack/);
    await pack(assets, output, { format });
    expect((await pack(assets, output, { format })).files).toBe(2);
  });

  test('replace an empty file, a damaged archive, and one of another format', async () => {
    const path = await built('1');
    for (const size of [70, 0]) {
      truncateSync(path, size);
      await pack(game('2'), path, { format: size ? 'jpak' : 'zip' });
    }
    await pack(game('3'), path);
    expect((await infoOf(path)).format).toBe('jpak');
  });

  test.each([
    ['no protection', () => ({ secret: undefined, signingKey: undefined }), 'EEXIST', /encrypted.*signed/],
    ['no encryption', () => ({ secret: undefined, inputSecret: secret }), 'EEXIST', /is encrypted/],
    ['no signature', () => ({ signingKey: undefined }), 'ERR_VFS_SIGNATURE', /is signed, and/],
    ['another key', () => ({ signingKey: theirs.signingKey }), 'ERR_VFS_SIGNATURE', /another key/],
    ['a lower number', () => ({ release: 6 }), 'ERR_VFS_CHANGED', /older release 6/],
    ['the same number', () => ({ release: 7 }), 'ERR_VFS_CHANGED', /same number/],
    ['another id', () => ({ id: 'german' }), 'ERR_VFS_CHANGED', /"base".*"german"/],
  ])('over a signed, encrypted release 7, %s takes force', async (_, change, code, words) => {
    const protection = { secret, signingKey, partSize: 2000 };
    const path = await built('1', { ...protection, release: 7, id: 'base' });
    const options = { ...protection, release: 8, ...change() };
    await expectRefused(path, () => pack(game('2'), path, options), code, words);
    const { contentId } = await pack(game('2'), path, { ...options, force: true });
    expect((await infoOf(path, { secret })).contentId).toBe(contentId);
  });

  test('a patch is as protected as its base, and never takes the place of one', async () => {
    const protection = { secret, signingKey };
    const [base, patch] = [await built('1', { ...protection, release: 7 }), fresh()];
    const write = (to, options) => () => diff(base, game('2'), to, { inputSecret: secret, ...options });
    await expectRefused(patch, write(patch, { signingKey }), 'EEXIST', /encrypted, and the patch is not/);
    await expectRefused(patch, write(patch, { secret }), 'ERR_VFS_SIGNATURE', /signed, and the patch is not/);
    await expectRefused(
      patch,
      write(patch, { secret, signingKey: theirs.signingKey }),
      'ERR_VFS_SIGNATURE',
      /another key/,
    );
    const other = await built('0');
    await expectRefused(other, write(other, protection), 'EEXIST', /only a patch/);
    await write(patch, protection)();
    await write(patch, protection)();
    expect(await infoOf(patch, { secret })).toMatchObject({
      signed: true,
      release: undefined,
      id: undefined,
    });
  });
});

describe('the number and id of a signed archive', () => {
  test('start from "release" and the name of the input, and then follow the output', async () => {
    const root = tempFolder({ 'assets/a.txt': 'a', 'game.json': '{ "version": 1, "inputs": ["assets"] }' });
    const [assets, path] = [join(root, 'assets'), fresh()];
    await expectRefused(path, () => pack(assets, path, { signingKey }), 'EINVAL', /--release/);
    expect(await pack(`${assets}/.`, path, { signingKey, release: 7 })).toMatchObject({
      release: 7,
      id: 'assets',
    });
    await pack(assets, path, { signingKey, release: 7 });
    await pack(game('2'), path, { signingKey, deltaFrom: [path] });
    await pack(path, path, { signingKey, filters: [] });
    expect(await infoOf(path, { publicKey: ours.publicKey })).toMatchObject({ release: 9, id: 'assets' });
    expect((await pack(join(root, 'game.json'), fresh(), { signingKey, release: 1 })).id).toBe('game.json');
  });

  test('differ for packs that run at once', async () => {
    const path = await built('1', { signingKey, release: 1 });
    const results = await Promise.all(['2', '3'].map((text) => pack(game(text), path, { signingKey })));
    expect(results.map(({ release }) => release).sort()).toEqual([2, 3]);
  });

  test.each(['', 'a\nb', 'a'.repeat(256), 5])('%j is no id', async (id) => {
    await expect(built('1', { signingKey, release: 1, id })).rejects.toThrow('"id" must be');
  });
});

describe('pull', () => {
  async function installed(options) {
    const path = fresh();
    await pull(await built('1', options), path, { secret });
    return path;
  }

  test.each([
    ['an unsigned archive', () => ({ signingKey: undefined }), 'ERR_VFS_SIGNATURE', /is signed, and/],
    ['another signer', () => ({ signingKey: theirs.signingKey }), 'ERR_VFS_SIGNATURE', /another key/],
    ['a plain archive', () => ({ secret: undefined }), 'EEXIST', /is encrypted/],
    ['an older release', () => ({ release: 6 }), 'ERR_VFS_CHANGED', /older release 6/],
    ['other contents under the number', () => ({ release: 7 }), 'ERR_VFS_CHANGED', /same number/],
    ['a language pack', () => ({ id: 'german' }), 'ERR_VFS_CHANGED', /"german"/],
  ])('over a signed, encrypted install, %s takes force', async (_, change, code, words) => {
    const path = await installed({ secret, signingKey, release: 7 });
    const site = await startSite();
    const { contentId } = await site.publish(
      { 'main.js': '2' },
      { secret, signingKey, release: 8, ...change() },
    );
    const from = site.url('game.jpak');
    await expectRefused(path, () => pull(from, path, { secret }), code, words);
    await pull(from, path, { secret, force: true });
    expect((await infoOf(path, { secret })).contentId).toBe(contentId);
  });

  test('"allowOlder" takes other contents under the same number, but not another id', async () => {
    const path = await installed({ signingKey, release: 7 });
    const german = await built('2', { signingKey, release: 7, id: 'german' });
    await expectRefused(path, () => pull(german, path, { allowOlder: true }), 'ERR_VFS_CHANGED', /german/);
    const rebuilt = await built('2', { signingKey, release: 7 });
    expect((await pull(rebuilt, path, { allowOlder: true })).changed).toBe(true);
  });

  test('a patch does not take the place of its base', async () => {
    const [path, patch] = [await installed({}), fresh()];
    await diff(path, game('2'), patch);
    await expectRefused(path, () => pull(patch, path), 'EEXIST', /only a patch/);
  });

  test('"publicKey" alone decides who may sign, with force too', async () => {
    const path = await installed({ signingKey, release: 7 });
    const [own, rotated] = [
      await built('2', { signingKey, release: 8 }),
      await built('2', { signingKey: theirs.signingKey, release: 8 }),
    ];
    const { publicKey } = theirs;
    await expectRefused(
      path,
      () => pull(own, path, { publicKey, force: true }),
      'ERR_VFS_SIGNATURE',
      /another key/,
    );
    await pull(rotated, path, { publicKey: [ours.publicKey, publicKey] });
    expect((await infoOf(path, { publicKey })).release).toBe(8);
  });

  test('without "publicKey", naming the signer is not enough', async () => {
    const path = await installed({ signingKey, release: 7 });
    const forged = await built('2', { signingKey: theirs.signingKey, release: 8 });
    const bytes = readFileSync(forged);
    const raw = ({ publicKey }) => Buffer.from(publicKey.split(':')[1], 'hex');
    const at = bytes.indexOf(raw(theirs));
    raw(ours).copy(bytes, at);
    bytes.writeUInt32LE(crc32(bytes.subarray(at - 8, -56)), bytes.length - 12);
    bytes.writeUInt32LE(crc32(bytes.subarray(-56, -4)), bytes.length - 4);
    writeFileSync(forged, bytes);
    await expectRefused(path, () => pull(forged, path), 'ERR_VFS_SIGNATURE', /changed after it was signed/);
  });

  test('a signed install that was cut short is repaired, and only by a signed archive', async () => {
    const path = await installed({ signingKey, release: 7 });
    truncateSync(path, 100);
    const plain = await built('2');
    await expectRefused(path, () => pull(plain, path), 'ERR_VFS_SIGNATURE', /is signed/);
    await pull(await built('1', { signingKey, release: 7 }), path);
    expect((await infoOf(path, { publicKey: ours.publicKey })).release).toBe(7);
  });
});
