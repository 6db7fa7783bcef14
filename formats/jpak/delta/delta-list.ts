// What `deltaFrom` stores: for a file and an older content, a delta between them. Mounting never reads it.
import { type BlobRecord, openBlob, storedLength } from '../../../filters/blob/stored-blob.js';
import { toHex } from '../../../lib/bytes/bytes.js';
import { corrupt } from '../../../lib/errors.js';
import { enforceExpansion, enforceLimit } from '../../../lib/limits.js';
import { SliceStream } from '../../../lib/streams/slice-stream.js';
import type { ByteRange, ReadOptions, VirtualStream } from '../../../lib/streams/virtual-stream.js';
import { Column } from '../column.js';
import type { JpakIndex } from '../jpak-index.js';
import { FIRST_CHAIN, OWN_BLOB } from '../layout.js';
import { openOwnBlob } from '../own-blob.js';
import { Placements } from '../placements.js';
import { splitSections } from '../sections.js';
import { BASE_HASH_SIZE, DELTA_LIST } from './delta-layout.js';

/** One delta of the list. */
export interface ListedDelta {
  /** The number of the entry whose bytes it gives. */
  entry: number;
  /** How the SHA-256 of its base begins, in hexadecimal. */
  base: string;
  range: ByteRange;
  open(): VirtualStream;
}

export async function readDeltaList(index: JpakIndex, options: ReadOptions): Promise<ListedDelta[]> {
  const section = index.sections.get('dlst')?.[0];
  if (!section) return [];
  const { limits, table } = index;
  const { count, size } = DELTA_LIST.read(section);
  enforceLimit(limits, 'entries', count);
  enforceLimit(limits, 'indexSize', size);
  if (count === 0 || count * BASE_HASH_SIZE > size) throw corrupt('The list of deltas has a wrong length');
  const list = openOwnBlob(index.archive, index.container, OWN_BLOB.read(section, DELTA_LIST.size), size);
  const sections = splitSections(await list.read(0, size, options));
  const [entries, bases] = ['entr', 'from'].map((tag) => new Column(sections.get(tag)?.[0], count));
  const placements = new Placements(count, sections, index.blobs.start, index.blobs.end);

  return Array.from({ length: count }, (_, row) => {
    const entry = entries.get(row);
    if (entry >= table.count || table.kinds.get(entry) < FIRST_CHAIN) throw corrupt('A delta is for no file');
    const file = index.entry('', entry);
    const { filters, checksummed } = index.chainOf(file);
    const record: BlobRecord = placements.record(row, { filters, checksummed });
    const length = storedLength(record);
    const offset = placements.offset(row, length);
    return {
      entry,
      base: toHex(bases.bytes(row, BASE_HASH_SIZE)),
      range: { offset, length },
      open: () =>
        openBlob(new SliceStream(index.data, offset, length), index.filtersOf(file), record, (asked) =>
          enforceExpansion(limits, asked, length),
        ),
    };
  });
}
