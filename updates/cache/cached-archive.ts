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
import type { Copy } from './cached-url.js';
import { CachedVersion } from './cached-version.js';
import { type CacheState, openCached, warn as warnOf } from './open-cached.js';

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

  const mount = async (copy: Copy, remote: RemoteFile, isUnchecked?: boolean): Promise<OpenArchive> => {
    const isFrugal = !url.isSettled || copy.file.has(remote.end - 1);
    const version = new CachedVersion(client, copy, remote, { isFrugal, isUnchecked });
    const archive = await probe(version.stream);
    const { index } = archive;
    return index instanceof JpakIndex ? archive.withIndex(await version.withKeptFiles(index, copy)) : archive;
  };
  if (url.isSettled || visit.isUnchecked) return mount(visit.copy, visit.remote, visit.isUnchecked);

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
    archive = await probe(version.stream);
  } catch (error) {
    return (await fallBack(error)) ?? Promise.reject(error);
  }
  try {
    const { index } = archive;
    if (index instanceof JpakIndex) {
      const { takeOver } = await import('./take-over.js');
      return archive.withIndex(await takeOver({ index, version, visit, context, warn }));
    }
    await visit.copy.file.saved();
    await url.settle();
    return archive;
  } catch (error) {
    const older = await fallBack(error);
    if (!older && error instanceof VfsError && isPassing(error)) {
      warn(`Nothing of earlier versions is used for ${path}`, error);
      return archive;
    }
    await archive.data.close();
    return older ?? Promise.reject(error);
  }
}
