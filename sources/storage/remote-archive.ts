import type { HttpStream } from '../../io/http/http-stream.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import type { OpenArchive } from './open-archive.js';
import type { HttpOptions } from './url-cache.js';

/** How an archive at a URL was opened, and so how another release of it is. */
export interface RemoteArchive {
  /** It is absolute. */
  readonly url: string;
  readonly options: CommonOptions & HttpOptions;
  readonly context: ArchiveContext;
}

export const remoteArchives = /* @__PURE__ */ new WeakMap<OpenArchive, RemoteArchive>();

/** Remembers where an archive is from, so that it can go on from the release that replaces it. */
export function noteRemote(
  archive: OpenArchive,
  options: RemoteArchive['options'],
  context: ArchiveContext,
): void {
  const { downloader } = archive.host as HttpStream;
  const remote = { url: downloader.client.url, options, context };
  remoteArchives.set(archive, remote);
  const load = (): Promise<typeof import('./relocation.js')> => import('./relocation.js');
  downloader.whenGone(async () => (await load()).relocate(archive, remote));
  // A deploy that renames the archives deletes this script too.
  if (options.feed) load().catch(() => {});
}
