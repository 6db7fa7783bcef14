// Each hostile file is tried in a process of its own, under the default limits, which is killed if it takes long.
import { crc32 } from 'node:zlib';
import { Glob, MemorySource, openStorage } from '../../index.js';
import { load, vfsOf } from '../support/configuration.js';
import { asarOf, extraField, joined, pakOf, u32, u64, wadOf, zipOf } from '../support/foreign-archives.js';
import { failureOf, noise, packed } from '../support/trees.js';
import {
  MIB,
  asarWith,
  deflatedSizes,
  filteredZeros,
  jpakWith,
  times,
  zerosEntry,
  zipOfItself,
} from './bombs.js';
import { outcomeIn } from './capped.js';
import { withIndex } from './mutations.js';

const GIB = 2 ** 30;

/** Runs the body beside a file named `bomb`. */
const outcomeOf = (body, bomb) => outcomeIn({ bomb }, body);

const READ_ALL = `
  const storage = await jade.openStorage('bomb', { secret: 'password' });
  for (const path of storage.getFiles('', { recurse: true })) await storage.readFile(path);`;
const CORRUPT = 'ERR_VFS_CORRUPT';
const DEEP = `${'a/'.repeat(300)}a`;
const link = (name, data) => ({ name, data, method: 0, mode: 0o120777 });
const plainJpak = () => packed(new MemorySource({ a: 'a' }));
const unlimitedJpak = (path) =>
  packed(new MemorySource({ [path]: '' }), { limits: { pathLength: Infinity, folderDepth: Infinity } });
const overwrite = (at, bytes) => (record) => (bytes.copy(record, at), record);
const tofupak = (...parts) => joined('TOFUPAK!', u32(0), ...parts);
const spelling = (bits) => times(16, (at) => ((bits >> at) & 1 ? 'A' : 'a')).join('');

/** Entries that all lie at the first one's header, and take their names from Unicode path fields. */
function sharingOneHeader(count) {
  const first = zerosEntry('a', 64);
  const named = (at) => extraField(0x7075, Buffer.of(1), u32(crc32('a')), `copy${at}`);
  const copies = times(count, (at) => ({ ...first, stored: Buffer.alloc(0), offset: 0, extra: named(at) }));
  const zip = zipOf([first, ...copies]);
  for (let at = 0; (at = zip.indexOf('PK\x01\x02', at + 1)) > 0;)
    zip.writeUInt32LE(first.stored.length, at + 20);
  return zip;
}

test.each([
  ['.jpak that declares 4 billion entries', 'entries', () => jpakWith({ head: overwrite(0, u32(4e9)) })],
  ['.jpak with a long path', 'pathLength', () => unlimitedJpak('a'.repeat(5000))],
  ['.jpak with deep folders', 'folderDepth', () => unlimitedJpak(DEEP)],
  [
    '.jpak that declares an index of 1 GB',
    'indexSize',
    async () => withIndex(await plainJpak(), () => noise(MIB), undefined, overwrite(24, u64(1e9))),
  ],
  [
    '.jpak whose index outgrows its declared size',
    CORRUPT,
    async () =>
      withIndex(await plainJpak(), () => Buffer.alloc(32 * MIB), undefined, overwrite(24, u64(100))),
  ],
  [
    '.jpak of 4 million empty sections',
    CORRUPT,
    async () => withIndex(await plainJpak(), () => Buffer.alloc(32 * MIB)),
  ],
  [
    '.jpak of 10 million chains',
    'configSize',
    () => jpakWith({ chns: () => Buffer.from(`[${'{},'.repeat(1e7)}{}]`) }),
  ],
  [
    '.jpak with a chain of 10,000 filters',
    CORRUPT,
    () => jpakWith(deflatedSizes(...times(10_000, (at) => 70_000 - at), 1)),
  ],
  ['.jpak that declares a file of 2 TiB', 'fileSize', () => jpakWith(deflatedSizes(2 ** 41, 1))],
  [
    '.jpak that declares 3 GiB between two filters',
    'expansion',
    () => jpakWith(deflatedSizes(1, 3 * GIB, 1)),
  ],
  ['.jpak that declares a file of 3 GiB', 'expansion', () => jpakWith(deflatedSizes(3 * GIB, 1))],
  [
    '.jpak that asks for 4 billion rounds',
    'passwordRounds',
    async () =>
      withIndex(await plainJpak(), (index) => index, overwrite(10, joined(Buffer.of(2, 0), u32(0, 4e9)))),
  ],
  ['ZIP that inflates to 3 GiB', 'expansion', () => zipOf([zerosEntry('a', 3072)])],
  [
    'ZIP of 120 kB that declares 3 GiB',
    'expansion',
    () => zipOf([{ name: 'a', method: 9, stored: noise(120_000), size: 3 * GIB }]),
  ],
  ['ZIP of 100 bytes that declares 3 GiB', CORRUPT, () => zipOf([{ name: 'a', size: 3 * GIB }])],
  [
    'ZIP that declares a file of 2 TiB',
    'fileSize',
    () => zipOf([{ name: 'a', size: 2 ** 41 }], { zip64: true }),
  ],
  [
    'ZIP whose file outgrows its declared size',
    CORRUPT,
    () => zipOf([{ ...zerosEntry('a', 1024), size: 2 * MIB }]),
  ],
  [
    'ZIP whose entries overlap',
    CORRUPT,
    () =>
      zipOf(
        times(1000, (at) => ({
          name: `${at}`,
          data: 'x',
          method: 0,
          size: 20_000 - at,
          storedSize: 20_000 - at,
        })).map((entry, at) => ({ ...entry, at: at * 34 })),
      ),
  ],
  ['ZIP whose entries share one header', CORRUPT, () => sharingOneHeader(2000)],
  ['ZIP with a long path', 'pathLength', () => zipOf([{ name: 'a'.repeat(65_000) }])],
  [
    'ZIP whose paths imply 2 million folders',
    'entries',
    () => zipOf(times(8000, (at) => ({ name: `${at}/${'a/'.repeat(255)}b`, method: 0 }))),
  ],
  ['ZIP with deep folders', 'folderDepth', () => zipOf([{ name: DEEP }])],
  [
    'ZIP with a link beside very deep folders',
    'pathLength',
    () => zipOf([link('l', '0'), ...times(100, (at) => ({ name: `${at}/${'a/'.repeat(32_000)}` }))]),
  ],
  [
    'ZIP whose links multiply',
    'entries',
    () => zipOf([{ name: '0/a' }, ...times(60, (at) => link(`${(at >> 1) + 1}/${at}`, `../${at >> 1}`))]),
  ],
  ['asar with 22 million values', 'entries', () => asarWith(`{"files":[${'[],'.repeat(11e6)}0]}`)],
  [
    'asar with deep folders',
    'folderDepth',
    () => asarWith(`${'{"files":{"a":'.repeat(1e5)}0${'}}'.repeat(1e5)}`),
  ],
  [
    'asar that declares a directory of 3 GiB',
    CORRUPT,
    () => joined(u32(4, 3 * GIB + 8, 3 * GIB + 4, 3 * GIB), '{'),
  ],
  ['asar that declares a file of 3 GiB', CORRUPT, () => asarOf({ a: { size: 3 * GIB, offset: '0' } })],
  ['WAD of 2.1 million lumps', 'entries', () => joined('PWAD', u32(2.1e6, 12), Buffer.alloc(2.1e6 * 16))],
  ['WAD that declares 4 billion lumps', CORRUPT, () => joined('PWAD', u32(4e9, 12))],
  ['WAD that declares a lump of 3 GiB', CORRUPT, () => overwrite(17, u32(3 * GIB))(wadOf([['A', 'a']]))],
  ['PAK that declares a directory of 3 GiB', CORRUPT, () => joined('PACK', u32(12, 3 * GIB))],
  ['PAK that declares a file of 3 GiB', CORRUPT, () => overwrite(73, u32(3 * GIB))(pakOf([['a', 'a']]))],
  [
    'PAK with 20,000 spellings of one name',
    'ERR_VFS_LIMIT',
    () => pakOf(times(20_000, (bits) => [spelling(bits)])),
  ],
  ['TOFUPAK that declares 4 billion files', CORRUPT, () => tofupak(u32(4e9), Buffer.alloc(64), u32(12, 4e9))],
  [
    'TOFUPAK that declares a file of 3 GiB',
    CORRUPT,
    () => tofupak(u32(1), Buffer.alloc(16), u32(40, 3 * GIB)),
  ],
])('the %s ends in %s', async (_, outcome, make) => {
  expect(await outcomeOf(READ_ALL, await make())).toBe(outcome);
});

test.each([
  ['by path', `await jade.openStorage('bomb' + '/a.zip'.repeat(500));`],
  [
    'by stream',
    `for (let zip = await jade.openStorage('bomb'); ; ) zip = await jade.openStorage(zip.open('a.zip'));`,
  ],
])('a ZIP that holds itself, opened %s, ends in archiveDepth', async (_, body) => {
  expect(await outcomeOf(body, zipOfItself())).toBe('archiveDepth');
});

test('a filtered file that inflates to 3 GiB ends in expansion', async () => {
  const body = `await new jade.FilteredSource(new jade.HardDiskSource('.'), [new jade.DeflateFilter()]).readFile('bomb');`;
  expect(await outcomeOf(body, filteredZeros(3072))).toBe('expansion');
});

const source = (attributes) => `<FilesSource Type="Memory" ${attributes}/>`;
const withEntities = (values, name) =>
  `<!DOCTYPE VFS [${values.map((value, at) => `<!ENTITY e${at} "${value}">`).join('')}]>${vfsOf(source(`Name="&${name};"`))}`;
const nested = (depth) => `${'<a>'.repeat(depth - 1)}<VFS/>${'</a>'.repeat(depth - 1)}`;
const BRACES = '{a,b}'.repeat(13);

test.each([
  ['5 MiB', 'configSize', () => ' '.repeat(5 * MIB)],
  [
    'a billion laughs',
    'configSize',
    () => withEntities(['lol', ...times(9, (at) => `&e${at};`.repeat(10))], 'e9'),
  ],
  [
    '50,000 entities inside each other',
    'configDepth',
    () => withEntities(['', ...times(50_000, (at) => `&e${at};`)], 'e50000'),
  ],
  ['100,000 elements inside each other', 'configDepth', () => nested(100_000)],
  [
    'a long misspelt entity',
    'ERR_VFS_CONFIG',
    () => `<!DOCTYPE VFS [<!ENTITY ${'a'.repeat(1e5)} "">]>${vfsOf(source(`Name="&${'a'.repeat(1e5)}b;"`))}`,
  ],
  ['20,000 sources', 'configSources', () => vfsOf(source('').repeat(20_000))],
  [
    'a path of a million folders',
    'pathLength',
    () => vfsOf(`<FilesSource Type="Storage" Path="${'a/'.repeat(1e6)}"/>`),
  ],
  ['a mount point of a million folders', 'pathLength', () => vfsOf(source(`MountAt="${'a/'.repeat(1e6)}"`))],
  ['1,000 globs that multiply', 'globSize', () => vfsOf(source(`Include="${BRACES}"`).repeat(1000))],
])('a configuration with %s ends in %s', async (_, outcome, make) => {
  expect(await outcomeOf(`await jade.loadVfs('bomb');`, make())).toBe(outcome);
});

const project = (fields) => JSON.stringify({ version: 1, ...fields });

test.each([
  ['5 MiB', 'configSize', () => ' '.repeat(5 * MIB)],
  ['4 million open brackets', 'configDepth', () => '['.repeat(4e6)],
  ['a million open quotes', 'ERR_VFS_CONFIG', () => `"${',\\"'.repeat(1e6)}`],
  [
    '20,000 globs that multiply',
    'globSize',
    () => project({ rules: times(20_000, () => ({ pattern: BRACES, filters: [] })) }),
  ],
])('a project file with %s ends in %s', async (_, outcome, make) => {
  expect(await outcomeOf(`await jade.openProject('bomb');`, make())).toBe(outcome);
});

test.each([
  ['a billion alternatives', 'globSize', '{a,b}'.repeat(30)],
  ['1,024 long alternatives', 'globSize', '{a,b}'.repeat(10) + '?'.repeat(4000)],
  ['a million characters', 'pathLength', '['.repeat(1e6)],
  ['stars that a regular expression would never finish', 'done', `{a,b,c,d}${'*a'.repeat(2000)}b`],
])('a glob with %s ends in %s', async (_, outcome, pattern) => {
  expect(
    await outcomeOf(`new jade.Glob(fs.readFileSync('bomb', 'utf8')).matches('a'.repeat(4096));`, pattern),
  ).toBe(outcome);
});

describe('the caller moves a limit', () => {
  const zipped = (bytes) => zipOf([{ name: 'a.zip', data: bytes }]);
  const zeros = () => zipOf([zerosEntry('a', 3)]);
  const inner = async (bytes, depth, options) =>
    depth === 0
      ? openStorage(bytes, options)
      : openStorage((await inner(bytes, depth - 1, options)).open('a.zip'), options);

  test.each([
    ['entries', 4, 'implied folders', (options) => openStorage(zipOf([{ name: 'a/b/c/d' }]), options)],
    [
      'entries',
      34_001,
      'many implied folders',
      (options) =>
        openStorage(
          zipOf(times(1000, (at) => ({ name: `top/${at}/${'a/'.repeat(32)}b`, method: 0 }))),
          options,
        ),
    ],
    ['archiveDepth', 12, 'archives', (options) => inner(zipOfItself(), 12, options)],
    [
      'expansion',
      3,
      'a whole read',
      async (options) => (await openStorage(zeros(), options)).readFileSync('a'),
    ],
    [
      'expansion',
      2,
      'a ranged read',
      async (options) => (await openStorage(zeros(), options)).open('a').read(MIB),
    ],
    [
      'expansion',
      4,
      'an archive in an archive',
      (options) => inner(zipped(zipOf([{ name: 'a', data: Buffer.alloc(3 * MIB), method: 0 }])), 1, options),
    ],
    [
      'expansion',
      5,
      'a file in two archives',
      async (options) =>
        (
          await inner(
            zipped(
              zipOf([
                { ...zerosEntry('a', 5), stored: joined(zerosEntry('a', 5).stored, Buffer.alloc(3 * MIB)) },
              ]),
            ),
            1,
            options,
          )
        ).readFile('a'),
    ],
    ['configDepth', 300, 'elements', (options) => load(nested(300), {}, options)],
    [
      'configDepth',
      300,
      'entities',
      (options) => load(withEntities(['a', ...times(299, (at) => `&e${at};`)], 'e299'), {}, options),
    ],
    ['configSources', 2, 'sources', (options) => load(vfsOf(source('').repeat(2)), {}, options)],
    ['globSize', 2 ** 15 * 16, 'a Glob', (options) => new Glob('{a,b}'.repeat(15), options)],
    [
      'globSize',
      2 ** 15 * 16,
      'a configuration',
      (options) => load(vfsOf(source(`Include="${'{a,b}'.repeat(15)}"`)), {}, options),
    ],
  ])('%s = %i is just enough for %s', async (name, value, _, use) => {
    await use({ limits: { [name]: value } });
    expect(await failureOf(() => use({ limits: { [name]: value - 1 } }))).toMatchObject({
      code: 'ERR_VFS_LIMIT',
      message: expect.stringContaining(`raise limits.${name}`),
    });
  });

  test('pack refuses a chain that a reader would', async () => {
    const chainOf = (count) =>
      packed(new MemorySource({ a: 'a' }), { filters: times(count, () => ({ type: 'deflate' })) });
    expect((await openStorage(await chainOf(64))).readFileSync('a', 'utf8')).toBe('a');
    expect((await failureOf(() => chainOf(65))).code).toBe('ERR_VFS_LIMIT');
  });

  test('a file past limits.expansion can still be read in parts', async () => {
    const stream = (await openStorage(zeros(), { limits: { expansion: 1 } })).open('a');
    expect(stream.readSync(2 * MIB).length).toBe(MIB);
  });
});
