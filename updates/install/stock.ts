import type { ReadOptions } from '../../lib/streams/virtual-stream.js';
import { ArchiveStore, type ContentStore } from '../content-store.js';
import { type HashingOptions, type StoredContent, actualContents, isDelta } from '../contents.js';

/** Reads blobs of one archive, and gives those that do not hold what is recorded of them. */
export async function damagedAmong<Content extends StoredContent>(
  contents: readonly Content[],
  options: HashingOptions,
): Promise<Content[]> {
  if (contents.length === 0) return [];
  const blobs = contents.map(({ files }) => files);
  const actual = new Map(
    (await actualContents(contents[0].index, blobs, options)).map((one) => [one.files, one]),
  );
  return contents.filter((content) => {
    const found = actual.get(content.files);
    return !found || !(isDelta(content) || (found.hash === content.hash && found.root === content.root));
  });
}

/** The blobs of one archive on the player's disk. Each is believed to be what is recorded, until it has been checked. */
export class Stock {
  #contents: readonly StoredContent[];
  #store: ArchiveStore | undefined;
  readonly #checked = new Set<StoredContent>();

  constructor(
    contents: readonly StoredContent[],
    private readonly onDamage?: (content: StoredContent) => void,
  ) {
    this.#contents = contents;
  }

  /** All but those that have failed a check. */
  get contents(): readonly StoredContent[] {
    return this.#contents;
  }

  async check(contents: readonly StoredContent[], options: HashingOptions): Promise<void> {
    const unchecked = contents.filter((content) => !this.#checked.has(content));
    const damaged = new Set(await damagedAmong(unchecked, options));
    for (const content of unchecked) this.#checked.add(content);
    for (const content of damaged) this.onDamage?.(content);
    if (damaged.size === 0) return;
    this.#contents = this.#contents.filter((content) => !damaged.has(content));
    this.#store = undefined;
  }

  /** With `checking`, the store reads what is sought in it before it says that it has it. */
  asStore(checking?: ReadOptions): ContentStore {
    const store = (): ArchiveStore => (this.#store ??= new ArchiveStore(this.#contents));
    return {
      has: (hash, chainKey) => store().has(hash, chainKey),
      open: (hash, chainKey) => store().open(hash, chainKey),
      lookFor: async (sought) => {
        if (!checking) return;
        const hashes = new Set(sought.map(({ hash }) => hash));
        await this.check(
          this.#contents.filter(({ hash }) => hashes.has(hash)),
          checking,
        );
      },
    };
  }
}
