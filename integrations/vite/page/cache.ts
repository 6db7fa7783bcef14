import { HttpCache, type LoadOptions, openIndexedDb } from 'jade-vfs';
import { type OpenVfsOptions, warnInConsole } from './open-options.js';

/** What a build says about its cache. */
export interface CacheSettings {
  database: string;
  maxBytes: number;
}

/** One for the page's life, since two would each keep their own count of one store. */
let shared: Promise<HttpCache> | undefined;

/** The options with the game's cache. Where the browser refuses storage, the game runs without. */
export async function withCache(
  options: OpenVfsOptions,
  { database, maxBytes }: CacheSettings,
): Promise<LoadOptions> {
  const { cache, onWarning = warnInConsole } = options;
  if (cache !== undefined) return { ...options, onWarning, cache: cache || undefined };
  shared ??= openIndexedDb(database, { inMemory: false }).then((store) => new HttpCache(store, { maxBytes }));
  const opened = await shared.catch((cause) => {
    onWarning({
      message: 'The browser refuses storage, so the next visit will download the game again.',
      cause,
    });
    return undefined;
  });
  return { ...options, onWarning, cache: opened };
}
