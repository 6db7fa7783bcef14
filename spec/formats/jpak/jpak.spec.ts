import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { BytesStream, MemorySource, openStorage, pack, verify } from '../../../index.js';
import { archiveOf } from '../../support/sources.js';
import {
  KEY,
  OTHER_KEY,
  contentsOf,
  expectBytes,
  failureOf,
  noise,
  packed,
  prose,
  tempFolder,
} from '../../support/trees.js';

const [DEFLATE, AES] = [{ type: 'deflate' }, { type: 'aes' }];
const packOf = (files, options) => packed(new MemorySource(files), options);

/** A stream that notes the ranges that are read from it. */
function metered(bytes) {
  const inner = new BytesStream(bytes);
  const reads = [];
  const note = (result, offset) => (reads.push([offset, result.length]), result);
  return {
    size: bytes.length,
    read: async (offset, length) => note(await inner.read(offset, length), offset),
    readSync: (offset, length) => note(inner.readSync(offset, length), offset),
    close: async () => {},
    taken: () => reads.splice(0).reduce((total, [, length]) => total + length, 0),
  };
}

describe('opening', () => {
  test('takes a path, bytes, an ArrayBuffer, a Blob, a stream, and a path inside another archive', async () => {
    const bytes = await packOf({ 'a.txt': 'a' });
    const folder = tempFolder({ 'inner.dat': bytes });
    await pack(
      new MemorySource({ 'dlc/middle.bin': await packOf({ inner: bytes }) }),
      join(folder, 'outer.jpak'),
      { secret: KEY },
    );
    const inputs = [
      join(folder, 'inner.dat'),
      bytes,
      bytes.buffer,
      new Blob([bytes]),
      new BytesStream(bytes),
      join(folder, 'outer.jpak/DLC/middle.bin/inner'),
    ];
    for (const input of inputs) {
      const storage = await openStorage(input, { secret: KEY });
      expect(await storage.readFile('a.txt', 'utf8')).toBe('a');
      await storage.close();
    }
  });

  test('a Blob reads synchronously only what is preloaded', async () => {
    const storage = await openStorage(
      new File([await packOf({ 'a.txt': prose(200_000), 'b.png': 'b' })], 'drop.jpak'),
    );
    expect(() => storage.readFileSync('a.txt')).toThrow(
      expect.objectContaining({ code: 'ERR_VFS_NOT_SYNC', source: 'drop.jpak' }),
    );
    await storage.preload('*.txt');
    expectBytes(storage.readFileSync('a.txt'), prose(200_000));
    expect(() => storage.readFileSync('b.png')).toThrow(/preload/);
    await expect(storage.preload('typo.png')).rejects.toMatchObject({ code: 'ENOENT' });
  });

  test('says what is wrong with what is not an archive', async () => {
    const folder = tempFolder({ 'page.jpak': '<html>Not found</html>', 'empty.jpak': '' });
    const errors = await Promise.all(
      ['page.jpak', 'empty.jpak', 'missing.jpak', ''].map((name) =>
        failureOf(() => openStorage(join(folder, name))),
      ),
    );
    expect(errors.map(({ code }) => code)).toEqual([
      'ERR_VFS_UNSUPPORTED',
      'ERR_VFS_CORRUPT',
      'ENOENT',
      'EISDIR',
    ]);
    await expect(openStorage(42)).rejects.toMatchObject({ code: 'EINVAL' });
  });

  test.each([
    [8, 2, /version 2/],
    [10, 3, /secrets of kind 3/],
    [12, 18, /feature 4, which needs a newer/],
    [15, 128, /feature 31,/],
  ])('refuses a header with %i set to %i, naming what it needs', async (offset, value, message) => {
    const bytes = Buffer.from(await packOf({}));
    bytes[offset] = value;
    bytes.writeUInt32LE(crc32(bytes.subarray(0, 52)), 52);
    await expect(openStorage(bytes)).rejects.toMatchObject({
      code: 'ERR_VFS_UNSUPPORTED',
      message: expect.stringMatching(message),
    });
  });

  test('a filter that is not installed fails only the files that use it', async () => {
    const plugins = [
      {
        filters: [
          {
            id: 'rot',
            label: '',
            create: () => ({ id: 'rot', applyForRead: (input) => input, applyForWrite: (output) => output }),
          },
        ],
      },
    ];
    const storage = await openStorage(
      await packOf(
        { 'a.txt': 'a', 'b.lua': 'b' },
        { plugins, rules: [{ pattern: '*.lua', filters: [{ type: 'rot' }] }] },
      ),
    );
    expect(storage.readFileSync('a.txt', 'utf8')).toBe('a');
    await expect(storage.readFile('b.lua')).rejects.toMatchObject({
      code: 'ERR_VFS_UNSUPPORTED',
      message: expect.stringContaining('"rot"'),
    });
  });

  test.each([
    ['entries', 2],
    ['indexSize', 50],
    ['fileSize', 3],
    ['pathLength', 6],
    ['folderDepth', 1],
    ['passwordRounds', 1000],
  ])('the limit %s holds', async (name, value) => {
    const secret = name === 'passwordRounds' ? 'password' : undefined;
    const bytes = await packOf({ 'a/b/c.txt': 'four' }, { secret });
    const error = await failureOf(async () =>
      contentsOf(await openStorage(bytes, { secret, limits: { [name]: value } })),
    );
    expect(error).toMatchObject({
      code: 'ERR_VFS_LIMIT',
      message: expect.stringContaining(`limits.${name}`),
    });
  });
});

describe('secrets', () => {
  test('hide contents, names and hashes', async () => {
    const bytes = Buffer.from(
      await packOf({ 'treasure.txt': 'under the oak' }, { secret: KEY, filters: [] }),
    );
    const hash = createHash('sha256').update('under the oak').digest();
    expect(['treasure', 'oak', hash].map((part) => bytes.includes(part))).toEqual([false, false, false]);
  });

  test('a key opens as bytes or as hex, and a wrong or missing one is not damage', async () => {
    const bytes = await packOf({ a: 'a' }, { secret: KEY });
    expect((await openStorage(bytes, { secret: Buffer.from(KEY.slice(4), 'hex') })).info).toMatchObject({
      encrypted: true,
      format: 'jpak',
    });
    for (const secret of [undefined, OTHER_KEY, 'a password']) {
      await expect(openStorage(bytes, { secret })).rejects.toMatchObject({ code: 'ERR_VFS_SECRET' });
    }
  });

  test('a password is stretched 600,000 times with a salt of the archive', async () => {
    const [one, two] = await Promise.all(
      [1, 2].map(async () => Buffer.from(await packOf({ a: 'a' }, { secret: 'a password' }))),
    );
    expect([one.readUInt32LE(16), one.subarray(20, 36).equals(two.subarray(20, 36))]).toEqual([
      600_000,
      false,
    ]);
    expect(contentsOf(await openStorage(one, { secret: 'a password' }))).toEqual({ a: 'a' });
    await expect(openStorage(one, { secret: 'A password' })).rejects.toMatchObject({
      code: 'ERR_VFS_SECRET',
    });
  });

  test('an entry copied over another of the same size is detected', async () => {
    const bytes = await packOf({ a: 'aaaa', b: 'bbbb' }, { secret: KEY });
    bytes.copyWithin(56 + 32, 56, 56 + 32);
    const storage = await openStorage(bytes, { secret: KEY });
    expect(storage.readFileSync('a', 'utf8')).toBe('aaaa');
    expect(() => storage.readFileSync('b')).toThrow(/fails authentication/);
  });
});

describe('seeking', () => {
  const data = prose(64 * 2 ** 20);

  test('4 KiB from the middle of 64 MiB, deflated and encrypted, take at most 384 KiB', async () => {
    const host = metered(await packOf({ data }, { secret: KEY, filters: [{ ...DEFLATE, level: 1 }] }));
    const storage = await openStorage(host, { secret: KEY });
    for (const offset of [33_000_000, 2 ** 25 - 2048, 2 ** 25 + 65_536 - 1]) {
      host.taken();
      expectBytes(await storage.open('data').read(offset, 4096), data.subarray(offset, offset + 4096));
      expect(host.taken()).toBeLessThanOrEqual(384 * 1024);
    }
  });

  test.each([[[]], [[DEFLATE]], [[DEFLATE, AES]], [[AES, DEFLATE]]])(
    'with %j, steps of 1 KiB read each stored byte once',
    async (filters) => {
      const part = data.subarray(0, 700_000);
      const secret = filters.includes(AES) ? KEY : undefined;
      const host = metered(await packOf({ part }, { secret, filters }));
      const storage = await openStorage(host, { secret });
      const { storedSize } = await storage.details('part');
      host.taken();
      const stream = storage.open('part');
      const steps = Array.from({ length: Math.ceil(part.length / 1024) }, (_, step) =>
        stream.readSync(step * 1024, 1024),
      );
      expectBytes(Buffer.concat(steps), part);
      expect(host.taken()).toBe(storedSize);
    },
  );

  test('damage in one block of a stored file leaves the others readable', async () => {
    const bytes = await packOf({ 'theme.ogg': noise(300_000) });
    bytes[56 + 140_000] ^= 1;
    const stream = (await openStorage(bytes, { name: 'Base' })).open('theme.ogg');
    expectBytes(await stream.read(0, 131_072), noise(131_072));
    await expect(stream.read(140_000, 1)).rejects.toThrow(
      'Cannot read "theme.ogg" from "Base": block 2 fails its checksum.',
    );
  });
});

describe.each([undefined, KEY])('with the secret %s', (secret) => {
  test.each([100, 200_000])('%i bytes from another build fail even at the same offset', async (size) => {
    const path = join(tempFolder(), 'base.jpak');
    await pack(new MemorySource({ a: noise(size, 1) }), path, { secret });
    const storage = await openStorage(path, { secret });
    const other = `${path}.other`;
    writeFileSync(other, await storage.archive.host.read());
    await pack(new MemorySource({ a: noise(size, 2) }), other, { secret, update: true });
    const rebuilt = await openStorage(other, { secret });
    writeFileSync(path, Buffer.concat([await rebuilt.archive.host.read(), Buffer.alloc(1)]));
    await expect(storage.readFile('a')).rejects.toMatchObject({ code: 'ERR_VFS_CHANGED' });
    expect(() => storage.open('a').readSync(50, 1)).toThrow(
      expect.objectContaining({ code: 'ERR_VFS_CHANGED' }),
    );
    await Promise.all([storage.close(), rebuilt.close()]);
  });

  test('details give the stored size, the chain and the SHA-256', async () => {
    const storage = await archiveOf(
      { 'a.txt': 'a'.repeat(5000) },
      { secret, filters: [{ type: 'Deflate', Level: '9' }] },
    );
    const details = await storage.details('A.TXT');
    expect(details).toMatchObject({ size: 5000, filters: secret ? ['deflate', 'aes'] : ['deflate'] });
    expect([details.chain[0], details.storedSize < 100]).toEqual([{ type: 'deflate', level: 9 }, true]);
    expect(details.hash).toBe(createHash('sha256').update('a'.repeat(5000)).digest('hex'));
  });

  test('an archive of nothing opens and verifies', async () => {
    const storage = await archiveOf({}, { secret });
    expect([storage.list(), (await verify(storage)).ok]).toEqual([[], true]);
  });
});

test('the content id follows names and contents, and not how they are stored', async () => {
  const files = { 'a/b.txt': 'b', 'c.txt': 'c' };
  const idOf = async (...parameters) => (await archiveOf(...parameters)).info.contentId;
  const id = await idOf(files);
  expect(await idOf(files, { secret: KEY, filters: [], order: ['c.txt'] })).toBe(id);
  const others = [
    { ...files, 'c.txt': 'C' },
    { 'a/b.txt': 'b', 'C.txt': 'c' },
    { ...files, 'empty/': '' },
  ];
  expect(new Set([id, ...(await Promise.all(others.map((other) => idOf(other))))]).size).toBe(4);
});

test('a name is found by its exact spelling on a runtime that folds otherwise', async () => {
  const files = { 'Ꟍ/ΟΔΟΣ.png': '1', 'ꟍ.txt': '2', '😀.txt': '3', '\uffff.txt': '4', 'Z.txt': '5' };
  const bytes = await packOf(files);
  const folding = jest.spyOn(String.prototype, 'normalize').mockImplementation(() => 'all alike');
  const storage = await openStorage(bytes);
  const read = Object.keys(files).map((path) => storage.readFileSync(path, 'utf8'));
  folding.mockRestore();
  expect(read).toEqual(Object.values(files));
});
