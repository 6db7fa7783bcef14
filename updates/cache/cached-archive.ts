// Opens a URL through an HttpCache. While a new version fails to arrive whole, the old one is used.
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { HttpClient } from '../../io/http/http-client.js';
import { HttpStream } from '../../io/http/http-stream.js';
import { RemoteFile } from '../../io/http/remote-file.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { OpenArchive } from '../../sources/storage/open-archive.js';
import type { RequestOptions } from '../../io/http/http-options.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import type { Opening } from '../../sources/storage/url-cache.js';
import type { CacheState } from './cache-state.js';
import { type Copy, warn as warnOf } from './cached-url.js';
import { CachedVersion } from './cached-version.js';
import { openCached } from './open-cached.js';

export { evictFiles } from './evict-files.js';

/** What a deploy that is under way, or a failing line, gives. Other errors are the publisher's or the game's to hear of. */
const PASSING = ['ERR_VFS_CORRUPT', 'ERR_VFS_CHANGED', 'ERR_VFS_HTTP'];

/** A ZIP that is cut short is not recognised. */
const isPassing = (error: unknown): boolean =>
  PASSING.includes(codeOf(error) ?? '') || codeOf((error as Error)?.cause) === 'ERR_NOT_AN_ARCHIVE';

/** For a file that is no archive, and so takes nothing over. */
export async function openCachedFile(
  cache: CacheState,
  location: string | URL,
  options: CommonOptions & RequestOptions,
): Promise<HttpStream> {
  const client = new HttpClient(location, options);
  const { url, remote, copy, isUnchecked } = await openCached(cache, client);
  if (!isUnchecked) await url.settle();
  return HttpStream.open(client, remote, { cached: copy.file });
}

export async function openCachedArchive(
  cache: CacheState,
  location: string | URL,
  options: CommonOptions & RequestOptions,
  { context, probe }: Opening,
): Promise<OpenArchive> {
  const client = new HttpClient(location, options);
  const visit = await openCached(cache, client);
  const { url } = visit;
  const path = displayUrl(client.url);
  const warn = (what: string, cause: unknown): void => warnOf(client, what, cause);

  const noteOpen = (archive: OpenArchive, copy: Copy): OpenArchive => {
    const { signal } = (archive.host as HttpStream).downloader;
    cache.open.set(archive, copy);
    signal.addEventListener('abort', () => cache.open.delete(archive));
    return archive;
  };
  const mount = async (copy: Copy, remote: RemoteFile, isUnchecked?: boolean): Promise<OpenArchive> => {
    const isFrugal = !url.isSettled || copy.file.has(remote.end - 1);
    const version = new CachedVersion(client, copy, remote, { isFrugal, isUnchecked });
    const archive = await version.probe(probe);
    const { index } = archive;
    if (!(index instanceof JpakIndex)) return noteOpen(archive, copy);
    return noteOpen(archive.withIndex(await version.withKeptFiles(index, copy)), copy);
  };
  if (visit.isUnchecked) return mount(visit.copy, visit.remote, true);
  if (url.isSettled) {
    // An update that was applied in mid-game has left the version that was being played.
    await url.sweep();
    return mount(visit.copy, visit.remote);
  }

  const previous = url.previous();
  const fallBack = async (error: unknown): Promise<OpenArchive | undefined> => {
    if (!previous || !isPassing(error) || context.signal?.aborted) return undefined;
    const archive = await mount(previous, new RemoteFile(client, previous.version), true).catch(
      () => undefined,
    );
    if (archive) warn(`The cached version of ${path} is used in place of the server's`, error);
    return archive;
  };

  const version = new CachedVersion(client, visit.copy, visit.remote, { isFrugal: true });
  let archive: OpenArchive;
  try {
    archive = await version.probe(probe);
  } catch (error) {
    return (await fallBack(error)) ?? Promise.reject(error);
  }
  try {
    const { index } = archive;
    if (index instanceof JpakIndex) {
      const { takeOver } = await import('./take-over.js');
      const whole = archive.withIndex(await takeOver({ index, version, visit, context }));
      return noteOpen(whole, { ...url.latest()!, file: visit.copy.file });
    }
    await visit.copy.file.saved();
    await url.settle();
    return noteOpen(archive, visit.copy);
  } catch (error) {
    const older = await fallBack(error);
    if (!older && error instanceof VfsError && isPassing(error)) {
      warn(`Nothing of earlier versions is used for ${path}`, error);
      return noteOpen(archive, { ...visit.copy, kept: undefined });
    }
    await archive.data.close();
    return older ?? Promise.reject(error);
  }
}
