// The archives in a cache, as stores for a new version.
import { JpakIndex, type JpakEntry } from '../../formats/jpak/jpak-index.js';
import type { HttpClient } from '../../io/http/http-client.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { ArchiveStore } from '../content-store.js';
import { type StoredContent, actualContents, recordedContents } from '../contents.js';
import { blobsOf } from '../blobs.js';
import type { Reuse } from '../reuse.js';
import type { Copy } from './cached-url.js';
import { CachedVersion } from './cached-version.js';
import type { Visit } from './open-cached.js';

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

  /** For the copy of the very version that `index` is of: those of its blobs that have been taken over already. */
  takenOver(index: JpakIndex, blobs: readonly JpakEntry[][]): Reuse[] {
    return blobs
      .map((files) => files.filter(({ number }) => this.index.isMoved(number)))
      .filter((files) => files.length > 0)
      .map((files) => {
        const wanted = { index, files, hash: '', root: undefined };
        return { wanted, from: { ...wanted, index: this.index } };
      });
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

/** What a new version can take over from. */
export interface Stocks {
  /** The version itself, if an update has been at work on it. */
  readonly own: CachedStock | undefined;
  /** The version that a running game has open. */
  readonly open: CachedStock | undefined;
  /** The URL's version that last opened. */
  readonly previous: CachedStock | undefined;
  /** The last two, and then other archives. */
  readonly all: readonly CachedStock[];
}

export async function openStocks(
  { url, copy }: Visit,
  client: HttpClient,
  context: ArchiveContext,
  running?: Copy,
): Promise<Stocks> {
  const unchecked = { ...context, publicKey: undefined };
  const opened = new Map<string, CachedStock | undefined>();
  const stockOf = async (
    one: Copy | undefined,
    isEarlierVersion = true,
  ): Promise<CachedStock | undefined> => {
    if (!one || one.version.isJpak === false) return undefined;
    if (!opened.has(one.id))
      opened.set(one.id, await CachedStock.open(url.afresh(one), client, unchecked, isEarlierVersion));
    return opened.get(one.id);
  };
  const own = copy.kept || url.isDownloaded ? await stockOf(copy) : undefined;
  const open = await stockOf(running);
  const previous = await stockOf(url.previous());
  for (const other of (await url.others()).slice(0, MOST_OTHERS)) await stockOf(other.copy, other.isInSeries);
  const all = [...opened.values()].filter((stock) => stock !== undefined).filter((stock) => stock !== own);
  return { own, open, previous, all };
}
