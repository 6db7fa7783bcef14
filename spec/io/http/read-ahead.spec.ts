import { openStorage } from '../../../index.js';
import { startHost } from '../../support/range-host.js';
import { SPRITE_SIZE, buildGame, sprite } from '../../support/remote-game.js';
import { expectBytes, failureOf, noise, until } from '../../support/trees.js';

const sprites = (count, first = 0, step = 1) =>
  Array.from({ length: count }, (_, at) => sprite(first + at * step));
let game, host, storage;

beforeAll(async () => (game = await buildGame({ sprites: 4000 })));
beforeEach(async () => {
  host = await startHost({ 'game.jpak': game.archive }, { ETag: '"one"' });
  storage = await openStorage(host.url(), { retries: 0 });
  host.reset();
});
afterEach(() => storage.close());

async function readWith(inFlight, paths) {
  const queue = paths.values();
  const lane = async () => {
    for (const path of queue) expectBytes(await storage.readFile(path), game.files[path]);
  };
  await Promise.all(Array.from({ length: inFlight }, lane));
}

describe.each([2, 32])('a reader with %d reads in flight', (inFlight) => {
  const neighbours = sprites(2000, 1000);

  test.each([
    ['forwards', neighbours],
    ['backwards', neighbours.toReversed()],
    ['a little out of order', neighbours.map((_, at) => neighbours[at ^ 3])],
    ['and skips every other one', sprites(2000, 0, 2)],
  ])('takes at most 20 requests for 2,000 neighbours %s', async (_, paths) => {
    await readWith(inFlight, paths);
    expect(host.requests.length).toBeLessThanOrEqual(20);
    expect(host.sent).toBeLessThanOrEqual(4 * paths.length * SPRITE_SIZE);
  });

  test.each([
    ['every fourth file', sprites(80, 0, 4)],
    ['every ninth file, backwards', sprites(80, 3000, -9)],
    ['runs of three', sprites(90).map((_, at) => sprite(Math.floor(at / 3) * 97 + (at % 3)))],
    ['files at random', [...new Set(noise(80))].map((byte) => sprite(byte * 3))],
  ])('fetches at most four times the bytes of %s', async (_, paths) => {
    await readWith(inFlight, paths);
    expect(host.sent).toBeLessThanOrEqual(4 * paths.length * SPRITE_SIZE);
  });
});

test('reading ahead stops at the start of the archive', async () => {
  const stream = storage.open('music/theme.ogg');
  const expected = game.files['music/theme.ogg'];
  for (let at = 2_950_000; at >= 0; at -= 50_000)
    expectBytes(await stream.read(at, 50_000), expected.subarray(at, at + 50_000));
  expect(host.requests.length).toBeLessThan(15);
  await stream.close();
});

describe('readFiles at a URL', () => {
  async function readAll(paths, options) {
    let count = 0;
    for await (const { path, bytes } of storage.readFiles(paths, options)) {
      expectBytes(bytes, game.files[path]);
      count++;
    }
    return count;
  }

  test('fetches neighbours in one request, in whatever order they are named, and nothing ahead', async () => {
    await readAll(sprites(500, 100).reverse());
    expect(await readAll(sprites(2000, 600))).toBe(2000);
    expect([host.requests.length, host.sent]).toEqual([2, 2500 * SPRITE_SIZE]);
  });

  test('gives the first files before the last have come, and leaving the loop ends the request', async () => {
    host.bend = (serve) => serve({ cutAfter: 200_000, hang: true });
    for await (const { path } of storage.readFiles('sprites')) if (path === sprite(10)) break;
    await until(() => host.requests[0].socket.destroyed);
    host.bend = undefined;
    expect(await readAll('sprites/00*')).toBe(100);
  });

  test('fails with the name of a file when the host does, and can be tried again', async () => {
    host.bend = (serve, request, response) => response.writeHead(500).end();
    const error = await failureOf(() => readAll('sprites'));
    expect(error).toMatchObject({ code: 'ERR_VFS_HTTP', path: expect.stringMatching(/^sprites/) });
    host.bend = undefined;
    expect(await readAll('sprites')).toBe(4000);
  });
});
