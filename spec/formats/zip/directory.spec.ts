import { closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { MemorySource, openStorage, verify } from '../../../index.js';
import {
  extraField,
  flipped,
  joined,
  sparseStream,
  u16,
  u32,
  zipOf,
  zipPieces,
} from '../../support/foreign-archives.js';
import { contentsOf, failureOf, noise, packed, tempFolder } from '../../support/trees.js';

const TWO = [
  { name: 'a.txt', data: 'first' },
  { name: 'dir/b.txt', data: 'second', method: 0 },
];
const TWO_FILES = { 'a.txt': 'first', 'dir/b.txt': 'second' };
const filesOf = async (bytes, options = {}) => contentsOf(await openStorage(bytes, options));
const namesOf = async (entries, options = {}) => Object.keys(await filesOf(zipOf(entries), options));

describe('finding the directory', () => {
  test.each([
    ['nothing unusual', zipOf(TWO)],
    ['ZIP64 records', zipOf(TWO, { zip64: true })],
    ['a stub', joined(noise(5000), zipOf(TWO))],
    ['a stub and ZIP64 records', joined(noise(5000), zipOf(TWO, { zip64: true }))],
    ['trailing bytes', joined(zipOf(TWO), noise(70_000))],
    ['the longest comment', zipOf(TWO, { comment: 'x'.repeat(65_535) })],
    ["the end record's signature in its comment", zipOf(TWO, { comment: `PK\x05\x06${'x'.repeat(40)}` })],
    ['another ZIP in front of it', joined(zipOf([{ name: 'other' }]), zipOf(TWO))],
    ['padding in a local header alone', zipOf([{ ...TWO[0], localExtra: Buffer.alloc(4001) }, TWO[1]])],
  ])('a ZIP with %s gives its files', async (_, bytes) => {
    expect(await filesOf(bytes)).toEqual(TWO_FILES);
  });

  test('the end record is found wherever it lies across the first part searched', async () => {
    for (let length = 995; length < 1030; length++) {
      expect(await filesOf(joined(zipOf(TWO), Buffer.alloc(length)))).toEqual(TWO_FILES);
    }
  });

  test('a ZIP that is cut short is damaged, even if it holds a whole one', async () => {
    const outer = zipOf([{ name: 'inner.zip', data: zipOf(TWO), method: 0 }, ...TWO]);
    expect(await failureOf(() => openStorage(outer.subarray(0, -30)))).toMatchObject({
      code: 'ERR_VFS_CORRUPT',
      message: expect.stringContaining('cut short'),
    });
  });

  test('a directory with fewer entries than it declares is damaged', async () => {
    const bytes = zipOf(TWO);
    const error = await failureOf(() => openStorage(flipped(bytes, bytes.lastIndexOf('PK\x01\x02'))));
    expect(error.message).toContain('has 1 entries, and declares 2');
  });

  test('the first and the last part of a split archive say how to join them', async () => {
    const last = zipOf(TWO);
    last[last.length - 18] = 1;
    for (const part of [joined('PK\x07\x08', last.subarray(0, 60)), last]) {
      expect(await failureOf(() => openStorage(part))).toMatchObject({
        code: 'ERR_VFS_UNSUPPORTED',
        message: expect.stringContaining('zip -s 0'),
      });
    }
  });

  test.each([{ entries: 1 }, { indexSize: 50 }, { pathLength: 6 }])('the limit %j holds', async (limits) => {
    expect((await failureOf(() => openStorage(zipOf(TWO), { limits }))).code).toBe('ERR_VFS_LIMIT');
  });
});

describe('extra fields', () => {
  const time = extraField(0x5455, Buffer.of(1), u32(1_700_000_001));
  const unicodePath = extraField(0x7075, Buffer.of(1), u32(crc32('_.txt')), '€.txt');

  describe.each([
    ['one to three zeros', Buffer.alloc(3)],
    ['zeros that end within a header', Buffer.alloc(7)],
    ['a field that is longer than its room', joined(u16(0x9999, 255), 'abc')],
    ['a header alone', u16(0x9999, 1)],
    ['a time that is cut short', extraField(0x5455, Buffer.of(1), u32(5), u32(5)).subarray(0, -1)],
    ['plain text', Buffer.from('made by a camera')],
  ])('that end in %s', (_, tail) => {
    test('leave every file readable, with its time', async () => {
      const zip = await openStorage(zipOf([{ ...TWO[0], extra: tail, localExtra: tail }, TWO[1]]));
      expect(await contentsOf(zip)).toEqual(TWO_FILES);
      expect(zip.stat('a.txt').modified.getTime()).toBe(new Date(2020, 0, 1, 12).getTime());
    });

    test('count up to there', async () => {
      const extra = joined(unicodePath, time, tail);
      const zip = await openStorage(zipOf([{ name: '_.txt', data: 'x', extra }], { zip64: true }));
      expect(zip.readFileSync('€.txt', 'utf8')).toBe('x');
      expect(zip.stat('€.txt').modified.getTime()).toBe(1_700_000_001_000);
    });

    test('still show a name that the directory has lost', async () => {
      const zip = await openStorage(zipOf([{ name: '_.txt', localExtra: joined(unicodePath, tail) }]));
      expect((await failureOf(() => zip.readFile('_.txt'))).message).toContain('another name');
    });
  });

  test('a ZIP64 field that is longer than its room fails its own file alone', async () => {
    const bytes = zipOf(TWO, { zip64: true });
    bytes[bytes.indexOf(u16(1, 24)) + 2]++;
    const zip = await openStorage(bytes);
    expect((await failureOf(() => zip.readFile('a.txt'))).code).toBe('ERR_VFS_CORRUPT');
    expect(zip.readFileSync('dir/b.txt', 'utf8')).toBe('second');
  });
});

describe('names', () => {
  test('a backslash separates', async () => {
    const zip = await openStorage(
      zipOf([{ name: 'a\\b.txt', localName: 'a/b.txt', data: 'b' }, { name: 'c\\' }]),
    );
    expect(zip.list('a').map(({ name }) => name)).toEqual(['b.txt']);
    expect(zip.readFileSync('a/b.txt', 'utf8')).toBe('b');
    expect(zip.stat('c').type).toBe('directory');
  });

  test('a folder exists without an entry of its own', async () => {
    expect((await openStorage(zipOf([{ name: 'lua/x.lua' }]))).stat('lua').type).toBe('directory');
  });

  test("Finder's litter is listed in the archive, and left out when it is packed", async () => {
    const bytes = zipOf([{ name: 'a.esp' }, { name: '__MACOSX/._a.esp' }]);
    expect(Object.keys(await filesOf(bytes)).sort()).toEqual(['__MACOSX/._a.esp', 'a.esp']);
    expect(await filesOf(await packed(bytes))).toEqual({ 'a.esp': '' });
  });

  test('the last of a repeated name wins', async () => {
    expect(await filesOf(zipOf([...TWO, { name: 'a.txt', data: 'last' }]))).toEqual({
      ...TWO_FILES,
      'a.txt': 'last',
    });
  });

  const unicodePath = (of) => extraField(0x7075, Buffer.of(1), u32(crc32(of)), '€.txt');
  const shiftJis = Buffer.of(0x95, 0x5c);
  test.each([
    ['flagged UTF-8, whatever the option', { name: 'é', flags: 0x800 }, 'ibm866', 'é'],
    ['UTF-8 without the flag', { name: '世界' }, undefined, '世界'],
    ['CP437', { name: Buffer.of(0x99, 0x6c) }, undefined, 'Öl'],
    [
      'CP437 that is wrongly flagged as UTF-8',
      { name: Buffer.of(0x99, 0x6c), flags: 0x800 },
      undefined,
      'Öl',
    ],
    ['CP437 by name', { name: 'é' }, 'cp437', '├⌐'],
    ['a code page with a backslash as a second byte', { name: shiftJis }, 'shift_jis', '表'],
    ['a Unicode path field', { name: '_.txt', extra: unicodePath('_.txt') }, 'ibm866', '€.txt'],
    [
      'a Unicode path field that is out of date',
      { name: 'new', extra: unicodePath('old') },
      undefined,
      'new',
    ],
    [
      'a Unicode path field without a name, which says that the name is UTF-8',
      { name: 'é', extra: extraField(0x7075, Buffer.of(1), u32(crc32('é'))) },
      'ibm866',
      'é',
    ],
    ['Windows-1252 is not Latin-1', { name: Buffer.of(0x80, 0x92) }, 'windows-1252', '€’'],
  ])('%s', async (_, entry, nameEncoding, name) => {
    expect(await namesOf([entry], { nameEncoding })).toEqual([name]);
  });

  test('an unknown name encoding is refused by name', async () => {
    const error = await failureOf(() => namesOf(TWO, { nameEncoding: 'klingon' }));
    expect(error).toMatchObject({ code: 'EINVAL', message: expect.stringContaining('"klingon"') });
  });

  test('a name that would leave the root, or is empty, is not mounted, and verify reports it', async () => {
    const bytes = zipOf([
      { name: '../up' },
      { name: '' },
      { name: 'a\\..\\..\\up' },
      { name: 'C:\\up' },
      ...TWO,
    ]);
    expect(await filesOf(bytes)).toEqual(TWO_FILES);
    const { problems } = await verify(bytes);
    expect(problems.map(({ message }) => message)).toEqual(
      Array(4).fill(expect.stringContaining('is not mounted')),
    );
  });

  test('a time is the precise one where there is one, and else local', async () => {
    const precise = { name: 'precise', extra: extraField(0x5455, Buffer.of(1), u32(1_700_000_001)) };
    const zip = await openStorage(zipOf([...TWO, precise]));
    expect(zip.stat('precise').modified.getTime()).toBe(1_700_000_001_000);
    expect(zip.stat('a.txt').modified.getTime()).toBe(new Date(2020, 0, 1, 12).getTime());
  });
});

describe('damage to the directory that would make a file vanish', () => {
  const NAME_LENGTH = 28;
  const MODE = 41;
  const NAME = 46;
  const ONE = [{ name: 'a/text.txt', data: 'some text', mode: 0o100644 }];
  /** With one byte of the first central header changed. */
  const damaged = (entries, at, value) => {
    const bytes = Buffer.from(zipOf(entries));
    bytes[bytes.indexOf('PK\x01\x02') + at] = value;
    return bytes;
  };

  test.each([0, 1, 2, 9, 11])('a name length of %i in place of 10 fails the opening', async (length) => {
    const error = await failureOf(() => openStorage(damaged(ONE, NAME_LENGTH, length)));
    expect(error.code).toBe('ERR_VFS_CORRUPT');
  });

  test.each([
    ["a link's mode", damaged(ONE, MODE, 0xa1), '"a/text.txt" is not mounted: it is a link'],
    ["a folder's name", damaged(ONE, NAME + 9, 0x2f), '"a/text.tx/" is named like a folder'],
  ])('%s gives a warning on opening, and fails verify', async (_, bytes, text) => {
    const warnings = [];
    await openStorage(bytes, { onWarning: ({ message }) => warnings.push(message) });
    expect(warnings).toEqual([expect.stringContaining(text)]);
    expect((await verify(bytes)).problems.map(({ message }) => message)).toEqual(warnings);
  });

  test.each([
    [
      "a later file's name",
      damaged(
        [
          { name: 'a1', data: 'x' },
          { name: 'a2', data: 'y' },
        ],
        NAME + 1,
        0x32,
      ),
    ],
    ["a folder's name on an empty file", damaged([{ name: 'a1', data: '' }], NAME + 1, 0x2f)],
  ])('%s fails verify', async (_, bytes) => {
    const { problems } = await verify(bytes);
    expect(problems.map(({ message }) => message)).toEqual([expect.stringContaining('a file that is lost')]);
  });

  test('a real folder and a name that is really repeated are no damage', async () => {
    expect((await verify(zipOf([{ name: 'dir/', data: '' }, ...TWO, ...TWO]))).problems).toEqual([]);
  });
});

describe('symbolic links', () => {
  const link = (name, data) => ({ name, data, mode: 0o120777 });

  test('one that stays inside is followed, as in a folder', async () => {
    const links = [link('dir/up', '../a.txt'), link('same', 'dir'), link('twice', 'same/b.txt')];
    expect(await filesOf(zipOf([...links, ...TWO]))).toEqual({
      ...TWO_FILES,
      'dir/up': 'first',
      'same/b.txt': 'second',
      'same/up': 'first',
      twice: 'second',
    });
  });

  test('any other does not exist, and verify reports it', async () => {
    const links = [
      link('out', '../a.txt'),
      link('root', '/a.txt'),
      link('self', 'self'),
      link('dir/loop', '..'),
    ];
    const bytes = zipOf([...TWO, ...links, { ...link('damaged', 'a.txt'), crc: 1 }]);
    expect(await filesOf(bytes)).toEqual(TWO_FILES);
    expect((await verify(bytes)).problems).toHaveLength(5);
  });

  test('of a link and a file with one name, the later counts', async () => {
    const [target, file] = [
      { name: 't', data: 'target' },
      { name: 'a', data: 'file' },
    ];
    const read = async (...entries) => await filesOf(zipOf([target, link('b', 'a'), ...entries]));
    expect(await read(link('a', 't'), file)).toEqual({ t: 'target', a: 'file', b: 'file' });
    expect(await read(link('./a', 't'), file)).toEqual({ t: 'target', a: 'file', b: 'file' });
    expect(await read(file, link('a', 't'))).toEqual({ t: 'target', a: 'target', b: 'target' });
  });

  test('links that multiply meet a limit', async () => {
    const links = Array.from({ length: 80 }, (_, at) => link(`${at >> 1}/${at & 1}`, `../${(at >> 1) + 1}`));
    expect((await failureOf(() => openStorage(zipOf(links)))).code).toBe('ERR_VFS_LIMIT');
  });
});

describe('large archives', () => {
  const far = [
    { name: 'start', data: 'at the start' },
    { name: 'half', data: 'past 2 GiB', at: 2 ** 31 + 5 },
    { name: 'whole', data: 'past 4 GiB', at: 2 ** 32 + 5 },
  ];
  const FAR_FILES = { start: 'at the start', half: 'past 2 GiB', whole: 'past 4 GiB' };

  test('entries past 2 and 4 GiB are read, and converted', async () => {
    const pieces = zipPieces(far, { zip64: true });
    expect(await filesOf(sparseStream(pieces))).toEqual(FAR_FILES);
    expect(await filesOf(await packed(sparseStream(pieces)))).toEqual(FAR_FILES);
  });

  test('offsets that wrapped at 4 GiB without ZIP64 give the right bytes', async () => {
    expect(await filesOf(sparseStream(zipPieces(far)))).toEqual(FAR_FILES);
  });

  test('a size that wrapped gives an error, and so does an entry that it misplaces', async () => {
    const huge = { name: 'huge', method: 0, size: 2 ** 32 + 1, storedSize: 2 ** 32 + 1, crc: 0x41d912ff };
    const zip = await openStorage(sparseStream(zipPieces([huge, ...TWO])));
    for (const name of ['huge', 'a.txt'])
      expect((await failureOf(() => zip.readFile(name))).code).toBe('ERR_VFS_CORRUPT');
  });

  test('an entry of 4 GiB and a byte is listed and read by range, but not whole', async () => {
    const size = 2 ** 32 + 1;
    const pieces = zipPieces([{ name: 'huge', method: 0, size, storedSize: size, crc: 0xbe64f85c }, ...TWO], {
      zip64: true,
    });
    const path = join(tempFolder(), 'sparse.zip');
    const descriptor = openSync(path, 'w');
    for (const { at, bytes } of [{ at: pieces[1].at - 3, bytes: joined('end') }, ...pieces]) {
      writeSync(descriptor, bytes, 0, bytes.length, at);
    }
    closeSync(descriptor);
    const zip = await openStorage(path);
    expect(zip.stat('huge').size).toBe(size);
    expect([...zip.open('huge').readSync(size - 4)]).toEqual([0, ...joined('end')]);
    expect((await failureOf(() => zip.readFile('huge'))).code).toBe('ERR_VFS_LIMIT');
    expect(zip.readFileSync('a.txt', 'utf8')).toBe('first');
    await zip.close();
  });

  test('70,000 entries are all there, whether the count has wrapped or ZIP64 holds it', async () => {
    const files = Object.fromEntries(
      Array.from({ length: 70_000 }, (_, index) => [`${index >> 8}/${index}`, '']),
    );
    const bytes = Buffer.from(await packed(new MemorySource(files), { format: 'zip' }));
    const wrapped = joined(bytes.subarray(0, -98), bytes.subarray(-22));
    const count = Number(bytes.readBigUInt64LE(bytes.length - 98 + 32));
    for (const at of [14, 12]) wrapped.writeUInt16LE(count % 2 ** 16, wrapped.length - at);
    for (const archive of [bytes, wrapped]) {
      expect((await openStorage(archive)).getFiles('', { recurse: true }).length).toBe(70_000);
    }
  });
});
