// What libuv and Electron do that plain Node on a Linux disk does not, played by mocks over the real disk.
import fs from 'node:fs';
import { join } from 'node:path';
import { HardDiskSource, MemorySource, extract, openStorage, pack, versionOf } from '../../index.js';
import { contentsOf, expectBytes, noise, readTree, tempFolder } from '../support/trees.js';

afterEach(() => jest.restoreAllMocks());

const systemError = (code) => Object.assign(new Error(code), { code });

test('a read that a signal interrupts is made again', async () => {
  const data = noise(300_000);
  const source = new HardDiskSource(tempFolder({ a: data }));
  jest.spyOn(fs, 'read').mockImplementationOnce((...parameters) => parameters.at(-1)(systemError('EINTR')));
  expectBytes(await source.readFile('a'), data);
  jest.spyOn(fs, 'readSync').mockImplementationOnce(() => {
    throw systemError('EINTR');
  });
  expectBytes(source.readFileSync('a'), data);
});

test('a RAM disk or an encrypted volume on which Windows resolves no paths can be read and written', async () => {
  const folder = tempFolder({ a: 'a' });
  jest.spyOn(fs.realpathSync, 'native').mockImplementation(() => {
    throw systemError('EISDIR');
  });
  const source = new HardDiskSource(folder, { writable: true });
  await source.writeFile('new/b', 'b');
  expect(contentsOf(source)).toEqual({ a: 'a', 'new/b': 'b' });
});

describe('in Electron', () => {
  test('a file named .asar, which its fs shows as a folder, opens as an archive', async () => {
    const folder = tempFolder();
    const path = join(folder, 'mod.asar');
    await pack(new MemorySource({ a: 'a' }), path);
    const { statSync } = fs;
    jest
      .spyOn(fs, 'statSync')
      .mockImplementation((asked, options) =>
        statSync(asked === path && !process.noAsar ? folder : asked, options),
      );
    const archive = await openStorage(path);
    expect([contentsOf(archive), process.noAsar]).toEqual([{ a: 'a' }, undefined]);
    await archive.close();
  });

  test.each([
    ['before 40.9', { blksize: undefined }, ''],
    ['since 40.9', { blksize: 4096, dev: 1 }, 'a'],
    ['on any disk', { blksize: 4096 }, ''],
  ])(
    'a file that has a new inode at every look, as in app.asar %s, does not count as changed',
    async (_, fields, top) => {
      const [folder, out] = [tempFolder({ a: 'a' }), tempFolder()];
      let inode = 0;
      for (const name of ['statSync', 'lstatSync']) {
        const real = fs[name];
        jest.spyOn(fs, name).mockImplementation((path, options) => {
          const stats = real(path, options);
          return stats && path.startsWith(join(folder, top))
            ? Object.assign(stats, fields, { ino: ++inode })
            : stats;
        });
      }
      await extract(folder, out);
      expect(readTree(out)).toEqual({ a: 'a' });
      const source = new HardDiskSource(folder);
      expect(versionOf(source, 'a')).toBe(versionOf(source, 'a'));
      expect(await pack(source, join(out, 'a.jpak'))).toMatchObject({ files: 1 });
    },
  );
});
