import { existsSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, extract, openStorage, pack, verify } from '../../index.js';
import { archiveOf, layered } from '../support/sources.js';
import {
  KEY,
  OTHER_KEY,
  collector,
  contentsOf,
  expectBytes,
  noise,
  packed,
  prose,
  readTree,
  tempFolder,
  writeTree,
} from '../support/trees.js';

/** Past what the writer holds in memory. */
const LARGE = noise(17 * 2 ** 20);

describe('pack', () => {
  test('gives the same bytes for the same input, from any kind of source', async () => {
    const files = { 'b/text.txt': prose(200_000), 'a.bin': noise(70_000), 'empty/': '' };
    const first = await packed(tempFolder(files));
    expectBytes(await packed(new MemorySource(files)), first);
    expectBytes(await packed(first), first);
  });

  test('stores equal files once, large ones too, and reports progress up to the total', async () => {
    const progress = [];
    const output = collector();
    const source = new MemorySource({ a: noise(50_000), b: noise(50_000), c: LARGE, d: LARGE });
    const result = await pack(source, output, { secret: KEY, onProgress: (step) => progress.push(step) });
    expect(result).toMatchObject({
      files: 4,
      duplicates: 2,
      size: 2 * (LARGE.length + 50_000),
      storedSize: output.bytes.length,
    });
    expect(result.storedSize).toBeLessThan(result.size * 0.51);
    expect(progress.at(-1)).toMatchObject({ loaded: result.size, total: result.size });
    expectBytes(await (await openStorage(output.bytes, { secret: KEY })).readFile('d'), LARGE);
  });

  test('the first matching rule gives the chain, and a secret encrypts them all', async () => {
    const rules = [
      { pattern: ['*.ogg'], filters: [] },
      { pattern: 'music/**', filters: [{ type: 'aes' }, { type: 'deflate' }] },
      { paths: ['{a,b}'], filters: [] },
    ];
    const storage = await archiveOf(
      { 'music/a.OGG': '', 'music/b.txt': '', '{a,b}/c': '', a: '' },
      { secret: KEY, rules },
    );
    const chains = await Promise.all(
      ['music/a.ogg', 'music/b.txt', '{a,b}/c', 'a'].map(async (path) =>
        (await storage.details(path)).filters.join(),
      ),
    );
    expect(chains).toEqual(['aes', 'aes,deflate', 'aes', 'deflate,aes']);
  });

  test.each([
    [{ filters: [{ type: 'defalte' }] }, 'ERR_VFS_UNSUPPORTED', /Did you mean "deflate"/],
    [{ filters: [{ type: 'deflate', levle: 1 }] }, 'EINVAL', /Did you mean "level"/],
    [{ filters: ['deflate'] }, 'EINVAL', /a list such as/],
    [{ rules: [{ glob: '*', filters: [] }] }, 'EINVAL', /A rule looks like/],
    [{ filters: [{ type: 'aes' }] }, 'ERR_VFS_SECRET', /needs a secret/],
    [{ password: 'x' }, 'EINVAL', /"secret"/],
    [{ secret: '' }, 'ERR_VFS_SECRET', /empty/],
    [{ format: 'jpack' }, 'ERR_VFS_UNSUPPORTED', /Did you mean "jpak"/],
    [{ update: true }, 'EINVAL', /path of the archive/],
  ])('refuses %j, and aborts the output', async (options, code, message) => {
    const output = collector();
    await expect(pack(new MemorySource({ a: 'a' }), output, options)).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
    expect(output.state).toBe('aborted');
  });

  test('leaves out litter, exclusions and its own output, and warns of names that differ only in case', async () => {
    const folder = tempFolder({
      'a.esp': '',
      'A.esp': '',
      '__MACOSX/._a.esp': '',
      'art/.DS_Store': '',
      'art/Thumbs.db': '',
      'src/x.psd': '',
    });
    const output = join(folder, 'build/pc/game.jpak');
    const first = await pack(folder, output, { exclude: 'src' });
    const { warnings, contentId } = await pack(folder, output, { exclude: ['src'] });
    expect(contentId).toBe(first.contentId);
    const storage = await openStorage(readFileSync(output));
    expect([storage.getFiles('', { recurse: true }), storage.list('art')]).toEqual([['A.esp', 'a.esp'], []]);
    expect(warnings).toMatchObject([
      { message: expect.stringMatching(/"A.esp" and "a.esp" differ only in case/) },
    ]);
  });

  test('flattens layers into the folders that they list, without an empty mount point for saves', async () => {
    const [mod, base] = [{ 'TEXTURES/UI/c.png': 'c' }, { 'Textures/a.png': 'a', 'Textures/ui/b.png': 'b' }];
    const vfs = layered(
      [new MemorySource(), { at: 'user/saves' }],
      new MemorySource(mod),
      new MemorySource(base),
    );
    const storage = await openStorage(await packed(vfs));
    expect(contentsOf(storage)).toEqual({
      'TEXTURES/UI/b.png': 'b',
      'TEXTURES/UI/c.png': 'c',
      'TEXTURES/a.png': 'a',
    });
    expect(storage.list()).toHaveLength(1);
  });

  test('refuses an empty path, and an output that names a folder', async () => {
    const folder = tempFolder({ file: '' });
    await expect(pack(folder, 'http://127.0.0.1/a.jpak')).rejects.toThrow(/is a URL/);
    await expect(pack('', collector())).rejects.toMatchObject({ code: 'EINVAL' });
    await expect(pack(folder, `${folder}/new/`)).rejects.toMatchObject({ code: 'EISDIR' });
    await expect(pack(folder, `${folder}/file/a.jpak`)).rejects.toThrow(/file" is a file, not a folder/);
  });

  test('lays files out in the given order, and reports the rest', async () => {
    const output = collector();
    const source = new MemorySource({ a: 'AAAA', b: 'BBBB', c: 'CCCC' });
    const { unordered } = await pack(source, output, { order: ['C', 'missing', '/a', 'c'] });
    expect([Buffer.from(output.bytes).toString('latin1', 56, 68), unordered]).toEqual([
      'CCCCAAAABBBB',
      ['b'],
    ]);
  });

  describe('leaves the previous archive whole and no stray file', () => {
    const cancel = new AbortController();
    test.each([
      ['when cancelled', () => cancel.abort(), { name: 'AbortError' }],
      [
        'when an input vanishes',
        (folder) => rmSync(join(folder, 'z'), { force: true }),
        { code: 'ENOENT', path: 'z' },
      ],
      [
        'when an input grows',
        (folder) => writeTree(folder, { z: 'longer' }),
        { code: 'ERR_VFS_CHANGED', path: 'z' },
      ],
      [
        'when a large input changes between its passes',
        (folder, { loaded }) =>
          loaded === LARGE.length / 2 && writeTree(folder, { large: LARGE.slice().reverse() }),
        { code: 'ERR_VFS_CHANGED', path: 'large' },
      ],
    ])('%s', async (name, interfere, expected) => {
      const [input, out] = [tempFolder({ large: LARGE, z: 'z' }), tempFolder({ 'game.jpak': 'previous' })];
      const options = {
        force: true,
        signal: name === 'when cancelled' ? cancel.signal : undefined,
        onProgress: (progress) => interfere(input, progress),
      };
      await expect(pack(input, join(out, 'game.jpak'), options)).rejects.toMatchObject(expected);
      expect(readTree(out)).toEqual({ 'game.jpak': 'previous' });
    });
  });
});

describe.each([undefined, KEY])('update, with the secret %s', (secret) => {
  const OLD = { a: 'old', kept: prose(300_000), large: LARGE, moved: noise(999) };
  const NEW = { a: 'new and longer', kept: OLD.kept, large: LARGE, renamed: OLD.moved };
  let path;
  beforeEach(async () => {
    path = join(tempFolder(), 'game.jpak');
    await pack(new MemorySource(OLD), path, { secret });
  });

  test('keeps the stored bytes of unchanged files', async () => {
    const before = readFileSync(path);
    expect(await pack(new MemorySource(NEW), path, { secret, update: true })).toMatchObject({ reused: 3 });
    const after = readFileSync(path);
    expect(after.includes(before.subarray(100, LARGE.length + 150_000))).toBe(true);
    expect(await verify(after, { secret })).toMatchObject({ ok: true, files: 4 });
    if (!secret) expectBytes(after, await packed(new MemorySource(NEW)));
  });

  test('packs afresh what is damaged, or wanted with another chain', async () => {
    const bytes = readFileSync(path);
    bytes[5_000_000] ^= 1;
    writeFileSync(path, bytes);
    const rules = [{ pattern: 'kept', filters: [] }];
    expect(await pack(new MemorySource(OLD), path, { secret, update: true, rules })).toMatchObject({
      reused: 2,
    });
    expect((await verify(path, { secret })).ok).toBe(true);
  });

  test('can take the archive itself as its input', async () => {
    expect(await pack(path, path, { secret, update: true, exclude: ['large'] })).toMatchObject({
      files: 3,
      reused: 3,
    });
  });
});

test('an update refuses a wrong secret, and packs in full where there is nothing to keep', async () => {
  const path = join(tempFolder({ 'junk.jpak': 'junk' }), 'game.jpak');
  const source = new MemorySource({ a: 'a' });
  expect(await pack(source, path, { secret: KEY, update: true })).toMatchObject({ reused: 0, warnings: [] });
  for (const secret of [OTHER_KEY, undefined]) {
    await expect(pack(source, path, { secret, update: true })).rejects.toMatchObject({
      code: secret ? 'ERR_VFS_SECRET' : 'EEXIST',
    });
  }
  expect(
    (await pack(source, join(path, '../junk.jpak'), { update: true, force: true })).warnings,
  ).toHaveLength(1);
});

describe('extract', () => {
  const FILES = { 'a.txt': 'a', 'A.txt': 'A', 'art/b.png': 'b', 'art/ui/c.png': 'c', 'x:y': 'colon' };

  test('writes every file and empty folder', async () => {
    const out = join(tempFolder(), 'new');
    expect(await extract(await packed(new MemorySource({ ...FILES, 'empty/': '' })), out)).toMatchObject({
      files: 5,
      size: 9,
    });
    expect([readTree(out), existsSync(join(out, 'empty'))]).toEqual([FILES, true]);
  });

  test.each([
    [['ART/b.png', 'art/b.png'], ['art/b.png']],
    [['art/ui'], ['art/ui/c.png']],
    [['*.png'], ['art/b.png', 'art/ui/c.png']],
    [['Ui:'], ['art/ui/c.png']],
    ['Ui:*.png', ['art/ui/c.png']],
  ])('takes the selection %j', async (paths, expected) => {
    const [source, out] = [new MemorySource(FILES), tempFolder()];
    source.definePath('Ui', 'art/ui');
    await extract(source, out, { paths });
    expect(Object.keys(readTree(out)).sort()).toEqual(expected);
    await expect(extract(source, out, { paths: ['*.ogg'] })).rejects.toMatchObject({ code: 'ENOENT' });
  });

  describe('into a folder that is not there', () => {
    const PLAIN = { 'a.txt': 'a', 'art/b.png': 'b', 'art/ui/c.png': 'c' };

    test('shows nothing until all is written', async () => {
      const home = tempFolder();
      const out = join(home, 'new', 'game');
      const onProgress = jest.fn(() => expect(existsSync(out)).toBe(false));
      await extract(new MemorySource({ ...PLAIN, 'empty/': '' }), out, { onProgress });
      expect(onProgress).toHaveBeenCalledTimes(3);
      expect([readTree(out), readdirSync(join(out, 'empty'))]).toEqual([PLAIN, []]);
      expect(readdirSync(join(home, 'new'))).toEqual(['game']);
    });

    test('leaves nothing when it is cancelled', async () => {
      const [home, stop] = [tempFolder(), new AbortController()];
      const options = { signal: stop.signal, onProgress: () => stop.abort('enough') };
      await expect(extract(new MemorySource(PLAIN), join(home, 'new', 'game'), options)).rejects.toBe(
        'enough',
      );
      expect(readdirSync(home)).toEqual([]);
    });

    test('shares it with another extraction that is faster', async () => {
      const home = tempFolder();
      const others = { 'art/d.png': 'd' };
      await Promise.all([PLAIN, others].map((files) => extract(new MemorySource(files), join(home, 'game'))));
      expect([readTree(join(home, 'game')), readdirSync(home)]).toEqual([{ ...PLAIN, ...others }, ['game']]);
    });
  });

  test('overwrites only with force, and otherwise writes nothing', async () => {
    const out = tempFolder({ 'art/b.png': 'mine' });
    await expect(extract(new MemorySource(FILES), out)).rejects.toMatchObject({
      code: 'EEXIST',
      path: 'art/b.png',
    });
    expect(readTree(out)).toEqual({ 'art/b.png': 'mine' });
    await extract(new MemorySource(FILES), out, { force: true });
    expect(readTree(out)).toEqual(FILES);
  });

  test('never follows a link out of its folder', async () => {
    const [out, outside] = [tempFolder(), tempFolder({ 'victim.txt': 'safe' })];
    symlinkSync(outside, join(out, 'art'));
    symlinkSync(join(outside, 'victim.txt'), join(out, 'a.txt'));
    await expect(extract(new MemorySource(FILES), out, { force: true })).rejects.toMatchObject({
      code: 'EINVAL',
    });
    await extract(new MemorySource(FILES), out, { force: true, paths: ['a.txt'] });
    expect(readTree(outside)).toEqual({ 'victim.txt': 'safe' });
  });

  test('a damaged file leaves the old one and no stray', async () => {
    const bytes = await packed(new MemorySource({ big: noise(3_000_000) }));
    bytes[2_900_000] ^= 1;
    const out = tempFolder({ big: 'old' });
    await expect(extract(bytes, out, { force: true })).rejects.toMatchObject({ code: 'ERR_VFS_CORRUPT' });
    expect([readdirSync(out), readTree(out)]).toEqual([['big'], { big: 'old' }]);
  });
});

test('verify reports every damaged file, in hidden layers too', async () => {
  const bytes = await packed(new MemorySource({ a: 'aaaa', b: 'bbbb', c: 'cccc' }));
  bytes[56] ^= 1;
  bytes[64] ^= 1;
  const vfs = layered(new MemorySource({ a: 'override' }), await openStorage(bytes, { name: 'Base' }));
  const { ok, files, problems } = await verify(vfs);
  expect([ok, files, problems.map(({ source, path, code }) => `${source} ${path} ${code}`)]).toEqual([
    false,
    4,
    ['Base a ERR_VFS_CORRUPT', 'Base c ERR_VFS_CORRUPT'],
  ]);
  expect(contentsOf(vfs.sources[0])).toEqual({ a: 'override' });
});

test('an empty folder counts for the content id, unless another spelling of it holds something', async () => {
  const idWith = async (folders) =>
    (await pack(new MemorySource({ 'a/x': '1', ...folders }), collector())).contentId;
  expect(await idWith({ 'A/': '' })).toBe(await idWith({}));
  expect(await idWith({ 'B/': '' })).not.toBe(await idWith({}));
});
