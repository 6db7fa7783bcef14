// Chooses the version of a URL that a visit gets: the cached one, or the server's in its place.
import { digest } from '#digest';
import { encodeText } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, messageOf } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { CacheLedger } from './cache-ledger.js';
import { SEGMENT_SIZE } from './cached-file.js';
import { CachedUrl, type Copy } from './cached-url.js';
import { check, checkCopy } from './check-copy.js';
import { type HttpClient, Setback } from '../../io/http/http-client.js';
import { RemoteFile } from '../../io/http/remote-file.js';

/** A URL that has been opened through a cache. */
export interface Visit {
  readonly url: CachedUrl;
  readonly copy: Copy;
  readonly remote: RemoteFile;
  /** Whether the server could not be asked. */
  readonly isUnchecked?: boolean;
}

/** What the URLs of one cache share. */
export interface CacheState {
  readonly ledger: CacheLedger;
  /** The origins that have sent a real file. A web page from one of them is not a Wi-Fi portal's. */
  readonly reached: Set<string>;
  readonly keyOf: (url: URL) => string;
}

const isOutOfReach = (error: unknown): boolean => (error as Error)?.cause instanceof Setback;
const isForbidden = (error: unknown): boolean =>
  ((error as Error)?.cause as { status?: number } | undefined)?.status === 403;

/** Tells the caller, or else the console, of something that the cache did in place of failing. */
export function warn({ url, options }: HttpClient, what: string, cause: unknown): void {
  const { onWarning = ({ message }) => console.warn(message) } = options;
  onWarning({ message: `${what}: ${messageOf(cause)}`, path: displayUrl(url), cause });
}

async function openVersion(url: CachedUrl, client: HttpClient, distrustsPages: boolean): Promise<Visit> {
  const latest = url.latest();
  let remote: RemoteFile;
  try {
    const version = latest && (await checkCopy(client, latest));
    if (version) {
      if (!version.isJpak) await url.relabel(version);
      return { url, copy: latest, remote: new RemoteFile(client, version) };
    }
    remote = await RemoteFile.open(client, latest && distrustsPages);
  } catch (error) {
    const copy = url.previous() ?? latest;
    if (!copy?.file.has(copy.version.size - 1) || !isOutOfReach(error)) throw error;
    warn(client, `The cached copy of ${displayUrl(client.url)} is used unchecked`, error);
    return { url, copy, remote: new RemoteFile(client, copy.version), isUnchecked: true };
  }

  const copy = await url.begin(remote.version);
  // From a server without ranges the head is the whole file, of which a part would save nothing.
  const head = remote.head.length <= url.ledger.maxBytes ? remote.head : new Uint8Array();
  for (let at = 0; at < head.length; at += SEGMENT_SIZE)
    copy.file.add(at, head.subarray(at, at + SEGMENT_SIZE));
  return { url, copy, remote };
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
export async function openCached({ ledger, reached, keyOf }: CacheState, client: HttpClient): Promise<Visit> {
  const onFailure = (error: unknown): void =>
    warn(client, `${displayUrl(client.url)} cannot be cached`, error);
  // A host may answer each login with a file of its own. The game's own version must not cost it its copy.
  const login = [...new Headers(client.headers)].filter(([name]) => name !== 'user-agent');
  const key = [keyOf(new URL(client.url)), ...login].join('\n');
  const hash = (await digest.sha256(encodeText(key))).slice(0, 32);
  const { origin } = new URL(client.url);
  const marker = `${hash}.missing.jcache`;
  ledger.protect(marker);
  const wasMissing = ledger.has(marker);
  if (wasMissing) await requireServer(client);
  const url = await CachedUrl.read(ledger, hash, onFailure);
  const hasCopy = url.latest() !== undefined;
  await ledger.trim().catch(onFailure);
  try {
    const visit = await openVersion(url, client, !wasMissing && !reached.has(origin));
    if (!visit.isUnchecked) reached.add(origin);
    if (ledger.has(marker)) await ledger.remove([marker]).catch(onFailure);
    return visit;
  } catch (error) {
    // Some hosts answer 403 for what they lack. For a file that they had, it is more likely a signature that expired.
    const isMissing = codeOf(error) === 'ENOENT' || (isForbidden(error) && !hasCopy);
    if (isMissing && !ledger.has(marker)) await ledger.write(marker, []).catch(onFailure);
    throw error;
  }
}
