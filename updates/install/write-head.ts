// The header and the ending of an installed copy. It has the published index, but for where things lie.
import { Column } from '../../formats/jpak/column.js';
import type { Lock } from '../../formats/jpak/container.js';
import { withFeatures } from '../../formats/jpak/create-lock.js';
import { encodeColumn } from '../../formats/jpak/encode-column.js';
import { type PlacedRow, encodePlacements } from '../../formats/jpak/encode-placements.js';
import { writeEnding, writeOwnBlob } from '../../formats/jpak/ending-writer.js';
import type { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { FEATURES, FOLDER, INDEX_HEAD } from '../../formats/jpak/layout.js';
import { encodeParts } from '../../formats/jpak/parts/part-list.js';
import { type Sections, splitSections } from '../../formats/jpak/sections.js';
import type { Sink } from '../../formats/jpak/sink.js';
import { concat } from '../../lib/bytes/bytes.js';
import type { Part } from '../../lib/plugins/publishing.js';
import type { StoredContent } from '../contents.js';
import type { Placed } from '../reuse.js';
import { type Form, encodeForm } from './form.js';

/** A release, and how much of it a copy is to have. */
export interface Target {
  readonly index: JpakIndex;
  /** The identity of the published build. */
  readonly origin: Uint8Array;
  readonly hashes: Uint8Array;
  readonly form: Form;
  readonly omitted: ReadonlySet<number>;
  /** The blobs of the other entries. */
  readonly wanted: readonly StoredContent[];
}

export function lockOf({ index, omitted }: Target): Lock {
  const { container, chains } = index;
  const kept = container.features & (FEATURES.signed | FEATURES.parts);
  const deltas = chains.some(({ delta }) => delta) ? FEATURES.deltas : 0;
  return withFeatures(container, kept | deltas | (omitted.size > 0 ? FEATURES.partial : 0));
}

/** All that the signature covers stays byte for byte. */
function relaid(
  { index, form, omitted }: Target,
  places: ReadonlyMap<StoredContent, Placed>,
  hashesPlace: Uint8Array,
): Sections {
  const { sections, chains, table } = index;
  const starts = new Column(sections.get('strt')?.[0], table.count);
  const rows = Array.from({ length: table.count }, (_, row): PlacedRow => ({
    start: table.kinds.get(row) === FOLDER ? starts.get(row) : 0,
    size: 0,
  }));
  for (const [{ files }, placed] of places)
    for (const { number } of files) rows[number] = { ...placed, size: 0 };

  const result = new Map([...sections, ...encodePlacements(rows, chains)]);
  result.set('size', [sections.get('size')![0], ...result.get('size')!.slice(1)]);
  result.set('head', [concat([sections.get('head')![0].subarray(0, INDEX_HEAD.size), hashesPlace])]);
  result.set('inst', [encodeForm(form)]);
  for (const tag of ['dlst', 'left', 'omit']) result.delete(tag);
  if (omitted.size > 0)
    result.set('omit', [encodeColumn([...rows.keys()], (row) => Number(omitted.has(row)))]);
  return result;
}

/** Writes all that follows the header and, in an archive that is one file, the blobs. */
export async function writeHeadEnding(
  sink: Sink,
  target: Target,
  places: ReadonlyMap<StoredContent, Placed>,
  parts: readonly Part[] | undefined,
): Promise<void> {
  const { index, hashes, origin } = target;
  const lock = lockOf(target);
  const extension = new Map([['from', [origin]]]);
  const signature = splitSections(index.container.extension).get('sign');
  if (signature) extension.set('sign', signature);
  if (parts) extension.set('part', [encodeParts(parts)]);
  const hashesPlace = await writeOwnBlob(sink, lock, hashes);
  await writeEnding(sink, lock, { index: relaid(target, places, hashesPlace), extension }, index.limits);
}
