import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { MemorySource } from '../../../index.js';
import { load, vfsOf } from '../../support/configuration.js';
import { loadedIn, modsAt, modsIn, reasonsIn } from '../../support/mods.js';
import { contentsOf, packed, tempFolder, writeTree } from '../../support/trees.js';

const zip = (files) => packed(new MemorySource(files), { format: 'zip' });

test('a mod that is put aside by its name is not loaded', async () => {
  const old = await zip({ x: 'old' });
  const aside = ['hd.zip.old', 'hd.zip-DISABLED', 'hd.zip_off', 'hd.zip~', 'hd.zip.bak2', 'hd.old'];
  const { mods, warnings } = await modsIn({
    ...Object.fromEntries(aside.map((name) => [name, old])),
    'hd.zip': await zip({ x: 'new' }),
    'fog-disabled/y': '',
    'age-old.zip': await zip({}),
  });
  expect([loadedIn(mods), warnings]).toEqual([['age-old.zip', 'fog-disabled', 'hd.zip'], []]);
});

test.each([
  ['hd_1.9.0.zip', 'hd_1.10.0.zip', 1],
  ['hd.zip', 'hd (1).zip', 1],
  ['hd.zip', 'hd.zip.1', 1],
  ['HD v2.zip', 'hd-v3.zip', 1],
  ['pak0.zip', 'pak1.zip', 0],
  ['hd-1.0.zip', 'hd-fix-1.0.zip', 0],
])('%s beside %s gives %i warnings', async (one, two, count) => {
  const { warnings } = await modsIn({ [one]: await zip({ x: '1' }), [two]: await zip({ x: '2' }) });
  expect(warnings).toEqual(Array(count).fill(expect.stringContaining('two versions of one mod')));
});

describe.each([
  ['beside a picture', { 'hd/textures/a.png': 'a', 'preview.png': '' }, 'hd', {}],
  ['beside a manifest', { 'hd/textures/a.png': 'a', 'mod.json': '{}' }, 'hd', {}],
  ['beside the manifest', { 'hd/textures/a.png': 'a', 'mod.json': '{}' }, 'hd', { manifest: 'mod.json' }],
  ['in two folders', { 'hd-1.2/hd/textures/a.png': 'a' }, 'hd-1.2/hd', {}],
])('a mod that is wrapped %s', (_how, files, wrappedIn, options) => {
  test('gets a warning, or is unwrapped on request', async () => {
    const { folder, warnings } = await modsIn({ 'hd.zip': await zip(files) }, options);
    expect(warnings).toEqual([
      expect.stringContaining(`"hd.zip" is wrapped in an extra top folder, "${wrappedIn}"`),
    ]);
    const { mods } = await modsAt(folder, { ...options, unwrap: true });
    expect(contentsOf(mods)).toEqual({ 'textures/a.png': 'a' });
    expect(Object.keys(contentsOf(mods.mods[0].files)).sort()).toEqual(
      Object.keys(files)
        .map((path) => path.replace(`${wrappedIn}/`, ''))
        .sort(),
    );
  });
});

test('what cannot be unwrapped without loss, or is no mod, is reported by name', async () => {
  const { warnings } = await modsIn(
    {
      'hd.zip': await zip({ 'hd/textures/a.png': '', 'setup.bat': '' }),
      'twice.zip': await zip({ 'a.zip': await zip({}), 'more/b.zip': await zip({}) }),
      'cheat.lua': 'god = true',
    },
    { unwrap: true },
  );
  expect(warnings).toEqual([
    expect.stringMatching(/"hd.zip".*seem to be wrapped in "hd"/),
    expect.stringMatching(/"twice.zip" is left out. It holds only archives/),
    expect.stringMatching(/"cheat.lua" is not loaded/),
  ]);
});

test('a mod with a password is served with it, and left out without it', async () => {
  const folder = tempFolder({ x: 'secret', 'mods/': '' });
  execFileSync('zip', ['-q', '-P', 'abc', 'mods/locked.zip', 'x'], { cwd: folder });
  expect(contentsOf((await modsAt(`${folder}/mods`, { secret: 'abc' })).mods)).toEqual({ x: 'secret' });
  for (const secret of [undefined, 'wrong']) {
    const { mods, warnings } = await modsAt(`${folder}/mods`, { secret });
    expect([mods.exists('x'), warnings]).toEqual([false, [expect.stringMatching(/"locked.zip".*password/)]]);
    await expect(modsAt(`${folder}/mods`, { secret, strict: true })).rejects.toMatchObject({
      code: 'ERR_VFS_SECRET',
    });
  }
});

test.each([
  [12, 'bzip2'],
  [14, 'lzma'],
  [93, 'zstandard'],
])('a mod with ZIP method %i is left out, and the method is named', async (method, name) => {
  const bytes = Buffer.from(await zip({ x: 'x' }));
  bytes.writeUInt16LE(method, 8);
  bytes.writeUInt16LE(method, bytes.indexOf('PK\x01\x02') + 10);
  const { mods, warnings } = await modsIn({ 'm.zip': bytes });
  expect([reasonsIn(mods), warnings]).toEqual([{ 'm.zip': 'unreadable' }, [expect.stringContaining(name)]]);
});

test('the first volume of a split ZIP is named as one, unless it is the whole', async () => {
  const bytes = await zip({ x: 'x' });
  const { mods, warnings } = await modsIn({
    'a.zip.001': bytes.subarray(0, 40),
    'a.zip.002': bytes.subarray(40),
    'b.zip.001': bytes,
  });
  expect([loadedIn(mods), warnings]).toEqual([
    ['b.zip.001'],
    Array(2).fill(expect.stringContaining('part of a split')),
  ]);
});

test('Files are mods, and a rescan takes up the changes to their list', async () => {
  const items = [new File([await zip({ x: '1' })], 'a.zip'), new File(['words'], 'b.txt')];
  const { mods } = await modsAt([], { items });
  const [layer] = mods.sources;
  await mods.rescan();
  expect([mods.sources[0] === layer, reasonsIn(mods)]).toEqual([true, { 'b.txt': 'unreadable' }]);
  mods.watch('', () => {});
  items.splice(0, 2, new File([await zip({ x: '2' })], 'a.zip'));
  await mods.rescan();
  expect([await mods.readFile('x', 'utf8'), mods.mods.length]).toEqual(['2', 1]);
  await expect(modsAt([], { items: [new Blob([])] })).rejects.toMatchObject({ code: 'EINVAL' });
});

test('NameEncoding in XML decodes the names in mods', async () => {
  const folder = tempFolder({ ab: '' });
  execFileSync('zip', ['-q', 'm.zip', 'ab'], { cwd: folder });
  const bytes = Buffer.from(
    readFileSync(`${folder}/m.zip`, 'latin1').replaceAll(/ab(?=UT)/g, '\x82\xa0'),
    'latin1',
  );
  const vfs = await load(vfsOf('<FilesSource Type="Mods" Path="mods" NameEncoding="shift_jis"/>'), {
    'mods/m.zip': bytes,
  });
  expect(vfs.getFiles()).toEqual(['あ']);
});

(process.platform === 'linux' ? test : test.skip)(
  'a name that is not UTF-8, and a dead link, are named as the cause',
  async () => {
    const folder = tempFolder();
    mkdirSync(Buffer.from(`${folder}/caf\xe9`, 'latin1'));
    symlinkSync('nowhere', `${folder}/dev`);
    expect((await modsAt(folder)).warnings).toEqual([
      expect.stringContaining('name is not valid UTF-8'),
      expect.stringContaining('link that leads nowhere'),
    ]);
  },
);

test.each([
  ['in a subfolder', async (inner) => ({ 'hd/files/main.zip': inner }), 'hd'],
  [
    'inside the download beside a readme',
    async (inner) => ({ 'hd.zip': await zip({ 'main.zip': inner, 'README.txt': '' }) }),
    'hd.zip',
  ],
])('a lone ZIP %s is the mod, on a disk and in a source', async (_where, wrap, name) => {
  const files = await wrap(await zip({ x: 'inner', 'mod.json': '{ "version": "2" }' }));
  for (const from of [tempFolder(files), new MemorySource(files)]) {
    const { mods, warnings } = await modsAt(from, { manifest: 'mod.json' });
    await mods.rescan();
    expect([contentsOf(mods), warnings]).toEqual([{ x: 'inner' }, []]);
    expect(mods.mods).toMatchObject([{ name, manifest: { id: 'hd', version: '2.0.0' } }]);
  }
});

test('a ZIP that appears in a Workshop item is served after a rescan, and a damaged one is reported', async () => {
  const shop = tempFolder({ '4711/': '' });
  const { mods } = await modsAt([], { items: [`${shop}/4711`] });
  for (const [bytes, contents, reasons] of [
    [await zip({ x: '1' }), { x: '1' }, {}],
    ['<html>', {}, { 4711: 'unreadable' }],
  ]) {
    writeTree(shop, { '4711/main.zip': bytes });
    await mods.rescan();
    expect([contentsOf(mods), reasonsIn(mods)]).toEqual([contents, reasons]);
  }
});

test('archives where the game looks are files like any other', async () => {
  const { mods, warnings } = await modsIn({ 'a/maps/e1.zip': await zip({}), 'b/e2.pak': '' });
  expect([mods.getFiles('', { recurse: true }).sort(), warnings]).toEqual([['e2.pak', 'maps/e1.zip'], []]);
});

(process.platform === 'win32' ? test.skip : test)(
  'a mod of links to files elsewhere is reported',
  async () => {
    const [staging, folder] = [tempFolder({ x: '' }), tempFolder({ 'all/textures/': '', 'some/y': '' })];
    for (const path of ['all/textures/x', 'some/x']) symlinkSync(`${staging}/x`, `${folder}/${path}`);
    const { mods, warnings } = await modsAt(folder);
    expect([reasonsIn(mods), warnings]).toEqual([
      { all: 'empty' },
      [
        expect.stringMatching(/"all" is left out.*"textures.x".*hard links/),
        expect.stringMatching(/"some" cannot serve "x"/),
      ],
    ]);
  },
);
