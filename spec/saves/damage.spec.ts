import { AesFilter, DeflateFilter, FilteredSource, MemorySource } from '../../index.js';
import { openSaves } from '../../saves/index.js';
import { KEY, OTHER_KEY, contentsOf, expectBytes, packed } from '../support/trees.js';
import { flipBit, namesOf, pathsIn, saveVersions, textsOf } from './stored.js';

const chain = (key = KEY) => [new DeflateFilter(), new AesFilter(key)];
const ENCRYPTED = {
  'with filters': (source, key) => openSaves(source, { filters: chain(key) }),
  'in a filtered source': (source, key) => openSaves(new FilteredSource(source, chain(key))),
};

describe.each(Object.entries({ plain: (source) => openSaves(source), ...ENCRYPTED }))(
  'a damaged slot, %s',
  (_, open) => {
    test('gives its newest whole backup once, and is never removed by later saves', async () => {
      const source = new MemorySource();
      const saves = await open(source);
      await saveVersions(saves, 'a', 4);
      const { slot, backups } = pathsIn(source);
      const damaged = await flipBit(source, slot);
      await flipBit(source, backups[0]);
      expect(await saves.readFile('a', 'state', 'utf8')).toBe('v2');
      expect((await saves.load('a')).recovered).toBe(true);
      expect([(await saves.load('a')).recovered, await textsOf(saves, 'a')]).toEqual([
        false,
        { state: 'v2' },
      ]);
      await saveVersions(saves, 'a', 5);
      expect((await saves.listBackups('a')).map(({ setAside }) => setAside)).toEqual([
        false,
        false,
        false,
        true,
      ]);
      expectBytes(
        await source.readFile(pathsIn(source).backups.find((path) => path.endsWith('.unread'))),
        damaged,
      );
    });

    test('is noticed whichever bit is flipped, and wherever it is cut', async () => {
      const source = new MemorySource();
      const saves = await open(source);
      await saves.save('a', { state: 'one', 'b/c': '' });
      const { slot } = pathsIn(source);
      const whole = await source.readFile(slot);
      const codes = new Set();
      for (let at = 0; at < whole.length; at++) {
        for (const bytes of [whole.with(at, whole[at] ^ (1 << (at % 8))), whole.subarray(0, at)]) {
          await source.writeFile(slot, bytes);
          codes.add(await saves.load('a').catch(({ code }) => code));
        }
      }
      expect([...codes]).toEqual(['ERR_VFS_CORRUPT']);
      expect(await namesOf(saves)).toEqual(['a']);
    });

    test('is recovered from a source that takes no writes', async () => {
      const source = new MemorySource();
      await saveVersions(await open(source), 'a', 2);
      await flipBit(source, pathsIn(source).slot);
      const files = source.getFiles('', { recurse: true }).map((path) => [path, source.readFileSync(path)]);
      const saves = await open(new MemorySource(Object.fromEntries(files), { writable: false }));
      expect(await textsOf(saves, 'a')).toEqual({ state: 'v1' });
    });
  },
);

describe.each(Object.entries(ENCRYPTED))('a wrong secret, %s', (_, open) => {
  test('is not taken for damage, and saves under it never push the last good one out', async () => {
    const source = new MemorySource();
    await saveVersions(await open(source), 'a', 2);
    const before = contentsOf(source);
    const wrong = await open(source, OTHER_KEY);
    for (const call of [
      () => wrong.load('a'),
      () => wrong.update('a', () => ({})),
      () => wrong.readFile('a', 'state'),
    ])
      await expect(call()).rejects.toMatchObject({ code: 'ERR_VFS_SECRET' });
    expect(contentsOf(source)).toEqual(before);
    await saveVersions(wrong, 'a', 6);
    const right = await open(source);
    await right.restore('a', (await right.listBackups('a')).find(({ setAside }) => setAside).id);
    expect(await textsOf(right, 'a')).toEqual({ state: 'v2' });
  });
});

test('a game may add compression later. With encryption, a plain slot is refused, and so is the reverse', async () => {
  const source = new MemorySource();
  const [plain, compressed, encrypted] = await Promise.all(
    [[], [new DeflateFilter()], chain()].map((filters) => openSaves(source, { filters })),
  );
  await plain.save('plain', { state: '1' });
  await (await openSaves(source, { filters: [new AesFilter(KEY)] })).save('encrypted', { state: '2' });
  expect(await textsOf(compressed, 'plain')).toEqual({ state: '1' });
  await expect(encrypted.load('plain')).rejects.toMatchObject({ code: 'ERR_VFS_SECRET' });
  await expect(plain.load('encrypted')).rejects.toMatchObject({ code: 'ERR_VFS_SECRET' });
});

describe('an import', () => {
  const exportOf = async (files, options) => {
    const saves = await openSaves(new MemorySource(), options);
    await saves.save('a', files);
    return saves.export('a');
  };

  test('is encrypted on its way, keeps its time, and makes a backup of what it replaces', async () => {
    const here = await openSaves(new MemorySource(), { filters: [new AesFilter(KEY)] });
    const there = await openSaves(new MemorySource(), { filters: chain() });
    await here.save('a', { state: 'top secret' });
    await there.save('b', { state: 'old' });
    const blob = await here.export('a');
    expect(await blob.text()).not.toContain('top secret');
    await there.import('b', blob);
    expect(await there.load('b')).toEqual(await here.load('a'));
    expect(await there.listBackups('b')).toHaveLength(1);
  });

  test.each([
    ['text', async () => new Blob(['{"level":9}']), 'ERR_VFS_CORRUPT', /no save/],
    ['an empty file', async () => new Blob([]), 'ERR_VFS_CORRUPT', /no save/],
    [
      'another ZIP',
      () => packed(new MemorySource({ a: 'b' }), { format: 'zip' }),
      'ERR_VFS_CORRUPT',
      /no save/,
    ],
    [
      'half a save',
      async () => (await exportOf({ a: 'b' })).slice(0, 80),
      'ERR_VFS_CORRUPT',
      /end is missing/,
    ],
    ['a large file, unread', async () => ({ size: 2 ** 40, arrayBuffer() {} }), 'ERR_VFS_LIMIT', /maxBytes/],
    [
      'one that inflates too far',
      () => exportOf({ a: new Uint8Array(3e6) }, { filters: [new DeflateFilter()] }),
      'ERR_VFS_LIMIT',
      /maxBytes/,
    ],
    ["another game's", () => exportOf({}, { filters: chain() }), 'ERR_VFS_SECRET', /aes/],
    ['a path', async () => 'castle.save', 'EINVAL', /Blob/],
  ])('of %s is refused with the cause, and replaces nothing', async (_, make, code, message) => {
    const source = new MemorySource();
    const saves = await openSaves(source, { maxBytes: 1e6, filters: [new DeflateFilter()] });
    await saveVersions(saves, 'a', 2);
    const before = contentsOf(source);
    await expect(saves.import('a', await make())).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
    expect(contentsOf(source)).toEqual(before);
  });
});

test.each([" (Ana's conflicted copy 2027-01-01)", '.sync-conflict-20270101-101010-ABCDEFG', '-LAPTOP', ' 2'])(
  'a copy that ends with "%s" is listed, loads, and outlasts its slot',
  async (mark) => {
    const source = new MemorySource({ '.DS_Store': '', '._x.save': '', 'steam_autocloud.vdf': '' });
    const saves = await openSaves(source);
    await saveVersions(saves, 'Castle', 2);
    const originals = source.getFiles('', { recurse: true }).filter((path) => path.includes('Castle'));
    const copies = originals.map((path) => path.replace(/\.save$/, `${mark}.save`));
    for (const [index, path] of originals.entries()) await source.copy(path, copies[index]);
    await saveVersions(saves, 'Castle', 5);
    expect((await saves.listBackups('Castle')).filter(({ setAside }) => setAside)).toHaveLength(1);
    const [conflict] = (await saves.list()).filter(({ conflictOf }) => conflictOf === 'Castle');
    expect(await textsOf(saves, conflict.name)).toEqual({ state: 'v2' });
    await saves.remove('Castle');
    expect(copies.map((path) => source.exists(path))).toEqual([true, true]);
    await saves.rename(conflict.name, 'Castle');
    expect([await namesOf(saves), await textsOf(saves, 'Castle')]).toEqual([['Castle'], { state: 'v2' }]);
  },
);
