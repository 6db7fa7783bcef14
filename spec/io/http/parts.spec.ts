import { gzipSync } from 'node:zlib';
import { HttpCache, MemorySource, openStorage } from '../../../index.js';
import { expectGame, startSite, tile, version } from '../../support/releases.js';
import { expectBytes, failureOf } from '../../support/trees.js';

const files = version(1);
let site, parts, source;

beforeEach(async () => {
  site = await startSite();
  ({ parts } = await site.publish(files, { partSize: 200_000 }));
});
afterEach(() => source?.close());

const mount = async (options) =>
  (source = await openStorage(site.url('game.jpak'), { retries: 0, ...options }));
const asked = () => site.requests.map(({ url }) => url.slice(1));
const ignoreRanges = () => (site.bend = (serve) => serve({ range: '' }));

test.each([
  ['answers ranges', (serve) => serve()],
  ['ignores ranges', (serve) => serve({ range: '' })],
  ['ignores ranges for parts alone', (serve, { url }) => serve(url.endsWith('.bin') ? { range: '' } : {})],
  ['ignores ranges for the head alone', (serve, { url }) => serve(url.endsWith('.bin') ? {} : { range: '' })],
  ['hides Content-Range', (serve) => serve({ headers: { 'Content-Range': null } })],
  [
    'widens ranges',
    (serve, { headers }) => serve({ range: headers.range.replace(/\d+/, (at) => at - (at % 4096)) }),
  ],
  ['breaks off', (serve) => serve(site.requests.length === 5 ? { cutAfter: 5 } : {})],
  [
    'compresses everything',
    (serve, { url }) =>
      serve({ bytes: gzipSync(site.files[url.slice(1)]), headers: { 'Content-Encoding': 'gzip' } }),
  ],
])('an archive in parts reads from a host that %s', async (_, bend) => {
  site.bend = bend;
  const onWarning = jest.fn();
  await expectGame(await mount({ retries: 1, onWarning }), files);
  expect(onWarning).not.toHaveBeenCalled();
});

test("parts are asked for with the head's query", async () => {
  source = await openStorage(`${site.url('game.jpak')}?token=1`);
  await source.readFile('story.txt');
  expect(asked().at(-1)).toMatch(/\.bin\?token=1$/);
});

describe('from a host that ignores ranges', () => {
  beforeEach(ignoreRanges);

  test('only the parts that are read are fetched, once each', async () => {
    await mount();
    const size = await source.downloadSize(tile(100));
    for (const number of [100, 104, 102, 101, 103])
      expectBytes(await source.readFile(tile(number)), files[tile(number)]);
    expect(asked()).toEqual(['game.jpak', expect.stringMatching(/\.bin$/)]);
    expect(size).toBe(site.files[asked()[1]].length - 8);
  });

  test('a cache keeps all of a part', async () => {
    const cache = new HttpCache(new MemorySource(), { maxBytes: 1e7 });
    await (await mount({ cache })).readFile(tile(100));
    await source.close();
    site.reset();
    await (await mount({ cache })).readFile(tile(101));
    expect(asked()).toEqual(['game.jpak']);
  });

  test('the loading bar moves within a part', async () => {
    const steps = new Set();
    await (
      await mount()
    ).preload('world.dat', { onProgress: ({ loaded, total }) => steps.add(loaded / total) });
    expect([steps.size > 5, Math.max(...steps)]).toEqual([true, 1]);
  });
});

test.each([
  ['is not there', () => undefined, /is missing/],
  [
    'is answered with index.html',
    () => Buffer.from('<!doctype html><title>Game</title>'),
    /is missing|should have/,
  ],
  ['is cut short', (bytes) => bytes.subarray(0, -1), /should have/],
  ['is damaged', (bytes) => bytes.map((byte, at) => (at > 8 ? ~byte : byte)), /are wrong/],
])('a part that %s is named', async (_, spoil, message) => {
  site.files[parts[0]] = spoil(site.files[parts[0]]);
  await mount();
  const error = await failureOf(() => expectGame(source, files));
  expect(error).toMatchObject({ code: 'ERR_VFS_CORRUPT', message: expect.stringMatching(message) });
  expect(error.message).toContain(parts[0]);
});
