// Frees the room of single files. An item that holds others too is replaced by the stretches that stay.
import { digest } from '#digest';
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import type { HttpStream } from '../../io/http/http-stream.js';
import { toHex } from '../../lib/bytes/bytes.js';
import { type Span, merged, overlapping, spanOf, without } from '../../lib/bytes/spans.js';
import type { Found } from '../../lib/found.js';
import type { OpenArchive } from '../../sources/storage/open-archive.js';
import { blobsOf } from '../blobs.js';
import type { CacheLedger, Item } from './cache-ledger.js';
import type { CacheState } from './cache-state.js';
import { type Segment, isIndex } from './cached-file.js';
import { type StoredVersion, readRecords, versionsOf, writeRecord } from './records.js';

/** Bytes that a file shares with one that stays, stay. */
function spansOf({ index }: OpenArchive, files: readonly Found[]): Span[] {
  if (!(index instanceof JpakIndex))
    return merged(files.flatMap((file) => index.rangeOf(file) ?? []).map(spanOf));
  const named = new Set(files.map(({ path }) => index.table.find(path)));
  const blobs = blobsOf(index).filter((twins) => twins.every(({ number }) => named.has(number)));
  const unmoved = index.withBlobs({ data: index.data });
  return merged(blobs.flatMap(([file]) => [index, unmoved].map((one) => spanOf(one.rangeOf(file)))));
}

/** A part of a segment is a segment of the same version. No name is ever used for other bytes. */
function nameOfPart(name: string, offset: number): string {
  const [hash, id, start] = name.split('.');
  const unique = toHex(digest.random(8));
  return start === 'kept'
    ? `${hash}.${unique}.kept.jcache`
    : `${hash}.${id}.${Number(start) + offset}.${unique}.data.jcache`;
}

/** Stores what stays of a segment. The result has all its stretches, with unused names for those that go. */
async function split(ledger: CacheLedger, segment: Segment, gone: readonly Span[]): Promise<Item[]> {
  const staying = without(segment, gone);
  const bytes = staying.length > 0 ? await ledger.read(segment.name) : undefined;
  await ledger.remove([segment.name]);
  const stretches = [...staying, ...without(segment, staying)].sort((a, b) => a.start - b.start);
  return Promise.all(
    stretches.map(async (span) => {
      const [offset, length] = [span.start - segment.start, span.end - span.start];
      const name = nameOfPart(segment.name, offset);
      if (bytes && staying.includes(span))
        await ledger.write(name, [bytes.subarray(offset, offset + length)]);
      return { name, length };
    }),
  );
}

/** Returns whether the version had taken over any of the items that were split. */
function relist({ kept }: StoredVersion, parts: ReadonlyMap<string, Item[]>): boolean {
  if (!kept?.items.some(({ name }) => parts.has(name))) return false;
  kept.items = kept.items.flatMap((item) => parts.get(item.name) ?? item);
  return true;
}

/** What a mount reads stays, and with it the few files that lie next to the index. */
export async function evictFiles(
  cache: CacheState,
  archive: OpenArchive,
  files: readonly Found[],
): Promise<void> {
  const { ledger, open } = cache;
  const { file } = open.get(archive)!;
  await file.saved();
  const spans = spansOf(archive, files);
  const parts = new Map<string, Item[]>();
  try {
    for (const segment of new Set(spans.flatMap((span) => file.under(span)))) {
      if (!isIndex(segment))
        parts.set(segment.name, await split(ledger, segment, overlapping(spans, segment)));
    }
  } finally {
    for (const copy of open.values()) {
      copy.file.replace(parts);
      relist(copy, parts);
    }
    (archive.host as HttpStream).downloader.pieces.clear((piece) => piece.users > 0);
    for (const [hash, record] of await readRecords(ledger)) {
      if (versionsOf(record).filter((version) => relist(version, parts)).length > 0)
        await writeRecord(ledger, hash, record);
    }
  }
}
