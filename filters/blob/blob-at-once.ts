import { concat, copy } from '../../lib/bytes/bytes.js';
import { VfsError, quote } from '../../lib/errors.js';
import type { Filter } from '../../lib/plugins/filter.js';
import type { BlockFilter } from '../block/block-filter.js';
import { BLOCK_SIZE, blockCount } from '../block/block-stream.js';
import { capabilitiesOf } from '../block/capabilities.js';
import { storable } from '../block/framed-output.js';
import { tableFor } from '../block/framing.js';
import { Checksummer } from './checksummer.js';
import type { BlobRecord } from './stored-blob.js';

function encodeBlocks(plain: Uint8Array, filter: Filter, binding: Uint8Array): Uint8Array {
  if (!capabilitiesOf(filter).readsByBlocks) {
    const message = `The filter ${quote(filter.id)} is no plain BlockFilter, so it cannot write without waiting.`;
    throw new VfsError('ERR_VFS_UNSUPPORTED', message);
  }
  const count = blockCount(plain.length);
  const blocks = Array.from({ length: count }, (_, index) => {
    const block = copy(plain.subarray(index * BLOCK_SIZE, (index + 1) * BLOCK_SIZE));
    const context = { index, last: index === count - 1, length: block.length, binding };
    return storable((filter as BlockFilter).encode(block, context), filter as BlockFilter);
  });
  const table = tableFor(
    blocks.map((block) => block.length),
    plain.length,
  );
  return concat(table ? [...blocks, table] : blocks);
}

/** What `createBlob` writes with checksums, made synchronously. */
export function encodeBlobAtOnce(
  plain: Uint8Array,
  filters: readonly Filter[],
  binding: Uint8Array,
): { record: BlobRecord; chunks: Uint8Array[] } {
  const sizes = [plain.length];
  let bytes = plain;
  for (const filter of filters) sizes.push((bytes = encodeBlocks(bytes, filter, binding)).length);
  const checksummer = new Checksummer();
  checksummer.add(bytes);
  const { checksum, table } = checksummer.finish();
  return { record: { sizes, checksum, binding }, chunks: table ? [bytes, table] : [bytes] };
}
