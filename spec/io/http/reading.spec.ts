import { getEventListeners } from 'node:events';
import { openStorage } from '../../../index.js';
import { checkSource } from '../../../testing/index.js';
import { startHost } from '../../support/range-host.js';
import { SPRITE_SIZE, buildGame, sprite } from '../../support/remote-game.js';
import { KEY, expectBytes, failureOf, packed, until } from '../../support/trees.js';

const sprites = (count, first = 0, step = 1) =>
  Array.from({ length: count }, (_, at) => sprite(first + at * step));
let game, host, storage;

beforeAll(async () => (game = await buildGame()));
beforeEach(async () => (host = await startHost({ 'game.jpak': game.archive }, { ETag: '"one"' })));
afterEach(() => storage?.close());

async function mount(options = {}) {
  storage = await openStorage(host.url(), options);
  host.reset();
}

describe('an archive at a URL', () => {
  test('mounts in at most three GETs with plain ranges, and a small part of its bytes', async () => {
    storage = await openStorage(new URL(host.url()));
    expect(storage.getFiles('sprites')).toHaveLength(1500);
    expect(host.requests.length).toBeLessThanOrEqual(3);
    expect(host.sent).toBeLessThan(game.archive.length / 50);
    for (const { method, headers } of host.requests)
      expect(`${method} ${headers.range}`).toMatch(/^GET bytes=\d+-\d+$/);
  });

  test('keeps the rules of every source', async () => {
    const small = await buildGame({ sprites: 5 });
    host.files['game.jpak'] = small.archive;
    await mount();
    await expect(checkSource(storage, small.files)).resolves.toBeUndefined();
  });

  test('an encrypted one reads the same', async () => {
    host.files['game.jpak'] = await packed(game.archive, { secret: KEY });
    await mount({ secret: KEY });
    await game.expectFiles(storage, [sprite(7), 'music/theme.ogg', 'text/story.txt']);
  });

  test('500 neighbouring files that are read together take one request', async () => {
    await mount();
    await game.expectFiles(storage, sprites(500, 100));
    expect([host.requests.length, host.sent]).toEqual([1, 500 * SPRITE_SIZE]);
  });

  test('a long file that is read whole takes one request', async () => {
    await mount();
    await game.expectFiles(storage, ['music/theme.ogg']);
    expect(host.requests).toHaveLength(1);
  });

  test.each([2, 3, 5, 20])('every %d. file fetches little more than its own bytes', async (step) => {
    await mount();
    await game.expectFiles(storage, sprites(60, 0, step));
    expect(host.sent).toBeLessThanOrEqual(60 * (1.1 * SPRITE_SIZE + 2000));
    expect(host.requests.length).toBeLessThan(60);
  });

  test('scattered files that are read in turn fetch only themselves', async () => {
    await mount();
    for (const path of sprites(20, 0, 7)) await game.expectFiles(storage, [path]);
    expect(host.sent).toBe(20 * SPRITE_SIZE);
  });

  test('neighbours that are read in turn are read ahead', async () => {
    await mount();
    for (const path of sprites(400)) await game.expectFiles(storage, [path]);
    expect(host.requests.length).toBeLessThan(20);
  });

  test('batches of neighbours that follow each other are read ahead', async () => {
    await mount();
    for (let first = 0; first < 480; first += 16) await game.expectFiles(storage, sprites(16, first));
    expect(host.requests.length).toBeLessThan(12);
  });

  test('a stream that is read in order is read ahead, and a seek fetches little', async () => {
    await mount();
    const stream = storage.open('music/theme.ogg');
    const expected = game.files['music/theme.ogg'];
    expectBytes(await stream.read(2_000_000, 100), expected.subarray(2_000_000, 2_000_100));
    expect(host.sent).toBeLessThan(70_000);
    for (let at = 0; at < stream.size; at += 50_000)
      expectBytes(await stream.read(at, 50_000), expected.subarray(at, at + 50_000));
    expect(host.requests.length).toBeLessThan(15);
    await stream.close();
  });

  test('one file that is read twice at once is fetched once, and each reader owns its bytes', async () => {
    await mount();
    const [first, second] = await Promise.all([storage.readFile(sprite(5)), storage.readFile(sprite(5))]);
    first.fill(0);
    expectBytes(second, game.files[sprite(5)]);
    await game.expectFiles(storage, [sprite(5)]);
    expect(host.sent).toBe(SPRITE_SIZE);
  });

  test('no more requests are under way than "concurrency" allows', async () => {
    await mount({ concurrency: 2 });
    let open = 0;
    let most = 0;
    host.bend = (serve) => {
      most = Math.max(most, ++open);
      setTimeout(() => (open--, serve()), 50);
    };
    await game.expectFiles(storage, sprites(8, 0, 150));
    expect([host.requests.length, most]).toEqual([8, 2]);
  });

  test("the caller's fetch, headers and progress listener are used", async () => {
    const ownFetch = jest.fn((url, init) => fetch(url, init));
    const progress = [];
    await mount({
      fetch: ownFetch,
      headers: { Authorization: 'Bearer a' },
      onProgress: (p) => progress.push(p),
    });
    ownFetch.mockClear();
    const before = progress.at(-1).loaded;
    await game.expectFiles(storage, [sprite(9)]);
    expect(ownFetch).toHaveBeenCalledTimes(1);
    expect(host.requests[0].headers.authorization).toBe('Bearer a');
    const loaded = before + SPRITE_SIZE;
    expect(progress.at(-1)).toEqual({ loaded, total: loaded, path: host.url() });
  });

  test.each([{ concurrency: 0 }, { timeout: NaN }, { retries: -1 }])('%o is refused', async (options) => {
    expect(await failureOf(() => mount(options))).toMatchObject({ code: 'EINVAL' });
  });
});

describe('cancelling', () => {
  test('a cancelled read rejects with the reason, and ends its request', async () => {
    await mount();
    host.bend = (serve) => serve({ cutAfter: 10, hang: true });
    const controller = new AbortController();
    const reading = failureOf(() => storage.readFile(sprite(3), { signal: controller.signal }));
    await until(() => host.requests.length === 1);
    controller.abort('enough');
    expect(await reading).toBe('enough');
    await until(() => host.requests[0].socket.destroyed);
    host.bend = undefined;
    await game.expectFiles(storage, [sprite(3)]);
  });

  test('a read that shares the request goes on', async () => {
    await mount();
    const controller = new AbortController();
    host.bend = (serve) => (controller.abort('enough'), setTimeout(serve, 30));
    const cancelled = failureOf(() => storage.readFile(sprite(3), { signal: controller.signal }));
    await game.expectFiles(storage, [sprite(4)]);
    expect([await cancelled, host.requests.length]).toEqual(['enough', 1]);
  });

  test('many reads with one signal add one listener to it', async () => {
    await mount();
    const { signal } = new AbortController();
    const reads = sprites(50).map((path) => storage.readFile(path, { signal }));
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
    await Promise.all(reads);
  });

  test('the signal of openStorage cancels the opening, and nothing later', async () => {
    const [early, late] = [new AbortController(), new AbortController()];
    host.bend = () => early.abort('enough');
    expect(await failureOf(() => mount({ signal: early.signal }))).toBe('enough');
    host.bend = undefined;
    await mount({ signal: late.signal });
    late.abort();
    await game.expectFiles(storage, [sprite(3)]);
  });

  test('closing fails the reads that wait', async () => {
    await mount();
    host.bend = () => void storage.close();
    expect(await failureOf(() => storage.readFile(sprite(3)))).toMatchObject({ code: 'ERR_VFS_CLOSED' });
  });
});

describe('preload', () => {
  test('makes files readable synchronously, and only those', async () => {
    await mount();
    await storage.readFile(sprite(700));
    const progress = [];
    await storage.preload(['sprites/00*.bin', 'text'], { onProgress: (step) => progress.push(step) });
    await host.close();
    for (const path of [sprite(0), sprite(99), 'text/story.txt'])
      expectBytes(storage.readFileSync(path), game.files[path]);
    expect(await failureOf(() => storage.readFileSync(sprite(700)))).toMatchObject({
      code: 'ERR_VFS_NOT_SYNC',
    });
    const { total } = progress[0];
    expect(total).toBeGreaterThan(100 * SPRITE_SIZE);
    expect([progress[0].loaded, progress.at(-1)]).toEqual([0, { loaded: total, total }]);
  });

  test('one that fails can be tried again', async () => {
    await mount({ retries: 0 });
    host.bend = (serve, request, response) => response.writeHead(500).end();
    expect(await failureOf(() => storage.preload('music'))).toMatchObject({ code: 'ERR_VFS_HTTP' });
    host.bend = undefined;
    await storage.preload('music');
    expectBytes(storage.readFileSync('music/theme.ogg'), game.files['music/theme.ogg']);
  });
});
