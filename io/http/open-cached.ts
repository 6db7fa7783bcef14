// Decides whether what a cache holds of a URL is still what the server has.
import { digest } from '#digest';
import { type Bytes, decodeText, encodeText, equalBytes, toHex } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, messageOf } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { CacheLedger } from './cache-ledger.js';
import { CachedFile, SEGMENT_SIZE } from './cached-file.js';
import { type Answer, type Exchange, HttpClient, Setback, isCompressed, placeOf } from './http-client.js';
import { HEAD_SIZE, RemoteFile, collect } from './remote-file.js';
import { type Version, isJpak, isSameVersion, versionOf } from './version.js';

/** Covers a .jpak's trailer, whose checksums tell two builds apart where the server's headers do not. */
const COMPARED_BYTES = 56;
/** With a copy at hand, a player on a dead network is not kept waiting. */
const LONGEST_CHECK_MS = 5000;

/** The contents of `<key>.version.jcache`. `id` is in the names of the version's segments. */
interface Stored {
  id: string;
  version: Version;
}

const isOutOfReach = (error: unknown): boolean => (error as Error)?.cause instanceof Setback;

/** One short try, for a question to which the cache has an answer of its own. */
function check<T>({ url, options }: HttpClient, range: string, consume: Exchange<T>['consume']): Promise<T> {
  const timeout = Math.min(options.timeout ?? Infinity, LONGEST_CHECK_MS);
  const impatient = new HttpClient(url, { ...options, retries: 0, timeout });
  return impatient.get({ range: () => range, signal: options.signal, consume });
}

function warn({ url, options }: HttpClient, what: string, cause: unknown): void {
  options.onWarning?.({ message: `${what}: ${messageOf(cause)}`, path: displayUrl(url), cause });
}

function failureReporter(client: HttpClient): (error: unknown) => void {
  return (error) => warn(client, `${displayUrl(client.url)} cannot be cached`, error);
}

/** One request for the file's last bytes gives its size and validators too. */
function isCurrent(client: HttpClient, cached: CachedFile, end: Bytes): Promise<boolean> {
  const known = cached.file.version;
  const consume = async (answer: Answer): Promise<boolean> => {
    if (answer.status === 416) return false;
    const isPlainRange = answer.status === 206 && !isCompressed(answer);
    const seen = versionOf(answer, isPlainRange ? placeOf(answer).size : NaN);
    if (!isSameVersion(known, seen)) return false;
    if (end.length === known.size) return equalBytes(await collect(answer), end);
    const isVouchedFor = Boolean((known.tag && seen.tag) || (known.modified && seen.modified));
    if (!isPlainRange) return isVouchedFor;
    if (!equalBytes(await collect(answer), end)) return false;
    return isVouchedFor || isJpak((await cached.read({ start: 0, end: COMPARED_BYTES })) ?? new Uint8Array());
  };
  // The range asks for one byte too many, which only a longer file has.
  return check(client, `${known.size - end.length}-${known.size}`, consume);
}

/** The cached version if it is current or the server is out of reach. Otherwise the server's, in its place. */
async function openVersion(ledger: CacheLedger, hash: string, client: HttpClient): Promise<CachedFile> {
  const onFailure = failureReporter(client);
  const versionName = `${hash}.version.jcache`;
  const cachedAs = (id: string, file: RemoteFile): CachedFile => {
    ledger.protect(versionName);
    return new CachedFile(ledger, `${hash}.${id}.`, file, onFailure);
  };
  await ledger.trim().catch(onFailure);

  const record = await ledger.read(versionName);
  if (record) {
    const { id, version } = JSON.parse(decodeText(record)) as Stored;
    const cached = cachedAs(id, new RemoteFile(client, version));
    const end = await cached.readEnd(version.size <= HEAD_SIZE ? HEAD_SIZE : COMPARED_BYTES);
    try {
      if (end && (await isCurrent(client, cached, end))) return cached;
    } catch (error) {
      if (!isOutOfReach(error)) throw error;
      warn(client, `The cached copy of ${displayUrl(client.url)} is used unchecked`, error);
      return cached;
    }
  }

  const file = await RemoteFile.open(client);
  const stored: Stored = { id: toHex(digest.random(8)), version: file.version };
  await ledger
    .remove(ledger.list(hash).map(({ name }) => name))
    .then(() => ledger.write(versionName, [encodeText(JSON.stringify(stored))]))
    .catch(onFailure);
  const cached = cachedAs(stored.id, file);
  // From a server without ranges the head is the whole file, of which a part would save nothing.
  const head = file.head.length <= ledger.maxBytes ? file.head : new Uint8Array();
  for (let at = 0; at < head.length; at += SEGMENT_SIZE) cached.add(at, head.subarray(at, at + SEGMENT_SIZE));
  return cached;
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
export async function openCached(ledger: CacheLedger, key: string, client: HttpClient): Promise<CachedFile> {
  const hash = (await digest.sha256(encodeText(key))).slice(0, 32);
  const marker = `${hash}.missing.jcache`;
  ledger.protect(marker);
  if (ledger.has(marker)) await requireServer(client);
  try {
    const cached = await openVersion(ledger, hash, client);
    if (ledger.has(marker)) await ledger.remove([marker]).catch(failureReporter(client));
    return cached;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' && !ledger.has(marker))
      await ledger.write(marker, []).catch(failureReporter(client));
    throw error;
  }
}
