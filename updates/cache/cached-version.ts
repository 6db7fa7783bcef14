import { Column } from '../../formats/jpak/column.js';
import { type JpakEntry, JpakIndex } from '../../formats/jpak/jpak-index.js';
import { FIRST_CHAIN } from '../../formats/jpak/layout.js';
import { Placements } from '../../formats/jpak/placements.js';
import { splitSections } from '../../formats/jpak/sections.js';
import { Downloader } from '../../io/http/downloader.js';
import type { HttpClient } from '../../io/http/http-client.js';
import { HttpStream, type StreamOptions } from '../../io/http/http-stream.js';
import type { RemoteFile } from '../../io/http/remote-file.js';
import { type Span, merged, spanOf } from '../../lib/bytes/spans.js';
import type { OpenArchive } from '../../sources/storage/open-archive.js';
import type { Opening } from '../../sources/storage/url-cache.js';
import type { CachedFile } from './cached-file.js';
import type { Copy } from './cached-url.js';
import { StoredBlobs } from './stored-blobs.js';

/** Without its hashes, the next release has the cache hash every file. They are fetched once they add so little. */
const HELD_PER_BYTE_OF_HASHES = 32;
const QUICKLY_HASHED = 4 * 2 ** 20;

/** Where the files lie that have not moved. One that is out of place fails when it is read. */
function unmovedSpans(index: JpakIndex): Span[] {
  const spans: Span[] = [];
  for (let number = 1; number < index.table.count; number++) {
    const file = index.entry('', number);
    try {
      if (file.kind >= FIRST_CHAIN && !index.isMoved(number)) spans.push(spanOf(index.rangeOf(file)));
    } catch {
      continue;
    }
  }
  return merged(spans);
}

/** The bytes of one version of an archive: from the cache, and else from the server if there is one. */
export class CachedVersion {
  readonly stream: HttpStream;
  readonly #file: CachedFile;
  /** What may be fetched unasked. */
  #wanted: (() => Span[]) | undefined;

  constructor(client: HttpClient, { file, version }: Copy, remote?: RemoteFile, options?: StreamOptions) {
    this.#file = file;
    const all = { ...options, cached: file, wanted: () => this.#wanted?.() };
    this.stream = remote
      ? HttpStream.open(client, remote, all)
      : new HttpStream(new Downloader(client, undefined, all), version.size);
  }

  /** Opens the archive. From then on, what is stored of a .jpak is checked. */
  async probe(probe: Opening['probe']): Promise<OpenArchive> {
    const archive = await probe(this.stream);
    const { index } = archive;
    if (!(index instanceof JpakIndex)) return archive;
    const blobs = new StoredBlobs(index, this.#file);
    const { hashesRange } = index;
    let enough = Math.max(QUICKLY_HASHED, HELD_PER_BYTE_OF_HASHES * hashesRange.length);
    this.#file.afterStoring(async (spans) => {
      await blobs.check(spans);
      if (this.#file.size < enough) return;
      enough = Infinity;
      this.stream.prefetch([hashesRange], {}).catch(() => {});
    });
    return archive;
  }

  /** Whether all of a file's stored bytes are in the cache. */
  holds(index: JpakIndex, file: JpakEntry): boolean {
    try {
      return this.stream.holds(index.rangeOf(file));
    } catch {
      return false;
    }
  }

  /** While `work` runs, only what is asked for is fetched. */
  async withoutReadAhead<T>(work: () => Promise<T>): Promise<T> {
    this.#wanted = () => [];
    return work().finally(() => (this.#wanted = undefined));
  }

  /**
   * The index with the files that were taken over from earlier versions. They are read as if they lay after the
   * archive's own end. Their table has the columns of `Placements`, and `klen`: one more than a file's stored length.
   */
  async withKeptFiles(index: JpakIndex, copy: Copy): Promise<JpakIndex> {
    const table = await copy.readKeptTable();
    if (!table) return index;
    const { downloader } = this.stream;
    const { items } = copy.kept!;
    const { count } = index.table;
    const origin = index.data.size;
    const end = items.reduce((sum, { length }) => sum + length, origin);
    const sections = splitSections(table);
    const [starts, lengths] = ['strt', 'klen'].map((tag) => new Column(sections.get(tag)?.[0], count));
    copy.file.append(origin, items);
    // A file whose bytes have been evicted since is in its own place again, on the server.
    const has = (entry: number): boolean => {
      const [offset, length] = [origin + starts.get(entry), lengths.get(entry) - 1];
      return (
        length >= 0 &&
        downloader.lacking(spanOf({ offset, length }), (piece) => piece.isPreloaded).length === 0
      );
    };
    const placements = new Placements(count, sections, origin, end);
    const whole = index.withBlobs({ data: this.stream.upTo(end), moved: { has, placements } });
    let unmoved: Span[] | undefined;
    this.#wanted = () => (unmoved ??= unmovedSpans(whole));
    return whole;
  }
}
