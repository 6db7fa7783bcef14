import { concat, copy } from '../../lib/bytes/bytes.js';
import type { Filter } from '../../lib/plugins/filter.js';
import { withOutput } from '../../lib/streams/virtual-stream.js';
import type { BlockFilter } from '../block/block-filter.js';
import { BLOCK_SIZE, blockCount } from '../block/block-stream.js';
import { Checksummer } from './checksummer.js';
import { type BlobSettings, createBlob } from './create-blob.js';
import { storable } from '../block/framed-output.js';
import { tableFor } from '../block/framing.js';
import type { BlobRecord } from './stored-blob.js';

/** A blob's record, and its stored bytes in pieces. */
export interface EncodedBlob {
  record: BlobRecord;
  chunks: Uint8Array[];
}

function encodeBlock(
  plain: Uint8Array,
  index: number,
  filter: BlockFilter,
  binding: Uint8Array,
): Promise<Uint8Array> | Uint8Array {
  const block = plain.subarray(index * BLOCK_SIZE, (index + 1) * BLOCK_SIZE);
  const context = { index, last: index === blockCount(plain.length) - 1, length: block.length, binding };
  return filter.encodeAsync?.(block, context) ?? filter.encode(block, context);
}

async function encodeBlocks(
  plain: Uint8Array,
  filter: BlockFilter,
  binding: Uint8Array,
): Promise<Uint8Array[]> {
  const encode = async (_: unknown, index: number): Promise<Uint8Array> =>
    storable(await encodeBlock(plain, index, filter, binding), filter);
  const blocks = await Promise.all(Array.from({ length: blockCount(plain.length) }, encode));
  const table = tableFor(
    blocks.map((block) => block.length),
    plain.length,
  );
  return table ? [...blocks, table] : blocks;
}

/** What `createBlob` writes for a whole file. */
export async function encodeBlob(
  bytes: Uint8Array,
  filters: readonly Filter[],
  settings: BlobSettings,
): Promise<EncodedBlob> {
  const chunks: Uint8Array[] = [];
  const { output, record } = createBlob(async (chunk) => void chunks.push(copy(chunk)), filters, settings);
  await withOutput(output, () => output.write(bytes));
  return { record, chunks };
}

/**
 * The same without copies: the filters get the blocks where they lie, and the chunks may be parts of `bytes`. Only for
 * filters that declare `leavesInputAlone`. Another may change or transfer a block's whole buffer.
 */
export async function encodeBlobInPlace(
  bytes: Uint8Array,
  filters: readonly BlockFilter[],
  settings: BlobSettings,
): Promise<EncodedBlob> {
  const record: BlobRecord = { sizes: [bytes.length], checksum: undefined, binding: settings.binding };
  let chunks = [bytes];
  for (const filter of filters) {
    const plain = chunks.length === 1 ? chunks[0] : concat(chunks);
    chunks =
      plain.length > BLOCK_SIZE
        ? await encodeBlocks(plain, filter, settings.binding)
        : [storable(await encodeBlock(plain, 0, filter, settings.binding), filter)];
    record.sizes.push(chunks.reduce((size, chunk) => size + chunk.length, 0));
  }
  if (!settings.checksummed) return { record, chunks };
  const checksummer = new Checksummer();
  chunks.forEach((chunk) => checksummer.add(chunk));
  const { checksum, table } = checksummer.finish();
  record.checksum = checksum;
  if (table) chunks.push(table);
  return { record, chunks };
}
