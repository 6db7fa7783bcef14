import { renameSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Assets } from '../../engine/index.js';
import {
  BytesStream,
  MemorySource,
  compare,
  createObjectUrls,
  extract,
  openStorage,
  verify,
} from '../../index.js';
import { KEY, expectBytes, failureOf, noise, packed, prose, tempFolder, until } from '../support/trees.js';

const name = (number) => `level/${String(number).padStart(3, '0')}.txt`;
const names = Array.from({ length: 600 }, (_, number) => name(number));
/** Some 2.3 MB stored, so more than two runs. Every other file compresses. */
const files = Object.fromEntries(names.map((path, at) => [path, (at % 2 ? prose : noise)(5000, at + 1)]));
const mixed = names.map((_, at) => names[(at * 7) % names.length]);

/** An archive's bytes, which notes the reads that are made once it is mounted. */
class Counted extends BytesStream {
  reads = [];

  read(offset, length, options) {
    this.reads.push({ offset, length });
    return this.bend?.(offset, length) ?? super.read(offset, length, options);
  }

  get bytesRead() {
    return this.reads.reduce((sum, { length }) => sum + length, 0);
  }
}

async function mount(archive, options) {
  const host = new Counted(archive);
  const storage = await openStorage(host, options);
  host.reads = [];
  return { host, storage };
}

async function readBatch(source, paths) {
  const seen = [];
  for await (const { path, bytes } of source.readFiles(paths)) {
    expectBytes(bytes, files[path]);
    seen.push(path);
  }
  return seen;
}

async function readTogether(source, paths) {
  const contents = await Promise.all(paths.map((path) => source.readFile(path)));
  contents.forEach((bytes, at) => expectBytes(bytes, files[paths[at]]));
}

/** The archive, with a wrong byte in a file that is stored as it is. */
function damaged(archive, path) {
  const bytes = Buffer.from(archive);
  bytes[bytes.indexOf(files[path]) + 100] ^= 1;
  return bytes;
}

describe.each([
  ['a jpak', {}],
  ['an encrypted jpak', { secret: KEY }],
  ['a ZIP', { format: 'zip' }],
])('%s is read in a few long runs', (_, options) => {
  let archive;
  beforeAll(async () => (archive = await packed(new MemorySource(files), options)));

  test.each([
    ['readFiles', (storage) => readBatch(storage, mixed)],
    ['reads that are issued together', (storage) => readTogether(storage, mixed)],
    [
      'loadGroup',
      async (storage) => (await new Assets(storage, { hotReload: false }).loadGroup(mixed)).release(),
    ],
    ['createObjectUrls', async (storage) => (await createObjectUrls(storage, 'level/*.txt')).revoke()],
    ['extract', (storage) => extract(storage, tempFolder())],
  ])('by %s', async (_, work) => {
    const { host, storage } = await mount(archive, options);
    await work(storage);
    expect(host.reads.length).toBeGreaterThanOrEqual(3);
    expect(host.reads.length).toBeLessThanOrEqual(5);
    expect(host.bytesRead).toBeLessThan(archive.length * 1.05);
  });

  test('by verify, which also reads the index again', async () => {
    const { host, storage } = await mount(archive, options);
    expect(await verify(storage)).toMatchObject({ ok: true, files: 600 });
    expect(host.reads.length).toBeLessThanOrEqual(10);
  });
});

test.each([
  ['a ZIP in runs', 'zip', 5],
  ['only the hashes of a jpak', 'jpak', 1],
])('compare reads %s', async (_, format, mostReads) => {
  const { host, storage } = await mount(await packed(new MemorySource(files), { format }));
  const newer = new MemorySource({ ...files, [name(7)]: 'new' });
  expect((await compare(storage, newer)).changed).toEqual([name(7)]);
  expect(host.reads.length).toBeLessThanOrEqual(mostReads);
});

describe('a batch', () => {
  let archive;
  beforeAll(async () => (archive = await packed(new MemorySource(files))));

  test('follows the order of the archive, not that of the names', async () => {
    const { host, storage } = await mount(await packed(new MemorySource(files), { order: mixed }));
    const seen = await readBatch(storage, mixed.slice(100, 200).sort());
    expect(seen).toHaveLength(100);
    expect(host.reads).toHaveLength(1);
  });

  test('does not read what lies between files that are far apart', async () => {
    const { host, storage } = await mount(archive);
    await readBatch(
      storage,
      names.filter((_, at) => at % 20 === 0),
    );
    expect(host.bytesRead).toBe(30 * 5000);
  });

  test('reads a large file by itself, and no byte twice', async () => {
    const all = { 'a.bin': noise(5000), 'b.bin': noise(600_000, 2), 'c.bin': noise(5000, 3) };
    const { host, storage } = await mount(await packed(new MemorySource(all)));
    for await (const { path, bytes } of storage.readFiles('')) expectBytes(bytes, all[path]);
    const TABLE = 40;
    expect(host.reads.map(({ length }) => length).sort((a, b) => a - b)).toEqual([
      TABLE,
      5000,
      5000,
      600_000,
    ]);
  });

  test('keeps nothing once it is over', async () => {
    const { host, storage } = await mount(archive);
    await readTogether(storage, names);
    await new Promise(setImmediate);
    host.reads = [];
    await storage.readFile(name(598));
    expect(host.reads).toHaveLength(1);
  });

  test.each([{}, { format: 'zip' }])(
    'fails for a damaged file as a single read does, in %j',
    async (options) => {
      const { storage } = await mount(damaged(await packed(new MemorySource(files), options), name(300)));
      const alone = await failureOf(() => storage.readFile(name(300)));
      expect(alone.code).toBe('ERR_VFS_CORRUPT');
      expect(await failureOf(() => readBatch(storage, ''))).toMatchObject({
        ...alone,
        message: alone.message,
      });
      const outcomes = await Promise.allSettled(names.map((path) => storage.readFile(path)));
      expect(outcomes.flatMap(({ reason }) => reason?.message ?? [])).toEqual([alone.message]);
    },
  );

  test('lets verify name the damaged files in name order', async () => {
    const backwards = await packed(new MemorySource(files), { order: names.toReversed() });
    const { storage } = await mount(damaged(damaged(backwards, name(2)), name(500)));
    expect((await verify(storage)).problems.flatMap(({ path }) => path ?? [])).toEqual([name(2), name(500)]);
  });

  test('loses only the file that lies on a bad sector', async () => {
    const { host, storage } = await mount(archive);
    const bad = Buffer.from(archive).indexOf(files[name(300)]);
    host.bend = (offset, length) =>
      offset <= bad && bad < offset + length ? Promise.reject(new Error('Bad sector.')) : undefined;
    const outcomes = await Promise.allSettled(names.map((path) => storage.readFile(path)));
    expect(outcomes.flatMap(({ reason }) => reason?.path ?? [])).toEqual([name(300)]);
  });

  test('lets one of its reads be cancelled at once, and goes on', async () => {
    const { host, storage } = await mount(archive);
    let answer;
    const answered = new Promise((resolve) => (answer = resolve));
    host.bend = (offset, length) => answered.then(() => host.readSync(offset, length));
    const controller = new AbortController();
    const others = readTogether(storage, names.slice(0, 80));
    const cancelled = failureOf(() => storage.readFile(name(80), { signal: controller.signal }));
    controller.abort('enough');
    expect(await cancelled).toBe('enough');
    answer();
    await others;
  });

  describe('on disk', () => {
    let path, storage;
    beforeEach(async () => {
      path = join(tempFolder({ 'game.jpak': archive }), 'game.jpak');
      storage = await openStorage(path);
    });
    afterEach(() => storage.close());

    test('gives the right bytes beside other batches, which share its memory', async () => {
      const [all] = await Promise.all([
        readBatch(storage, ''),
        readTogether(storage, mixed),
        readBatch(storage, names.slice(200)),
      ]);
      expect(all).toHaveLength(600);
    });

    test('still ends when the archive is closed right after it was issued', async () => {
      const reading = readTogether(storage, mixed);
      await storage.close();
      await reading;
    });

    test('fails when the archive is cut short', async () => {
      truncateSync(path, 1_500_000);
      expect(await failureOf(() => readBatch(storage, ''))).toMatchObject({ code: 'ERR_VFS_CHANGED' });
    });

    test('never mixes two builds of a watched archive', async () => {
      const { contentId } = storage.info;
      storage.watch('', () => {});
      const batch = storage.readFiles('');
      await batch.next();
      writeFileSync(`${path}.new`, await packed(new MemorySource({ ...files, [name(599)]: 'new' })));
      renameSync(`${path}.new`, path);
      await until(() => storage.info.contentId !== contentId);
      const error = await failureOf(async () => {
        for await (const { path, bytes } of batch) expectBytes(bytes, files[path]);
      });
      expect(error).toMatchObject({ code: 'ERR_VFS_CHANGED' });
    });
  });
});
