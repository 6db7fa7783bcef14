import fs, {
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { HardDiskSource, compare, diff, openStorage, pack, verify } from '../../index.js';
import { KEY, contentsOf, expectBytes, noise, packed, tempFolder, until } from '../support/trees.js';

const FILES = { 'a.txt': 'one', 'maps/b.txt': 'two', 'maps/é.txt': 'three', empty: '' };

let assets, archive, cache;
beforeEach(() => {
  const out = tempFolder();
  [assets, archive, cache] = [tempFolder(FILES), join(out, 'game.jpak'), join(out, 'cache/hashes')];
  // The cache trusts no file that was written a moment ago.
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 600_000);
});
afterEach(() => jest.restoreAllMocks());

/** The files below `assets` that a call opens. */
async function readBy(call) {
  const opening = jest.spyOn(fs, 'openSync');
  await call();
  const paths = opening.mock.calls.map(([path]) => String(path)).filter((path) => path.startsWith(assets));
  opening.mockRestore();
  return [...new Set(paths)].map((path) => relative(assets, path).replaceAll('\\', '/')).sort();
}

const update = (options = {}, from = assets) =>
  readBy(() => pack(from, archive, { update: true, cache, ...options }));
const ALL = Object.keys(FILES).sort();

async function packedContents(options) {
  return contentsOf(await openStorage(readFileSync(archive), options));
}

/** Writes until the file system's clock has moved, which the mocked one here makes the cache count on. */
async function rewrite(name, write) {
  const path = join(assets, name);
  const { ctimeMs } = statSync(path);
  await until(() => (write(path), statSync(path).ctimeMs !== ctimeMs));
}

test.each([undefined, KEY])('an update reads only what changed, with the secret %s', async (secret) => {
  expect(await update({ secret })).toEqual(ALL);
  expect(await update({ secret })).toEqual([]);
  writeFileSync(join(assets, 'maps/b.txt'), 'longer');
  writeFileSync(join(assets, 'new.txt'), 'new');
  rmSync(join(assets, 'a.txt'));
  expect(await update({ secret, cache: pathToFileURL(cache) })).toEqual(['maps/b.txt', 'new.txt']);
  expect(await packedContents({ secret })).toEqual({
    'maps/b.txt': 'longer',
    'maps/é.txt': 'three',
    'new.txt': 'new',
    empty: '',
  });
  expect(await update({ secret })).toEqual([]);
  if (!secret) expectBytes(readFileSync(archive), await packed(assets));
});

test('an update in parts reads only what changed, and adds one part', async () => {
  await update({ partSize: 4096 });
  writeFileSync(join(assets, 'a.txt'), 'changed');
  const before = readdirSync(join(archive, '..'));
  expect(await update({ partSize: 4096 })).toEqual(['a.txt']);
  expect(readdirSync(join(archive, '..'))).toHaveLength(before.length + 1);
  const storage = await openStorage(archive);
  expect(contentsOf(storage)).toEqual({ ...FILES, 'a.txt': 'changed' });
  await storage.close();
});

test('a file that is too large for memory is not read either', async () => {
  writeFileSync(join(assets, 'film'), noise(17 * 2 ** 20));
  await update();
  expect(await update()).toEqual([]);
  expectBytes(readFileSync(archive), await packed(assets));
});

test.each([
  ['in place', (path) => writeFileSync(path, 'ONE')],
  ['by a rename', (path) => (writeFileSync(`${path}.new`, 'ONE'), renameSync(`${path}.new`, path))],
])('a change %s that keeps the size and the time of modification is seen', async (_, write) => {
  const pin = (path) => utimesSync(path, 1e9, 1e9);
  pin(join(assets, 'a.txt'));
  await update();
  await rewrite('a.txt', (path) => (write(path), pin(path)));
  expect(await update()).toEqual(['a.txt']);
  expect((await packedContents())['a.txt']).toBe('ONE');
});

test('a change is seen through a snapshot that does not know of it', async () => {
  const snapshot = new HardDiskSource(assets, { snapshot: true });
  snapshot.stat('a.txt');
  await update({}, snapshot);
  await rewrite('a.txt', (path) => writeFileSync(path, 'ONE'));
  await update({}, snapshot);
  expect((await packedContents())['a.txt']).toBe('ONE');
});

test.each([
  ['a clock of milliseconds', 1e12 + 0.5, 10, 1000],
  ['a clock that ticks every two seconds', 1e12, 1900, 2100],
])(
  'a file that could be written again within the same tick of %s is not trusted',
  async (_, time, soon, later) => {
    const { statSync: real } = fs;
    jest.spyOn(fs, 'statSync').mockImplementation((...parameters) => {
      const stats = real(...parameters);
      return stats && String(parameters[0]).startsWith(assets)
        ? Object.assign(stats, { mtimeMs: time, ctimeMs: time })
        : stats;
    });
    jest.spyOn(Date, 'now').mockReturnValue(time + soon);
    await update();
    writeFileSync(join(assets, 'a.txt'), 'ONE');
    jest.spyOn(Date, 'now').mockReturnValue(time + later);
    expect(await update()).toEqual(ALL);
    expect((await packedContents())['a.txt']).toBe('ONE');
    expect(await update()).toEqual([]);
  },
);

test('a cache that is lost, cut short or damaged anywhere costs only time', async () => {
  await update();
  const file = join(cache, readdirSync(cache)[0]);
  const [good, expected] = [readFileSync(file), readFileSync(archive)];
  const flipped = (at) => good.map((byte, index) => (index === at ? byte ^ 1 : byte));
  const damaged = [0, 3, 100, good.length - 1].map((length) => good.subarray(0, length));
  for (let at = 0; at < good.length; at += 47) damaged.push(flipped(at));
  for (const bytes of [...damaged, undefined]) {
    if (bytes) writeFileSync(file, bytes);
    else rmSync(cache, { recursive: true });
    expect(await update()).toEqual(ALL);
    expectBytes(readFileSync(archive), expected);
    expectBytes(readFileSync(file), good);
  }
});

test('a cache that cannot be written is a warning', async () => {
  const { warnings } = await pack(assets, archive, { cache: join(tempFolder({ file: '' }), 'file') });
  expect(warnings).toMatchObject([
    { message: expect.stringMatching(/^The cache in ".*file" cannot be written/) },
  ]);
  expect(await packedContents()).toEqual(FILES);
});

test('files that the cache knows are read if the archive lacks them, has them damaged, or in another chain', async () => {
  await update();
  rmSync(archive);
  expect(await update()).toEqual(ALL);
  const bytes = readFileSync(archive);
  bytes[bytes.indexOf('two')] ^= 1;
  writeFileSync(archive, bytes);
  expect(await update()).toEqual(['maps/b.txt']);
  expect((await verify(archive)).ok).toBe(true);
  expect(await update({ rules: [{ pattern: 'a.txt', filters: [] }] })).toEqual(['a.txt']);
});

test('a cache inside the input is never packed, and neither are the folders that were made for it', async () => {
  const expected = await packed(assets);
  for (const inside of ['.cache/jade', 'maps', '.']) {
    for (let round = 0; round < 2; round++)
      expectBytes(await packed(assets, { cache: join(assets, inside) }), expected);
    rmSync(join(assets, '.cache'), { recursive: true, force: true });
  }
});

test('packs of other folders, and of other parts of one folder, share a cache, also at once', async () => {
  const other = tempFolder({ 'a.txt': 'uno' });
  await Promise.all([update(), packed(assets, { cache }), packed(other, { cache })]);
  writeFileSync(join(assets, 'a.txt'), 'changed');
  await packed(assets, { cache, exclude: 'b.txt' });
  expect(await update()).toEqual(['a.txt']);
  expect(await update()).toEqual([]);
  expect(readdirSync(cache)).toHaveLength(2);
});

test('compare reads nothing that the cache knows, and diff only what goes into the patch', async () => {
  await update();
  writeFileSync(join(assets, 'a.txt'), 'changed');
  const changed = async () => expect((await compare(archive, assets, { cache })).changed).toEqual(['a.txt']);
  expect(await readBy(changed)).toEqual(['a.txt']);
  expect(await readBy(changed)).toEqual([]);
  const patch = join(tempFolder(), 'patch.jpak');
  expect(await readBy(() => diff(archive, assets, patch, { cache }))).toEqual(['a.txt']);
  expect(contentsOf(await openStorage(readFileSync(patch)))).toEqual({ 'a.txt': 'changed' });
});

test("a project's cache lies beside it, and the option overrides it", async () => {
  const folder = tempFolder({
    'game.json': JSON.stringify({ version: 1, inputs: [assets], cache: '.cache' }),
  });
  const project = join(folder, 'game.json');
  await update({ cache: undefined }, project);
  expect(readdirSync(join(folder, '.cache'))).toHaveLength(1);
  expect(await update({ cache: undefined }, project)).toEqual([]);
  expect(await update({}, project)).toEqual(ALL);
});

test('without the option, nothing is kept and all is read', async () => {
  await update({ cache: undefined });
  expect(await update({ cache: undefined })).toEqual(ALL);
  expect(readdirSync(join(archive, '..'))).toEqual(['game.jpak']);
});
