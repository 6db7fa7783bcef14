// An update that meets a full store, another tab or a host's passing fault must not cost the player the cache.
import { HttpCache, MemorySource, openStorage } from '../../../index.js';
import { bound, expectGame, startSite, version } from '../../support/releases.js';

const PARTS = { partSize: 200_000 };
let site, store;

const newCache = () => new HttpCache(store, { maxBytes: 50_000_000 });
const storedBytes = () => store.list().reduce((sum, { size }) => sum + size, 0);

async function visit(files, options) {
  site.reset();
  const source = await openStorage(site.url('game.jpak'), { cache: newCache(), retries: 0, ...options });
  await (files ? expectGame(source, files) : Promise.resolve()).finally(() => source.close());
}

beforeEach(async () => {
  site = await startSite();
  store = new MemorySource();
  await site.publish(version(1));
  await visit(version(1));
  await site.publish(version(2));
});

test('hashes that the host once sent wrong are fetched again', async () => {
  const bytes = site.files['game.jpak'];
  bytes[bytes.length - 12_000] ^= 1;
  await visit(version(1));
  bytes[bytes.length - 12_000] ^= 1;
  await visit(version(2));
  expect(site.sent).toBeLessThan(bound(4));
});

test.each([0, 1000, 20_000, 31_000])('a store with %i bytes left keeps most of the game', async (left) => {
  const quota = storedBytes() + left;
  const writeFile = store.writeFile.bind(store);
  const full = Object.assign(new Error('The quota is spent.'), { code: 'ENOSPC' });
  store.writeFile = (name, bytes) =>
    storedBytes() + bytes.length > quota ? Promise.reject(full) : writeFile(name, bytes);
  await visit(version(2));
  site.bend = (_, request) => request.destroy();
  await visit();
  site.bend = undefined;
  await visit(version(2));
  expect(site.sent).toBeLessThan(750_000);
});

test('a store that fails to take the new index keeps the earlier version', async () => {
  const writeFile = store.writeFile.bind(store);
  store.writeFile = (name, bytes) =>
    name.includes('.index.') ? Promise.reject(new Error('It is busy.')) : writeFile(name, bytes);
  await visit();
  store.writeFile = writeFile;
  await visit(version(2));
  expect(site.sent).toBeLessThan(bound(4));
});

test('a tab that was open while another updated uses what that one stored', async () => {
  const cache = newCache();
  await visit(version(2));
  await visit(version(2), { cache });
  expect(site.sent).toBe(56);
});

test.each(['starts', 'resumes'])('a tab that %s an update and is overtaken does not undo it', async (how) => {
  await site.publish(version(1), PARTS);
  store = new MemorySource();
  await visit(version(1));
  await site.publish(version(2), PARTS);
  if (how === 'resumes') {
    site.bend = (serve, request) => (request.url.endsWith('.bin') ? request.destroy() : serve());
    await visit(version(1));
    site.bend = undefined;
  }
  let other;
  const send = (...request) => (other ??= visit()).then(() => fetch(...request));
  await visit(version(2), { fetch: send });
  expect(site.sent).toBeLessThan(2 * bound(4));
  await visit(version(2));
  expect(site.sent).toBe(56);
});
