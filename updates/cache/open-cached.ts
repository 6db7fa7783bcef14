// Chooses the version of a URL that a visit gets: the cached one, or the server's in its place.
import { type HttpClient, Setback, statusOf } from '../../io/http/http-client.js';
import { RemoteFile } from '../../io/http/remote-file.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { CacheState } from './cache-state.js';
import { CachedUrl, type Copy, warn } from './cached-url.js';
import { check, checkCopy } from './check-copy.js';
import { SEGMENT_SIZE } from './segment-writer.js';

/** A URL that has been opened through a cache. */
export interface Visit {
  readonly url: CachedUrl;
  readonly copy: Copy;
  readonly remote: RemoteFile;
  /** Whether the server could not be asked. */
  readonly isUnchecked?: boolean;
}

const isOutOfReach = (error: unknown): boolean => (error as Error)?.cause instanceof Setback;

/** Whether a copy has what a mount reads first. */
export const hasEnd = ({ file, version }: Copy): boolean => file.has(version.size - 1);

/** A visit that takes a copy on trust, and its word on how the host answers. */
export function visitOf(url: CachedUrl, copy: Copy, client: HttpClient): Visit {
  client.noteAnswer({ isWhole: copy.version.comesWhole === true });
  return { url, copy, remote: new RemoteFile(client, copy.version) };
}

/** The version that the server has. If that is a new one, the cache starts on it. */
export async function visitServer(url: CachedUrl, client: HttpClient, distrustsPages = true): Promise<Visit> {
  const latest = url.latest();
  if (latest && url.series !== undefined && hasEnd(latest)) return visitOf(url, latest, client);
  const version = latest && (await checkCopy(client, latest));
  if (version) {
    if (!version.isJpak) await url.relabel(version);
    return { url, copy: latest, remote: new RemoteFile(client, version) };
  }
  const remote = await RemoteFile.open(client, latest && distrustsPages);
  const copy = await url.begin({ ...remote.version, ...(client.ignoresRanges && { comesWhole: true }) });
  // From a server without ranges the head is the whole file, of which a part would save nothing.
  const head = remote.head.length <= url.ledger.maxBytes ? remote.head : new Uint8Array();
  for (let at = 0; at < head.length; at += SEGMENT_SIZE)
    copy.file.add(at, head.subarray(at, at + SEGMENT_SIZE));
  return { url, copy, remote };
}

function visitUnchecked(url: CachedUrl, client: HttpClient, error: unknown): Visit {
  const copy = url.previous() ?? url.latest();
  if (!copy || !hasEnd(copy) || !isOutOfReach(error)) throw error;
  warn(client, `The cached copy of ${displayUrl(client.url)} is used unchecked`, error);
  return { ...visitOf(url, copy, client), isUnchecked: true };
}

/** A file that the server lacked at the last visit stays missing while the server is out of reach. */
async function requireServer(client: HttpClient): Promise<void> {
  try {
    await check(client, '0-0', async () => {});
  } catch (cause) {
    if (!isOutOfReach(cause)) throw cause;
    warn(client, `${displayUrl(client.url)} is taken to be still missing`, cause);
    throw new VfsError('ENOENT', 'The server is out of reach, and had no such file at the last visit.', {
      cause,
    });
  }
}

/**
 * Opens a URL through a cache. That a file is missing is cached too, so that an offline start has the layers of the
 * last visit: it neither fails for an optional patch that never was, nor brings back one that was withdrawn.
 */
export async function openCached(cache: CacheState, client: HttpClient): Promise<Visit> {
  const { ledger, reached } = cache;
  const url = await CachedUrl.read(cache, client);
  const { origin } = new URL(client.url);
  const hasCopy = url.latest() !== undefined;
  const marker = `${url.hash}.missing.jcache`;
  ledger.protect(marker);
  const wasMissing = ledger.has(marker) && !(hasCopy && url.series !== undefined);
  if (wasMissing) await requireServer(client);
  await ledger.trim().catch(url.onFailure);
  try {
    const visit = await visitServer(url, client, !wasMissing && !reached.has(origin)).catch((error) =>
      visitUnchecked(url, client, error),
    );
    if (!visit.isUnchecked && url.series === undefined) reached.add(origin);
    if (ledger.has(marker)) await ledger.remove([marker]).catch(url.onFailure);
    return visit;
  } catch (error) {
    // Some hosts answer 403 for what they lack. For a file that they had, it is more likely a signature that expired.
    const isMissing = codeOf(error) === 'ENOENT' || (statusOf(error) === 403 && !hasCopy);
    if (isMissing && !ledger.has(marker)) await ledger.write(marker, []).catch(url.onFailure);
    throw error;
  }
}
