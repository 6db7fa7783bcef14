// What a cache knows of one URL: which version it holds, and during an update the one before.
import { digest } from '#digest';
import type { HttpClient } from '../../io/http/http-client.js';
import type { Version } from '../../io/http/version.js';
import { type Bytes, encodeText, toHex } from '../../lib/bytes/bytes.js';
import { messageOf } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { CacheLedger } from './cache-ledger.js';
import type { CacheState } from './cache-state.js';
import { CachedFile } from './cached-file.js';
import {
  type Kept,
  type StoredVersion,
  type UrlRecord,
  readRecord,
  readRecords,
  recordName,
  recordedHashes,
  sweep,
  writeRecord,
} from './records.js';

/** One version of a file, with its bytes. */
export interface Copy extends StoredVersion {
  /** It stands for the URL. */
  readonly hash: string;
  readonly file: CachedFile;
  readKeptTable(): Promise<Bytes | undefined>;
}

/** Tells the caller, or else the console, of something that the cache did in place of failing. */
export function warn({ url, options }: HttpClient, what: string, cause: unknown): void {
  const { onWarning = ({ message }) => console.warn(message) } = options;
  onWarning({ message: `${what}: ${messageOf(cause)}`, path: displayUrl(url), cause });
}

/** A host may answer each login with a file of its own. The game's own version must not cost it its copy. */
async function hashOf(key: string, client: HttpClient): Promise<string> {
  const login = [...new Headers(client.headers)].filter(([name]) => name !== 'user-agent');
  return (await digest.sha256(encodeText([key, ...login].join('\n')))).slice(0, 32);
}

/** Whether a record names what a ledger has not seen, as when another tab has updated since it was made. */
const isNewsTo = (ledger: CacheLedger, hash: string, { id, kept }: StoredVersion): boolean =>
  kept ? !ledger.has(kept.table) : ledger.list(`${hash}.${id}.`).length === 0;

export class CachedUrl {
  readonly ledger: CacheLedger;
  #record: UrlRecord | undefined;

  private constructor(
    private readonly cache: CacheState,
    readonly hash: string,
    /** For a URL that never stands for other bytes: what its other releases have too. */
    readonly series: string | undefined,
    /** Is told of a store that fails. */
    readonly onFailure: (error: unknown) => void,
  ) {
    this.ledger = cache.ledger;
  }

  static async read(cache: CacheState, client: HttpClient): Promise<CachedUrl> {
    const series = client.options.feed?.seriesOf(new URL(client.url));
    const url = new CachedUrl(
      cache,
      await hashOf(cache.keyOf(new URL(client.url)), client),
      series === undefined ? undefined : await hashOf(series, client),
      (error) => warn(client, `${displayUrl(client.url)} cannot be cached`, error),
    );
    cache.ledger.protect(recordName(url.hash));
    url.#record = await url.#readOwn();
    return url;
  }

  get isSettled(): boolean {
    return !this.#record?.isUnsettled;
  }

  /** Whether the latest version has been downloaded, and waits to be opened. */
  get isDownloaded(): boolean {
    return this.#record?.isDownloaded === true;
  }

  /** The version that the server was last seen to have. */
  latest(): Copy | undefined {
    return this.#inUse(this.#record);
  }

  /** During an update, the version that last opened. */
  previous(): Copy | undefined {
    return this.#inUse(this.#record?.previous);
  }

  /** What the cache holds of other URLs: those of the same series, and then the rest, each the latest used first. */
  async others(): Promise<{ copy: Copy; isInSeries: boolean }[]> {
    const others = [...(await readRecords(this.ledger))].filter(([hash]) => hash !== this.hash);
    return others
      .map(([hash, record]) => ({
        copy: this.#copyOf(hash, record.previous ?? record),
        isInSeries: this.#isInSeries(record),
      }))
      .sort((a, b) => Number(b.isInSeries) - Number(a.isInSeries));
  }

  /** The same version of any URL, with what is stored of it now, for a reader of its own. */
  afresh(copy: Copy): Copy {
    return this.#copyOf(copy.hash, copy);
  }

  /** Starts on a new version. The one that last opened stays whole until `settle`. */
  async begin(version: Version): Promise<Copy> {
    // Another tab may have gone on while the server was asked.
    const record = await this.#readOwn();
    if (record && this.series !== undefined && record.version.size === version.size) {
      this.#record = record;
      return this.latest()!;
    }
    const previous = record?.isUnsettled ? record.previous : record;
    const mayInherit = previous || recordedHashes(this.ledger).some((hash) => hash !== this.hash);
    await this.#write({
      id: toHex(digest.random(8)),
      version,
      ...(mayInherit && { isUnsettled: true, previous }),
    });
    await this.sweep();
    return this.latest()!;
  }

  /** Notes what the server now calls the same bytes. */
  async relabel(version: Version): Promise<void> {
    if (JSON.stringify(version) !== JSON.stringify(this.#record!.version))
      await this.#write({ ...this.#record!, version });
  }

  /** A name for an item that will be kept. No other tab makes the same. */
  newName(): string {
    return `${this.hash}.${toHex(digest.random(8))}.kept.jcache`;
  }

  /** Records what the latest version has taken over, and leaves the earlier one as it is. Says whether that was stored. */
  async stage(kept: Kept | undefined, isDownloaded: boolean): Promise<boolean> {
    const now = await this.#readOwn();
    if (now?.id !== this.#record!.id) return false;
    const isWaiting = isDownloaded && now.isUnsettled;
    return Boolean(await this.#write({ ...now, kept, ...(isWaiting && { isDownloaded }) }));
  }

  /** Makes the latest version the one to start offline, and frees what it does not use of the earlier ones. */
  async settle(kept = this.#record?.kept): Promise<boolean> {
    if (this.isSettled) return true;
    const { id, version } = this.#record!;
    // Another tab may have settled it meanwhile, or have gone on to a later version.
    const now = await this.#readOwn();
    if (now && (now.id !== id || !now.isUnsettled)) {
      this.#record = now.id === id ? now : { id, version, kept };
      return now.id === id;
    }
    if (!(await this.#write({ id, version, kept }))) return false;
    await this.#retireSeries().catch(this.onFailure);
    await this.sweep();
    return true;
  }

  /** Forgets the latest version, unless it has been opened or applied. */
  async discard(): Promise<void> {
    if (this.isSettled) return;
    const { previous } = this.#record!;
    if (previous) await this.#write(previous);
    else await this.ledger.remove([recordName(this.hash)]);
    this.#record = previous;
    await this.sweep();
  }

  /** Removes what neither a record nor an open archive uses. */
  async sweep(): Promise<void> {
    const inUse = [...this.cache.open.values()].flatMap(({ file, kept }) => [
      ...file.names,
      kept?.table ?? '',
    ]);
    await sweep(this.ledger, this.hash, this.#record, inUse).catch(this.onFailure);
  }

  /** The release before this one stays, for a tab that still has it and for a deploy that is taken back. */
  async #retireSeries(): Promise<void> {
    if (this.series === undefined) return;
    const open = new Set([...this.cache.open.values()].map(({ hash }) => hash));
    const earlier = [...(await readRecords(this.ledger))]
      .filter(([hash, record]) => hash !== this.hash && this.#isInSeries(record))
      .sort(([, a], [, b]) => Number(a.isUnsettled ?? 0) - Number(b.isUnsettled ?? 0));
    await this.ledger.remove(earlier.slice(1).flatMap(([hash]) => (open.has(hash) ? [] : recordName(hash))));
  }

  #isInSeries({ series }: UrlRecord): boolean {
    return series !== undefined && series === this.series;
  }

  async #readOwn(): Promise<UrlRecord | undefined> {
    const { ledger, hash } = this;
    if (!ledger.has(recordName(hash))) await ledger.refresh().catch(this.onFailure);
    const record = await readRecord(ledger, hash);
    if (record && isNewsTo(ledger, hash, record)) await ledger.refresh().catch(this.onFailure);
    return record;
  }

  /** Resolves to whether the store took it. If not, it holds for this visit alone. */
  #write(record: UrlRecord): Promise<boolean | void> {
    this.#record = { ...record, series: this.series };
    return writeRecord(this.ledger, this.hash, this.#record).catch(this.onFailure);
  }

  #inUse(stored: StoredVersion | undefined): Copy | undefined {
    const copy = stored && this.#copyOf(this.hash, stored);
    copy?.file.protect();
    if (copy?.kept) this.ledger.protect(copy.kept.table);
    return copy;
  }

  #copyOf(hash: string, { id, version, kept }: StoredVersion): Copy {
    const file = new CachedFile(this.ledger, `${hash}.${id}.`, this.onFailure);
    return { hash, id, version, kept, file, readKeptTable: async () => kept && this.ledger.read(kept.table) };
  }
}
