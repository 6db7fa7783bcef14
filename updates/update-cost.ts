// What an update costs a player, worked out from the two archives alone.
import { DELTA_LIST } from '../formats/jpak/delta/delta-layout.js';
import { JpakIndex } from '../formats/jpak/jpak-index.js';
import { INDEX_HEAD, OWN_BLOB, TRAILER } from '../formats/jpak/layout.js';
import { HEAD_SIZE } from '../io/http/remote-file.js';
import { placeParts } from '../io/parts.js';
import { PART_SIGNATURE } from '../lib/bytes/signatures.js';
import { type Span, merged, overlapping, spanOf, totalOf } from '../lib/bytes/spans.js';
import { VfsError } from '../lib/errors.js';
import type { ReadOptions } from '../lib/streams/virtual-stream.js';
import type { StorageSource } from '../sources/storage/storage-source.js';
import { ArchiveStore } from './content-store.js';
import { type StoredContent, recordedContents } from './contents.js';
import { blobsOf } from './blobs.js';
import { planUpdate, rangesOf } from './plan.js';

/** The bytes that `pull` fetches, its index included. */
export interface UpdateCost {
  withRanges: number;
  /** From a host that sends only whole files. */
  withoutRanges: number;
}

function indexOf({ archive: { index } }: StorageSource): JpakIndex {
  if (index instanceof JpakIndex) return index;
  throw new VfsError('ERR_VFS_UNSUPPORTED', 'Only a .jpak can be updated.');
}

const contentsOf = async (index: JpakIndex, options: ReadOptions): Promise<StoredContent[]> =>
  recordedContents(index, blobsOf(index), await index.openHashes().read(0, undefined, options));

/** What is read of an archive's own file: its two ends, the hashes, and the list of deltas if that is needed. */
function tablesOf({ archive: { size }, container, sections }: JpakIndex, needsDeltas: boolean): Span[] {
  const deltas = needsDeltas ? sections.get('dlst')?.[0] : undefined;
  const tables = [OWN_BLOB.read(sections.get('head')![0], INDEX_HEAD.size)];
  if (deltas) tables.push(OWN_BLOB.read(deltas, DELTA_LIST.size));
  return [
    { start: 0, end: Math.min(size, HEAD_SIZE) },
    { start: Math.max(0, Math.min(container.trailer.indexOffset, size - HEAD_SIZE)), end: size },
    ...tables.map(({ offset, storedSize }) => spanOf({ offset, length: storedSize })),
  ];
}

/** What a player who has installed all of `older` fetches for `newer`, to within a hundred bytes. */
export async function costOfUpdate(
  older: StorageSource,
  newer: StorageSource,
  options: ReadOptions = {},
): Promise<UpdateCost> {
  const index = indexOf(newer);
  const store = new ArchiveStore(await contentsOf(indexOf(older), options));
  const plan = await planUpdate(index, await contentsOf(index, options), [store], options);
  const spans = merged(rangesOf(plan).map(spanOf));
  const parts = placeParts(index.parts ?? [], index.archive.size);
  const touched = [...new Set(spans.flatMap((span) => overlapping(parts, span)))];
  const needsDeltas = plan.wanted.some(({ hash }) => !store.has(hash));
  return {
    // The trailer is asked for once more, to tell which build this is.
    withRanges: totalOf(merged([...spans, ...tablesOf(index, needsDeltas)])) + TRAILER.size,
    withoutRanges: index.archive.size + totalOf(touched) + touched.length * PART_SIGNATURE.length,
  };
}
