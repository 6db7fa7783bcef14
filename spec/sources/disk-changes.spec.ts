import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs, { chmodSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DeflateFilter, FilteredSource, HardDiskSource, MemorySource, extract, pack } from '../../index.js';
import { failingDisk } from '../support/faulty-disk.js';
import { archiveOf, layered, memfsWith } from '../support/sources.js';
import { contentsOf, failureOf, readTree, tempFolder, until, writeTree } from '../support/trees.js';

afterEach(() => jest.restoreAllMocks());

const numbered = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`file${at}`, '']));
const writable = (folder, options) => new HardDiskSource(folder, { writable: true, ...options });

/** The real disk without its slow syncs, which counts the names that are listed. */
function countingDisk() {
  const counted = { ...fs, names: 0, fsync: (_, done) => done() };
  counted.readdirSync = (...parameters) => {
    const names = fs.readdirSync(...parameters);
    counted.names += names.length;
    return names;
  };
  return counted;
}

describe('a large live folder', () => {
  const COUNT = 1500;
  const paths = Object.keys(numbered(COUNT));

  test.each([
    [
      'one by one',
      async (write) => {
        for (const path of paths) await write(path);
      },
    ],
    ['all at once', (write) => Promise.all(paths.map(write))],
  ])('is not read again for each write, %s', async (_, each) => {
    const disk = countingDisk();
    const source = new FilteredSource(writable(tempFolder(), { fs: disk }), []);
    await each((path) => source.writeFile(`new/${path}`, ''));
    expect(disk.names / COUNT).toBeLessThan(200);
    expect(source.getFiles('new')).toHaveLength(COUNT);
  });

  test('is read once for all look-ups in another case', () => {
    const [folder, disk] = [tempFolder(numbered(COUNT)), countingDisk()];
    jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 10_000);
    const source = new HardDiskSource(folder, { fs: disk });
    expect(paths.every((path) => source.exists(path.toUpperCase()))).toBe(true);
    expect([source.exists('missing'), disk.names]).toEqual([false, COUNT]);
  });

  test('is not read again for a save that is written now and then', async () => {
    const disk = countingDisk();
    const source = writable(tempFolder(numbered(COUNT)), { fs: disk });
    jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 10_000);
    await source.writeFile('file1', 'first');
    disk.names = 0;
    jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 60_000);
    await source.writeFile('file1', 'second');
    await source.appendFile('file2', 'line');
    expect(disk.names).toBe(0);
  });

  test('sees outside changes at once, in any spelling, also between its own', async () => {
    const folder = tempFolder(numbered(300));
    const source = writable(folder);
    for (let turn = 0; turn < 10; turn++) {
      expect(source.exists(`NEW${turn}`)).toBe(false);
      // Lets the listing settle, or the folder's clock tick after the source's own change.
      await new Promise((resolve) => setTimeout(resolve, 25));
      expect(source.exists(`NEW${turn}`)).toBe(false);
      writeFileSync(join(folder, `new${turn}`), '');
      if (turn % 2) await source.writeFile(`own${turn}`, '');
      expect(source.stat(`NEW${turn}`)?.name).toBe(`new${turn}`);
      renameSync(join(folder, `new${turn}`), join(folder, `New${turn}`));
      expect(source.stat(`NEW${turn}`)?.name).toBe(`New${turn}`);
      rmSync(join(folder, `New${turn}`));
      await source.rename(`file${turn}`, `Moved${turn}`);
      expect([source.exists(`FILE${turn}`), source.exists(`MOVED${turn}`)]).toEqual([false, true]);
    }
  });

  test('sees a change within the tick of a coarse clock', () => {
    const folder = tempFolder(numbered(300));
    const time = Math.floor(Date.now() / 1000) * 1000;
    jest.spyOn(Date, 'now').mockReturnValue(time + 900);
    const statSync = (...parameters) =>
      Object.assign(fs.statSync(...parameters), { size: 0, mtimeMs: time, ctimeMs: time });
    const source = new HardDiskSource(folder, { fs: { ...fs, statSync } });
    expect(source.exists('NEW')).toBe(false);
    writeFileSync(join(folder, 'new'), '');
    expect(source.exists('NEW')).toBe(true);
  });
});

test.each([
  ['no links', {}],
  ['links that lead elsewhere', { near: 'file1', far: '..', dangling: 'nowhere' }],
])('a snapshot with %s refreshes only what was written', async (_, links) => {
  const [folder, disk] = [tempFolder(numbered(300)), countingDisk()];
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  const source = writable(folder, { fs: disk, snapshot: true });
  for (let slot = 0; slot < 20; slot++) await source.writeFile(`saves/${slot}`, 'save');
  await source.appendFile('saves/0', '!');
  await source.rename('saves', 'moved');
  expect([source.stat('moved/0').size, source.getFiles('moved').length, source.exists('saves')]).toEqual([
    5,
    20,
    false,
  ]);
  // The root is read for the snapshot, and once to sweep it.
  expect(disk.names).toBeLessThan(3 * 300);
});

test('a snapshot above many archives is not listed again after each write', async () => {
  const source = writable(tempFolder(numbered(10)), { snapshot: true });
  const vfs = layered(source, ...(await Promise.all(Array.from({ length: 8 }, () => archiveOf({})))));
  const listFolder = jest.spyOn(source, 'listFolder');
  await vfs.writeFile('new', '');
  await vfs.rename('new', 'moved');
  expect([vfs.exists('MOVED'), vfs.exists('new'), listFolder.mock.calls]).toEqual([true, false, []]);
});

describe('appendFile', () => {
  test('writes only what is added', async () => {
    const source = writable(tempFolder({ log: 'x'.repeat(100_000) }));
    const write = jest.spyOn(fs, 'write');
    await source.appendFile('log', 'line');
    expect(write.mock.calls.map(([, , , length]) => length)).toEqual([4]);
  });

  test('through an output removes no file that has appeared in another spelling', async () => {
    const folder = tempFolder({ log: 'one' });
    const source = writable(folder);
    const output = source.openWrite('LOG', { flag: 'a' });
    await output.write('+');
    writeFileSync(join(folder, 'LOG'), 'two');
    await output.close();
    expect(source.readFileSync('LOG', 'utf8')).toBe('two+');
  });

  test('from two sources at once loses nothing, though neither has made the file yet', async () => {
    const folder = tempFolder();
    await Promise.all([...'abcd'].map((letter) => writable(folder).appendFile('logs/1', letter)));
    expect([...readTree(folder)['logs/1']].sort().join('')).toBe('abcd');
  });

  test.each([
    [{ log: 'old' }, 'log'],
    [{}, 'new/log'],
  ])('that fails at any call leaves %j', async (files, path) => {
    const clean = failingDisk(files, -1);
    await writable('/game', { fs: clean.fs }).appendFile(path, 'more');
    for (let failAt = 0; failAt <= clean.calls.lastIndexOf('write') + 1; failAt++) {
      const { fs, real } = failingDisk(files, failAt, 'ENOSPC');
      // Closing a folder that has been synced loses nothing.
      if (clean.calls[failAt] === 'close') {
        await writable('/game', { fs }).appendFile(path, 'more');
        expect(real.readFileSync(`/game/${path}`, 'utf8')).toBe('more');
        continue;
      }
      await expect(writable('/game', { fs }).appendFile(path, 'more')).rejects.toMatchObject({
        code: 'ENOSPC',
        path,
      });
      expect([real.readdirSync('/game'), contentsOf(writable('/game', { fs: real }))]).toEqual([
        Object.keys(files),
        files,
      ]);
    }
  });
});

test.each([
  ['has links', {}],
  ['has none', { link: undefined }],
])('"wx" on a disk that %s replaces nothing that came from outside', async (_, lacking) => {
  const folder = tempFolder();
  const source = writable(folder, { snapshot: true, fs: { ...fs, ...lacking } });
  writeTree(folder, { lock: 'theirs' });
  await expect(
    new FilteredSource(source, [new DeflateFilter()]).writeFile('lock', '', { flag: 'wx' }),
  ).rejects.toMatchObject({ code: 'EEXIST' });
  await source.writeFile('free', 'mine', { flag: 'wx' });
  expect(readTree(folder)).toEqual({ lock: 'theirs', free: 'mine' });
});

test('a file that is marked read-only is neither appended to nor renamed over', async () => {
  const folder = tempFolder({ kept: 'kept', other: '' });
  chmodSync(join(folder, 'kept'), 0o444);
  const source = writable(folder);
  await expect(source.appendFile('kept', '!')).rejects.toMatchObject({ code: 'EACCES' });
  await expect(source.rename('other', 'kept')).rejects.toMatchObject({ code: 'EACCES' });
  expect(readTree(folder)).toEqual({ kept: 'kept', other: '' });
});

test('an fs without rm says so, and removes nothing', async () => {
  const source = writable('/game', { fs: { ...memfsWith({ 'a/b': '' }), rm: undefined } });
  await expect(source.remove('a', { recursive: true })).rejects.toMatchObject({
    code: 'ERR_VFS_UNSUPPORTED',
  });
  expect(source.exists('a/b')).toBe(true);
});

describe('links', () => {
  class OneByOne extends HardDiskSource {
    removeFound(found) {
      return super.removeFound(found);
    }
  }

  test.each([HardDiskSource, OneByOne])(
    'a recursive removal by %p takes a link, and never its target',
    async (Source) => {
      const outside = tempFolder({ 'game/kept/a': 'a', 'game/slot/b': 'b', 'far/c': 'c' });
      const links = {
        'slot/near': '../kept',
        'slot/far': '../../far',
        'slot/dangling': 'nowhere',
        alias: 'kept',
      };
      for (const [name, target] of Object.entries(links)) symlinkSync(target, join(outside, 'game', name));
      const source = new Source(join(outside, 'game'), { writable: true });
      for (const path of ['slot', 'alias']) await source.remove(path, { recursive: true });
      expect(readTree(outside)).toEqual({ 'game/kept/a': 'a', 'far/c': 'c' });
    },
  );

  test('a link that is renamed to its own target leaves the file', async () => {
    const folder = tempFolder({ slot: 'save' });
    symlinkSync('slot', join(folder, 'latest'));
    await writable(folder).rename('latest', 'slot');
    expect(readTree(folder)).toEqual({ slot: 'save' });
  });

  test('appendFile does not follow a link that leads nowhere', async () => {
    const outside = tempFolder({ 'game/slot': 'save' });
    symlinkSync('../elsewhere', join(outside, 'game/log'));
    const { code } = await failureOf(() => writable(join(outside, 'game')).appendFile('log', 'line'));
    expect([code, readdirSync(outside)]).toEqual(['EINVAL', ['game']]);
  });

  test.each(['latest', 'alias/slot'])(
    'a source without renameFound does not lose a file by renaming it to %s, which leads to it',
    async (to) => {
      const folder = tempFolder({ 'saves/slot': 'save' });
      symlinkSync('saves/slot', join(folder, 'latest'));
      symlinkSync('saves', join(folder, 'alias'));
      const source = new OneByOne(folder, { writable: true });
      const { code } = await failureOf(() => source.rename('saves/slot', to));
      expect([code, source.readFileSync('saves/slot', 'utf8')]).toEqual(['ERR_VFS_UNSUPPORTED', 'save']);
    },
  );

  test('a link moves to another folder only if it leads to the same file from there', async () => {
    const folder = tempFolder({ slot: 'save', 'a/other': '', 'backup/latest': 'older' });
    symlinkSync('slot', join(folder, 'latest'));
    symlinkSync('../slot', join(folder, 'a/link'));
    const source = writable(folder);
    expect((await failureOf(() => source.rename('latest', 'backup/latest'))).code).toBe('EXDEV');
    await source.rename('a/link', 'new/link');
    const texts = ['latest', 'backup/latest', 'new/link'].map((path) => source.readFileSync(path, 'utf8'));
    expect(texts).toEqual(['save', 'older', 'save']);
  });

  test('a snapshot shows a write at every path that leads to the file', async () => {
    const folder = tempFolder({ 'real/a': 'a' });
    symlinkSync('real', join(folder, 'alias'));
    const source = writable(folder, { snapshot: true });
    await source.writeFile('real/b', 'b');
    expect(source.getFiles('alias')).toEqual(['alias/a', 'alias/b']);
  });

  test('a snapshot follows a link whose target comes, changes and goes', async () => {
    const folder = tempFolder();
    symlinkSync('slots/1', join(folder, 'latest'));
    const source = writable(folder, { snapshot: true });
    const sizes = [];
    for (const text of ['a', 'bb']) {
      await source.writeFile('slots/1', text);
      sizes.push(source.stat('latest')?.size);
    }
    await source.rename('slots', 'old');
    expect([...sizes, source.exists('latest')]).toEqual([1, 2, false]);
  });
});

describe('what a killed process leaves', () => {
  /** A process that is half way through a save. */
  async function halfWay(folder) {
    const program = `
      const { HardDiskSource } = require(${JSON.stringify(join(__dirname, '../../dist/cjs/index.js'))});
      new HardDiskSource(process.argv[1], { writable: true }).openWrite('slot/save').write(Buffer.alloc(3e6)).then(() => console.log());
      setInterval(() => {}, 1000);`;
    const child = spawn(process.execPath, ['-e', program, folder], { stdio: ['ignore', 'pipe', 'inherit'] });
    await once(child.stdout, 'data');
    return () => (child.kill('SIGKILL'), once(child, 'close'));
  }

  test('does not keep its folder from being removed', async () => {
    const folder = tempFolder({ 'slot/shot': '' });
    await (
      await halfWay(folder)
    )();
    const source = writable(folder);
    await Promise.all([source.remove('slot/shot'), source.remove('slot')]);
    expect(readdirSync(folder)).toEqual([]);
  });

  test('goes with the next pack, while that of a live process stays', async () => {
    const folder = tempFolder();
    const slot = join(folder, 'slot');
    const killLive = await halfWay(folder);
    try {
      const live = readdirSync(slot);
      await (
        await halfWay(folder)
      )();
      expect(readdirSync(slot)).toHaveLength(2);
      await pack(new MemorySource({ a: '' }), join(slot, 'game.jpak'));
      await until(() => readdirSync(slot).length === 2);
      expect(readdirSync(slot).sort()).toEqual([...live, 'game.jpak']);
    } finally {
      await killLive();
    }
  });
});

describe('extractions into one folder at once', () => {
  const files = Object.fromEntries(Array.from({ length: 24 }, (_, at) => [`d${at % 3}/${at}`, `${at}`]));

  test.each([
    [true, true],
    [true, false],
    [false, false],
  ])('with force %s and %s: success means that all files are there', async (...forces) => {
    for (let round = 0; round < 10; round++) {
      const out = join(tempFolder(), 'new');
      const results = await Promise.allSettled(
        forces.map((force) => extract(new MemorySource(files), out, { force })),
      );
      results.forEach(({ reason }, at) =>
        expect(forces[at] ? [undefined] : [undefined, 'EEXIST']).toContain(reason?.code),
      );
      if (results.some(({ status }) => status === 'fulfilled')) expect(readTree(out)).toEqual(files);
    }
  });

  test('one that fails leaves a file that is replaced just after it has looked', async () => {
    const [out, other] = [tempFolder(), tempFolder({ a: 'theirs' })];
    const { lstatSync } = fs;
    const replaceAfterLook = (path, options) => {
      const stats = lstatSync(path, options);
      if (path === join(out, 'a') && fs.existsSync(join(other, 'a'))) renameSync(join(other, 'a'), path);
      return stats;
    };
    class Failing extends MemorySource {
      openFound(file) {
        if (file.path === 'a') return super.openFound(file);
        const read = async () => {
          await until(() => readdirSync(out).join() === 'a');
          jest.spyOn(fs, 'lstatSync').mockImplementation(replaceAfterLook);
          throw new Error('The disk is on fire.');
        };
        return { size: 1, read, async close() {} };
      }
    }
    await failureOf(() => extract(new Failing({ a: 'mine', b: 'b' }), out));
    expect([readdirSync(out), readTree(out)]).toEqual([['a'], { a: 'theirs' }]);
  });

  test('one that fails does not take back a file that another has replaced', async () => {
    const out = tempFolder();
    class Failing extends MemorySource {
      openFound(file) {
        if (file.path === 'a') return super.openFound(file);
        const read = async () => {
          await until(() => fs.existsSync(join(out, 'a')));
          await extract(new MemorySource({ a: 'theirs' }), out, { force: true });
          throw new Error('The disk is on fire.');
        };
        return { size: 1, read, async close() {} };
      }
    }
    expect((await failureOf(() => extract(new Failing({ a: 'mine', b: 'b' }), out))).message).toMatch(
      /on fire/,
    );
    expect(readTree(out)).toEqual({ a: 'theirs' });
  });
});
