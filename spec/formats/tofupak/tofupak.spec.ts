import { createHash } from 'node:crypto';
import { readFileSync, readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { HardDiskSource, MemorySource, extract, openStorage, verify } from '../../../index.js';
import { flipped, joined, u32 } from '../../support/foreign-archives.js';
import { layered } from '../../support/sources.js';
import { KEY, expectBytes, failureOf, packed, tempFolder } from '../../support/trees.js';

// Each archive was written from fixtures/source by the packer of the Tofu release in its name.
const fixtures = join(__dirname, 'fixtures');
const original = new HardDiskSource(join(fixtures, 'source'));
const paths = original.getFiles('', { recurse: true });
const archives = readdirSync(fixtures).filter((name) => name.endsWith('.pak'));
const bytesOf = (name) => readFileSync(join(fixtures, name));
const written = (from, options = {}) => packed(from, { format: 'tofupak', ...options });

describe('reading a TOFUPAK', () => {
  test.each(archives)('%s gives every file, whole and at any range', async (name) => {
    const pak = await openStorage(bytesOf(name));
    expect(pak.info).toMatchObject({ format: 'tofupak', encrypted: false, listable: /^[AC]/.test(name) });
    for (const path of paths) {
      expectBytes(pak.readFileSync(path), original.readFileSync(path));
      expectBytes(await pak.readFile(path), original.readFileSync(path));
    }
    const stream = pak.open('ASSETS\\Noise.bin');
    const noise = original.readFileSync('assets/noise.bin');
    for (const at of [70_001, 13, 5000, 71_670]) {
      expectBytes(stream.readSync(at, 99), noise.subarray(at, at + 99));
      expectBytes(await stream.read(at, 99), noise.subarray(at, at + 99));
    }
    expect([pak.exists('assets/text/cafe\u0301.txt'), pak.exists('missing')]).toEqual([true, false]);
  });

  test('layout A lists names in their case, and layout C in lower case', async () => {
    const list = async (name) => (await openStorage(bytesOf(name))).getFiles('assets/sprites');
    expect(await list('A2-v0.9.0-plain.pak')).toEqual(['assets/Sprites/Hero.PNG']);
    expect(await list('C-v0.12.0-plain.pak')).toEqual(['assets/sprites/hero.png']);
  });

  test.each(['B-v0.10.0-plain.pak', 'D-master-encrypted.pak'])(
    '%s says that it cannot be listed',
    async (name) => {
      const bytes = bytesOf(name);
      const pak = await openStorage(bytes);
      const calls = [
        () => pak.list(),
        () => pak.list('assets'),
        () => pak.getFiles('assets'),
        () => pak.findFile('noise.bin', { dir: 'assets' }),
        () => pak.getFiles('', { recurse: true }),
        () => extract(bytes, tempFolder()),
        () => packed(bytes),
        () => verify(bytes),
      ];
      for (const call of calls) {
        expect(await failureOf(call)).toMatchObject({
          code: 'ERR_VFS_UNSUPPORTED',
          message: expect.stringContaining('by name only'),
        });
      }
    },
  );

  test('one without names is a layer like any other', async () => {
    const below = new MemorySource({ 'assets/noise.bin': 'hidden', 'assets/other': 'shown' });
    const vfs = layered(await openStorage(bytesOf('D-master-plain.pak')), below);
    expect([vfs.stat('assets/noise.bin').size, vfs.readFileSync('assets/other', 'utf8')]).toEqual([
      71_680,
      'shown',
    ]);
  });

  test('one that is cut short is damaged, and a later version is unsupported', async () => {
    for (const name of archives) {
      expect((await failureOf(() => openStorage(bytesOf(name).subarray(0, -1)))).code).toBe(
        'ERR_VFS_CORRUPT',
      );
    }
    expect((await failureOf(() => openStorage(flipped(bytesOf(archives[0]), 8)))).code).toBe(
      'ERR_VFS_UNSUPPORTED',
    );
  });
});

describe('writing a TOFUPAK', () => {
  test('gives layout D, sorted by the hash of the name in lower case', async () => {
    const md5 = (name) => createHash('md5').update(name).digest();
    const records = [joined(md5('a'), u32(66, 1)), joined(md5('dir/bÉ'), u32(64, 2))].sort(Buffer.compare);
    const expected = joined('TOFUPAK!', Buffer.of(0, 2, 255, 255), u32(2), records, '221');
    expectBytes(await written(new MemorySource({ a: '1', 'Dir/BÉ': '22' })), expected);
  });

  test('is read back, in any order of payloads', async () => {
    const pak = await openStorage(await written(original, { order: ['tofu.config', 'empty.dat'] }));
    for (const path of paths) expectBytes(pak.readFileSync(path), original.readFileSync(path));
    expect((await openStorage(await written(new MemorySource()))).list()).toEqual([]);
  });

  test('warns of an empty folder', async () => {
    const warnings = [];
    await written(new MemorySource({ 'full/a': '', 'hollow/': '' }), {
      onWarning: ({ path }) => warnings.push(path),
    });
    expect(warnings).toEqual(['hollow']);
  });

  test('refuses what it cannot hold', async () => {
    const huge = tempFolder({ huge: '' });
    truncateSync(join(huge, 'huge'), 2 ** 32);
    const codeOf = async (from, options) => (await failureOf(() => written(from, options))).code;
    expect(await codeOf(original, { secret: KEY })).toBe('ERR_VFS_UNSUPPORTED');
    expect(await codeOf(original, { filters: [{ type: 'deflate' }] })).toBe('ERR_VFS_UNSUPPORTED');
    expect(await codeOf(new MemorySource({ a: '1', A: '2' }), {})).toBe('EINVAL');
    expect(await codeOf(huge, {})).toBe('ERR_VFS_LIMIT');
  });
});
