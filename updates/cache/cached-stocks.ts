// The archives in a cache, opened with no server behind them, and the files that they hold whole.
import { JpakIndex, type JpakEntry } from '../../formats/jpak/jpak-index.js';
import { blobsOf } from '../contents.js';
import type { CachedUrl, Copy } from './cached-url.js';
import { Downloader } from '../../io/http/downloader.js';
import type { HttpClient } from '../../io/http/http-client.js';
import { HttpStream } from '../../io/http/http-stream.js';
import { spanOf } from '../../lib/bytes/spans.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { useKeptFiles } from './cached-version.js';

/** Besides a URL's own earlier version, the archives that were used last are searched, up to this many. */
const MOST_OTHERS = 8;

export interface CachedStock {
  readonly index: JpakIndex;
  readonly copy: Copy;
  /** Whether it is the earlier version of the same URL. */
  readonly isOwn: boolean;
  readonly blobs: JpakEntry[][];
}

/** Whether all of a file's stored bytes are in the cache behind a stream. */
export function isHeld(index: JpakIndex, { downloader }: HttpStream, file: JpakEntry): boolean {
  try {
    return downloader.lacking(spanOf(index.rangeOf(file)), () => false).length === 0;
  } catch {
    return false;
  }
}

/** `undefined` for what is no .jpak, has lost its index, or needs another secret or key. */
export async function openCopy(
  copy: Copy,
  client: HttpClient,
  context: ArchiveContext,
): Promise<Omit<CachedStock, 'isOwn'> | undefined> {
  const stream = new HttpStream(new Downloader(client, undefined, copy.file), copy.version.size);
  const index = await JpakIndex.open(stream, {
    ...context,
    joinParts: (parts) => stream.withParts(parts),
  }).catch(() => context.signal?.throwIfAborted());
  if (!index) return undefined;
  await useKeptFiles(index, stream, copy);
  return { index, copy, blobs: blobsOf(index).filter(([file]) => isHeld(index, stream, file)) };
}

export async function openStocks(
  url: CachedUrl,
  client: HttpClient,
  context: ArchiveContext,
): Promise<CachedStock[]> {
  const unchecked = { ...context, publicKey: undefined };
  const previous = url.previous();
  const own = previous && (await openCopy(previous, client, unchecked));
  const stocks = own ? [{ ...own, isOwn: true }] : [];
  let tried = 0;
  for await (const copy of url.others()) {
    if (copy.version.isJpak === false) continue;
    const other = await openCopy(copy, client, unchecked);
    if (other) stocks.push({ ...other, isOwn: false });
    if (++tried === MOST_OTHERS) break;
  }
  return stocks;
}
