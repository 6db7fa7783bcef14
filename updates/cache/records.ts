// The item `<hash>.version.jcache`, which says what a cache holds of one URL, and the removal of what no record names.
import { decodeText, encodeText } from '../../lib/bytes/bytes.js';
import type { Version } from '../../io/http/version.js';
import type { CacheLedger, Item } from './cache-ledger.js';

const RECORD_ENDING = '.version.jcache';
const HASH_LENGTH = 32;

/** Files that were taken over from earlier versions. `table` names the item that says where in the `items` they lie. */
export interface Kept {
  table: string;
  items: Item[];
}

/** One version of a URL. */
export interface StoredVersion {
  /** It is in the names of the version's segments. */
  id: string;
  version: Version;
  kept?: Kept | undefined;
}

/** The version that the server was last seen to have. */
export interface UrlRecord extends StoredVersion {
  /** Is equal for the URLs that one archive has in its releases. */
  series?: string | undefined;
  /** Until the version has been opened or applied, and has taken over what it can use. */
  isUnsettled?: true;
  /** Until then, the one that last opened. */
  previous?: StoredVersion | undefined;
  /** Until then, whether an update has fetched all that the player needs of it. */
  isDownloaded?: true;
}

export const recordName = (hash: string): string => hash + RECORD_ENDING;

/** The URLs that have a record, the latest used first. */
export const recordedHashes = (ledger: CacheLedger): string[] =>
  ledger
    .list('')
    .flatMap(({ name }) => (name.endsWith(RECORD_ENDING) ? name.slice(0, HASH_LENGTH) : []))
    .reverse();

export async function readRecord(ledger: CacheLedger, hash: string): Promise<UrlRecord | undefined> {
  const bytes = await ledger.read(recordName(hash));
  return bytes && (JSON.parse(decodeText(bytes)) as UrlRecord);
}

/** By hash, the latest used first. Looking at them is no use of them. */
export async function readRecords(ledger: CacheLedger): Promise<Map<string, UrlRecord>> {
  const hashes = recordedHashes(ledger);
  const records = await Promise.all(hashes.toReversed().map((hash) => readRecord(ledger, hash)));
  return new Map(records.reverse().flatMap((record, at) => (record ? [[hashes[at], record]] : [])));
}

export const writeRecord = (ledger: CacheLedger, hash: string, record: UrlRecord): Promise<boolean> =>
  ledger.write(recordName(hash), [encodeText(JSON.stringify(record))], true);

export const versionsOf = (record: UrlRecord): StoredVersion[] =>
  record.previous ? [record, record.previous] : [record];

const namesKeptBy = (record: UrlRecord): string[] =>
  versionsOf(record).flatMap(({ kept }) => (kept ? [kept.table, ...kept.items.map(({ name }) => name)] : []));

/**
 * Removes the items of one URL, and of those that have no record any more, that no version uses. Another URL's could be
 * ones that it is about to record.
 */
export async function sweep(
  ledger: CacheLedger,
  hash: string,
  record: UrlRecord | undefined,
  inUse: readonly string[],
): Promise<void> {
  const others = new Set(recordedHashes(ledger).filter((other) => other !== hash));
  const prefixes = record ? versionsOf(record).map(({ id }) => `${hash}.${id}.`) : [];
  const spared = new Set([recordName(hash), ...inUse, ...(record ? namesKeptBy(record) : [])]);
  const isUnused = (name: string): boolean =>
    !others.has(name.slice(0, HASH_LENGTH)) &&
    !spared.has(name) &&
    !name.endsWith('.missing.jcache') &&
    !prefixes.some((prefix) => name.startsWith(prefix));
  const unused = ledger.list('').flatMap(({ name }) => (isUnused(name) ? name : []));
  if (unused.length === 0) return;
  const kept = new Set([...(await readRecords(ledger)).values()].flatMap(namesKeptBy));
  await ledger.remove(unused.filter((name) => !kept.has(name)));
}
