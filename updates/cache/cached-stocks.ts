// The archives in a cache, as stores for a new version.
import { JpakIndex, type JpakEntry } from '../../formats/jpak/jpak-index.js';
import type { HttpClient } from '../../io/http/http-client.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { ArchiveStore } from '../content-store.js';
import { type StoredContent, actualContents, blobsOf, recordedContents } from '../contents.js';
import type { CachedUrl, Copy } from './cached-url.js';
import { CachedVersion } from './cached-version.js';

/** Besides a URL's own earlier version, the archives that were used last are searched, up to this many. */
const MOST_OTHERS = 8;

/** An archive in the cache, opened with no server behind it. It has the files that the cache holds whole. */
export class CachedStock extends ArchiveStore {
  private constructor(
    readonly index: JpakIndex,
    readonly copy: Copy,
    readonly isEarlierVersion: boolean,
    private readonly blobs: JpakEntry[][],
    private readonly context: ArchiveContext,
  ) {
    super();
  }

  /** `undefined` for what is no .jpak, has lost its index, or needs another secret or key. */
  static async open(
    copy: Copy,
    client: HttpClient,
    context: ArchiveContext,
    isEarlierVersion = false,
  ): Promise<CachedStock | undefined> {
    const version = new CachedVersion(client, copy);
    const opened = await JpakIndex.open(version.stream, {
      ...context,
      joinParts: (parts) => version.stream.withParts(parts),
    }).catch(() => context.signal?.throwIfAborted());
    if (!opened) return undefined;
    const index = await version.withKeptFiles(opened, copy);
    const blobs = blobsOf(index).filter(([file]) => version.holds(index, file));
    return new CachedStock(index, copy, isEarlierVersion, blobs, context);
  }

  /** Its blobs that might serve these. */
  candidatesFor(sought: readonly JpakEntry[][], needsBases: boolean): JpakEntry[][] {
    const sizes = new Set(sought.map(([file]) => file.size));
    return sizes.size === 0 ? [] : this.blobs.filter(([file]) => needsBases || sizes.has(file.size));
  }

  /** A URL's own hashes are believed, if the cache has them. Another archive could claim any, so its files are hashed. */
  async lookFor(sought: readonly StoredContent[], needsBases: boolean): Promise<void> {
    const { index } = this;
    const blobs = this.candidatesFor(
      sought.map(({ files }) => files),
      needsBases,
    );
    const hashes =
      this.isEarlierVersion && (await (async () => index.openHashes().read())().catch(() => undefined));
    this.add(
      hashes ? recordedContents(index, blobs, hashes) : await actualContents(index, blobs, this.context),
    );
  }
}

/** The URL's own earlier version comes first. */
export async function openStocks(
  url: CachedUrl,
  client: HttpClient,
  context: ArchiveContext,
): Promise<CachedStock[]> {
  const unchecked = { ...context, publicKey: undefined };
  const previous = url.previous();
  const stocks = [previous && (await CachedStock.open(previous, client, unchecked, true))];
  for await (const copy of url.others()) {
    if (copy.version.isJpak !== false) stocks.push(await CachedStock.open(copy, client, unchecked));
    if (stocks.length > MOST_OTHERS) break;
  }
  return stocks.filter((stock) => stock !== undefined);
}
