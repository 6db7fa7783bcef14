import { readdirSync } from 'node:fs';
import {
  AesFilter,
  DeflateFilter,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  openStorage,
} from '../../index.js';
import { whyNotOnWindows } from '../../lib/paths/windows-names.js';
import { askForPersistence, openSaves } from '../../saves/index.js';
import { WRITABLE_SOURCES, layered } from '../support/sources.js';
import { KEY, contentsOf, expectBytes, noise, tempFolder } from '../support/trees.js';
import { namesOf, pathsIn, saveVersions, textsOf } from './stored.js';

// memfs cannot remove a folder after a rename over one of its files.
const SOURCES = Object.entries(WRITABLE_SOURCES).filter(([name]) => name !== 'memfs');
const PLACES = {
  ...Object.fromEntries(SOURCES.map(([name, make]) => [name, async () => openSaves(await make({}))])),
  'filters of its own': () =>
    openSaves(new MemorySource(), { filters: [new DeflateFilter(), new AesFilter(KEY)] }),
  'a folder of a Vfs': () => openSaves(layered([new MemorySource(), { at: 'user' }]), { dir: 'user/slots' }),
  'a defined path': () => {
    const source = new MemorySource();
    source.definePath('Saves', 'user');
    return openSaves(source, { dir: 'Saves:' });
  },
};

describe.each(Object.entries(PLACES))('slots in %s', (_, open) => {
  test('a slot gives back text, bytes and blobs, as they were at the call', async () => {
    const saves = await open();
    expect(await saves.load('Castle')).toBeUndefined();
    const [world, before] = [noise(200_000), Date.now()];
    const saving = saves.save('Castle', {
      'state.json': '{"é":1}',
      'maps/1.bin': world,
      shot: new Blob(['PNG']),
      empty: '',
    });
    world.fill(0);
    await saving;
    const { files, savedAt, recovered } = await saves.load('Castle');
    expect([Object.keys(files), recovered]).toEqual([['state.json', 'maps/1.bin', 'shot', 'empty'], false]);
    expectBytes(files['maps/1.bin'], noise(200_000));
    expect(savedAt.getTime()).toBeGreaterThanOrEqual(before);
    expect(await saves.readFile('Castle', 'state.json', 'utf8')).toBe('{"é":1}');
    expect(await saves.readFile('Castle', 'empty', 'utf8')).toBe('');
    expect([await saves.readFile('Castle', 'other'), await saves.readFile('Other', 'shot')]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('three earlier versions are kept, move with the slot, can be restored, and go with it', async () => {
    const saves = await open();
    await saveVersions(saves, 'a', 6);
    await saves.save('taken', {});
    await expect(saves.rename('a', 'taken')).rejects.toMatchObject({ code: 'EEXIST' });
    await expect(saves.rename('none', 'b')).rejects.toMatchObject({ code: 'ENOENT' });
    await saves.rename('a', 'A');
    expect([await namesOf(saves), await saves.listBackups('a')]).toEqual([['A', 'taken'], []]);
    const backups = await saves.listBackups('A');
    expect(backups).toHaveLength(3);
    await saves.restore('A', backups[2].id);
    expect(await textsOf(saves, 'A')).toEqual({ state: 'v3' });
    await saves.restore('A', (await saves.listBackups('A'))[0].id);
    expect(await textsOf(saves, 'A')).toEqual({ state: 'v6' });
    await saves.remove('A');
    expect([await namesOf(saves), await saves.listBackups('A')]).toEqual([['taken'], []]);
  });

  test('changes that are not awaited take effect in call order', async () => {
    const saves = await open();
    const add = (files) => ({ n: Uint8Array.of(files.n[0] + 1) });
    void saves.save('n', { n: new Blob([Uint8Array.of(100)]) });
    for (let count = 0; count < 10; count++) void saves.update('n', add);
    await saves.rename('n', 'm');
    expect([...(await saves.load('m')).files.n]).toEqual([110]);
  });

  test('saveNow keeps a backup, and wins over a save and a removal that are pending', async () => {
    const saves = await open();
    await saves.save('a', { state: 'first' });
    const pending = [saves.save('a', { state: 'pending' }), saves.remove('a')];
    saves.saveNow('a', { state: 'now' });
    expect(await saves.listBackups('a')).toHaveLength(1);
    expect(await textsOf(saves, 'a')).toEqual({ state: 'now' });
    await Promise.all(pending);
    expect(await textsOf(saves, 'a')).toEqual({ state: 'now' });
  });
});

test('any text names a slot of its own, in files that every system allows', async () => {
  const names = [
    'aux',
    'NUL.txt',
    '16:00',
    'Castle',
    'castle',
    'ß',
    'ss',
    '',
    ' ',
    '.',
    '..',
    '../up',
    'a\\b',
    'dot.',
    '\0',
    '%41',
    'A',
    '-rf',
    '__proto__',
    'backups',
    'x.save',
    '城 🏰',
    '\ufeffmarked'.repeat(40),
    'я'.repeat(300),
    `${'я'.repeat(300)}2`,
  ];
  const folder = tempFolder();
  const saves = await openSaves(new HardDiskSource(folder, { writable: true }));
  for (const name of names) await saves.save(name, { name });
  for (const name of names) saves.saveNow(name, { name });
  expect(await namesOf(saves)).toEqual([...names].sort());
  for (const name of names) expect(Buffer.from((await saves.load(name)).files.name).toString()).toBe(name);
  const files = readdirSync(folder).filter((file) => !file.endsWith('.jade-tmp'));
  expect(files.filter((file) => whyNotOnWindows(file) || !/^[\w%-][ -~]{0,140}$/.test(file))).toEqual([]);
  expect(new Set(files.map((file) => file.toLowerCase())).size).toBe(files.length);
  await saves.rename('я'.repeat(300), 'ю'.repeat(300));
  expect(await namesOf(saves)).toContain('ю'.repeat(300));
  for (const { name } of await saves.list()) await saves.remove(name);
  expect(readdirSync(folder, { recursive: true })).toEqual(['backups']);
});

test('a name is the same slot however its accents were typed', async () => {
  const saves = await openSaves(new MemorySource());
  await saves.save('Cafe\u0301', { state: '1' });
  expect([await textsOf(saves, 'Caf\u00e9'), await namesOf(saves)]).toEqual([{ state: '1' }, ['Caf\u00e9']]);
});

test('listing opens no file, even through filters, and a menu reads only its own file', async () => {
  const inner = new MemorySource();
  const saves = await openSaves(new FilteredSource(inner, [new AesFilter(KEY)]));
  await saves.save('a', { title: 'Castle', world: noise(2_000_000) });
  let bytesRead = 0;
  inner.onRead(({ bytes }) => (bytesRead += bytes));
  expect(await saves.list()).toEqual([{ name: 'a', savedAt: expect.any(Date) }]);
  expect(bytesRead).toBe(0);
  expect(await saves.readFile('a', 'title', 'utf8')).toBe('Castle');
  expect(bytesRead).toBeLessThan(500_000);
});

test('a slot is a ZIP that the general reader opens', async () => {
  const saves = await openSaves(new MemorySource());
  await saves.save('a', { 'maps/é.txt': 'one', state: 'two' });
  expect(
    contentsOf(await openStorage(new Uint8Array(await (await saves.export('a')).arrayBuffer()))),
  ).toEqual({ 'maps/é.txt': 'one', state: 'two' });
});

test('an update that throws or returns nothing saves nothing, and its error is its own', async () => {
  const saves = await openSaves(new MemorySource());
  const error = new RangeError('mine');
  await saves.update('a', (files) => ({ state: String(files) }));
  await expect(saves.update('a', () => Promise.reject(error))).rejects.toBe(error);
  await saves.update('a', async () => void (await saves.load('a')));
  expect([await textsOf(saves, 'a'), await saves.listBackups('a')]).toEqual([{ state: 'undefined' }, []]);
});

test('a game that saves only as it ends keeps no more backups than it asked for', async () => {
  const source = new MemorySource();
  for (let run = 0; run < 6; run++) {
    const saves = await openSaves(source, { backups: 2 });
    await saves.load('a');
    saves.saveNow('a', { run: String(run) });
    await saves.close();
  }
  expect(pathsIn(source).backups).toHaveLength(2);
  await saveVersions(await openSaves(source, { backups: 0 }), 'a', 1);
  expect(pathsIn(source).backups).toEqual([]);
});

test.each([
  ['text for the files', (saves) => saves.save('a', '{}'), 'EINVAL'],
  ['a Map for the files', (saves) => saves.save('a', new Map([['a', 'b']])), 'EINVAL'],
  ['a promise for the files', (saves) => saves.save('a', Promise.resolve({})), 'EINVAL'],
  ['an object for a file', (saves) => saves.save('a', { state: { level: 1 } }), 'EINVAL'],
  ['a file name that leaves the slot', (saves) => saves.save('a', { '../x': '' }), 'EINVAL'],
  ['a number for a name', (saves) => saves.save(1, {}), 'EINVAL'],
  ['too many bytes', (saves) => saves.save('a', { state: new Blob([noise(2000)]) }), 'ERR_VFS_LIMIT'],
  ['a Blob for saveNow', (saves) => saves.saveNow('a', { state: new Blob([]) }), 'EINVAL'],
  ['an unknown backup', (saves) => saves.restore('a', '../../a'), 'ENOENT'],
  ['a save after close', (saves) => saves.close().then(() => saves.save('a', {})), 'ERR_VFS_CLOSED'],
])('%s is refused, and nothing changes', async (_, call, code) => {
  const source = new MemorySource();
  const saves = await openSaves(source, { maxBytes: 1000 });
  await saves.save('a', { state: 'good' });
  const before = contentsOf(source);
  await expect((async () => call(saves))()).rejects.toMatchObject({ code });
  expect(contentsOf(source)).toEqual(before);
});

test.each([{ backups: -1 }, { backup: 3 }, { secret: KEY }, { filters: 'aes' }, { maxBytes: NaN }])(
  'openSaves refuses %j',
  (options) => expect(openSaves(new MemorySource(), options)).rejects.toMatchObject({ code: 'EINVAL' }),
);

test('a source without the capabilities saves and updates, and refuses saveNow', async () => {
  class Plain extends MemorySource {
    createFile(path) {
      return super.createFile(path);
    }
  }
  const saves = await openSaves(new Plain());
  await Promise.all(
    [1, 2, 3].map(() => saves.update('a', (files) => ({ n: `${files?.n.length ?? ''}`.repeat(2) + 'x' }))),
  );
  expect([await textsOf(saves, 'a'), (await saves.listBackups('a')).length]).toEqual([{ n: '33x' }, 2]);
  expect(() => saves.saveNow('a', {})).toThrow(expect.objectContaining({ code: 'ERR_VFS_UNSUPPORTED' }));
});

test('there is no browser to ask for persistence', async () => expect(await askForPersistence()).toBe(false));
