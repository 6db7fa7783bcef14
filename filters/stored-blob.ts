// A stored blob is one file's bytes after a chain of filters. Archives and filtered files both hold these.
import type { Filter } from '../lib/plugins/filter.js';
import type { OutputStream, VirtualStream } from '../lib/streams/virtual-stream.js';
import { ChecksumStream, Checksummer, checksumTableSize } from './checksums.js';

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

/** The file's own bytes, given the blob's. `filters` are in the order of writing. */
export function openBlob(
  stored: VirtualStream,
  filters: readonly Filter[],
  record: BlobRecord,
): VirtualStream {
  const { sizes, checksum, binding } = record;
  let stream = checksum === undefined ? stored : new ChecksumStream(stored, sizes[filters.length], checksum);
  for (let stage = filters.length - 1; stage >= 0; stage--) {
    stream = filters[stage].applyForRead(stream, { size: sizes[stage], binding });
  }
  return stream;
}

/** What a container decides about a blob before it is written. */
export interface BlobSettings {
  binding: Uint8Array;
  checksummed: boolean;
}

/** Where a blob's bytes go. Ending the blob does not end the container. */
export type BlobSink = (chunk: Uint8Array) => Promise<void>;

/** An output for a file's own bytes. `record` is complete once it is closed. */
export function createBlob(
  sink: BlobSink,
  filters: readonly Filter[],
  { binding, checksummed }: BlobSettings,
): { output: OutputStream; record: BlobRecord } {
  const record: BlobRecord = {
    sizes: new Array<number>(filters.length + 1).fill(0),
    checksum: undefined,
    binding,
  };
  const checksummer = checksummed ? new Checksummer() : undefined;
  const counting = (stage: number, next: OutputStream): OutputStream => ({
    write(chunk) {
      record.sizes[stage] += chunk.byteLength;
      return next.write(chunk);
    },
    close: () => next.close(),
    abort: (reason) => next.abort(reason),
  });

  let output = counting(filters.length, {
    write(chunk) {
      checksummer?.add(chunk);
      return sink(chunk);
    },
    async close() {
      const { checksum, table } = checksummer?.finish() ?? {};
      record.checksum = checksum;
      if (table) await sink(table);
    },
    async abort() {},
  });
  for (let stage = filters.length - 1; stage >= 0; stage--) {
    output = counting(stage, filters[stage].applyForWrite(output, { binding }));
  }
  return { output, record };
}
