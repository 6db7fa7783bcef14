// Runs in Chromium. Each job is one visit.
import { HttpCache, openIndexedDb, openStorage } from '../../dist/web/index.js';

const resultOf = (request) =>
  new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  );

async function withGame(name, database, play) {
  const began = performance.now();
  const store = await openIndexedDb(database, { inMemory: false });
  const game = await openStorage(name, { cache: new HttpCache(store, { maxBytes: 2 ** 31 }) });
  const opening = performance.now() - began;
  const result = await play(game);
  const time = performance.now() - began;
  await game.close();
  await store.close();
  return { opening, time, ...result };
}

globalThis.jobs = {
  prefetch: (name) => withGame(name, name, (game) => game.prefetch('')),

  readAll: (name) =>
    withGame(name, name, async (game) => {
      let size = 0;
      for await (const { bytes } of game.readFiles('')) size += bytes.length;
      return { size };
    }),

  /** The cache's own items, by the fastest plain way: all asked for at once, in one transaction. */
  async readBare(name) {
    const began = performance.now();
    const database = await resultOf(globalThis.indexedDB.open(name));
    const contents = database.transaction('contents').objectStore('contents');
    const keys = await resultOf(contents.getAllKeys());
    const sizes = await Promise.all(keys.map(async (key) => (await resultOf(contents.get(key))).length));
    database.close();
    return { time: performance.now() - began, size: sizes.reduce((sum, size) => sum + size, 0) };
  },

  /** How much of a prefetch arrives while a read of its last file waits. */
  readDuringPrefetch: (name, path) =>
    withGame(name, `fresh ${Math.random()}`, async (game) => {
      let loaded = 0;
      let start;
      const isUnderWay = new Promise((resolve) => (start = resolve));
      const prefetching = game.prefetch('dlc', {
        onProgress: (step) => (loaded = step.loaded) > 6e6 && start(),
      });
      await isUnderWay;
      const before = loaded;
      await game.readFile(path);
      const waited = loaded - before;
      await prefetching;
      return { waited };
    }),
};
