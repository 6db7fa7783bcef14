import { checksumTableSize } from '../../filters/blob/checksums.js';
import { openBlob } from '../../filters/blob/stored-blob.js';
import type { RecordOf } from '../../lib/bytes/record-layout.js';
import { corrupt } from '../../lib/errors.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { Container } from './container.js';
import type { OWN_BLOB_FIELDS } from './layout.js';

/** Where the archive keeps a blob of its own: the hashes, or the list of deltas. */
export type OwnBlob = RecordOf<typeof OWN_BLOB_FIELDS>;

/** Such a blob is encrypted like the index, or else checksummed. */
export function openOwnBlob(
  archive: VirtualStream,
  { trailer, keys, ownFilters }: Container,
  { offset, storedSize, checksum, binding }: OwnBlob,
  size: number,
): VirtualStream {
  if (offset + storedSize > trailer.indexOffset) throw corrupt('Its bytes lie outside the archive');
  if (keys ? storedSize < size : storedSize !== size + checksumTableSize(size))
    throw corrupt('A table of the archive has a wrong size');
  const record = keys
    ? { sizes: [size, storedSize], checksum: undefined, binding }
    : { sizes: [size], checksum, binding };
  return openBlob(new SliceStream(archive, offset, storedSize), ownFilters, record);
}
