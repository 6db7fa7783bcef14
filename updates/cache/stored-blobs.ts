// A blob that a host has sent wrong must not count as held: the player would learn of it only when offline.
import { hasChecksums } from '../../filters/blob/checksummer.js';
import { openBlob } from '../../filters/blob/stored-blob.js';
import type { JpakEntry, JpakIndex } from '../../formats/jpak/jpak-index.js';
import { FIRST_CHAIN } from '../../formats/jpak/layout.js';
import { type Span, overlapping, spanOf } from '../../lib/bytes/spans.js';
import { VfsError, codeOf, quote } from '../../lib/errors.js';
import { drain } from '../../lib/streams/drain.js';
import { CHUNK_SIZE, type VirtualStream, lengthOfRead } from '../../lib/streams/virtual-stream.js';
import type { CachedFile } from './cached-file.js';

interface Blob extends Span {
  /** The entry of a file that has it. */
  readonly number: number;
}

/** In order. One whose place is damaged fails when it is read. */
function blobsIn(index: JpakIndex): Blob[] {
  const blobs: Blob[] = [];
  for (let number = 1; number < index.table.count; number++) {
    const file = index.entry('', number);
    try {
      const { offset, length } = file.kind >= FIRST_CHAIN ? index.rangeOf(file) : { offset: 0, length: 0 };
      if (length > 0) blobs.push({ start: offset, end: offset + length, number });
    } catch {
      continue;
    }
  }
  return blobs.sort((a, b) => a.start - b.start).filter((blob, at) => !(blob.start < blobs[at - 1]?.end));
}

/** The blobs of an archive, as a cache has them. */
export class StoredBlobs {
  #blobs: Blob[] | undefined;

  constructor(
    private readonly index: JpakIndex,
    private readonly file: CachedFile,
  ) {}

  /** Checks the blobs that these spans have completed, and drops those that fail. */
  async check(spans: readonly Span[]): Promise<void> {
    const { index, file } = this;
    const touched = spans.filter(({ start, end }) => end > index.blobs.start && start < index.blobs.end);
    if (touched.length > 0) this.#blobs ??= blobsIn(index);
    for (const { number, ...span } of new Set(touched.flatMap((span) => overlapping(this.#blobs!, span)))) {
      if (!file.holds(span) || (await this.#isSound(index.entry('', number), span))) continue;
      const name = quote(index.table.name(number));
      file.drop(span, new VfsError('ERR_VFS_CORRUPT', `The server has sent damaged bytes for ${name}.`));
    }
  }

  /** What cannot be told, as for lack of a filter's plugin, is left to the reader. */
  async #isSound(entry: JpakEntry, span: Span): Promise<boolean> {
    const { sizes, ...record } = this.index.recordOf(entry);
    const stream = this.#open(span);
    try {
      if (record.checksum !== undefined && stream.size <= CHUNK_SIZE)
        return hasChecksums(await stream.read(), sizes.at(-1)!, record.checksum);
      // Without a checksum, the last filter vouches for the bytes.
      const filters = record.checksum === undefined ? this.index.filtersOf(entry).slice(-1) : [];
      await drain(
        openBlob(stream, filters, { ...record, sizes: sizes.slice(-1 - filters.length) }),
        {},
        () => {},
      );
      return true;
    } catch (error) {
      return codeOf(error) !== 'ERR_VFS_CORRUPT';
    }
  }

  #open({ start, end }: Span): VirtualStream {
    const size = end - start;
    return {
      size,
      read: async (offset = 0, length) => {
        const span = spanOf({ offset: start + offset, length: lengthOfRead(size, offset, length) });
        return (await this.file.readAll(span)) ?? Promise.reject(new Error('It has been evicted.'));
      },
      async close() {},
    };
  }
}
