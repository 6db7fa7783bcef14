import { constants, crc32, deflateRawSync } from 'node:zlib';
import { openStorage, verify } from '../../../index.js';
import { countingStream, extraField, flipped, joined, u16, zipOf } from '../../support/foreign-archives.js';
import { expectBytes, failureOf, noise, prose } from '../../support/trees.js';

const secret = 'sésame';
const LARGE = prose(1_300_001);
const SMALL = LARGE.subarray(0, 3001);
// Deflate with no match of 258 bytes, as that of this text, is Deflate64 too.
const KINDS = {
  stored: { method: 0 },
  deflate: { method: 8 },
  deflate64: { method: 9 },
  'zipcrypto, stored': { method: 0, password: secret },
  'zipcrypto, deflate': { method: 8, password: secret },
  'aes-128, stored': { method: 0, password: secret, aes: 128 },
  'aes-192, deflate64': { method: 9, password: secret, aes: 192 },
  'aes-256, deflate': { method: 8, password: secret, aes: 256 },
};
const open = (entries, options = {}) => openStorage(zipOf(entries), { secret, ...options });
const codeOf = async (call) => (await failureOf(call)).code;

function readInSteps(stream, step) {
  const parts = [];
  for (let at = 0; at < stream.size; at += step) parts.push(stream.readSync(at, step));
  return joined(parts);
}

describe.each(Object.entries(KINDS))('an entry of the kind %s', (_, kind) => {
  const files = { large: LARGE, small: SMALL, empty: new Uint8Array(0) };
  let bytes;
  beforeAll(() => {
    bytes = zipOf(Object.entries(files).map(([name, data]) => ({ name, data, ...kind })));
  });

  test('is read whole and at any range, in both forms', async () => {
    const zip = await openStorage(bytes, { secret });
    for (const [name, data] of Object.entries(files)) {
      expectBytes(zip.readFileSync(name), data);
      expectBytes(await zip.readFile(name), data);
      const stream = zip.open(name);
      for (const [offset, length] of [
        [1000, 17],
        [262_140, 9],
        [1_299_990, 99],
        [0, 5],
        [700_000, 300_000],
        [5, 0],
        [2e6, 1],
      ]) {
        for (const part of [stream.readSync(offset, length), await stream.read(offset, length)]) {
          expectBytes(part, data.subarray(offset, offset + length));
          expect(part.buffer.byteLength).toBe(part.length);
          part.fill(0);
        }
      }
    }
  });

  test('gives the right bytes to reads that overlap in time', async () => {
    const stream = (await openStorage(bytes, { secret })).open('large');
    const offsets = [600_000, 0, 1_200_000, 300_000];
    const reads = Promise.all(offsets.map((offset) => stream.read(offset, 50_000)));
    for (const offset of [10, 400_000, 900_000]) {
      await new Promise(setImmediate);
      expectBytes(stream.readSync(offset, 10), LARGE.subarray(offset, offset + 10));
    }
    (await reads).forEach((part, at) => expectBytes(part, LARGE.subarray(offsets[at], offsets[at] + 50_000)));
  });

  test('is fetched once when it is read from start to end', async () => {
    const host = countingStream(bytes);
    const stream = (await openStorage(host, { secret })).open('large');
    expectBytes(readInSteps(stream, 4096), LARGE);
    expect(host.served).toBeLessThan(bytes.length + 4096);
  });

  test('fails if it is damaged, whether it is read whole or through to its end', async () => {
    const zip = await openStorage(flipped(bytes, 400_000), { secret });
    expectBytes(zip.readFileSync('small'), SMALL);
    const stream = zip.open('large');
    const together = zip.open('large');
    const reads = [
      () => zip.readFileSync('large'),
      () => zip.readFile('large'),
      () => readInSteps(stream, 100_000),
      () => readInSteps(stream, 100_000),
      () => Promise.all([0, 500_000, 1_000_000].map((offset) => together.read(offset, 500_000))),
    ];
    for (const read of reads) expect(await codeOf(read)).toBe('ERR_VFS_CORRUPT');
  });

  test.each([-1, 1, 2 ** 31])('fails if its declared size is off by %i', async (error) => {
    const zip = await open([
      { name: 'good', data: 'x', ...kind },
      { name: 'a', data: SMALL, ...kind, size: SMALL.length + error },
    ]);
    zip.readFileSync('good');
    expect(await codeOf(() => zip.readFileSync('a'))).toBe('ERR_VFS_CORRUPT');
  });

  test('stops when it is cancelled, and can be read again', async () => {
    const stream = (await openStorage(bytes, { secret })).open('large');
    const controller = new AbortController();
    const read = stream.read(1, LARGE.length, { signal: controller.signal });
    controller.abort('enough');
    await expect(read).rejects.toBe('enough');
    expectBytes(await stream.read(1), LARGE.subarray(1));
  });
});

describe('reading', () => {
  test('a small entry takes one read of the archive', async () => {
    const host = countingStream(
      zipOf([0, 8].map((method) => ({ name: `${method}`, data: SMALL, method, localExtra: 'padding' }))),
    );
    const zip = await openStorage(host);
    host.reads = 0;
    for (const name of ['0', '8']) expectBytes(zip.readFileSync(name), SMALL);
    expect(host.reads).toBe(2);
  });

  test('many backward seeks do not decode the entry again each time', async () => {
    const host = countingStream(zipOf([{ name: 'a', data: LARGE }]));
    const stream = (await openStorage(host)).open('a');
    for (let at = 1_300_000; at >= 0; at -= 100_000) expect(stream.readSync(at, 1)[0]).toBe(LARGE[at]);
    expect(host.served).toBeLessThan(4 * host.size);
  });

  test.each(Object.keys(KINDS))('an entry with no data at all is an empty file: %s', async (kind) => {
    const zip = await open([{ name: 'a', ...KINDS[kind], stored: Buffer.alloc(0) }]);
    expect([zip.readFileSync('a', 'utf8'), await zip.readFile('a', 'utf8')]).toEqual(['', '']);
  });

  test('the CRC counts under AE-1, and not under AE-2', async () => {
    const entry = (name, version, crc) => {
      const extra = extraField(0x9901, u16(version), 'AE', Buffer.of(3), u16(8), 'room for more');
      return { name, data: 'text', password: secret, aes: 256, extra, crc };
    };
    const zip = await open([entry('right', 1, crc32('text')), entry('wrong', 1, 1), entry('unused', 2, 1)]);
    for (const name of ['right', 'unused']) expect(zip.readFileSync(name, 'utf8')).toBe('text');
    expect(await codeOf(() => zip.readFileSync('wrong'))).toBe('ERR_VFS_CORRUPT');
  });

  test('details name the method and the cipher', async () => {
    const zip = await open(Object.entries(KINDS).map(([name, kind]) => ({ name, data: SMALL, ...kind })));
    expect(await zip.details('stored')).toMatchObject({ size: 3001, storedSize: 3001, filters: [] });
    expect((await zip.details('zipcrypto, deflate')).filters).toEqual(['deflate', 'zipcrypto']);
    expect((await zip.details('aes-192, deflate64')).filters).toEqual(['deflate64', 'winzip-aes-192']);
  });

  test.each([
    ['another name in its local header', { localName: 'b' }, 'ERR_VFS_CORRUPT', 'another name'],
    ['a wrong CRC', { crc: 1 }, 'ERR_VFS_CORRUPT', 'CRC'],
    ['an offset past the end', { offset: 1e6 }, 'ERR_VFS_CORRUPT', 'outside the archive'],
    ['LZMA', { method: 14 }, 'ERR_VFS_UNSUPPORTED', 'method 14 (lzma)'],
    ['bzip2 beneath AES', { method: 12, password: secret, aes: 256 }, 'ERR_VFS_UNSUPPORTED', 'bzip2'],
    ['a method of no known name', { method: 77 }, 'ERR_VFS_UNSUPPORTED', 'method 77'],
    ['strong encryption', { flags: 0x41 }, 'ERR_VFS_UNSUPPORTED', 'strong encryption'],
  ])('an entry with %s fails alone', async (_, fault, code, text) => {
    const zip = await open([
      { name: 'a', data: 'a', ...fault },
      { name: 'good', data: 'good' },
    ]);
    expect(await failureOf(() => zip.readFile('a'))).toMatchObject({
      code,
      path: 'a',
      message: expect.stringContaining(text),
    });
    expect(zip.readFileSync('good', 'utf8')).toBe('good');
    expect((await verify(zip)).problems).toMatchObject([{ code, path: 'a' }]);
  });

  test('an entry that holds another, as in a ZIP bomb, is refused', async () => {
    const inner = { name: 'inner', data: 'x', method: 0 };
    const zip = await open([
      { name: 'outer', data: zipOf([inner]), method: 0 },
      { ...inner, offset: 35 },
    ]);
    expect((await failureOf(() => zip.readFile('outer'))).message).toContain('overlap');
  });
});

describe('Deflate64', () => {
  test('matches can be longer, and reach further back, than in deflate', async () => {
    const start = noise(65_535);
    // A last block with the fixed codes: length code 285 and distance code 31, each with its extra bits, then the end.
    const lowFirst = (value, width) => [...value.toString(2).padStart(width, '0')].reverse().join('');
    const bits = `110${'11000101'}${lowFirst(60_000 - 3, 16)}${'11111'}${lowFirst(65_000 - 49_153, 14)}0000000`;
    const block = bits.match(/.{1,8}/g).map((byte) => parseInt([...byte].reverse().join(''), 2));
    const stored = joined(Buffer.of(0), u16(65_535, 0), start, Buffer.from(block));
    const data = joined(start, start.subarray(535, 60_535));
    expectBytes((await open([{ name: 'a', data, method: 9, stored }])).readFileSync('a'), data);
  });

  test('the longest codes are decoded', async () => {
    const words = new Uint32Array(noise(800_000).buffer);
    const data = Uint8Array.from(words, Math.clz32);
    const stored = deflateRawSync(data, { strategy: constants.Z_HUFFMAN_ONLY, memLevel: 9 });
    expectBytes((await open([{ name: 'a', data, method: 9, stored }])).readFileSync('a'), data);
  });
});

describe('passwords', () => {
  test.each([undefined, 256])(
    'without the right one, names are listed and files refused (AES: %s)',
    async (aes) => {
      for (const given of [undefined, 'wrong']) {
        const zip = await open(
          [
            { name: 'locked', data: SMALL, password: secret, aes },
            { name: 'plain', data: 'p' },
          ],
          { secret: given },
        );
        expect([zip.info.encrypted, zip.getFiles(), zip.readFileSync('plain', 'utf8')]).toEqual([
          true,
          ['locked', 'plain'],
          'p',
        ]);
        expect(await codeOf(() => zip.readFile('locked'))).toBe('ERR_VFS_SECRET');
      }
    },
  );

  test("a wrong one that passes ZipCrypto's one-byte check is still a wrong password", async () => {
    const bytes = zipOf([{ name: 'a', data: 'some text', password: secret }]);
    let error;
    for (let guess = 0; !error?.message.includes('or the data'); guess++) {
      error = await failureOf(async () => (await openStorage(bytes, { secret: `${guess}` })).readFile('a'));
      expect(error.code).toBe('ERR_VFS_SECRET');
    }
  });

  test('one in a legacy code page is given as bytes', async () => {
    const password = Uint8Array.of(0x73, 0x82);
    expect(
      (await open([{ name: 'a', data: 'a', password }], { secret: password })).readFileSync('a', 'utf8'),
    ).toBe('a');
  });
});
