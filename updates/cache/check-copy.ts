// Decides whether what a cache holds of a URL is still what the server has.
import { equalBytes } from '../../lib/bytes/bytes.js';
import { totalOf } from '../../lib/bytes/spans.js';
import type { Copy } from './cached-url.js';
import { type Answer, type Exchange, HttpClient, isCompressed, placeOf } from '../../io/http/http-client.js';
import { HEAD_SIZE, collect } from '../../io/http/remote-file.js';
import { type Version, isJpak, isSameVersion, isZip, versionOf } from '../../io/http/version.js';

/** Covers a .jpak's trailer, whose checksums tell two builds apart whatever the server's headers say. */
const COMPARED_BYTES = 56;
/** With a copy at hand, a player on a dead network is not kept waiting. */
const LONGEST_CHECK_MS = 5000;

/** One short try, for a question to which the cache has an answer of its own. */
export function check<T>(client: HttpClient, range: string, consume: Exchange<T>['consume']): Promise<T> {
  const { url, options } = client;
  const timeout = Math.min(options.timeout ?? Infinity, LONGEST_CHECK_MS);
  const impatient = new HttpClient(url, { ...options, retries: 0, timeout });
  return impatient.get({ range: () => range, signal: options.signal, consume });
}

/** A ZIP's directory has every file's checksum, so it tells a new upload of the same bytes from a new build. */
async function hasSameDirectory(client: HttpClient, { file, version }: Copy): Promise<boolean> {
  if (totalOf(file.index) > version.size / 2) return false;
  for (const segment of file.index) {
    const held = await file.read(segment);
    const isSame = async (answer: Answer): Promise<boolean> =>
      answer.status === 206 && equalBytes(await collect(answer), held!);
    if (!held || !(await check(client, `${segment.start}-${segment.end - 1}`, isSame))) return false;
  }
  return true;
}

/**
 * What the server now says of the copy's file, or `undefined` if it has another. One request for the file's last
 * bytes gives its size and validators too.
 */
export async function checkCopy(client: HttpClient, copy: Copy): Promise<Version | undefined> {
  const { file, version: known } = copy;
  const { size } = known;
  const end = await file.readAll({ start: size <= HEAD_SIZE ? 0 : size - COMPARED_BYTES, end: size });
  if (!end) return undefined;
  const head =
    (known.isJpak ? undefined : await file.readAll({ start: 0, end: Math.min(size, 8) })) ?? new Uint8Array();
  const consume = async (answer: Answer): Promise<Version | undefined> => {
    const isPlainRange = answer.status === 206 && !isCompressed(answer);
    const seen = versionOf(answer, isPlainRange ? placeOf(answer).size : NaN);
    const isSame = isSameVersion(known, seen);
    const isVouchedFor = isSame && Boolean((known.tag && seen.tag) || (known.modified && seen.modified));
    const version = { ...(isVouchedFor ? known : seen), size, isJpak: known.isJpak || isJpak(head) };
    client.noteAnswer({ isWhole: !isPlainRange });
    if (answer.status === 416 || (seen.size >= 0 && seen.size !== size)) return undefined;
    if (!isPlainRange && !(isSame && end.length === size)) return isVouchedFor ? version : undefined;
    if (!equalBytes(await collect(answer), end)) return undefined;
    const isCurrent = end.length === size || isVouchedFor || version.isJpak;
    return isCurrent || (isZip(head) && (await hasSameDirectory(client, copy))) ? version : undefined;
  };
  // The range asks for one byte too many, which only a longer file has.
  return check(client, `${size - end.length}-${size}`, consume);
}
