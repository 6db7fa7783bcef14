import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { MemorySource, diff, pack } from '../../../index.js';
import { load, vfsOf } from '../../support/configuration.js';
import { fileOf, loadedIn, modsAt, modsIn, reasonsIn, withManifests, zipOf } from '../../support/mods.js';
import { archiveOf } from '../../support/sources.js';
import { contentsOf, noise, tempFolder, writeTree } from '../../support/trees.js';

const manifest = 'mod.json';
const hd = (version) => ({ id: 'hd', version });
const namesIn = (folder) => readdirSync(folder).sort();

describe('install', () => {
  test('takes a File, an archive or a folder, and what comes last wins after a restart', async () => {
    const downloads = tempFolder({ 'm.zip': await zipOf({ x: 'm' }), 'a/x': 'a' });
    const { folder, mods, warnings } = await modsIn({});
    expect(await mods.install(await fileOf('z.zip', { x: 'z' }))).toMatchObject({
      name: 'z.zip',
      enabled: true,
    });
    await mods.install(`${downloads}/m.zip`);
    await mods.install(`${downloads}/a`);
    const fresh = (await modsAt(folder)).mods;
    expect([loadedIn(fresh), contentsOf(mods), warnings]).toEqual([['z.zip', 'm.zip', 'a'], { x: 'a' }, []]);
    expect(namesIn(downloads)).toEqual(['a', 'm.zip']);
  });

  test('replaces every version, keeps place and choice from a line that names the old file, and saves nothing else', async () => {
    const files = { 'a/x': '', 'hd-3.zip': await zipOf({}, hd('3')), ...withManifests({ 'hd-2': hd('2') }) };
    const { folder, mods } = await modsIn(
      { ...files, 'load-order.txt': '-hd-2\n-hd-3.zip # slow\na' },
      { manifest },
    );
    mods.disable('a');
    await mods.install(await fileOf('older.zip', {}, hd('1')));
    const fresh = await modsAt(folder, { manifest });
    expect([namesIn(folder), fresh.mods.profile, fresh.warnings]).toEqual([
      ['a', 'load-order.txt', 'older.zip'],
      [
        { id: 'hd', enabled: false },
        { id: 'a', enabled: true },
      ],
      [],
    ]);
  });

  test('keeps another mod of the same file name, and replaces a failed download', async () => {
    const { folder, mods } = await modsIn(
      { 'mod.zip': await zipOf({}, hd('1')), 'b.zip': '<html>' },
      { manifest },
    );
    await mods.install(await fileOf('MOD.zip', {}, { id: 'other' }));
    await mods.install(await fileOf('b.zip', {}, { id: 'third' }));
    expect([namesIn(folder).filter((name) => name.endsWith('.zip')), reasonsIn(mods)]).toEqual([
      ['MOD (2).zip', 'b.zip', 'mod.zip'],
      {},
    ]);
  });

  async function flipped() {
    const bytes = await zipOf({ big: noise(5000) }, hd('2'));
    bytes[2000] ^= 1;
    return new File([bytes], 'hd.zip');
  }
  async function misfit() {
    const path = `${tempFolder()}/hd.jpak`;
    await diff(new MemorySource({ x: '0' }), new MemorySource({ x: '1' }), path);
    return path;
  }

  test.each([
    ['no archive', () => new File(['<html>'], 'hd.zip'), 'ERR_VFS_UNSUPPORTED'],
    ['a damaged file inside', flipped, 'ERR_VFS_CORRUPT'],
    ['a broken manifest', () => fileOf('hd.zip', {}, hd('new')), 'ERR_VFS_CONFIG'],
    ['a patch for another game', misfit, 'ERR_VFS_CHANGED'],
    [
      'a missing dependency, with strict',
      () => fileOf('hd.zip', {}, { dependencies: ['core'] }),
      'ERR_VFS_MOD',
    ],
    ['a name that leaves the folder', () => fileOf('a/../../hd.zip', {}), 'EINVAL'],
    ['a name that is never loaded', () => fileOf('hd.zip.old', {}), 'EINVAL'],
    ['a missing file', () => `${tempFolder()}/hd.zip`, 'ENOENT'],
    ['bare bytes', () => zipOf({}), 'EINVAL'],
  ])('refuses %s, and changes nothing', async (what, make, code) => {
    const options = { manifest, strict: what.endsWith('strict'), game: await archiveOf({ x: 'game' }) };
    const { folder, mods } = await modsIn({ 'hd.zip': await zipOf({ x: 'old' }, hd('1')) }, options);
    await expect(mods.install(await make())).rejects.toMatchObject({ code });
    await mods.rescan();
    expect([namesIn(folder), contentsOf(mods)]).toEqual([['hd.zip'], { x: 'old' }]);
  });

  test('from two sources at once leaves one version', async () => {
    const { folder, mods } = await modsIn({}, { manifest });
    const other = (await modsAt(folder, { manifest })).mods;
    const [one, two] = [await fileOf('1.zip', {}, hd('1')), await fileOf('2.zip', {}, hd('2'))];
    await Promise.all([mods.install(one), other.install(two)]);
    expect(namesIn(folder)).toEqual([expect.stringMatching(/^[12]\.zip$/)]);
  });

  test('makes an optional folder, in which a first mod is seen', async () => {
    const vfs = await load(vfsOf('<FilesSource Type="Mods" Name="Mods" Path="mods" Optional="true"/>'));
    await vfs.source('Mods').install(await fileOf('a.zip', { x: 'a' }));
    expect(contentsOf(vfs)).toEqual({ x: 'a' });
  });

  /** A source that stops taking changes after so many, as if its process had been killed. */
  function dyingAfter(steps, store) {
    for (const call of ['writeFile', 'rename', 'remove'])
      store[call] = async (...parameters) => {
        if (steps-- <= 0) throw new Error('killed');
        return MemorySource.prototype[call].apply(store, parameters);
      };
    return () => (steps = Infinity);
  }

  test.each(['hd', 'new.zip', 'hd-1.zip'])(
    'of %s, cut off at each step, leaves all the old or just the new',
    async (name) => {
      const files = { x: 'new', y: 'new', 'mod.json': JSON.stringify(hd('0.5')) };
      const downloads = tempFolder(name === 'hd' ? {} : { [name]: await zipOf(files) });
      if (name === 'hd') writeTree(`${downloads}/hd`, files);
      const outcomes = new Set();
      for (let steps = 0, isDone = false; !isDone; steps++) {
        const old = { 'hd-1.zip': await zipOf({}, hd('1')), ...withManifests({ hd: hd('2'), z: {} }) };
        const store = new MemorySource({ ...old, 'load-order.txt': 'z\nhd-1.zip\nhd' });
        const revive = dyingAfter(steps, store);
        const { mods } = await modsAt(store, { manifest });
        isDone = await mods.install(`${downloads}/${name}`).then(
          () => true,
          () => false,
        );
        const fresh = (await modsAt(store, { manifest })).mods;
        outcomes.add(`${fresh.mods.map((mod) => mod.name).sort()}: ${Object.values(contentsOf(fresh))}`);
        revive();
        const before = contentsOf(fresh);
        await fresh.uninstall('z');
        expect([contentsOf(fresh), store.list('').filter((entry) => entry.name.startsWith('.'))]).toEqual([
          before,
          [],
        ]);
      }
      expect([...outcomes]).toEqual(['hd,hd-1.zip,z: hd', `${name},z: new,new`]);
    },
  );
});

describe('uninstall', () => {
  test('takes one file by its name and all by their id, and only a mod that was off keeps its line', async () => {
    const versions = withManifests({ 'hd-1': hd('1'), 'hd-2': hd('2'), 'hd-3': hd('3'), off: {} });
    const { folder, mods, warnings } = await modsIn(
      { ...versions, 'load-order.txt': 'id:hd\n-off' },
      { manifest },
    );
    await mods.uninstall('hd-3');
    expect(loadedIn(mods)).toEqual(['hd-2']);
    warnings.length = 0;
    await mods.uninstall('hd');
    await mods.uninstall('off');
    expect([namesIn(folder), warnings]).toEqual([['load-order.txt'], []]);
    expect((await mods.install(await fileOf('off.zip', {}))).reason.code).toBe('disabled');
    await expect(mods.uninstall('hd')).rejects.toMatchObject({ code: 'ENOENT' });
  });

  test('and install remove a link, and never what it leads to', async () => {
    const work = tempFolder({ 'dev/x': '', 'shared/y': '', ...withManifests({ hd: hd('1') }) });
    const { folder, mods } = await modsIn({ 'a/x': '' }, { manifest });
    for (const [target, path] of [
      ['dev', 'dev'],
      ['hd', 'hd'],
      ['shared', 'a/inner'],
      ['none', 'dead'],
    ])
      symlinkSync(`${work}/${target}`, `${folder}/${path}`, 'junction');
    for (const name of ['dev', 'a', 'dead']) await mods.uninstall(name);
    await mods.install(await fileOf('hd.zip', {}, hd('2')));
    expect(namesIn(folder)).toEqual(['hd.zip']);
    expect(['dev/x', 'shared/y', 'hd/x'].filter((path) => !existsSync(`${work}/${path}`))).toEqual([]);
  });

  test('and install never touch a Workshop item', async () => {
    const shop = tempFolder(withManifests({ 4711: hd('1') }));
    const { mods } = await modsIn({}, { manifest, items: [`${shop}/4711`] });
    await mods.install(await fileOf('hd.zip', {}, hd('2')));
    await mods.uninstall('hd');
    await expect(mods.uninstall('hd')).rejects.toThrow(/unsubscribe/);
    expect(loadedIn(mods)).toEqual(['4711']);
  });

  test('takes a mod’s parts with it', async () => {
    const { folder, mods } = await modsIn({});
    await pack(new MemorySource({ big: noise(200_000) }), `${folder}/hd.jpak`, { partSize: 2 ** 16 });
    await mods.uninstall('hd');
    expect(namesIn(folder)).toEqual([]);
  });

  test('with strict refuses what another mod needs, and removes a mod that is broken', async () => {
    const { folder, mods } = await modsIn(withManifests({ a: { dependencies: ['b'] }, b: {} }), {
      manifest,
      strict: true,
    });
    await expect(mods.uninstall('b')).rejects.toMatchObject({ code: 'ERR_VFS_MOD' });
    writeTree(folder, { 'bad.zip': '?' });
    await mods.uninstall('bad.zip');
    expect(namesIn(folder)).toEqual(['a', 'b']);
  });
});

describe('mods in a source', () => {
  test('are layers of their own that take no writes, and leave the source open', async () => {
    const store = new MemorySource({ 'a/x': 'a', 'b.zip': await zipOf({ x: 'b' }), 'readme.txt': 'Hello' });
    const { mods, warnings } = await modsAt(store);
    expect([mods.which('x').map(({ source }) => source.name), mods.writable, warnings]).toEqual([
      ['b.zip', 'a'],
      false,
      [],
    ]);
    mods.disable('b');
    await mods.saveOrder();
    await store.writeFile('a/x', 'edited');
    expect([mods.stat('x').size, mods.readFileSync('x', 'utf8')]).toEqual([6, 'edited']);
    await mods.close();
    expect(store.readFileSync('load-order.txt', 'utf8')).toBe('a\n-b\n');
  });

  test('follow it while they are watched', async () => {
    const store = new MemorySource();
    const { mods } = await modsAt(store);
    const event = new Promise((resolve) => mods.watch('', resolve));
    await store.writeFile('a/x', 'a');
    expect(await event).toMatchObject({ type: 'add', path: 'x' });
  });
});
