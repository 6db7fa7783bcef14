// What resolves is on the disk, and what is on the disk is not reported as a failure.
import fs, { readFileSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BytesStream, HardDiskSource, MemorySource, diff, extract, pack, pull } from '../../index.js';
import { failingDisk } from '../support/faulty-disk.js';
import { packed, tempFolder } from '../support/trees.js';

afterEach(() => jest.restoreAllMocks());

const game = () => new MemorySource({ 'a.txt': 'a', 'maps/north/b.txt': 'b' });
const denied = Object.assign(new Error('EACCES: injected'), { code: 'EACCES' });

async function published() {
  const path = join(tempFolder(), 'game.jpak');
  await pack(game(), path);
  return path;
}

const JOBS = {
  pack: (from, to, options?) => pack(from, join(to, 'new', 'game.jpak'), options),
  'pack in parts': (from, to, options?) =>
    pack(from, join(to, 'new', 'game.jpak'), { ...options, partSize: 1024 }),
  diff: (from, to, options?) => diff(new MemorySource(), from, join(to, 'new', 'patch.jpak'), options),
  extract: (from, to, options?) => extract(from, join(to, 'new'), options),
};

test.each(Object.entries({ ...JOBS, pull: (from, to) => pull(from, join(to, 'new', 'game.jpak')) }))(
  '%s syncs every file and folder that it makes',
  async (_, job) => {
    const [from, to] = [await published(), realpathSync(tempFolder())];
    const synced = new Set();
    const { fsync } = fs;
    jest.spyOn(fs, 'fsync').mockImplementation((descriptor, done) => {
      synced.add(fs.fstatSync(descriptor).ino);
      fsync(descriptor, done);
    });
    await job(from, to);
    const made = ['', ...readdirSync(to, { recursive: true, encoding: 'utf8' })];
    expect(made.length).toBeGreaterThan(2);
    expect(made.filter((name) => !synced.has(statSync(join(to, name)).ino))).toEqual([]);
  },
);

test.each(Object.entries(JOBS))('%s only warns of an input that cannot be closed', async (_, job) => {
  const from = new BytesStream(await packed(game()));
  from.close = () => Promise.reject(denied);
  const onWarning = jest.fn();
  await job(from, tempFolder(), { onWarning });
  expect(onWarning).toHaveBeenCalledWith(
    expect.objectContaining({ message: expect.stringContaining('closed') }),
  );
});

test('pack only warns of old parts that cannot be deleted', async () => {
  const head = join(tempFolder(), 'game.jpak');
  await pack(game(), head, { partSize: 1024 });
  jest.spyOn(fs, 'unlink').mockImplementation((_, done) => done(denied));
  const { warnings } = await pack(new MemorySource({ c: 'c' }), head);
  expect(warnings).toMatchObject([{ message: expect.stringContaining('cannot be deleted') }]);
});

test('pull only warns of downloads that cannot be cleared away', async () => {
  const [from, to] = [await published(), join(tempFolder(), 'game.jpak')];
  jest.spyOn(fs.promises, 'rm').mockRejectedValue(denied);
  const onWarning = jest.fn();
  expect(await pull(from, to, { onWarning })).toMatchObject({ changed: true });
  expect([readFileSync(to).length > 0, onWarning.mock.calls.length]).toEqual([true, 1]);
});

test.each([
  ['close', 'writeFile', (saves) => saves.writeFile('log', 'ab'), 'ab'],
  ['close', 'appendFile', (saves) => saves.appendFile('log', 'b'), 'ab'],
  ['rm', 'remove', (saves) => saves.remove('old', { recursive: true }), 'a'],
])('a last %s that fails does not fail %s', async (call, _, change, log) => {
  const run = async (failAt) => {
    const disk = failingDisk({ log: 'a', 'old/1': '' }, failAt, 'EIO');
    const saves = new HardDiskSource('/game', { fs: disk.fs, writable: true, onWarning: () => {} });
    await change(saves);
    return {
      calls: disk.calls,
      log: await saves.readFile('log', 'utf8'),
      names: saves.getFiles('', { recurse: true }),
    };
  };
  const clean = await run(-1);
  expect([clean.calls.at(-1), clean.log]).toEqual([call, log]);
  expect(await run(clean.calls.length - 1)).toEqual(clean);
});
