import fs, { chmodSync, readdirSync, rmSync, statSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { HardDiskSource, openStorage, pack } from '../../index.js';
import { layered } from '../support/sources.js';
import { contentsOf, noise, packed, readTree, tempFolder, until, writeTree } from '../support/trees.js';

test('a live folder sees outside changes at once, and a snapshot on request', () => {
  const folder = tempFolder({ 'a.txt': 'a' });
  const [live, snapshot] = [false, true].map(
    (snapshot) => new HardDiskSource(pathToFileURL(folder), { snapshot }),
  );
  const vfs = layered(snapshot);
  writeTree(folder, { 'B.txt': 'b' });
  expect([live.exists('b.txt'), vfs.exists('b.txt')]).toEqual([true, false]);
  snapshot.refresh();
  expect(vfs.exists('b.txt')).toBe(true);
});

test('a missing folder is an error, unless it is writable: then the first write makes it', async () => {
  const folder = join(tempFolder({ file: '' }), 'not/yet');
  expect(() => new HardDiskSource(folder)).toThrow(expect.objectContaining({ code: 'ENOENT' }));
  expect(() => new HardDiskSource(join(folder, '../../file'))).toThrow(/openStorage/);
  const source = new HardDiskSource(folder, { writable: true });
  expect([source.name, source.list(), fs.existsSync(folder)]).toEqual(['yet', [], false]);
  await source.writeFile('a.txt', 'a');
  expect([readTree(folder), contentsOf(source)]).toEqual([{ 'a.txt': 'a' }, { 'a.txt': 'a' }]);
});

test('a write keeps the mode of the file that it replaces', async () => {
  const folder = tempFolder({ 'private.json': '' });
  chmodSync(join(folder, 'private.json'), 0o600);
  await new HardDiskSource(folder, { writable: true }).writeFile('private.json', '{}');
  expect(statSync(join(folder, 'private.json')).mode & 0o777).toBe(0o600);
});

test('temporary files are never listed, and those of a process long dead are removed', async () => {
  const [old, fresh] = ['.0123456789abcdef.jade-tmp', '.fedcba9876543210.jade-tmp'];
  const folder = tempFolder({ [old]: '', [fresh]: '' });
  utimesSync(join(folder, old), 0, 0);
  const source = new HardDiskSource(folder, { writable: true });
  expect([source.list(), source.exists(fresh)]).toEqual([[], false]);
  await source.writeFile('a', '');
  await until(() => readdirSync(folder).length === 2);
  expect(readdirSync(folder).sort()).toEqual([fresh, 'a']);
});

test('short reads and writes by the system are completed', async () => {
  const short = {
    ...fs,
    readSync: (fd, bytes, at, length, position) =>
      fs.readSync(fd, bytes, at, Math.min(length, 70_001), position),
    read: (fd, bytes, at, length, position, done) =>
      fs.read(fd, bytes, at, Math.min(length, 70_001), position, done),
    write: (fd, bytes, at, length, position, done) =>
      fs.write(fd, bytes, at, Math.min(length, 70_001), position, done),
  };
  const source = new HardDiskSource(tempFolder(), { writable: true, fs: short });
  const data = noise(1_300_000);
  await source.writeFile('a', data);
  expect([
    Buffer.compare(source.readFileSync('a'), data),
    Buffer.compare(await source.readFile('a'), data),
  ]).toEqual([0, 0]);
});

test('a file that shrinks under its reader is an error, not a short read', async () => {
  const folder = tempFolder({ a: noise(400_000) });
  const stream = new HardDiskSource(folder).open('a');
  truncateSync(join(folder, 'a'), 10);
  expect(() => stream.readSync()).toThrow(expect.objectContaining({ code: 'ERR_VFS_CHANGED' }));
  await expect(stream.read()).rejects.toMatchObject({ code: 'ERR_VFS_CHANGED' });
  await stream.close();
});

describe('links', () => {
  let outside, root;
  beforeEach(() => {
    outside = tempFolder({ 'secret.txt': 'secret', 'game/lib/a.txt': 'a', 'game/other/b.txt': 'b' });
    root = join(outside, 'game');
    const links = {
      link: 'lib',
      absolute: join(root, 'lib/a.txt'),
      'escape.txt': '../secret.txt',
      up: outside,
      dangling: 'nowhere',
      'lib/self': '.',
      'lib/across': '../other',
      'other/back': '../lib',
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  });

  test.each([false, true])(
    'a folder (snapshot: %s) and its pack agree, and pack warns of each link it skips',
    async (snapshot) => {
      const folder = new HardDiskSource(root, { snapshot });
      const warnings = [];
      const archive = await openStorage(
        await packed(folder, { onWarning: ({ path }) => warnings.push(path) }),
      );
      expect(contentsOf(folder)).toEqual({
        absolute: 'a',
        'lib/a.txt': 'a',
        'lib/across/b.txt': 'b',
        'link/a.txt': 'a',
        'link/across/b.txt': 'b',
        'other/b.txt': 'b',
        'other/back/a.txt': 'a',
      });
      expect(contentsOf(archive)).toEqual(contentsOf(folder));
      for (const path of [
        'escape.txt',
        'up/secret.txt',
        'up/game/lib/a.txt',
        'dangling',
        'lib/self/a.txt',
        'lib/across/back',
      ]) {
        expect([path, folder.exists(path), archive.exists(path)]).toEqual([path, false, false]);
      }
      expect(warnings).toEqual(
        expect.arrayContaining(['escape.txt', 'up', 'dangling', 'lib/self', 'lib/across/back']),
      );
    },
  );

  test('a write follows a link inside the folder, and never one that leaves it', async () => {
    const source = new HardDiskSource(root, { writable: true });
    await source.writeFile('absolute', 'new');
    await expect(source.writeFile('up/secret.txt', 'x')).rejects.toMatchObject({ code: 'EINVAL' });
    await expect(source.writeFile('escape.txt', 'x')).rejects.toMatchObject({ code: 'EINVAL' });
    await source.remove('absolute');
    expect(readTree(outside)).toMatchObject({ 'secret.txt': 'secret', 'game/lib/a.txt': 'new' });
  });

  test('the root itself may be a link', () => {
    symlinkSync(root, join(outside, 'alias'));
    expect(new HardDiskSource(join(outside, 'alias')).readFileSync('link/a.txt', 'utf8')).toBe('a');
  });
});

test('a name that no path can reach is not listed, and pack refuses it', async () => {
  const folder = tempFolder({ 'a\\b.txt': '', 'c.txt': '' });
  expect(new HardDiskSource(folder).getFiles()).toEqual(['c.txt']);
  await expect(packed(folder)).rejects.toMatchObject({ code: 'EINVAL', path: 'a\\b.txt' });
  rmSync(join(folder, 'a\\b.txt'));
});

test('after mount, read, unmount and close, no descriptor is left', async () => {
  const folder = tempFolder({ 'assets/a.txt': 'a' });
  await pack(join(folder, 'assets'), join(folder, 'a.jpak'));
  const open = () =>
    readdirSync('/dev/fd').filter((fd) => {
      try {
        return fs.realpathSync(`/dev/fd/${fd}`).startsWith(folder);
      } catch {
        return false;
      }
    });
  const vfs = layered(new HardDiskSource(join(folder, 'assets')), await openStorage(join(folder, 'a.jpak')));
  for (const source of vfs.sources) {
    source.readFileSync('a.txt');
    await source.readFile('a.txt');
    source.open('a.txt');
  }
  if (process.platform === 'linux') expect(open()).toHaveLength(2);
  await vfs.unmount('a.jpak').close();
  await vfs.close();
  expect(open()).toEqual([]);
});
