import fs from 'node:fs';
import { join } from 'node:path';
import {
  DeflateFilter,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  VfsError,
  openMods,
  openStorage,
  pack,
} from '../../index.js';
import { layered } from '../support/sources.js';
import { poseAsWindows, spyOnWatchers } from '../support/system-watchers.js';
import { contentsOf, packed, tempFolder, until, writeTree } from '../support/trees.js';

const opened = [];
const kept = (source) => opened[opened.push(source) - 1];
afterEach(async () => {
  await Promise.all(opened.splice(0).map((source) => source.close()));
  jest.restoreAllMocks();
});

const remove = (...parts) => fs.rmSync(join(...parts), { recursive: true });

/** Returns a function that waits for as many events as it is given, and checks that they are those. */
function watched(source, dir = '', options = {}) {
  const events = [];
  const stop = kept(source).watch(dir, ({ type, path }) => events.push(`${type} ${path}`), options);
  const next = async (...expected) => {
    await until(() => events.length >= expected.length);
    expect(events.splice(0).sort()).toEqual(expected.sort());
  };
  return Object.assign(next, { stop });
}

describe.each([false, true])('a folder (snapshot: %s)', (snapshot) => {
  const REPLACEMENTS = {
    'removed and made again': (path) => {
      remove(path);
      fs.mkdirSync(path);
    },
    'swapped by rename': (path) => {
      fs.renameSync(path, join(tempFolder(), 'old'));
      fs.renameSync(tempFolder(), path);
    },
  };

  describe.each(Object.keys(REPLACEMENTS))('is still watched when, in one turn, there is %s', (how) => {
    test.each(['build', 'build/assets', 'build/assets/ui'])('%s', async (replaced) => {
      const top = tempFolder({ 'build/assets/ui/old': '' });
      const next = watched(new HardDiskSource(join(top, 'build/assets'), { snapshot }));
      REPLACEMENTS[how](join(top, replaced));
      await next('remove ui/old');
      writeTree(top, { 'build/assets/ui/new': '1' });
      await next('add ui/new');
      writeTree(top, { 'build/assets/ui/new': '22' });
      await next('change ui/new');
    });
  });

  test('follows a file that becomes a folder, and back', async () => {
    const root = tempFolder({ ui: '' });
    const next = watched(new HardDiskSource(root, { snapshot }), 'UI');
    remove(root, 'ui');
    writeTree(root, { 'ui/a': '' });
    await next('remove ui', 'add ui/a');
    writeTree(root, { 'ui/a': 'edited' });
    await next('change ui/a');
    remove(root, 'ui');
    writeTree(root, { ui: '' });
    await next('remove ui/a', 'add ui');
  });

  test('follows a link to it that is pointed elsewhere, even before the target is there', async () => {
    const top = tempFolder({ 'v1/a': '' });
    fs.symlinkSync('v1', join(top, 'current'));
    const next = watched(new HardDiskSource(join(top, 'current'), { snapshot }));
    fs.unlinkSync(join(top, 'current'));
    fs.symlinkSync('builds/v2', join(top, 'current'));
    await next('remove a');
    writeTree(top, { 'builds/v2/b': '' });
    await next('add b');
    writeTree(top, { 'builds/v2/b': 'edited' });
    await next('change b');
  });

  test('reports changes under the names of links, whose targets lie outside what is watched', async () => {
    const root = tempFolder({ 'real/a': '', 'other/b': '', 'ui/': '' });
    const links = {
      folder: '../real',
      file: '../other/b',
      later: '../not/yet',
      circle: '..',
      out: tempFolder(),
    };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(root, 'ui', name));
    const next = watched(new HardDiskSource(root, { snapshot }), 'ui');
    writeTree(root, { 'real/a': 'edited', 'other/b': 'edited', 'not/yet': '' });
    await next('change ui/folder/a', 'change ui/file', 'add ui/later');
    remove(root, 'real');
    await next('remove ui/folder/a');
    writeTree(root, { 'real/c': '' });
    await next('add ui/folder/c');
  });

  test('sees every spelling of the watched folder, and no name that a path cannot reach', async () => {
    const root = tempFolder({ 'ui/a': '' });
    const next = watched(new HardDiskSource(root, { snapshot }), '\\Ui/./');
    writeTree(root, { 'ui/back\\slash': '', 'UI/b': '', 'ui-not/c': '' });
    await next('add UI/b');
  });

  test('keeps a file and a folder apart that differ only in case', async () => {
    const root = tempFolder({ 'MAP/a': '', 'b.txt': '', 'B.txt': '' });
    const next = watched(new HardDiskSource(root, { snapshot }));
    writeTree(root, { map: '' });
    await next('add map');
    remove(root, 'MAP');
    await next('remove MAP/a');
    remove(root, 'B.txt');
    await next('change b.txt');
  });
});

test('a snapshot reports what changed before it was watched', async () => {
  const root = tempFolder({ 'ui/edited': '', 'ui/removed': '', 'ui/same': '' });
  const source = new HardDiskSource(root, { snapshot: true });
  source.list('ui');
  writeTree(root, { 'ui/edited': 'longer', 'ui/new/added': '' });
  remove(root, 'ui/removed');
  await watched(source, 'ui')('change ui/edited', 'add ui/new/added', 'remove ui/removed');
});

test('nothing is missed when more happens at once than the system can queue', async () => {
  const root = tempFolder({ 'busy/a': '', 'busy/b': '', 'quiet/old': '' });
  const next = watched(new HardDiskSource(root));
  for (let step = 0; step < 20_000; step++) fs.utimesSync(join(root, 'busy', 'ab'[step % 2]), 1, 1);
  remove(root, 'quiet');
  writeTree(root, { 'quiet/new': '' });
  await next('change busy/a', 'change busy/b', 'remove quiet/old', 'add quiet/new');
  writeTree(root, { 'quiet/new': 'edited' });
  await next('change quiet/new');
});

test('an archive is followed through `rm -rf build` and each rebuild', async () => {
  const build = join(tempFolder(), 'build');
  const rebuild = (version) => pack(new MemorySource({ version }), join(build, 'game.jpak'));
  await rebuild('0');
  const game = await openStorage(join(build, 'game.jpak'));
  const next = watched(game);
  remove(build);
  fs.mkdirSync(build);
  for (const version of ['1', '2', '3']) {
    await rebuild(version);
    await next('change version');
    expect(game.readFileSync('version', 'utf8')).toBe(version);
  }
});

describe('watched mods', () => {
  test('a folder mod that is replaced is still followed', async () => {
    const folder = tempFolder({ 'hd/old': '' });
    const next = watched(layered(await openMods(folder), new MemorySource({ hero: 'game' })));
    remove(folder, 'hd');
    writeTree(folder, { 'hd/new': '' });
    await next('remove old', 'add new');
    writeTree(folder, { 'hd/hero': 'mod' });
    await next('change hero');
  });

  test('`rescan` looks at the disk without waiting for events', async () => {
    const folder = tempFolder({
      'hd/old': '',
      'music.jpak': await packed(new MemorySource({ theme: 'old' })),
    });
    const rebuilt = await packed(new MemorySource({ theme: 'newer' }));
    const mods = await openMods(folder);
    const vfs = kept(layered(mods, new MemorySource({ hero: 'game' })));
    jest.spyOn(fs, 'watch').mockReturnValue({ on: () => ({ close() {} }) });
    vfs.watch('', () => {});
    remove(folder, 'hd');
    writeTree(folder, { 'hd/hero': 'mod', 'music.jpak': rebuilt });
    await mods.rescan();
    expect(contentsOf(vfs)).toEqual({ hero: 'mod', theme: 'newer' });
  });

  test('cost one watcher for each folder, and archives share that of the mods folder', async () => {
    const open = spyOnWatchers();
    const archive = await packed(new MemorySource({ a: '' }));
    const files = [0, 1, 2].flatMap((mod) => [`${mod}/ui/a`, `${mod}/music/a`, `${'abc'[mod]}.jpak`]);
    const folder = tempFolder(Object.fromEntries(files.map((path) => [path, archive])));
    const { stop } = watched(await openMods(folder), 'ui');
    expect(open(folder)).toEqual(['', '0', '0/ui', '1', '1/ui', '2', '2/ui']);
    expect(fs.watch).toHaveBeenCalledTimes(open().length);
    stop();
    expect(open()).toEqual([]);
  });

  test('the work of starting grows in step with their count', async () => {
    const callsFor = async (count) => {
      const files = Array.from({ length: count }, (_, mod) => [`${mod}/${mod}.txt`, '']);
      const folder = tempFolder(Object.fromEntries(files));
      const mods = await openMods(folder);
      let names = 0;
      const { readdirSync } = fs;
      jest.spyOn(fs, 'readdirSync').mockImplementation((...parameters) => {
        const listed = readdirSync(...parameters);
        names += listed.length;
        return listed;
      });
      const spies = ['watch', 'statSync', 'lstatSync'].map((name) => jest.spyOn(fs, name));
      const next = watched(mods);
      writeTree(folder, { '0/new': '' });
      await next('add new');
      await mods.rescan();
      const calls = spies.reduce((sum, spy) => sum + spy.mock.calls.length, names);
      await mods.close();
      jest.restoreAllMocks();
      return calls;
    };
    // Four times the mods would be sixteen times the work if each looked at the others.
    expect((await callsFor(200)) / (await callsFor(50))).toBeLessThan(8);
  });
});

describe("the system's watchers", () => {
  const GAME = {
    'data/units/elves/a': '',
    'data/units/b': '',
    'data/maps/a': '',
    'data/c': '',
    'music/a': '',
  };

  test('are on the watched folders and their parents only, once each, for as long as they are needed', () => {
    const open = spyOnWatchers();
    const root = tempFolder(GAME);
    const source = new HardDiskSource(root);
    const [units, file] = [watched(source, 'data/units'), watched(source, 'data/maps/a')];
    const twin = watched(new HardDiskSource(root), 'data/maps');
    expect(open(root)).toEqual(['', 'data', 'data/maps', 'data/units', 'data/units/elves']);
    expect(open()).toHaveLength(4 + root.split('/').length);
    [units, twin].forEach(({ stop }) => stop());
    expect(open(root)).toEqual(['', 'data', 'data/maps']);
    file.stop();
    expect(open()).toEqual([]);
  });

  test('follow mount points, filters and defined paths as these change', async () => {
    const open = spyOnWatchers();
    const [root, unrelated] = [tempFolder(GAME), tempFolder(GAME)];
    const filtered = new FilteredSource(new HardDiskSource(root), [new DeflateFilter()]);
    const vfs = layered(
      [filtered, { from: 'data', at: 'game' }],
      [new HardDiskSource(unrelated), { at: 'dlc' }],
    );
    vfs.definePath('Things', 'game/maps');
    const next = watched(vfs, 'Things:');
    expect([open(root), open(unrelated)]).toEqual([['', 'data', 'data/maps'], []]);
    vfs.definePath('Things', 'game/units/elves');
    await next('change Things:a');
    expect(open(root)).toEqual(['', 'data', 'data/units', 'data/units/elves']);
    kept(vfs.unmount(filtered.name));
    expect(open()).toEqual([]);
  });

  test('cover each mod whole when very many single files are watched', async () => {
    const open = spyOnWatchers();
    const files = Array.from({ length: 100 }, (_, mod) => [`${mod}/ui/a`, '']);
    const folder = tempFolder(Object.fromEntries(files));
    const mods = kept(await openMods(folder));
    const stops = Array.from({ length: 300 }, (_, file) => mods.watch(`${file}.png`, () => {}));
    const next = watched(mods, 'music/theme');
    expect(open(folder)).toHaveLength(201);
    writeTree(folder, { '7/music/theme': '' });
    await next('add music/theme');
    [...stops, next.stop].forEach((stop) => stop());
    expect(open()).toEqual([]);
  });

  test('at their limit give one VfsError, and those that were had go on working', async () => {
    const files = Array.from({ length: 20 }, (_, mod) => [`${mod}/ui/a${mod}`, '']);
    const folder = tempFolder(Object.fromEntries(files));
    let left = 10;
    spyOnWatchers((path) => (path.startsWith(folder) && left-- <= 0 ? 'ENOSPC' : undefined));
    const errors = [];
    const next = watched(await openMods(folder), '', { onError: (error) => errors.push(error) });
    writeTree(folder, { '19/ui/new': '', '0/ui/new': '' });
    await next('add ui/new');
    expect(errors).toEqual([expect.any(VfsError)]);
    expect(errors[0]).toMatchObject({ code: 'ENOSPC', message: expect.stringContaining('max_user_watches') });
  });

  test('may be refused for a folder around the source, but a refusal inside it is reported', async () => {
    const top = tempFolder({ 'game/private/a': '' });
    const refused = [top, join(top, 'game/private')];
    spyOnWatchers((path) => (refused.includes(path) ? 'EACCES' : undefined));
    const errors = [];
    const next = watched(new HardDiskSource(join(top, 'game')), '', {
      onError: (error) => errors.push(error),
    });
    writeTree(top, { 'game/b': '' });
    await next('add b');
    expect(errors).toMatchObject([{ code: 'EACCES', path: refused[1] }]);
  });

  test('are one for a whole mods folder where the system watches trees (mocked)', async () => {
    const system = poseAsWindows();
    const folder = tempFolder({ 'hd/UI/deep/a': '', 'other/ui/b': '' });
    const next = watched(await openMods(folder));
    expect(system.below(folder)).toMatchObject([{ path: folder, recursive: true }]);
    writeTree(folder, { 'hd/UI/deep/a': 'edited' });
    system.emit('change', join(folder, 'hd/ui/deep/a'));
    await next('change UI/deep/a');
    writeTree(folder, { 'hd/UI/lost': '' });
    // Its buffer has overflowed.
    system.below(folder)[0].listener('rename', null);
    await next('add UI/lost');
    next.stop();
    expect(system.below('')).toEqual([]);
  });
});

test('a subclass that passes on only `onError` watches everything', async () => {
  class Logged extends HardDiskSource {
    startWatching(onError) {
      return super.startWatching(onError);
    }
  }
  const root = tempFolder({ 'ui/a': '', 'music/a': '' });
  const source = new Logged(root, { snapshot: true });
  const next = watched(source, 'ui');
  writeTree(root, { 'music/b': '', 'ui/b': '' });
  await next('add ui/b');
  expect(source.exists('music/b')).toBe(true);
});
