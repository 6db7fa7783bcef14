// A stored blob is one file's bytes after a chain of filters. Archives and filtered files both hold these.
import type { Filter } from '../../lib/plugins/filter.js';
import { type ReadGuard, guarded } from '../../lib/streams/guarded-stream.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { ChecksumStream, checksumTableSize } from './checksums.js';

/** What a container records about a blob. */
export interface BlobRecord {
  /** How many bytes went into each filter, and last, how many came out of the chain. */
  sizes: number[];
  /** Absent where the last filter authenticates all its output, so that the container adds nothing. */
  checksum: number | undefined;
  binding: Uint8Array;
}

/** How many bytes the blob takes in its container. */
export function storedLength({ sizes, checksum }: BlobRecord): number {
  const size = sizes[sizes.length - 1];
  return checksum === undefined ? size : size + checksumTableSize(size);
}

/**
 * The file's own bytes, given the blob's. `filters` are in the order of writing. `guard` bounds what one filter
 * takes from the next at a time, which a false record could make any size.
 */
export function openBlob(
  stored: VirtualStream,
  filters: readonly Filter[],
  record: BlobRecord,
  guard?: ReadGuard,
): VirtualStream {
  const { sizes, checksum, binding } = record;
  let stream = checksum === undefined ? stored : new ChecksumStream(stored, sizes[filters.length], checksum);
  for (let stage = filters.length - 1; stage >= 0; stage--) {
    stream = filters[stage].applyForRead(stream, { size: sizes[stage], binding });
    if (guard && stage > 0) stream = guarded(stream, guard);
  }
  return stream;
}
