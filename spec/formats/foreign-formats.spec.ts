import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, VfsError, openStorage } from '../../index.js';
import { asarOf, countingStream, joined, pakOf, wadOf, zipOf } from '../support/foreign-archives.js';
import { expectBytes, failureOf, noise, packed, prose, tempFolder } from '../support/trees.js';

const secret = 'password';
const DATA = prose(400);

/** Each makes an archive whose file `INNER` holds the bytes. */
const WRAPPERS = {
  'stored zip': (data) => zipOf([{ name: 'INNER', data, method: 0, localExtra: 'padding' }]),
  'deflated zip': (data) => zipOf([{ name: 'INNER', data }], { zip64: true }),
  'aes zip': (data) => zipOf([{ name: 'INNER', data, password: secret, aes: 128 }]),
  wad: (data) => wadOf([['INNER', data]]),
  pak: (data) => pakOf([['INNER', data]]),
  asar: (data) => asarOf({ INNER: data }, { blockSize: 128 }),
  tofupak: (data) => packed(new MemorySource({ INNER: data }), { format: 'tofupak' }),
};

/** Like a remote archive: only what was preloaded can be read synchronously. */
function remoteStream(bytes) {
  const host = countingStream(bytes);
  const loaded = [];
  return {
    ...host,
    preload: async (ranges) => void loaded.push(...ranges),
    readSync(offset, length) {
      if (loaded.some((range) => range.offset <= offset && offset + length <= range.offset + range.length))
        return host.readSync(offset, length);
      throw new VfsError('ERR_VFS_NOT_SYNC', 'Not preloaded.');
    },
  };
}

describe.each(Object.entries(WRAPPERS))('a %s', (_, wrap) => {
  test('is told by content, from a path, bytes, a Blob or a stream', async () => {
    const bytes = await wrap(DATA);
    const path = join(tempFolder({ 'misnamed.jpak': bytes }), 'misnamed.jpak');
    for (const from of [path, bytes, new Blob([bytes]), countingStream(bytes)]) {
      const archive = await openStorage(from, { secret });
      expectBytes(await archive.readFile('inner'), DATA);
      await archive.close();
    }
  });

  test('holds an archive of every format', async () => {
    for (const inner of Object.values(WRAPPERS)) {
      const folder = tempFolder({ outer: await wrap(await inner(DATA)) });
      const archive = await openStorage(join(folder, 'outer', 'INNER'), { secret });
      expectBytes(archive.readFileSync('INNER'), DATA);
      expectBytes(await archive.open('INNER').read(200, 50), DATA.subarray(200, 250));
      await archive.close();
    }
  });

  test('is read synchronously from afar once it is preloaded', async () => {
    const archive = await openStorage(remoteStream(await wrap(DATA)), { secret });
    expect((await failureOf(() => archive.readFileSync('INNER'))).code).toBe('ERR_VFS_NOT_SYNC');
    await archive.preload('INNER');
    expectBytes(archive.readFileSync('INNER'), DATA);
    expectBytes(archive.open('INNER').readSync(200, 50), DATA.subarray(200, 250));
  });
});

describe('damage at random', () => {
  const tofupak = (name) => readFileSync(join(__dirname, 'tofupak/fixtures', name));
  const kinds = [
    { method: 0 },
    { method: 8 },
    { method: 9 },
    { password: secret },
    { password: secret, aes: 256 },
  ];
  const entries = kinds.map((kind, index) => ({ name: `dir/${index}`, data: DATA, ...kind }));
  const SAMPLES = [
    ['zip', zipOf([...entries, { name: 'link', data: 'dir', mode: 0o120777 }]), true],
    ['zip64', zipOf(entries, { zip64: true }), true],
    ['asar', asarOf({ dir: { files: { a: DATA } }, link: { link: 'dir' } }), false],
    ['wad', wadOf([['MAP01'], ['THINGS', 'things'], ['DEMO', 'demo']]), false],
    [
      'pak',
      pakOf([
        ['a/b', 'b'],
        ['c', 'c'],
      ]),
      false,
    ],
    ...['A2-v0.9.0', 'B-v0.10.0', 'C-v0.12.0', 'D-master'].map((name) => [
      name,
      tofupak(`${name}-encrypted.pak`),
      false,
    ]),
  ];

  /** Tables lie at the ends, so that is where a large sample is hit. */
  function mutate(sample, seed) {
    const [kind, value, ...place] = noise(6, seed);
    const reach = Math.min(sample.length, sample.length > 5000 ? 250 : Infinity);
    const distance = joined(Uint8Array.from(place)).readUInt32LE() % reach;
    const at = kind & 1 ? distance : sample.length - 1 - distance;
    const bytes = joined(sample);
    if (kind < 20) return bytes.subarray(0, at);
    return kind < 100
      ? bytes.fill(kind & 2 ? 255 : 0, at, Math.min(bytes.length, at + 4))
      : bytes.fill(value, at, at + 1);
  }

  test.each(SAMPLES)('in a %s archive gives a VfsError or a result', async (_, sample, isChecked) => {
    let failures = 0;
    const expectClearError = (error) => {
      failures++;
      expect(`${error.name} ${error.code} ${error.message}`).toMatch(
        /^VfsError ERR_VFS_(CORRUPT|UNSUPPORTED|SECRET|LIMIT) /,
      );
    };
    const rounds = Number(process.env.JADE_VFS_MUTATIONS ?? 200);
    for (let seed = 1; seed <= rounds; seed++) {
      const archive = await openStorage(mutate(sample, seed), { secret }).catch(expectClearError);
      if (!archive) continue;
      const paths = archive.info.listable ? archive.getFiles('', { recurse: true }) : ['main.lua'];
      for (const path of paths.filter((name) => archive.exists(name))) {
        const bytes = await archive.readFile(path).catch(expectClearError);
        if (bytes) expect(bytes.length).toBe(archive.stat(path).size);
        if (bytes && isChecked && path !== 'link') expectBytes(bytes, DATA);
      }
    }
    expect(failures).toBeGreaterThan(0);
  });
});
