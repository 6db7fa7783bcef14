// Appends, salts and litter in a FilteredSource.
import { digest } from '#digest';
import {
  AesFilter,
  DeflateFilter,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  loadVfs,
  withLock,
  writeAtOnce,
} from '../../index.js';
import { volatileDisk } from '../support/faulty-disk.js';
import { KEY, OTHER_KEY, contentsOf, expectBytes, prose, tempFolder } from '../support/trees.js';

const filtered = (inner, secret = KEY) =>
  new FilteredSource(inner, [new DeflateFilter(), new AesFilter(secret)]);
const readBack = (bytes) =>
  filtered(new MemorySource({ log: bytes }))
    .readFile('log', 'utf8')
    .catch(({ code }) => code);

/** The stored file after each append. */
async function stagesOf(...lines) {
  const inner = new MemorySource();
  const stages = [];
  for (const line of lines) {
    await filtered(inner).appendFile('log', line);
    stages.push(await inner.readFile('log'));
  }
  return stages;
}

describe('appends through filters', () => {
  test('read back whole and by any range, and 1,200 of them read the stored file only twice', async () => {
    const inner = new MemorySource();
    const source = filtered(inner);
    const all = prose(100_000 + 1200 * 70);
    await source.writeFile('log', all.subarray(0, 100_000));
    await source.appendFile('log', '');
    let wholeReads = 0;
    inner.onRead(({ offset, bytes }) => (wholeReads += Number(offset === 0 && bytes > 10_000)));
    for (let at = 100_000; at < all.length; at += 70)
      await source.appendFile('log', all.subarray(at, at + 70));
    expect(wholeReads).toBe(2);
    expect(source.stat('log').size).toBe(all.length);
    expectBytes(await source.readFile('log'), all);
    const stream = source.open('log');
    for (const start of [0, 171_600, all.length - 140, all.length - 71, all.length, all.length + 1])
      expectBytes(stream.readSync(start, 300), all.subarray(start, start + 300));
  });

  test('a part of the last one is passed over, and the next append mends the file', async () => {
    const [, two, three] = await stagesOf('one ', 'two ', 'three');
    for (let size = two.length; size < three.length; size++)
      expect(await readBack(three.subarray(0, size))).toBe('one two ');
    expect(await readBack(three.slice().fill(0, two.length))).toBe('one two ');
    const source = filtered(new MemorySource({ log: three.subarray(0, -5) }));
    await source.appendFile('log', 'four');
    expect(await source.readFile('log', 'utf8')).toBe('one two four');
  });

  test('any flipped bit is damage', async () => {
    const [, two] = await stagesOf('one ', 'two');
    for (let at = 0; at < two.length; at++)
      expect(await readBack(two.with(at, two[at] ^ 4))).toBe('ERR_VFS_CORRUPT');
  });

  test('under AES, none can be left out, swapped or read alone, and another secret adds none', async () => {
    const [one, two, three] = await stagesOf('aaa', 'bbb', 'ccc');
    const [head, second, third] = [one.subarray(0, 12), two.subarray(one.length), three.subarray(two.length)];
    for (const parts of [[one, third], [one, third, second], [head, third], [second.subarray(20)]])
      expect(await readBack(Buffer.concat(parts))).toBe('ERR_VFS_SECRET');
    const other = filtered(new MemorySource({ log: three }), OTHER_KEY);
    await expect(other.appendFile('log', 'd')).rejects.toMatchObject({ code: 'ERR_VFS_SECRET' });
  });

  test('a power cut costs no earlier line', async () => {
    const { fs, cuts } = volatileDisk({ log: (await stagesOf('one '))[0] });
    await filtered(new HardDiskSource('/game', { writable: true, fs })).appendFile('log', 'two');
    expect([...new Set(await Promise.all(cuts.map(({ log }) => readBack(log))))]).toEqual([
      'one ',
      'one two',
    ]);
  });

  test("work through two filtered sources, and inside the file's own lock, which no listing shows", async () => {
    const disk = new HardDiskSource(tempFolder(), { writable: true });
    const source = filtered(filtered(disk));
    await withLock(source, 'log', async () => {
      for (const line of ['a', 'b']) await source.appendFile('log', line);
      expect(disk.list().map(({ name }) => name)).toEqual(['log']);
    });
    expect(await source.readFile('log', 'utf8')).toBe('ab');
  });
});

test('a password gets a random salt, which is stretched once for a folder, and travels with each file', async () => {
  const stretch = jest.spyOn(digest, 'pbkdf2');
  const saltsTried = () => stretch.mock.calls.map(([, salt]) => Buffer.from(salt).toString('hex'));
  const folder = tempFolder({
    'game.xml': `<VFS><FilesSource Type="HardDisk" Path="saves" Writable="true"><Filter Type="AES" Secret="S"/></FilesSource></VFS>`,
  });
  const first = await loadVfs(`${folder}/game.xml`, { secrets: { S: 'password' } });
  for (const name of ['deep/1', 'deep/2']) await first.writeFile(name, name);
  const withPassword = (inner) => new FilteredSource(inner, [new AesFilter('password')]);
  const second = withPassword(new HardDiskSource(`${folder}/saves`, { writable: true }));
  await second.appendFile('3', 'three');
  await writeAtOnce(second, '4', 'four');
  expect(contentsOf(first)).toEqual({ 'deep/1': 'deep/1', 'deep/2': 'deep/2', 3: 'three', 4: 'four' });
  const otherGame = withPassword(new MemorySource());
  await otherGame.writeFile('1', 'one');
  const [ours, again, theirs, ...more] = saltsTried();
  expect([again, theirs === ours, more]).toEqual([ours, false, []]);
  await otherGame.inner.writeFile('moved', await second.inner.readFile('4'));
  expect(await otherGame.readFile('moved', 'utf8')).toBe('four');
  stretch.mockRestore();
});

test("a file manager's litter is passed over, but not a file of the game under such a name", async () => {
  const inner = new MemorySource({ 'slots/.DS_Store': 'Bud1', 'slots/._a': '', 'empty/Thumbs.db': 'x' });
  const source = filtered(inner);
  await source.writeFile('slots/a', 'one');
  await source.writeFile('slots/desktop.ini', 'mine');
  await source.copy('slots', 'copy');
  expect(contentsOf(source, 'copy')).toEqual({ 'copy/a': 'one', 'copy/desktop.ini': 'mine' });
  const paths = [];
  for await (const { path } of source.readFiles('slots')) paths.push(path);
  expect(paths.sort()).toEqual(['slots/a', 'slots/desktop.ini']);
  await source.remove('empty');
  expect(inner.exists('empty')).toBe(false);
});
