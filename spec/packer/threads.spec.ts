import { build } from 'esbuild';
import { createFsFromVolume, Volume } from 'memfs';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
// Only the built package has the worker's script.
import {
  BlockFilter,
  HardDiskSource,
  MemorySource,
  diff,
  generateSigningKeys,
  openStorage,
  pack,
  verify,
} from '../../dist/cjs/index.js';
import { KEY, collector, expectBytes, failureOf, noise, prose, tempFolder } from '../support/trees.js';

async function packed(from, options) {
  const output = collector();
  await pack(from, output, options);
  return output.bytes;
}

const mockThreads = { started: [], onSend: undefined, areForbidden: false };
jest.mock('node:worker_threads', () => ({
  ...jest.requireActual('node:worker_threads'),
  Worker: class extends jest.requireActual('node:worker_threads').Worker {
    jobs = [];

    constructor(...parameters) {
      if (mockThreads.areForbidden) throw new Error('Access to this API has been restricted');
      super(...parameters);
      mockThreads.started.push(this);
    }

    postMessage(batch, moved) {
      this.jobs.push(...batch.jobs);
      super.postMessage(mockThreads.onSend?.(this, batch) ?? batch, moved);
    }
  },
}));

beforeEach(() => Object.assign(mockThreads, { started: [], onSend: undefined, areForbidden: false }));
// Node gives a thread that has ended this id.
afterEach(() => expect(mockThreads.started.filter(({ threadId }) => threadId !== -1)).toEqual([]));

const jobsSent = () => mockThreads.started.flatMap(({ jobs }) => jobs);

/** Enough for three workers: sizes around a block and a batch, text and noise, and duplicates near and far. */
function gameFiles() {
  const [text, random] = [prose(2_200_000), noise(2_200_000)];
  const sizes = [0, 1, 900, 5000, 65_536, 65_537, 262_144, 400_000, 1_048_577];
  const files = { 'huge.txt': text, 'huge.ogg': random };
  for (let number = 0; number < 135; number++) {
    const start = number % 99;
    const isText = number % 11 === 0;
    const bytes = (isText ? text : random).subarray(start, start + sizes[number % sizes.length]);
    files[`${number % 2}/${number}.${isText ? 'txt' : number % 4 ? 'png' : 'ogg'}`] = bytes;
  }
  return files;
}

const FILES = gameFiles();
const FOLDER = tempFolder(FILES);
const newArchive = () => join(tempFolder(), 'game.jpak');

async function expectGame(archive, options) {
  const source = await openStorage(archive, options);
  expect(source.getFiles('', { recurse: true }).sort()).toEqual(Object.keys(FILES).sort());
  for (const [path, bytes] of Object.entries(FILES)) expectBytes(source.readFileSync(path), bytes);
  await source.close();
}

test('the bytes are the same for any number of threads', async () => {
  const options = {
    rules: [
      { pattern: '*.ogg', filters: [] },
      { pattern: '0/*.txt', filters: [{ type: 'deflate', level: 1 }, { type: 'deflate' }] },
    ],
    order: ['huge.txt', '1/133.png', '0/8.ogg'],
  };
  const expected = await packed(new MemorySource(FILES), options);
  for (const [threads, workers] of [
    [1, 0],
    [2, 2],
    [3, 3],
  ]) {
    mockThreads.started = [];
    expectBytes(await packed(FOLDER, { ...options, threads }), expected);
    expect(mockThreads.started.filter(({ jobs }) => jobs.length > 0)).toHaveLength(workers);
  }
});

test('a signed archive in parts is the same too', async () => {
  const { signingKey, publicKey } = await generateSigningKeys();
  const [alone, shared] = [newArchive(), newArchive()];
  const options = { signingKey, release: 1, partSize: 4_000_000 };
  await pack(FOLDER, alone, { ...options, threads: 1 });
  await pack(FOLDER, shared, { ...options, threads: 2 });
  expect(mockThreads.started).toHaveLength(2);
  expectBytes(readFileSync(shared), readFileSync(alone));
  await expectGame(shared, { publicKey });
});

test('workers encrypt, and a file that has a twin is encoded once', async () => {
  const archive = newArchive();
  const { duplicates } = await pack(FOLDER, archive, { secret: KEY, threads: 2 });
  await expectGame(archive, { secret: KEY });
  expect(duplicates).toBeGreaterThan(30);
  const distinct = new Set(
    Object.values(FILES)
      .filter(({ length }) => length === 400_000)
      .map((bytes) => Buffer.from(bytes).toString('latin1')),
  );
  expect(jobsSent().filter(({ size, chain }) => size === 400_000 && chain !== undefined)).toHaveLength(
    distinct.size,
  );
});

test('an update has workers encode only what changed, and gives the bytes of a full pack', async () => {
  const [folder, archive] = [tempFolder(FILES), newArchive()];
  await pack(folder, archive, { threads: 1 });
  writeFileSync(join(folder, '1/3.png'), prose(70_000, 5));
  await pack(folder, archive, { update: true, threads: 2 });
  expect(jobsSent().flatMap(({ path, chain }) => (chain === undefined ? [] : [path]))).toEqual([
    join(folder, '1/3.png'),
  ]);
  expectBytes(readFileSync(archive), await packed(folder, { threads: 1 }));
});

test("a project's files and a patch's go to workers too", async () => {
  const project = join(
    tempFolder({ 'game.json': JSON.stringify({ version: 1, inputs: [FOLDER] }) }),
    'game.json',
  );
  await expectGame(await packed(project, { threads: 2 }));
  expect(mockThreads.started).toHaveLength(2);
  const patch = newArchive();
  await diff(new MemorySource(), FOLDER, patch, { threads: 2 });
  await expectGame(patch);
  expect(mockThreads.started).toHaveLength(4);
});

describe('the calling thread does the work', () => {
  class Inverting extends BlockFilter {
    id = 'deflate';
    encode = (block) => block.map((byte) => ~byte);
    decode = this.encode;
  }
  const plugins = [{ filters: [{ id: 'deflate', label: 'Not ours', create: () => new Inverting() }] }];

  test('of a small pack', async () => {
    await pack(tempFolder({ a: noise(3_000_000), b: 'b' }), newArchive(), { threads: 8 });
    expect(mockThreads.started).toEqual([]);
  });

  test("of a plugin's filter, even under a built-in's id, while workers do the rest", async () => {
    const options = { plugins, filters: [], rules: [{ pattern: '0/*.txt', filters: [{ type: 'deflate' }] }] };
    await expectGame(await packed(FOLDER, { ...options, threads: 2 }), { plugins });
    expect(jobsSent().filter(({ path }) => /0.\d+\.txt$/.test(path))).toEqual([]);
    expect(mockThreads.started).toHaveLength(2);
  });

  test('of a folder that is not on the real disk, though the disk has one at its path', async () => {
    const files = Object.entries(FILES).map(([path, { length }]) => [path, Buffer.alloc(length)]);
    const fs = createFsFromVolume(Volume.fromJSON(Object.fromEntries(files), FOLDER));
    const archive = await openStorage(
      await packed(new HardDiskSource(FOLDER, { fs }), { threads: 2, filters: [] }),
    );
    expectBytes(archive.readFileSync('huge.ogg'), new Uint8Array(2_200_000));
    expect(mockThreads.started).toEqual([]);
  });

  test('where threads are forbidden', async () => {
    mockThreads.areForbidden = true;
    await expectGame(await packed(FOLDER, { threads: 2 }));
  });

  test('of files that a worker cannot see', async () => {
    mockThreads.onSend = (_, batch) => ({
      ...batch,
      jobs: batch.jobs.map((job) => ({ ...job, path: `${job.path}.not` })),
    });
    await expectGame(await packed(FOLDER, { threads: 2 }));
  });
});

describe('a pack that fails leaves the old archive, no temporary file and no thread', () => {
  async function failure(folder, options) {
    const output = tempFolder({ 'game.jpak': 'the last build' });
    const error = await failureOf(() =>
      pack(folder, join(output, 'game.jpak'), { threads: 2, force: true, ...options }),
    );
    expect(readdirSync(output)).toEqual(['game.jpak']);
    expect(readFileSync(join(output, 'game.jpak'), 'utf8')).toBe('the last build');
    return error;
  }

  test.each([
    ['is killed', (worker) => void worker.terminate(), 'exit code'],
    ['throws', (_, batch) => ({ ...batch, jobs: undefined }), 'undefined'],
  ])('when a worker %s', async (_, harm, cause) => {
    mockThreads.onSend = (worker, batch) => (worker.jobs.length > 20 ? harm(worker, batch) : batch);
    const error = await failure(FOLDER);
    expect(error).toMatchObject({ name: 'VfsError', message: expect.stringContaining('worker thread') });
    expect(error.message).toContain(cause);
  });

  test('when it is cancelled', async () => {
    const cancel = new AbortController();
    const onProgress = ({ loaded }) => loaded > 1_000_000 && cancel.abort();
    expect(await failure(FOLDER, { signal: cancel.signal, onProgress })).toBe(cancel.signal.reason);
  });

  test.each([
    ['is removed', '1/3.png', (path) => rmSync(path), 'ENOENT'],
    ['grows', '1/3.png', (path) => writeFileSync(path, noise(5001)), 'ERR_VFS_CHANGED'],
    [
      'is written over at its size',
      'huge.ogg',
      (path) => writeFileSync(path, noise(2_200_000, 2)),
      'ERR_VFS_CHANGED',
    ],
  ])('when a file %s after it was listed', async (_, path, change, code) => {
    const folder = tempFolder(FILES);
    mockThreads.onSend = () => {
      change(join(folder, path));
      mockThreads.onSend = undefined;
    };
    expect(await failure(folder)).toMatchObject({ code, path });
  });
});

test.each([0, -1, 1.5, '2'])('%j is no number of threads', async (threads) => {
  await expect(packed(new MemorySource(), { threads })).rejects.toMatchObject({
    code: 'EINVAL',
    message: expect.stringContaining('"threads"'),
  });
});

test.each(['cjs', 'esm'] as const)(
  'a tool that is bundled as %s packs on workers, and ends',
  async (format) => {
    const folder = tempFolder();
    const contents = `
    import { pack } from 'jade-vfs';
    process.on('worker', () => console.log('worker'));
    pack(process.argv[2], 'game.jpak', { threads: 2 });`;
    const outfile = join(folder, format === 'cjs' ? 'tool.cjs' : 'tool.mjs');
    const stdin = { contents, resolveDir: join(__dirname, '../..') };
    await build({ stdin, tsconfigRaw: {}, bundle: true, minify: true, platform: 'node', format, outfile });
    expect(execFileSync(process.execPath, [outfile, FOLDER], { cwd: folder, encoding: 'utf8' })).toBe(
      'worker\nworker\n',
    );
    expect((await verify(join(folder, 'game.jpak'))).ok).toBe(true);
  },
);
