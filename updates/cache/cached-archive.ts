// Opens an archive at a URL through an HttpCache. While a new version fails to arrive whole, the old one is used.
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import type { Copy } from './cached-url.js';
import { HttpClient } from '../../io/http/http-client.js';
import { HttpStream } from '../../io/http/http-stream.js';
import { warn as warnOf } from './open-cached.js';
import { RemoteFile } from '../../io/http/remote-file.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { HostStream, OpenArchive } from '../../sources/storage/open-archive.js';
import type { OpenStorageOptions } from '../../sources/storage/open-storage.js';
import { useKeptFiles } from './cached-version.js';

/** What a deploy that is under way, or a failing line, gives. Other errors are the publisher's or the game's to hear of. */
const PASSING = ['ERR_VFS_CORRUPT', 'ERR_VFS_CHANGED', 'ERR_VFS_HTTP'];

/** A ZIP that is cut short is not recognised. */
const isPassing = (error: unknown): boolean =>
  PASSING.includes(codeOf(error) ?? '') || codeOf((error as Error)?.cause) === 'ERR_NOT_AN_ARCHIVE';

export async function openCachedArchive(
  location: string | URL,
  options: OpenStorageOptions,
  context: ArchiveContext,
  probe: (host: HostStream) => Promise<OpenArchive>,
): Promise<OpenArchive> {
  const client = new HttpClient(location, options);
  const visit = await options.cache!.open(client);
  const { url } = visit;
  const path = displayUrl(client.url);
  const warn = (what: string, cause: unknown): void => warnOf(client, what, cause);

  const mount = async (copy: Copy, remote: RemoteFile, isUnchecked?: boolean): Promise<OpenArchive> => {
    const stream = HttpStream.open(
      client,
      remote,
      copy.file,
      !url.isSettled || copy.file.has(remote.end - 1),
    );
    const archive = await probe(Object.assign(stream, { isUnchecked }));
    if (archive.index instanceof JpakIndex) await useKeptFiles(archive.index, stream, copy);
    return archive;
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

  const stream = HttpStream.open(client, visit.remote, visit.copy.file, true);
  let archive: OpenArchive;
  try {
    archive = await probe(stream);
  } catch (error) {
    return (await fallBack(error)) ?? Promise.reject(error);
  }
  try {
    const { index } = archive;
    if (index instanceof JpakIndex) {
      const { takeOver } = await import('./take-over.js');
      await takeOver({ index, stream, visit, context, warn });
    } else {
      await visit.copy.file.saved();
      await url.settle();
    }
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
