import type { Filter } from '../../lib/plugins/filter.js';
import type { OutputStream } from '../../lib/streams/virtual-stream.js';
import { Checksummer } from './checksummer.js';
import type { BlobRecord } from './stored-blob.js';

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
