import { BASE_HASH_SIZE } from '../formats/jpak/delta/delta-layout.js';
import { type StoredContent, chainKeyOf, isDelta } from './contents.js';

/** Contents that are at hand, by their SHA-256: in a cache, an installed copy or a previous build. */
export interface ContentStore {
  /** `hash` may be cut short, as that of a delta's base is. With `chainKey`, only what that chain stored counts. */
  has(hash: string, chainKey?: string): boolean;
  /** The blob of a content that it has. */
  open(hash: string, chainKey?: string): StoredContent;
  /** For a store that must read files to know them. With `needsBases`, a file of any size may be of use. */
  lookFor?(sought: readonly StoredContent[], needsBases: boolean): Promise<void>;
  /** Whether it is an earlier version of what is sought, and so the place for the bases of deltas. */
  readonly isEarlierVersion?: boolean;
}

const keyOf = (hash: string): string => hash.slice(0, 2 * BASE_HASH_SIZE);

/** The blobs of a .jpak, as a store. Of equal contents, the first is used. */
export class ArchiveStore implements ContentStore {
  readonly #contents = new Map<string, StoredContent[]>();

  constructor(contents: readonly StoredContent[] = []) {
    this.add(contents);
  }

  has(hash: string, chainKey?: string): boolean {
    return this.#find(hash, chainKey) !== undefined;
  }

  open(hash: string, chainKey?: string): StoredContent {
    return this.#find(hash, chainKey)!;
  }

  /** A patch's delta is no content, since it needs its base. */
  protected add(contents: readonly StoredContent[]): void {
    for (const content of contents) {
      if (isDelta(content)) continue;
      const alike = this.#contents.get(keyOf(content.hash));
      if (!alike) this.#contents.set(keyOf(content.hash), [content]);
      else if (!this.has(content.hash, chainKeyOf(content))) alike.push(content);
    }
  }

  #find(hash: string, chainKey: string | undefined): StoredContent | undefined {
    return this.#contents
      .get(keyOf(hash))
      ?.find((one) => one.hash.startsWith(hash) && (chainKey === undefined || chainKeyOf(one) === chainKey));
  }
}
