import { generateKeyPairSync } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { MemorySource, compare, diff, generateSigningKeys, openStorage, pack } from '../../../index.js';
import { KEY, collector, failureOf, noise, packed, tempFolder, writeTree } from '../../support/trees.js';

const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const PRIVATE_PEM = pair.privateKey.export({ type: 'sec1', format: 'pem' });
const PUBLIC_PEM = pair.publicKey.export({ type: 'spki', format: 'pem' });
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'4d'.repeat(32)}\nsize 12345\n`;
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

let signingKey, otherKey;
beforeAll(async () => {
  [{ signingKey }, { signingKey: otherKey }] = [await generateSigningKeys(), await generateSigningKeys()];
});

const namesIn = async (bytes, options) => (await openStorage(bytes, options)).getFiles('', { recurse: true });
const signed = (from, options) => packed(from, { signingKey, release: 1, id: 'game', ...options });

describe.each([
  ['a folder', (files) => tempFolder(files)],
  ['memory', (files) => new MemorySource(files)],
])('from %s', (_, sourceOf) => {
  test.each([
    ['.git', 'version-control', () => 'gitdir: ..'],
    ['.ENV.local', 'credentials', () => ''],
    ['.npmrc', 'credentials', () => 'token'],
    ['prod.env', 'credentials', () => 'A=1'],
    ['wide.env', 'credentials', () => utf16('A=1\r\n'.repeat(9000))],
    ['a.lua~', 'leftover', () => 'x'],
    ['#a.lua#', 'leftover', () => 'x'],
    ['.a.lua.swp', 'leftover', () => 'x'],
    ['store.p12', 'key', () => noise(300)],
    ['id_ecdsa', 'key', () => PRIVATE_PEM],
    ['both.pem', 'key', () => PUBLIC_PEM + PRIVATE_PEM],
    ['publisher.key', 'key', () => `${otherKey}\n`],
    ['powershell.txt', 'key', () => utf16(`${otherKey}\r\n`)],
    ['game.key', 'key', () => utf16(`${KEY}\r\n`)],
  ])('%s is left out as %s, unless it is allowed', async (name, kind, contents) => {
    const [path, output] = [`sub/${name}`, collector()];
    const source = sourceOf({ [path]: contents(), 'a.txt': 'a' });
    expect(await pack(source, output, { secret: KEY })).toMatchObject({
      withheld: [{ kind, path }],
      warnings: [{ path, message: expect.stringContaining('--allow') }],
    });
    expect(await namesIn(output.bytes, { secret: KEY })).toEqual(['a.txt']);
    const allowed = await pack(source, collector(), { secret: KEY, allow: name });
    expect([allowed.files, allowed.withheld, allowed.warnings]).toEqual([2, undefined, []]);
    expect((await pack(source, collector(), { secret: KEY, exclude: name })).warnings).toEqual([]);
  });

  test('files that only look private ship', async () => {
    const source = sourceOf({
      'chitin.key': `KEY V1  ${'x'.repeat(200)}`,
      'ca.pem': PUBLIC_PEM,
      'sky.env': Buffer.from('86168796f6d696367b2276223a317d00', 'hex'),
      '.gitignore': '',
      'a~b.png': '',
      'lfs.md': `A pointer reads:\n${POINTER}`,
    });
    expect(await pack(source, collector())).toMatchObject({ files: 6, warnings: [] });
  });

  test.each([
    ['at the end of a note', () => `${'note '.repeat(1000)}${signingKey}`],
    ['as bare capitals in UTF-16', () => utf16(`key = ${signingKey.slice(-64).toUpperCase()};`)],
    [
      'across two reads of a large file',
      () => Buffer.concat([noise(2 ** 21 - 40), Buffer.from(signingKey), noise(99)]),
    ],
  ])('a build fails for its signing key %s', async (_, contents) => {
    const source = sourceOf({ 'notes.bin': contents() });
    const error = await failureOf(() => signed(source, { allow: '*' }));
    expect(error).toMatchObject({ code: 'ERR_VFS_SECRET', path: 'notes.bin' });
    expect(error.message).not.toContain(signingKey.slice(-64));
    await expect(diff(new MemorySource(), source, collector(), { signingKey })).rejects.toThrow(
      'holds a signing key',
    );
    expect(await namesIn(await signed(source, { signingKey: otherKey }))).toEqual(['notes.bin']);
  });

  test('a Git LFS pointer fails a build in any format, and nothing is written', async () => {
    const source = sourceOf({ 'hero.png': POINTER, 'map.png': POINTER.replaceAll('\n', '\r\n') });
    for (const format of ['jpak', 'zip']) {
      const output = join(tempFolder(), 'game');
      await expect(pack(source, output, { format })).rejects.toThrow(
        /"hero.png".*2 such files.*git lfs pull/,
      );
      expect(existsSync(output)).toBe(false);
    }
  });
});

test('the key is found wherever it starts', async () => {
  for (let offset = 0; offset < 70; offset++) {
    const source = new MemorySource({ a: `${'-'.repeat(offset)}${signingKey.slice(-64)}` });
    await expect(signed(source)).rejects.toThrow('holds a signing key');
  }
});

test('the file of the signing key is left out, and fails the build if it is allowed', async () => {
  const folder = tempFolder({ 'publisher.key': signingKey, '.git/HEAD': '', '.git/config': '', a: '' });
  expect(await namesIn(await signed(folder, { allow: '.git' }))).toEqual(['.git/HEAD', '.git/config', 'a']);
  await expect(signed(folder, { allow: '*.key' })).rejects.toThrow('holds a signing key');
});

test('what a cache has seen under other options is judged again', async () => {
  const folder = tempFolder({ 'notes.txt': `mine: ${signingKey}`, 'tls.key': PRIVATE_PEM, 'game.key': KEY });
  const [output, cache] = [join(tempFolder(), 'game.jpak'), tempFolder()];
  // A file that is younger than a tick of the disk's clock is not cached.
  await setTimeout(100);
  const options = { cache, update: true };
  expect((await pack(folder, output, { ...options, allow: 'tls.key' })).files).toBe(3);
  await signed(folder, { cache, signingKey: otherKey });
  const { withheld } = await pack(folder, output, { ...options, inputSecret: KEY });
  expect(withheld.map(({ path }) => path)).toEqual(['game.key', 'tls.key']);
  await expect(signed(folder, { cache })).rejects.toThrow('"notes.txt"');
});

test('a patch adds no private file, and deletes those that its base archive has', async () => {
  const files = { a: 'a', '.git/HEAD': '', 'tls.key': PRIVATE_PEM };
  const [older, newer] = [tempFolder(files), tempFolder({ ...files, '.env': 'A=1', b: 'b' })];
  const base = await packed(older, { allow: '*' });
  expect(await diff(base, newer, collector())).toMatchObject({
    added: ['b'],
    deleted: ['.git/HEAD', 'tls.key'],
  });
  const { baseId, withheld, ...changes } = await compare(older, newer);
  expect(changes).toMatchObject({ added: ['b'], deleted: [] });
  expect([baseId, withheld.length]).toEqual([(await pack(older, collector())).contentId, 3]);
});

test("a project's allow adds to that of the call", async () => {
  const root = tempFolder({ 'game.json': '{ "version": 1, "inputs": ["art"], "allow": "*.pfx" }' });
  writeTree(join(root, 'art'), { 'fire.pfx': '', 'a~': '', '.env': '' });
  expect(await namesIn(await packed(join(root, 'game.json'), { allow: '*~' }))).toEqual(['a~', 'fire.pfx']);
});
