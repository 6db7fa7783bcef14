// Two signed releases in parts, of which the host shows one at a time as `live/game.jpak`.
import { HttpCache, openStorage } from 'jade-vfs';
import { KEY } from '../../support/portable.js';
import { atMost, fails, holds, same } from './checks.js';
import { FIRST, SECOND } from './game.js';

/** The changed files, an index and hashes are below this. The music alone is over seven times as much. */
export const SMALL_UPDATE = 200_000;

/** `release` is 1, 2 or `nothing`, for a host that is down. Gives the head's URL. */
export async function publish({ origin }, release) {
  await fetch(`${origin}/live`, { method: 'PUT', body: String(release) });
  return `${origin}/live/game.jpak`;
}

/** Plays all of a release through the cache, and gives the bytes that were fetched. */
async function visit(place, release, files) {
  let fetched = 0;
  const store = await place.openSaves('cache', { inMemory: false });
  const game = await openStorage(await publish(place, release), {
    cache: new HttpCache(store, { maxBytes: 50_000_000 }),
    secret: KEY,
    publicKey: place.publicKey,
    retries: 0,
    onWarning() {},
    async fetch(url, init) {
      const response = await fetch(url, init);
      fetched += Number(response.headers.get('Content-Length'));
      return response;
    },
  });
  await game.prefetch(['/']);
  await holds(game, files);
  await game.close();
  await store.close();
  return fetched;
}

export const RELEASES = {
  async 'reads a signed release in parts, and refuses another key or none'({ shared, publicKey, otherKey }) {
    const open = (name, key) => openStorage(shared + name, { secret: KEY, publicKey: key });
    const game = await open('release-2/game.jpak', publicKey);
    same(game.info.release, 2);
    await holds(game, SECOND);
    await game.close();
    await fails(() => open('release-2/game.jpak', otherKey), 'ERR_VFS_SIGNATURE');
    await fails(() => open('base.jpak', publicKey), 'ERR_VFS_SIGNATURE');
  },

  'keeps its cache across two releases, restarts and a host that is down': [
    async (place) => atMost(FIRST['music/theme.ogg'].length, await visit(place, 1, FIRST), 'The music'),
    async (place) => {
      atMost(await visit(place, 2, SECOND), SMALL_UPDATE, 'The update');
      await visit(place, 'nothing', SECOND);
    },
  ],
};
