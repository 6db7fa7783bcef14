import { createDecipheriv, createHmac } from 'node:crypto';
import { AesFilter, BlockFilter, BytesStream, DeflateFilter } from '../../index.js';
import { KEY, OTHER_KEY, collector, expectBytes, noise, prose } from '../support/trees.js';

const BLOCK = 65_536;
const binding = Uint8Array.of(1, 2, 3);

async function encode(filter, data, context = { binding }) {
  const sink = collector();
  const output = filter.applyForWrite(sink, context);
  for (let at = 0; at < data.length; at += 50_000) await output.write(data.subarray(at, at + 50_000));
  await output.close();
  expect(sink.state).toBe('closed');
  return sink.bytes;
}

const decoder = (filter, stored, size, context = { binding }) =>
  filter.applyForRead(new BytesStream(stored), { size, ...context });

/** Changes each block's length by what `growth` says for its index. Shrinking drops zeros. */
class Resizing extends BlockFilter {
  id = 'resizing';
  decoded = [];
  constructor(growth) {
    super();
    this.growth = growth;
  }
  encode(block, { index }) {
    return Buffer.concat([block], block.length + this.growth(index));
  }
  decode(block, { index, length }) {
    this.decoded.push(index);
    return Buffer.concat([block], length);
  }
}

describe('framing', () => {
  const data = Buffer.concat([0, 1, 2].flatMap((seed) => [noise(BLOCK - 20, seed), new Uint8Array(20)]));

  test('any mix of block lengths reads back, also where the table makes the sizes look even', async () => {
    for (let first = -16; first <= 4; first++) {
      const filter = new Resizing((index) => (index === 0 ? first : 1));
      const stream = decoder(filter, await encode(filter, data), data.length);
      expectBytes(stream.readSync(), data);
      expectBytes(await stream.read(BLOCK - 30, BLOCK), data.subarray(BLOCK - 30, 2 * BLOCK - 30));
    }
  });

  test('blocks that all grow alike need no table', async () => {
    expect((await encode(new Resizing(() => 5), data)).length).toBe(data.length + 15);
  });

  test('a seek decodes one block, and small steps decode each block once', async () => {
    const filter = new Resizing((index) => -index);
    const stored = await encode(filter, data);
    const stream = decoder(filter, stored, data.length);
    await decoder(filter, stored, data.length).read(BLOCK + 5, 10);
    expect(filter.decoded.splice(0)).toEqual([1]);
    for (let at = 0; at < data.length; at += 1000) stream.readSync(at, 1000);
    expect(filter.decoded).toEqual([0, 1, 2]);
  });

  test('a decoder that throws or gives the wrong length is reported as damage', async () => {
    for (const decode of [() => new Uint8Array(1), () => JSON.parse('{')]) {
      const stream = decoder(Object.assign(new Resizing(), { decode }), data, data.length);
      expect(() => stream.readSync()).toThrow(expect.objectContaining({ code: 'ERR_VFS_CORRUPT' }));
      await expect(stream.read()).rejects.toMatchObject({ code: 'ERR_VFS_CORRUPT' });
    }
  });

  test('an encoder that fails aborts the output', async () => {
    const sink = collector();
    const output = Object.assign(new Resizing(), {
      encodeAsync: () => Promise.reject(new Error('no')),
    }).applyForWrite(sink, { binding });
    await output.write(data);
    await expect(output.close()).rejects.toThrow('no');
    expect(sink.state).toBe('aborted');
  });

  test('a declared size that the data cannot hold is refused before anything is allocated', () => {
    expect(() => decoder(new DeflateFilter(), new Uint8Array(100), 2 ** 31).readSync()).toThrow(
      /too short for its declared size/,
    );
  });
});

describe('deflate', () => {
  const storedSize = async (data) => (await encode(new DeflateFilter(), data)).length;

  test('stores what would shrink by under a tenth', async () => {
    const withZeros = (share) => noise(BLOCK).fill(0, 0, BLOCK * share);
    expect(await storedSize(withZeros(0.07))).toBe(BLOCK);
    expect(await storedSize(withZeros(0.15))).toBeLessThan(BLOCK * 0.9);
  });

  test('decides block by block', async () => {
    const size = await storedSize(Buffer.concat([noise(BLOCK), new Uint8Array(BLOCK)]));
    expect(size - BLOCK).toBeGreaterThan(0);
    expect(size - BLOCK).toBeLessThan(200);
  });

  test.each([3, 256, 1000, 4097, 20_000])('shrinks noise that repeats every %i bytes', async (period) => {
    expect(await storedSize(Buffer.alloc(60_000, noise(period)))).toBeLessThan(period + 2000);
  });

  test('refuses a level that zlib does not have', () => {
    expect(() => new DeflateFilter({ level: 12 })).toThrow(/whole number from 1 up to 9/);
  });
});

describe('AES', () => {
  const data = prose(3 * BLOCK);
  const SEALED = BLOCK + 28;
  const filter = new AesFilter(KEY);

  test('is AES-256-GCM under the documented key and associated data', async () => {
    const stored = await encode(filter, data.subarray(0, 100));
    const key = createHmac('sha256', Buffer.from(KEY.slice(4), 'hex'))
      .update('jade-vfs filtered filefilter:aes')
      .digest();
    const decipher = createDecipheriv('aes-256-gcm', key, stored.subarray(0, 12));
    decipher.setAAD(Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 0, 1, ...binding)).setAuthTag(stored.subarray(-16));
    expectBytes(
      Buffer.concat([decipher.update(stored.subarray(12, -16)), decipher.final()]),
      data.subarray(0, 100),
    );
  });

  test('never repeats a nonce, even for the same bytes and binding', async () => {
    const runs = [await encode(filter, data), await encode(filter, data)];
    const nonces = runs.flatMap((stored) =>
      [0, 1, 2].map((block) => stored.subarray(block * SEALED, block * SEALED + 12).join()),
    );
    expect(new Set(nonces).size).toBe(6);
  });

  test('authenticates the position, the end, the binding, the key, and emptiness', async () => {
    const stored = await encode(filter, data);
    const blocks = [0, 1, 2].map((block) => stored.subarray(block * SEALED, (block + 1) * SEALED));
    const forgeries = [
      decoder(filter, Buffer.concat([blocks[1], blocks[0], blocks[2]]), data.length),
      decoder(filter, stored.subarray(0, 2 * SEALED), 2 * BLOCK),
      decoder(filter, stored, data.length, { binding: Uint8Array.of(1, 2, 4) }),
      decoder(new AesFilter(OTHER_KEY), stored, data.length),
      decoder(filter, new Uint8Array(28), 0),
    ];
    for (const stream of forgeries) {
      expect(() => stream.readSync()).toThrow(/fails authentication/);
      await expect(stream.read()).rejects.toMatchObject({ code: 'ERR_VFS_CORRUPT' });
    }
  });

  test('a password gives the same key by the sync and the async route, however it is normalised', async () => {
    const stored = await encode(new AesFilter('caf\u00e9'), data);
    expectBytes(decoder(new AesFilter('cafe\u0301'), stored, data.length).readSync(), data);
  });

  test.each(['', 'hex:1234', new Uint8Array(16), undefined])('refuses the secret %j', (secret) => {
    expect(() => new AesFilter(secret)).toThrow(expect.objectContaining({ code: 'ERR_VFS_SECRET' }));
  });
});
