// What a cache knows of one URL: which version it holds, and during an update the one before.
import { digest } from '#digest';
import { type Bytes, decodeText, encodeText, toHex } from '../../lib/bytes/bytes.js';
import type { CacheLedger, Item } from './cache-ledger.js';
import { CachedFile } from './cached-file.js';
import type { Version } from '../../io/http/version.js';

const RECORD_ENDING = '.version.jcache';

/** Files that were taken over from earlier versions. `table` names the item that says where in the `items` they lie. */
export interface Kept {
  table: string;
  items: Item[];
}

interface StoredVersion {
  /** It is in the names of the version's segments. */
  id: string;
  version: Version;
  kept?: Kept;
}

/** The contents of `<hash>.version.jcache`. */
interface Stored extends StoredVersion {
  /** Until the version has been opened, and has taken over what it can use. */
  isUnsettled?: true;
  /** Until then, the one that last opened. */
  previous?: StoredVersion;
}

/** One version of a file, with its bytes. */
export interface Copy extends Omit<StoredVersion, 'id'> {
  readonly file: CachedFile;
  readKeptTable(): Promise<Bytes | undefined>;
}

const namesKeptBy = ({ kept, previous }: Stored): string[] => [
  ...(kept ? [kept.table, ...kept.items.map(({ name }) => name)] : []),
  ...(previous ? namesKeptBy(previous) : []),
];

async function readRecord(ledger: CacheLedger, name: string): Promise<Stored | undefined> {
  const bytes = await ledger.read(name);
  return bytes && (JSON.parse(decodeText(bytes)) as Stored);
}

/** Whether a record names what a ledger has not seen, as when another tab has updated since it was made. */
const isNewsTo = (ledger: CacheLedger, hash: string, { id, kept }: StoredVersion): boolean =>
  kept ? !ledger.has(kept.table) : ledger.list(`${hash}.${id}.`).length === 0;

export class CachedUrl {
  private constructor(
    readonly ledger: CacheLedger,
    private readonly hash: string,
    private stored: Stored | undefined,
    readonly onFailure: (error: unknown) => void,
  ) {}

  /** `hash` stands for the URL. `onFailure` is told of a store that fails. */
  static async read(
    ledger: CacheLedger,
    hash: string,
    onFailure: (error: unknown) => void,
  ): Promise<CachedUrl> {
    ledger.protect(hash + RECORD_ENDING);
    const url = new CachedUrl(ledger, hash, undefined, onFailure);
    url.stored = await url.#readOwn();
    return url;
  }

  get isSettled(): boolean {
    return !this.stored?.isUnsettled;
  }

  /** The version that the server was last seen to have. */
  latest(): Copy | undefined {
    return this.#inUse(this.stored);
  }

  /** During an update, the version that last opened. */
  previous(): Copy | undefined {
    return this.#inUse(this.stored?.previous);
  }

  /** What the cache holds of other URLs, the latest used first. */
  async *others(): AsyncGenerator<Copy> {
    for (const name of this.#otherRecords().reverse()) {
      const stored = await readRecord(this.ledger, name);
      if (stored) yield this.#copyOf(name.slice(0, -RECORD_ENDING.length), stored.previous ?? stored);
    }
  }

  /** Starts on a new version. The one that last opened stays whole until `settle`. */
  async begin(version: Version): Promise<Copy> {
    // Another tab may have gone on while the server was asked.
    const stored = await this.#readOwn();
    const previous = stored?.isUnsettled ? stored.previous : stored;
    const mayInherit = previous !== undefined || this.#otherRecords().length > 0;
    await this.#write({
      id: toHex(digest.random(8)),
      version,
      ...(mayInherit && { isUnsettled: true, previous }),
    });
    await this.#sweep();
    return this.latest()!;
  }

  /** Notes what the server now calls the same bytes. */
  async relabel(version: Version): Promise<void> {
    if (JSON.stringify(version) !== JSON.stringify(this.stored!.version))
      await this.#write({ ...this.stored!, version });
  }

  /** A name for an item that will be kept. No other tab makes the same. */
  newName(): string {
    return `${this.hash}.${toHex(digest.random(8))}.kept.jcache`;
  }

  /** Makes the latest version the one to start offline, and frees what it does not use of the earlier ones. */
  async settle(kept?: Kept): Promise<void> {
    if (this.isSettled) return;
    const { id, version } = this.stored!;
    // Another tab may have settled it meanwhile, or have gone on to a later version.
    const now = await this.#readOwn();
    if (now && now.id !== id) return void (this.stored = { id, version, kept });
    if (now && !now.isUnsettled) return void (this.stored = now);
    if (await this.#write({ id, version, kept })) await this.#sweep();
  }

  async #readOwn(): Promise<Stored | undefined> {
    const { ledger, hash } = this;
    const stored = await readRecord(ledger, hash + RECORD_ENDING);
    if (stored && isNewsTo(ledger, hash, stored)) await ledger.refresh().catch(this.onFailure);
    return stored;
  }

  /** Resolves to whether the store took it. If not, it holds for this visit alone. */
  #write(stored: Stored): Promise<boolean | void> {
    this.stored = stored;
    return this.ledger
      .write(this.hash + RECORD_ENDING, [encodeText(JSON.stringify(stored))], true)
      .catch(this.onFailure);
  }

  /** Removes this URL's items that no version uses. */
  async #sweep(): Promise<void> {
    const { ledger, hash, stored } = this;
    const prefixes = [stored, stored!.previous].flatMap((one) => (one ? `${hash}.${one.id}.` : []));
    const unused = ledger
      .list(hash)
      .map(({ name }) => name)
      .filter((name) => name !== hash + RECORD_ENDING && !prefixes.some((prefix) => name.startsWith(prefix)));
    if (unused.length === 0) return;
    const others = await Promise.all(this.#otherRecords().map((name) => readRecord(ledger, name)));
    const kept = new Set([stored, ...others].flatMap((one) => (one ? namesKeptBy(one) : [])));
    await ledger.remove(unused.filter((name) => !kept.has(name))).catch(this.onFailure);
  }

  #otherRecords(): string[] {
    return this.ledger
      .list('')
      .flatMap(({ name }) => (name.endsWith(RECORD_ENDING) && !name.startsWith(this.hash) ? name : []));
  }

  #inUse(stored: StoredVersion | undefined): Copy | undefined {
    const copy = stored && this.#copyOf(this.hash, stored);
    copy?.file.protect();
    if (copy?.kept) this.ledger.protect(copy.kept.table);
    return copy;
  }

  #copyOf(hash: string, { id, version, kept }: StoredVersion): Copy {
    const file = new CachedFile(this.ledger, `${hash}.${id}.`, this.onFailure);
    return { version, kept, file, readKeptTable: async () => kept && this.ledger.read(kept.table) };
  }
}
