// The branches for Windows, run on any system: the real disk, with the rules of Windows laid over it.
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HardDiskSource, MemorySource, extract, loadVfs, openStorage, pack } from '../../index.js';
import { disk } from '../../lib/platform/node/disk.js';
import { failureOf, readTree, tempFolder } from '../support/trees.js';

beforeEach(() => jest.replaceProperty(disk, 'isWindows', true));
afterEach(() => jest.restoreAllMocks());

const saves = (folder) => new HardDiskSource(folder, { writable: true });

describe('a name', () => {
  test.each([
    ...['CON', 'nul', 'Aux.txt', 'prn.tar.gz', 'COM1', 'lpt9.log', 'COM¹', 'LPT³.x'].map((name) => [
      name,
      'device',
    ]),
    ...['CONIN$', 'conout$.txt', 'NUL ', 'nul  .txt', 'CON.', 'maps/aux/e1.map'].map((name) => [
      name,
      'device',
    ]),
    ...['a.txt:hidden', 'maps/a::$DATA', 'C:evil', 'C:/Windows/evil', 'NUL:'].map((name) => [name, 'stream']),
    ...['a.', 'a ', 'maps./a', '.. /a', '.../a'].map((name) => [name, 'final dot or space']),
    ...['a?', 'a*', '<a>', 'a|b', '"a"', 'a\u0001'].map((name) => [name, 'characters']),
    ...['GIT~1/config', 'SAVEGA~1.JSO', 'sa1f3c~2.js', 'ABCDE~10'].map((name) => [name, 'short name']),
  ])('such as %j is refused by extract and by writeFile: %s', async (name, reason) => {
    const out = tempFolder();
    const expected = { code: 'EINVAL', message: expect.stringContaining(reason) };
    await expect(extract(new MemorySource({ '0.txt': '', [name]: '' }), out)).rejects.toMatchObject(expected);
    await expect(saves(out).writeFile(`/${name}`, '')).rejects.toMatchObject(expected);
    expect(fs.readdirSync(out)).toEqual([]);
  });

  test('that only looks like one of those is written', async () => {
    const names = [
      'console.txt',
      'COM10',
      'a.con',
      '.nul',
      ' a',
      'a~b',
      'a~',
      'background~1.png',
      'map~1.json',
    ];
    const [files, out] = [Object.fromEntries(names.map((name) => [name, name])), tempFolder()];
    await extract(new MemorySource(files), out);
    expect(readTree(out)).toEqual(files);
  });
});

describe('on a disk that ignores case and normalisation', () => {
  const isFolder = (path) => fs.statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const stored = (path) =>
    isFolder(path) ? path : join(dirname(path), basename(path).normalize('NFC').toLowerCase());
  beforeEach(() => {
    const { lstatSync, rename, renameSync, unlink } = fs;
    jest.spyOn(fs, 'lstatSync').mockImplementation((path, options) => lstatSync(stored(path), options));
    jest.spyOn(fs, 'rename').mockImplementation((from, to, done) => rename(from, stored(to), done));
    jest.spyOn(fs, 'renameSync').mockImplementation((from, to) => renameSync(stored(from), stored(to)));
    jest.spyOn(fs, 'unlink').mockImplementation((path, done) => unlink(stored(path), done));
  });

  test.each([
    ['A.txt', 'a.txt', {}],
    ['A.txt', 'a.txt', { 'a.txt': 'mine' }],
    ['e\u0301', '\u00e9', {}],
  ])('extract does not let %j and %j land on one another, over %j', async (first, second, existing) => {
    const out = tempFolder(existing);
    const error = await failureOf(() =>
      extract(new MemorySource({ [first]: '1', [second]: '2' }), out, { force: true }),
    );
    expect(error).toMatchObject({
      code: 'EEXIST',
      message: expect.stringContaining(`takes it for "${first}"`),
    });
    expect(readTree(out)).toEqual(existing);
  });
});

describe('a rename', () => {
  /** Refuses renames as `isRefused` says, and skips the pauses between attempts. */
  function refuse(isRefused, code = 'EPERM') {
    const { rename, renameSync } = fs;
    jest.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
      if (isRefused(from, to)) throw Object.assign(new Error(code), { code });
      renameSync(from, to);
    });
    jest.spyOn(globalThis, 'setTimeout').mockImplementation((resume) => setImmediate(resume));
    jest
      .spyOn(fs, 'rename')
      .mockImplementation((from, to, done) =>
        isRefused(from, to) ? done(Object.assign(new Error(code), { code })) : rename(from, to, done),
      );
  }
  const overOpenFile = (_, to) => fs.existsSync(to);

  test.each(['EPERM', 'EACCES', 'EBUSY'])(
    'that a virus scanner holds up with %s is tried again',
    async (code) => {
      const folder = tempFolder({ slot: 'old' });
      let refusals = 4;
      refuse(() => refusals-- > 0, code);
      await saves(folder).writeFile('slot', 'new');
      expect(readTree(folder)).toEqual({ slot: 'new' });
    },
  );

  test('over a save that another program keeps open fails, says why, and leaves the save', async () => {
    const folder = tempFolder({ slot: 'old' });
    refuse(overOpenFile);
    await expect(saves(folder).writeFile('slot', 'new')).rejects.toMatchObject({
      code: 'EPERM',
      message: expect.stringContaining('the file is open'),
    });
    expect(readTree(folder)).toEqual({ slot: 'old' });
  });

  test('over a file that stays open succeeds for extract', async () => {
    const folder = tempFolder({ a: 'old' });
    refuse(overOpenFile);
    await extract(new MemorySource({ a: 'new' }), folder, { force: true });
    expect(readTree(folder)).toEqual({ a: 'new' });
  });

  test('of a new file that stays held puts the old one back', async () => {
    const folder = tempFolder({ a: 'old' });
    refuse((from) => fs.readFileSync(from, 'utf8') === 'new');
    await expect(extract(new MemorySource({ a: 'new' }), folder, { force: true })).rejects.toMatchObject({
      code: 'EPERM',
    });
    expect(readTree(folder)).toEqual({ a: 'old' });
  });

  test('over an archive that stays open elsewhere succeeds for pack, and its reader keeps the old bytes', async () => {
    const folder = tempFolder();
    const path = join(folder, 'game.jpak');
    await pack(new MemorySource({ a: 'old', b: 'b' }), path);
    const mounted = await openStorage(path);
    refuse(overOpenFile);
    expect(await pack(path, path, { exclude: 'a' })).toMatchObject({ files: 1 });
    expect([mounted.readFileSync('a', 'utf8'), fs.readdirSync(folder)]).toEqual(['old', ['game.jpak']]);
    await mounted.close();
  });
});

test('on other systems, a name that Windows refuses is written with one warning', async () => {
  jest.replaceProperty(disk, 'isWindows', false);
  const folder = tempFolder({
    'game.xml': '<VFS><FilesSource Type="HardDisk" Path="saves" Writable="true"/></VFS>',
  });
  const warnings = [];
  const vfs = await loadVfs(join(folder, 'game.xml'), { onWarning: (warning) => warnings.push(warning) });
  const path = 'auto/2026-12-25T16:00:00.json';
  for (const one of [path, path, 'fine.json']) await vfs.writeFile(one, '{}');
  await vfs.rename('fine.json', 'Why?');
  await vfs.appendFile('aux/log', '');
  expect(warnings.map((warning) => warning.path)).toEqual([path, 'Why?', 'aux/log']);
  expect(warnings[0]).toMatchObject({
    source: 'saves',
    message: expect.stringMatching(/16:00:00.*on Windows ":"/),
  });
  expect(vfs.readFileSync(path, 'utf8')).toBe('{}');
});

test('a write never opens a folder, which cannot be synced there', async () => {
  const open = jest.spyOn(fs, 'open');
  await saves(tempFolder()).writeFile('new/slot', '');
  expect(open.mock.calls.map(([, flags]) => flags)).toEqual(['wx']);
});
