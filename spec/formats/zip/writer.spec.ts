import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, ftruncateSync, openSync, readFileSync, readdirSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, diff, openStorage, pack } from '../../../index.js';
import { asarOf, joined, sparseStream, zipOf } from '../../support/foreign-archives.js';
import {
  KEY,
  collector,
  contentsOf,
  expectBytes,
  failureOf,
  noise,
  packed,
  prose,
  tempFolder,
} from '../../support/trees.js';

const FILES = {
  'empty.dat': new Uint8Array(0),
  'text/café 世界.txt': prose(5000),
  'noise.bin': noise(5000),
  'large/text': prose(2 ** 21),
  'large/noise': noise(2 ** 20 + 1),
  'large/mixed': joined(noise(2 ** 21), new Uint8Array(2 ** 20), noise(1000)),
};
const source = () => new MemorySource({ ...FILES, 'hollow/': '' });
const zipped = (from, options = {}) => packed(from, { format: 'zip', ...options });
const testWith = (program) => (spawnSync(program, ['-h']).error ? test.skip : test);

async function methodsOf(bytes) {
  const zip = await openStorage(bytes);
  const details = await Promise.all(Object.keys(FILES).map((path) => zip.details(path)));
  return Object.keys(FILES).filter((_, index) => details[index].filters.includes('deflate'));
}

describe('pack with the format zip', () => {
  let path;
  beforeAll(async () => {
    path = join(tempFolder(), 'out.zip');
    await pack(source(), path, { format: 'zip' });
  });

  test('is read back, empty folders too', async () => {
    const zip = await openStorage(readFileSync(path));
    for (const [name, data] of Object.entries(FILES)) expectBytes(zip.readFileSync(name), data);
    expect(zip.list('hollow')).toEqual([]);
  });

  testWith('unzip')('passes the checks of unzip', () => {
    expect(execFileSync('unzip', ['-tq', path], { encoding: 'utf8' })).toContain('No errors detected');
  });

  testWith('python3')('is extracted by Python', () => {
    const folder = tempFolder();
    execFileSync('python3', ['-X', 'utf8', '-m', 'zipfile', '-e', path, folder]);
    for (const [name, data] of Object.entries(FILES)) expectBytes(readFileSync(join(folder, name)), data);
    expect(readdirSync(join(folder, 'hollow'))).toEqual([]);
  });

  test('gives the same bytes every time, and reports all of its progress', async () => {
    let last;
    expectBytes(await zipped(source(), { onProgress: (progress) => (last = progress) }), readFileSync(path));
    expect(last.loaded).toBe(joined(Object.values(FILES)).length);
  });

  test('deflates what shrinks, unless filters or rules say not to', async () => {
    expect(await methodsOf(readFileSync(path))).toEqual(['text/café 世界.txt', 'large/text', 'large/mixed']);
    const rules = [{ pattern: '*.txt', filters: [{ type: 'Deflate' }] }];
    expect(await methodsOf(await zipped(source(), { filters: [], rules }))).toEqual(['text/café 世界.txt']);
  });

  test('honours the level and the order', async () => {
    const files = new MemorySource({ a: prose(50_000), z: 'last by name' });
    const [fast, small] = await Promise.all(
      [1, 9].map((level) => zipped(files, { filters: [{ type: 'deflate', level }] })),
    );
    expect(small.length).toBeLessThan(fast.length);
    expect(joined(await zipped(files, { order: ['z'] })).indexOf('last by name')).toBe(31);
  });

  test.each([
    [{ secret: KEY }, 'secret'],
    [{ update: true }, 'update'],
    [{ filters: [{ type: 'aes' }] }, '"aes"'],
    [{ rules: [{ pattern: '*.bin', filters: [{ type: 'deflate' }, { type: 'deflate' }] }] }, 'noise.bin'],
  ])('refuses %j and writes nothing', async (options, text) => {
    const folder = tempFolder();
    const error = await failureOf(() => pack(source(), join(folder, 'a.zip'), { format: 'zip', ...options }));
    expect(error).toMatchObject({ code: 'ERR_VFS_UNSUPPORTED', message: expect.stringContaining(text) });
    expect(readdirSync(folder)).toEqual([]);
  });

  test('refuses a patch, and a name that readers take for a drive', async () => {
    const patch = () => diff(new MemorySource({ a: '' }), new MemorySource(), collector(), { format: 'zip' });
    expect((await failureOf(patch)).code).toBe('ERR_VFS_UNSUPPORTED');
    expect((await failureOf(() => zipped(new MemorySource({ '/c:/a': '' })))).message).toContain('drive');
  });

  test('stops when it is cancelled', async () => {
    const controller = new AbortController();
    const options = {
      signal: controller.signal,
      onProgress: ({ loaded }) => loaded && controller.abort('enough'),
    };
    await expect(zipped(source(), options)).rejects.toBe('enough');
  });

  test('an encrypted ZIP converts to a .jpak', async () => {
    const old = zipOf([{ name: 'dir\\a.txt', data: 'a', password: 'old' }]);
    const converted = await openStorage(await packed(old, { inputSecret: 'old' }));
    expect([converted.info.format, contentsOf(converted)]).toEqual(['jpak', { 'dir/a.txt': 'a' }]);
  });

  testWith('unzip')('uses ZIP64 for an entry of 4 GiB and a byte, and for what follows it', async () => {
    const start = asarOf({ huge: { size: 2 ** 32 + 1, offset: '0' }, later: 'past 4 GiB' });
    const input = sparseStream([{ at: 0, bytes: start }], start.length + 2 ** 32);
    // Fresh memory for every chunk of zeros would be most of the test's time.
    const zeros = new Uint8Array(2 ** 20);
    input.read = async (offset, length) =>
      offset > start.length && length === zeros.length ? zeros : input.readSync(offset, length);
    const archive = join(tempFolder(), 'huge.zip');
    const descriptor = openSync(archive, 'w');
    let position = 0;
    const sparse = {
      async write(chunk) {
        if (Buffer.compare(chunk, zeros)) writeSync(descriptor, chunk, 0, chunk.length, position);
        position += chunk.length;
      },
      close: async () => ftruncateSync(descriptor, position),
      abort: async () => {},
    };
    await pack(input, sparse, { format: 'zip', filters: [] }).finally(() => closeSync(descriptor));

    expect(execFileSync('unzip', ['-p', archive, 'later'], { encoding: 'utf8' })).toBe('past 4 GiB');
    expect(execFileSync('unzip', ['-l', archive], { encoding: 'utf8' })).toContain('4294967297');
    const zip = await openStorage(archive);
    expect([zip.readFileSync('later', 'utf8'), joined(zip.open('huge').readSync(0, 4)).toString()]).toEqual([
      'past 4 GiB',
      'past',
    ]);
    await zip.close();
  });
});
