import { execFileSync } from 'node:child_process';
import {
  existsSync,
  linkSync,
  readFileSync,
  readdirSync,
  renameSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { gzipSync } from 'node:zlib';
import { MemorySource, openStorage, verify } from '../../index.js';
import libarchive from '../../integrations/libarchive/index.js';
import { Library } from '../../integrations/libarchive/library.js';
import { ARCHIVERS, archiveBy, describeWithArchivers } from '../support/archivers.js';
import { loadedIn, modsAt, modsIn, reasonsIn } from '../support/mods.js';
import { rar4, rar5 } from '../support/rar.js';
import {
  contentsOf,
  expectBytes,
  failureOf,
  noise,
  packed,
  prose,
  tempFolder,
  until,
} from '../support/trees.js';

const plugins = [libarchive];
const open = (from, options = {}) => openStorage(from, { plugins, ...options });
const text = (length, seed) => Buffer.from(prose(length, seed)).toString();
const FILES = { 'a.txt': text(600_000), 'd/café 日本.txt': text(900, 2), empty: '' };

afterEach(() => jest.restoreAllMocks());

describeWithArchivers('with libarchive', () => {
  describe.each(Object.keys(ARCHIVERS))('%s', (kind) => {
    test('reads right, from bytes or a File, whole or in part', async () => {
      const bytes = ARCHIVERS[kind](FILES);
      expect(contentsOf(await open(bytes))).toEqual(FILES);
      const file = (await open(new File([bytes], 'mod'))).open('A.TXT');
      expectBytes(await file.read(500_000, 100), Buffer.from(FILES['a.txt'].slice(500_000, 500_100)));
    });

    test('that is cut short or damaged gives a VfsError or the right files', async () => {
      const files = { a: text(700), b: text(300, 2) };
      const bytes = ARCHIVERS[kind](files);
      const end = bytes.findLastIndex((byte) => byte !== 0);
      const places = Array.from({ length: 10 }, (_, step) => Math.floor((end * (step + 1)) / 11));
      const flipped = (at) => bytes.map((byte, index) => (index === at ? byte ^ 16 : byte));
      // A plain tar has no checksum of its files.
      const broken = [
        ...places.map((at) => bytes.subarray(0, at)),
        ...(/tar$/.test(kind) ? [] : places.map(flipped)),
      ];
      for (const input of broken) {
        const outcome = await open(input)
          .then(contentsOf)
          .catch((error) => error);
        if (outcome.name === 'VfsError') expect(outcome.code).toMatch(/^ERR_VFS_/);
        else expect(outcome).toEqual(files);
      }
    });
  });

  test.each([
    ['stored 7z', 'It is a 7z archive'],
    ['RAR 4', 'It is a RAR archive'],
    ['RAR 5', 'It is a RAR archive'],
    ['tar', 'It is a tar archive'],
    ['tar.gz', 'compressed with gzip'],
    ['tar.xz', 'compressed with xz'],
  ])('a %s mod that ends with a ZIP is its outer files, or is named', async (kind, name) => {
    const inner = await packed(new MemorySource({ inner: '' }), { format: 'zip' });
    const folder = tempFolder({ 'm.tar': ARCHIVERS[kind]({ a: 'outer', 'z.zip': inner }) });
    expect((await modsAt(folder, { plugins })).mods.getFiles()).toEqual(['a', 'z.zip']);
    const { mods, warnings } = await modsAt(folder);
    expect([mods.getFiles(), warnings]).toEqual([
      [],
      [expect.stringMatching(RegExp(`${name}.*jade-vfs/libarchive`, 'i'))],
    ]);
  });

  test.each([[[]], [plugins]])('each volume of a split archive is named as one', async (given) => {
    const folder = tempFolder({
      a: noise(2500),
      'mods/4.rar': rar4({}, { isVolume: true }),
      'mods/5.rar': rar5({}, { isVolume: true }),
    });
    execFileSync('7z', ['a', '-v1k', 'mods/m.7z', 'a'], { cwd: folder });
    const { warnings } = await modsAt(`${folder}/mods`, { plugins: given });
    expect(warnings).toEqual(Array(5).fill(expect.stringMatching(/is left out.*part of a split/)));
  });

  test('what it cannot read is named', async () => {
    const folder = tempFolder({ a: text(900) });
    for (const [bytes, cause] of [
      [archiveBy('7z a -t7z -pabc OUT', folder), 'has a password'],
      [archiveBy('7z a -t7z -pabc -mhe OUT', folder), 'has a password'],
      [archiveBy('7z a -tzip -pabc -mm=lzma OUT', folder), 'password together with lzma'],
      [Buffer.from('28b52ffd0058', 'hex'), 'zstandard'],
      [gzipSync(text(9000)), 'holds no tar'],
      [execFileSync('xz', ['-c', `${folder}/a`]), 'holds no tar'],
    ]) {
      const error = await failureOf(async () => contentsOf(await open(bytes, { secret: 'abc' })));
      expect(error).toMatchObject({ code: 'ERR_VFS_UNSUPPORTED', message: expect.stringContaining(cause) });
    }
  });

  test('a crash in the library is a VfsError, and later archives still open', async () => {
    const nested = execFileSync('xz', [], { input: Buffer.from(`28b52ffd0058${'00'.repeat(600)}`, 'hex') });
    await expect(open(nested)).rejects.toMatchObject({ name: 'VfsError' });
    jest.spyOn(Library.prototype, 'nextEntry').mockImplementationOnce(() => {
      throw new WebAssembly.RuntimeError('memory access out of bounds');
    });
    const { mods } = await modsIn({ 'a.rar': rar5({ a: '' }), 'b.rar': rar5({ b: '' }) }, { plugins });
    expect([loadedIn(mods), mods.mods[0].error.code]).toEqual([['b.rar'], 'ERR_VFS_CORRUPT']);
  });

  test.each(['tar -cf OUT', '7z a -t7z -snl OUT'])(
    '%s: links are followed only inside the archive',
    async (line) => {
      const folder = tempFolder({ 'd/a': 'a' });
      symlinkSync('d', `${folder}/in`);
      symlinkSync('../../outside', `${folder}/out`);
      linkSync(`${folder}/d/a`, `${folder}/hard`);
      const warnings = [];
      const source = await open(archiveBy(line, folder), {
        onWarning: ({ message }) => warnings.push(message),
      });
      expect(contentsOf(source)).toEqual({ 'd/a': 'a', 'in/a': 'a', hard: 'a' });
      expect(warnings).toEqual([expect.stringMatching(/out" is not mounted/)]);
    },
  );

  test('a file that is appended to a tar replaces a link of its name', async () => {
    const folder = tempFolder({ 'old/target': 'target', 'new/a': 'file' });
    symlinkSync('target', `${folder}/old/a`);
    execFileSync('tar', ['-cf', 'x.tar', '-C', 'old', 'target', 'a'], { cwd: folder });
    execFileSync('tar', ['-rf', 'x.tar', '-C', 'new', './a'], { cwd: folder });
    expect(contentsOf(await open(`${folder}/x.tar`))).toEqual({ a: 'file', target: 'target' });
  });

  test('a name that would leave the root is reported with its mod', async () => {
    const { mods, warnings } = await modsIn({ 'm.rar': rar5({ '../up': '', fine: '' }) }, { plugins });
    expect([mods.getFiles(), warnings]).toEqual([
      ['fine'],
      [expect.stringMatching(/"m.rar": "..\/up" is not mounted/)],
    ]);
  });

  test.each(['7z', 'tar.gz', 'ZIP with LZMA'])('limits hold for %s', async (kind) => {
    const bytes = ARCHIVERS[kind]({ 'd/big': Buffer.alloc(3 * 2 ** 20), b: '' });
    for (const limits of [
      { expansion: 2 },
      { entries: 1 },
      { fileSize: 9 },
      { pathLength: 2 },
      { folderDepth: 0 },
    ]) {
      const error = await failureOf(async () => (await open(bytes, { limits })).open('d/big').read(0, 1));
      expect(error.message).toContain(`limits.${Object.keys(limits)}`);
    }
  });

  test('a RAR 4 with no end mark opens with a warning, and a RAR 5 does not open', async () => {
    const onWarning = jest.fn();
    expect(contentsOf(await open(rar4({ a: '1' }).subarray(0, -7), { onWarning }))).toEqual({ a: '1' });
    expect(onWarning.mock.calls[0][0].message).toContain('no end mark');
    await expect(open(rar5({ a: '1' }).subarray(0, -8))).rejects.toMatchObject({ code: 'ERR_VFS_CORRUPT' });
  });

  test('damage is found in a tar.xz whose checksum lies in a block after its end mark', async () => {
    const bytes = ARCHIVERS['tar.xz']({ a: noise(2 ** 17 - 2048) });
    expectBytes((await open(bytes)).readFileSync('a'), noise(2 ** 17 - 2048));
    bytes[bytes.length - 20_000] ^= 16;
    await expect(open(bytes)).rejects.toMatchObject({ code: 'ERR_VFS_CORRUPT' });
  });

  test.each(['xz', 'bzip2'])(
    'a tar in several %s streams, as parallel programs write it, is read',
    async (program) => {
      const tar = ARCHIVERS.tar(FILES);
      const streams = [tar.subarray(0, 9000), tar.subarray(9000)].map((input) =>
        execFileSync(program, [], { input }),
      );
      expect(contentsOf(await open(Buffer.concat(streams)))).toEqual(FILES);
    },
  );

  describe.each(['cat', 'gzip', 'xz', 'bzip2'])('a tar through %s', (program) => {
    const through = (input) => execFileSync(program, [], { input });

    test('that lacks files is refused', async () => {
      const tar = ARCHIVERS.tar({ a: Buffer.alloc(1024), b: 'b', c: 'c' });
      for (const broken of [
        tar.subarray(0, 1536),
        tar.subarray(0, 2560),
        Buffer.from(tar).fill(0, 1536, 2560),
        Buffer.from(tar).fill(0, 2560, 3072),
        Buffer.concat([tar, tar]),
      ])
        await expect(open(through(broken))).rejects.toMatchObject({ code: 'ERR_VFS_CORRUPT' });
    });

    test('may hold a tar, long names and zeros', async () => {
      const files = { ['n'.repeat(200)]: '\0'.repeat(3000), z: 'z' };
      for (const make of [ARCHIVERS.tar, ARCHIVERS['pax tar']]) {
        const source = await open(through(make({ inner: make(files), ...files })));
        expect(contentsOf(source)).toMatchObject(files);
      }
    });
  });

  test.each(['xz', 'bzip2'])('zeros may follow a tar with %s', async (program) => {
    const bytes = execFileSync(program, [], { input: ARCHIVERS.tar({ a: 'a' }) });
    expect(contentsOf(await open(Buffer.concat([bytes, Buffer.alloc(512)])))).toEqual({ a: 'a' });
  });

  test.each(['gnu', 'pax'])(
    'the sparse files of a %s tar are read, wherever their holes are',
    async (format) => {
      const folder = tempFolder({ hole: '', tail: noise(2 ** 18), many: '', last: 'last' });
      for (let count = 1; count <= 40; count++) {
        writeFileSync(`${folder}/many`, 'data', { flag: 'a' });
        truncateSync(`${folder}/many`, count * 2 ** 14);
      }
      for (const name of ['hole', 'tail']) truncateSync(`${folder}/${name}`, 2 ** 20);
      const names = ['hole', 'tail', 'many', 'last'];
      const source = await open(archiveBy(`tar --format=${format} -Scf OUT`, folder, names));
      for (const name of names) expectBytes(source.readFileSync(name), readFileSync(`${folder}/${name}`));
    },
  );

  test('a tar whose first name begins like another format is a tar', async () => {
    const bytes = ARCHIVERS.tar({ 'PACKAGE.txt': 'a' });
    expect(contentsOf(await open(bytes))).toEqual({ 'PACKAGE.txt': 'a' });
    await expect(openStorage(bytes)).rejects.toThrow('is a tar archive');
  });

  test('opening can be cancelled', async () => {
    const stop = new AbortController();
    const { nextEntry } = Library.prototype;
    jest.spyOn(Library.prototype, 'nextEntry').mockImplementation(function (reader) {
      stop.abort();
      return nextEntry.call(this, reader);
    });
    await expect(open(rar5(FILES), { signal: stop.signal })).rejects.toMatchObject({ name: 'AbortError' });
  });

  describe('and a cache', () => {
    async function startIn(folder, options = {}) {
      const load = jest.spyOn(Library, 'load').mockClear();
      const cached = libarchive({ cache: `${folder}/cache`, ...options });
      const { mods, warnings } = await modsAt(`${folder}/mods`, { plugins: [cached] });
      return { mods, warnings, files: contentsOf(mods), decodes: load.mock.calls.length };
    }

    test('an archive is decoded once, and again only when it or its copy has changed', async () => {
      const folder = tempFolder({ 'mods/m.7z': ARCHIVERS['7z'](FILES) });
      expect(await startIn(folder)).toMatchObject({ files: FILES, decodes: 1 });
      expect(await startIn(folder)).toMatchObject({ files: FILES, decodes: 0 });
      writeFileSync(`${folder}/mods/m.7z`, ARCHIVERS['7z']({ b: 'new' }));
      expect((await startIn(folder)).files).toEqual({ b: 'new' });
      const copies = readdirSync(`${folder}/cache`).filter((name) => name.endsWith('.jpak'));
      expect([copies.length, (await verify(`${folder}/cache/${copies[0]}`)).ok]).toEqual([1, true]);
      truncateSync(`${folder}/cache/${copies[0]}`, 50);
      expect(await startIn(folder)).toMatchObject({ files: { b: 'new' }, decodes: 1 });
    });

    test('an archive that is overwritten with the same size and date is decoded again', async () => {
      const folder = tempFolder({ 'mods/': '' });
      for (const a of ['old', 'new']) {
        writeFileSync(`${folder}/mods/m.rar`, rar5({ a }));
        utimesSync(`${folder}/mods/m.rar`, 1e9, 1e9);
        expect((await startIn(folder)).files).toEqual({ a });
      }
    });

    test('the copies of archives that are gone are removed, and nothing else is', async () => {
      const folder = tempFolder({
        'mods/a-1.rar': rar5({ a: '1' }),
        'mods/b.rar': rar5({ b: '' }),
        'cache/mine.jpak': '',
      });
      await startIn(folder);
      renameSync(`${folder}/mods/a-1.rar`, `${folder}/mods/a-2.rar`);
      expect((await startIn(folder)).decodes).toBe(1);
      expect(readdirSync(`${folder}/cache`).filter((name) => name.endsWith('.jpak'))).toHaveLength(3);
      expect([(await startIn(folder)).decodes, existsSync(`${folder}/cache/mine.jpak`)]).toEqual([0, true]);
    });

    test.each(['mods/cache', 'mods/cache/decoded', 'mods'])('a cache in %s is no mod', async (cache) => {
      const folder = tempFolder({ 'mods/m.rar': rar5({ a: '1' }), 'mods/empty/': '' });
      for (const decodes of [1, 0]) {
        const start = await startIn(folder, { cache: `${folder}/${cache}` });
        expect(start).toMatchObject({ decodes, warnings: [] });
        expect(loadedIn(start.mods)).toEqual(['empty', 'm.rar']);
      }
    });

    test('two starts at once both work, and a watched mod that is replaced is followed', async () => {
      const folder = tempFolder({ 'mods/m.rar': rar5({ a: '1' }) });
      const [{ mods }, second] = await Promise.all([startIn(folder), startIn(folder)]);
      expect([contentsOf(mods), second.files]).toEqual([{ a: '1' }, { a: '1' }]);
      mods.watch('', () => {});
      writeFileSync(`${folder}/mods/m.rar`, rar5({ a: 'two' }));
      await until(() => mods.readFileSync('a', 'utf8') === 'two');
    });

    test('warnings come at every start, and a cache that cannot be written stops nothing', async () => {
      const folder = tempFolder({ 'mods/m.rar': rar5({ '../up': '' }) });
      await startIn(folder);
      expect((await startIn(folder)).warnings).toHaveLength(1);
      const onWarning = jest.fn();
      const { mods, files } = await startIn(tempFolder({ 'mods/m.rar': rar5({ a: '1' }), cache: '' }), {
        onWarning,
      });
      expect([files, reasonsIn(mods), onWarning.mock.calls.length]).toEqual([{ a: '1' }, {}, 1]);
    });
  });
});
