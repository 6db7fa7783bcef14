import { HttpCache, MemorySource, Vfs, diff, openStorage } from '../../../index.js';
import { FILE_SIZE, expectGame, inserted, startSite, tile, version } from '../../support/releases.js';
import { collector, expectBytes, failureOf, noise, packed } from '../../support/trees.js';

const files = version(1, { 'twin-1.bin': noise(9000, 77), 'twin-2.bin': noise(9000, 77) });
const NOT_SYNC = expect.objectContaining({ code: 'ERR_VFS_NOT_SYNC' });
let site, cache, source;

beforeEach(async () => {
  site = await startSite();
  await site.publish(files);
  cache = new HttpCache(new MemorySource(), { maxBytes: 1e7 });
});
afterEach(() => source?.close());

async function mount(options = { cache }) {
  source = await openStorage(site.url('game.jpak'), { retries: 0, ...options });
  site.reset();
  return source;
}

describe('prefetch', () => {
  test('fetches what downloadSize says, and keeps it for an offline start', async () => {
    const size = await (await mount()).downloadSize(['tiles/1*', tile(150)]);
    expect(size).toBeGreaterThanOrEqual(100 * FILE_SIZE);
    const progress = [];
    await source.prefetch('tiles/1*', { onProgress: (step) => progress.push(step) });
    expect([site.sent, await source.downloadSize('tiles/1*')]).toEqual([size, 0]);
    expect([progress[0], progress.at(-1)]).toEqual([0, size].map((loaded) => ({ loaded, total: size })));
    expect(() => source.readFileSync(tile(150))).toThrow(NOT_SYNC);
    await source.close();
    site.bend = (_, request) => request.destroy();
    expectBytes(await (await mount()).readFile(tile(150)), files[tile(150)]);
  });

  test('twice at once fetches each byte once', async () => {
    const size = await (await mount()).downloadSize('');
    await Promise.all([source.prefetch(''), source.prefetch('')]);
    expect(site.sent).toBe(size);
  });

  test('goes on where it was cut off', async () => {
    await mount();
    site.bend = (serve) => serve({ cutAfter: site.requests.length === 1 ? 900_000 : 0 });
    expect(await failureOf(() => source.prefetch(''))).toMatchObject({ code: 'ERR_VFS_HTTP' });
    site.bend = undefined;
    expect(await source.downloadSize('')).toBeLessThan(site.files['game.jpak'].length - 500_000);
    await source.prefetch('');
    await expectGame(source, files);
  });

  test('can be cancelled', async () => {
    await mount();
    const stop = new AbortController();
    site.bend = () => stop.abort();
    expect(await failureOf(() => source.prefetch('', { signal: stop.signal }))).toBe(stop.signal.reason);
  });

  test.each([
    ['without a cache', () => ({})],
    ['no room', () => ({ cache: new HttpCache(new MemorySource(), { maxBytes: 500_000 }) })],
  ])('warns: %s', async (why, options) => {
    const onWarning = jest.fn();
    await (await mount(options())).prefetch('', { onWarning });
    expect(onWarning.mock.calls).toEqual([
      [expect.objectContaining({ message: expect.stringContaining(why) })],
    ]);
  });

  test('has nothing to do for local files', async () => {
    source = new MemorySource(files);
    await source.prefetch('');
    expect(await source.downloadSize('')).toBe(0);
  });
});

describe.each([
  ['a URL', () => mount({})],
  ['a Blob', async () => (source = await openStorage(new Blob([await packed(new MemorySource(files))])))],
])('unload, from %s', (_, open) => {
  test('undoes any number of preloads', async () => {
    await open();
    await Promise.all([
      source.preload('world.dat'),
      source.preload('world.dat'),
      source.preload('story.txt'),
    ]);
    source.unload('world.dat');
    expect(() => source.readFileSync('world.dat')).toThrow(NOT_SYNC);
    expectBytes(source.readFileSync('story.txt'), files['story.txt']);
    expectBytes(await source.readFile('world.dat'), files['world.dat']);
  });

  test('leaves the files that share bytes with those that go', async () => {
    await (await open()).preload('twin-*');
    await source.preload('tiles');
    source.unload(['twin-1.bin', tile(0), 'story.txt']);
    for (const path of ['twin-2.bin', tile(1)]) expectBytes(source.readFileSync(path), files[path]);
    source.unload('twin-2.bin');
    expect(() => source.readFileSync('twin-2.bin')).toThrow(NOT_SYNC);
  });
});

test("preloading a patch's delta brings its base", async () => {
  const newer = { ...files, 'world.dat': inserted(files['world.dat'], 5) };
  const patch = collector();
  await diff(new MemorySource(files), new MemorySource(newer), patch, { delta: true });
  site.files['patch.jpak'] = patch.bytes;
  const vfs = new Vfs();
  vfs.mount(await openStorage(site.url('patch.jpak')));
  vfs.mount(await mount());
  source = vfs;
  expect(await vfs.downloadSize('world.dat')).toBeGreaterThan(350_000);
  await vfs.preload('world.dat');
  expectBytes(vfs.readFileSync('world.dat'), newer['world.dat']);
});

test('the loading bar moves when a host starts to ignore ranges', async () => {
  await mount({});
  site.bend = (serve) => serve({ range: '', cutAfter: 1_000_000, hang: true });
  const loaded = await new Promise((resolve) => {
    source
      .preload('', { onProgress: (step) => step.loaded > 500_000 && resolve(step.loaded) })
      .catch(() => {});
  });
  expect(loaded).toBeLessThanOrEqual(1_100_000);
});
