// The sources for web pages. They load on first use, so that other games never pay for them.
import { checkOptions, PROTECTIONS } from '../lib/check-options.js';
import type { FileSource } from '../lib/file-source.js';
import type { DevServerOptions } from './dev-server/dev-server-source.js';
import type { IndexedDbOptions } from './indexed-db/indexed-db-source.js';

/**
 * Opens files that a browser keeps across reloads. Games on one site share its databases, so name yours for the game.
 * Rejects with `ERR_VFS_UNSUPPORTED` where the browser refuses storage.
 */
export async function openIndexedDb(database: string, options: IndexedDbOptions = {}): Promise<FileSource> {
  checkOptions(options, 'openIndexedDb', [...PROTECTIONS, 'filters']);
  return (await import('./indexed-db/indexed-db-source.js')).openIndexedDb(database, options);
}

/** Mounts what `jade-vfs serve` serves at a URL. Rejects with `ENOENT` if it is not running. */
export async function openDevServer(url: string | URL, options: DevServerOptions = {}): Promise<FileSource> {
  checkOptions(options, 'openDevServer', ['publicKey']);
  return (await import('./dev-server/dev-server-source.js')).openDevServer(url, options);
}
