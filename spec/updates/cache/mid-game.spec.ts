// A deploy replaces the whole site while a page is open.
import { crc32 } from 'node:zlib';
import { Player, deployRenamed, replaceSite } from '../../support/player.js';
import { expectGame, startSite, tile, version } from '../../support/releases.js';
import { KEY, expectBytes, failureOf, noise } from '../../support/trees.js';

const CHANGED = { code: 'ERR_VFS_CHANGED' };
const changedTiles = [1, 101, 201, 301].map(tile);
const unchanged = Object.keys(version(1)).filter((path) => !changedTiles.includes(path));
const next = (number) => version(number, { 'a-first.bin': noise(1000 * number, 7) });
let site, player, vfs;

beforeEach(async () => {
  site = await startSite();
  player = new Player(site);
});
afterEach(() => vfs.close());

const atFixedUrl = (options) => async (files) => {
  await replaceSite(site, files, options);
  return [['game.jpak'], { secret: options.secret }];
};

describe.each([
  ['one file', atFixedUrl({}), {}],
  ['one file, without a cache', atFixedUrl({}), { cache: undefined }],
  ['encrypted parts', atFixedUrl({ partSize: 2_000_000, secret: KEY }), {}],
  ['new URLs', (game) => deployRenamed(site, { game }, { partSize: 2_000_000 }), {}],
])('an archive of %s', (_, deploy, options) => {
  beforeEach(async () => {
    const [names, own] = await deploy(version(1));
    vfs = await player.open(names, { ...own, ...options });
    await deploy(next(2));
  });

  test('still gives every file that has not changed, and no other', async () => {
    for await (const { path, bytes } of vfs.readFiles(unchanged)) expectBytes(bytes, version(1)[path]);
    expect(await failureOf(() => vfs.readFile(tile(201)))).toMatchObject({ ...CHANGED, path: tile(201) });
  });

  test('streams and preloads, through a second deploy too', async () => {
    const stream = vfs.open('world.dat');
    expectBytes(await stream.read(100_000, 10), version(1)['world.dat'].subarray(100_000, 100_010));
    await deploy(next(3));
    await vfs.preload('tiles/25*');
    expectBytes(vfs.readFileSync(tile(250)), version(1)[tile(250)]);
    expectBytes(await stream.read(), version(1)['world.dat']);
    await stream.close();
  });
});

test('a prefetch that a deploy cuts into goes on from the new release', async () => {
  const page = await deployRenamed(site, { game: version(1) }, { partSize: 4_000_000 });
  vfs = await player.open(...page);
  await deployRenamed(site, { game: version(1, { 'a-first.bin': noise(9) }) }, { partSize: 4_000_000 });
  await vfs.prefetch('');
  await player.offline(() => player.visit((again) => expectGame(again, version(1)), ...page));
});

test('a host that answers 403 for what it lacks is survived too', async () => {
  vfs = await player.open(...(await deployRenamed(site, { game: version(1) })));
  await deployRenamed(site, { game: version(50) });
  site.bend = (serve, { url }, response) =>
    site.files[url.slice(1)] ? serve() : response.writeHead(403).end();
  expectBytes(await vfs.readFile(tile(70)), version(1)[tile(70)]);
  expect(await failureOf(() => vfs.readFile(tile(20)))).toMatchObject(CHANGED);
});

test.each([3, 3000])(
  'a changed file that keeps its checksum is not taken for the old one, among %i',
  async (count) => {
    const sealed = (seed) => {
      const bytes = Buffer.concat([noise(5000, seed), Buffer.alloc(4)]);
      bytes.writeUInt32LE(crc32(bytes.subarray(0, 5000)), 5000);
      return bytes;
    };
    const others = Object.fromEntries(Array.from({ length: count }, (_, at) => [`others/${at}`, `${at}`]));
    vfs = await player.open(...(await deployRenamed(site, { game: { ...others, level: sealed(1) } })));
    await deployRenamed(site, { game: { ...others, level: sealed(2) } });
    expect(await failureOf(() => vfs.readFile('level'))).toMatchObject(CHANGED);
  },
);
