// Decides whether what a cache holds of a URL is still what the server has.
import { digest } from '#digest';
import { type Bytes, decodeText, encodeText, equalBytes, toHex } from '../../lib/bytes.js';
import { messageOf } from '../../lib/errors.js';
import { displayUrl } from '../../lib/location.js';
import type { CacheLedger } from './cache-ledger.js';
import { CachedFile, SEGMENT_SIZE } from './cached-file.js';
import { type Answer, HttpClient, Setback } from './http-client.js';
import {
  HEAD_SIZE,
  RemoteFile,
  type Version,
  collect,
  isSameVersion,
  placeOf,
  versionOf,
} from './remote-file.js';

/** Covers a .jpak's trailer, whose checksums tell two builds apart where the server's headers do not. */
const COMPARED_BYTES = 56;
/** With a copy at hand, a player on a dead network is not kept waiting. */
const LONGEST_CHECK_MS = 5000;

/** The contents of `<key>.version.jcache`. `id` is in the names of the version's segments. */
interface Stored {
  id: string;
  version: Version;
}

/** One request for the file's last bytes gives its size and validators too. */
function isCurrent(client: HttpClient, known: Version, end: Bytes): Promise<boolean> {
  const timeout = Math.min(client.options.timeout ?? Infinity, LONGEST_CHECK_MS);
  const consume = async (answer: Answer): Promise<boolean> => {
    if (answer.status === 416) return false;
    const isPlainRange = answer.status === 206 && !answer.headers.has('Content-Encoding');
    const seen = versionOf(answer, isPlainRange ? placeOf(answer).size : NaN);
    if (!isSameVersion(known, seen)) return false;
    if (isPlainRange || end.length === known.size) return equalBytes(await collect(answer), end);
    return Boolean((known.tag && seen.tag) || (known.modified && seen.modified));
  };
  // The range asks for one byte too many, which only a longer file has.
  const range = (): string => `${known.size - end.length}-${known.size}`;
  const { signal } = client.options;
  return new HttpClient(client.url, { ...client.options, retries: 0, timeout }).get({
    range,
    signal,
    consume,
  });
}

/** The cached version if it is current or the server is out of reach. Otherwise the server's, in its place. */
export async function openCached(ledger: CacheLedger, key: string, client: HttpClient): Promise<CachedFile> {
  const path = displayUrl(client.url);
  const warn = (what: string, cause: unknown): void =>
    client.options.onWarning?.({ message: `${what}: ${messageOf(cause)}`, path, cause });
  const onFailure = (error: unknown): void => warn(`${path} cannot be cached`, error);
  const hash = (await digest.sha256(encodeText(key))).slice(0, 32);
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
      if (end && (await isCurrent(client, version, end))) return cached;
    } catch (error) {
      if (!((error as Error)?.cause instanceof Setback)) throw error;
      warn(`The cached copy of ${path} is used unchecked`, error);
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
