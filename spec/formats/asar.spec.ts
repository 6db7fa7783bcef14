import { join } from 'node:path';
import { openStorage, verify } from '../../index.js';
import { asarOf, flipped } from '../support/foreign-archives.js';
import { contentsOf, expectBytes, failureOf, noise, tempFolder } from '../support/trees.js';

describe('an Electron asar', () => {
  test.each([true, false])('gives its files and folders (with hashes: %s)', async (integrity) => {
    const tree = { 'main.js': 'main', empty: '', files: { files: { é: 'e' } }, hollow: { files: {} } };
    const asar = await openStorage(asarOf(tree, { integrity }));
    expect([asar.info.format, contentsOf(asar)]).toEqual([
      'asar',
      { 'main.js': 'main', empty: '', 'files/é': 'e' },
    ]);
    expect(asar.list('hollow')).toEqual([]);
  });

  test('checks the blocks that a read touches', async () => {
    const data = noise(300);
    const bytes = asarOf({ a: data }, { blockSize: 100 });
    expectBytes(await (await openStorage(bytes)).readFile('a'), data);
    const stream = (await openStorage(flipped(bytes, bytes.length - 1))).open('a');
    expectBytes(stream.readSync(50, 150), data.subarray(50, 200));
    expectBytes(await stream.read(99, 2), data.subarray(99, 101));
    for (const read of [() => stream.readSync(199, 2), () => stream.read(200, 1), () => stream.read()]) {
      expect(await failureOf(read)).toMatchObject({
        code: 'ERR_VFS_CORRUPT',
        message: expect.stringContaining('block 2'),
      });
    }
  });

  test('follows links, which start at its root, and reports one that leaves it', async () => {
    const bytes = asarOf({
      a: 'a',
      dir: { files: { b: { link: 'a' } } },
      same: { link: 'dir' },
      out: { link: '../a' },
    });
    expect(contentsOf(await openStorage(bytes))).toEqual({ a: 'a', 'dir/b': 'a', 'same/b': 'a' });
    expect((await verify(bytes)).problems).toMatchObject([{ message: expect.stringContaining('"out"') }]);
  });

  describe('with unpacked files', () => {
    const unpacked = { size: 3, unpacked: true };
    const bytes = asarOf({
      a: 'a',
      lib: { files: { 'native.node': unpacked, lost: unpacked } },
      '../beside': unpacked,
    });

    test('reads them from the folder beside it, as they now are', async () => {
      const folder = tempFolder({
        'app.asar': bytes,
        'app.asar.unpacked/lib/native.node': 'signed since',
        beside: 'no',
      });
      const asar = await openStorage(join(folder, 'app.asar'));
      expect(asar.getFiles('', { recurse: true })).toEqual(['a', 'lib/lost', 'lib/native.node']);
      expect([asar.stat('lib/native.node').size, asar.readFileSync('lib/native.node', 'utf8')]).toEqual([
        12,
        'signed since',
      ]);
      expect(await failureOf(() => asar.readFile('lib/lost'))).toMatchObject({
        code: 'ENOENT',
        message: expect.stringContaining('.unpacked'),
      });
      await asar.close();
    });

    test('says that they need a path, and reads the rest', async () => {
      const asar = await openStorage(bytes);
      expect((await failureOf(() => asar.readFile('lib/native.node'))).message).toContain('by its path');
      expect(asar.readFileSync('a', 'utf8')).toBe('a');
    });
  });

  test.each([
    { size: -1, offset: '0' },
    { size: 1 },
    { size: 1, offset: '-1' },
    { size: 0, offset: '0', integrity: {} },
    7,
  ])('is damaged if a record is %j', async (record) => {
    expect((await failureOf(() => openStorage(asarOf({ a: record })))).code).toBe('ERR_VFS_CORRUPT');
  });

  test('is held to the limit on depth', async () => {
    const deep = Array(300)
      .fill(0)
      .reduce((files) => ({ a: { files } }), {});
    expect((await failureOf(() => openStorage(asarOf(deep)))).code).toBe('ERR_VFS_LIMIT');
  });
});
