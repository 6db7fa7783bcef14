import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BytesStream, HardDiskSource, MemorySource, openStorage, pack, verify } from '../../index.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { KEY, expectBytes, noise, packed, prose, tempFolder } from '../support/trees.js';

/** More than the packer holds at once, so that it uses its memory again while deflating and writing lag behind. */
function manyFiles() {
  const [text, random] = [Buffer.from(prose(1_500_000)), noise(1_500_000)];
  const sizes = [0, 1, 900, 5000, 65_536, 65_537, 400_000, 1_048_576, 1_048_577];
  const fileOf = (number) => {
    const start = number % 250;
    return (number % 7 === 0 ? text : random).subarray(start, start + sizes[number % sizes.length]);
  };
  return Object.fromEntries(
    Array.from({ length: 270 }, (_, number) => [`f${1000 + number}`, fileOf(number)]),
  );
}

test('a folder of many files packs and updates to the very bytes that the same files in memory give', async () => {
  const files = manyFiles();
  const [folder, archive] = [tempFolder(files), join(tempFolder(), 'game.jpak')];
  await pack(folder, archive);
  expectBytes(readFileSync(archive), await packed(new MemorySource(files)));

  writeFileSync(join(folder, 'f1100'), (files.f1100 = Buffer.from('changed')));
  const order = Object.keys(files).filter((_, number) => number % 3 === 0);
  expect(await pack(folder, archive, { update: true, order })).toMatchObject({ reused: 269 });
  expectBytes(readFileSync(archive), await packed(new MemorySource(files), { order }));
});

describe.each([undefined, KEY])('with the secret %s', (secret) => {
  test.each([
    ['a file of one block', 100, 60],
    ['the first block of a longer one', 150_000, 60],
    ['its last stored byte', 150_000, -1],
  ])('an update mends damage to %s', async (_, size, where) => {
    const [folder, archive] = [tempFolder({ a: noise(size), b: 'kept' }), join(tempFolder(), 'game.jpak')];
    await pack(folder, archive, { secret });
    const bytes = readFileSync(archive);
    const { storedSize } = await (await openStorage(bytes, { secret })).details('a');
    const HEADER_SIZE = 56;
    bytes[where < 0 ? HEADER_SIZE + storedSize + where : where] ^= 1;
    writeFileSync(archive, bytes);
    expect(await pack(folder, archive, { secret, update: true })).toMatchObject({ reused: 1 });
    expect((await verify(archive, { secret })).ok).toBe(true);
  });
});

test('a subclass of HardDiskSource is packed as it reads, and a listener hears the reads of a pack', async () => {
  class Shouting extends HardDiskSource {
    openFound(file) {
      return new BytesStream(
        Buffer.from(Buffer.from(super.openFound(file).readSync()).toString().toUpperCase()),
      );
    }
  }
  const folder = tempFolder({ 'a.txt': 'quiet' });
  const shouting = new Shouting(folder);
  expect((await openStorage(await packed(shouting))).readFileSync('a.txt', 'utf8')).toBe('QUIET');
  await shouting.close();

  const [source, heard] = [new HardDiskSource(folder), []];
  source.onRead(({ path }) => heard.push(path));
  await packed(source);
  expect(heard).toEqual(['a.txt']);
});

test('an update fails if the archive is written to while its blobs are copied', async () => {
  const [folder, archive] = [tempFolder({ large: noise(17 * 2 ** 20) }), join(tempFolder(), 'game.jpak')];
  await pack(folder, archive);
  const onProgress = ({ loaded, total }) => loaded === total && appendFileSync(archive, 'more');
  await expect(pack(folder, archive, { update: true, onProgress })).rejects.toMatchObject({
    code: 'ERR_VFS_CHANGED',
  });
});

test('a cancelled update does not go on to check a large blob', async () => {
  const [folder, archive] = [tempFolder({ large: noise(17 * 2 ** 20) }), join(tempFolder(), 'game.jpak')];
  await pack(folder, archive);
  const [cancel, reads] = [new AbortController(), jest.spyOn(FileStream.prototype, 'read')];
  const onProgress = ({ loaded, total }) => {
    // Hashing the file is the first half of the work.
    if (loaded < total / 2) return;
    reads.mockClear();
    cancel.abort();
  };
  const updating = pack(folder, archive, { update: true, onProgress, signal: cancel.signal });
  await expect(updating).rejects.toMatchObject({ name: 'AbortError' });
  expect(reads).not.toHaveBeenCalled();
  reads.mockRestore();
});
