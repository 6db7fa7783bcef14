// Most of a game's files fit in one block. They need no seeking and no tables, so they are read without streams.
import { type Bytes, exact } from '../lib/bytes.js';
import type { Filter } from '../lib/plugins/filter.js';
import { type BlockContext, BlockFilter } from './block-filter.js';
import { BLOCK_SIZE } from './block-stream.js';
import { verified } from './checksums.js';
import { DeflateFilter } from './deflate-filter.js';
import { decodeBlock, decodeBlockAsync } from './framed-stream.js';
import type { BlobRecord } from './stored-blob.js';

const readsByBlocks = (filter: Filter): boolean =>
  filter.applyForRead === BlockFilter.prototype.applyForRead || filter.constructor === DeflateFilter;

/** Whether the blob is one block at every stage, and its filters do nothing but decode that. */
export function isSmallBlob(filters: readonly Filter[], { sizes }: BlobRecord): filters is BlockFilter[] {
  return sizes.every((size) => size <= BLOCK_SIZE) && filters.every(readsByBlocks);
}

const contextOf = ({ sizes, binding }: BlobRecord, stage: number): BlockContext => ({
  index: 0,
  last: true,
  length: sizes[stage],
  binding,
});

const unwrapped = (stored: Bytes, { checksum }: BlobRecord): Uint8Array =>
  checksum === undefined ? stored : verified(stored, 0, checksum);

/** What a whole read of `openBlob` gives. */
export function decodeSmallBlob(stored: Bytes, filters: readonly BlockFilter[], record: BlobRecord): Bytes {
  let bytes = unwrapped(stored, record);
  for (let stage = filters.length; stage-- > 0;)
    bytes = decodeBlock(filters[stage], bytes, contextOf(record, stage));
  return exact(bytes);
}

/** The same, through the filters' async forms. */
export async function decodeSmallBlobAsync(
  stored: Bytes,
  filters: readonly BlockFilter[],
  record: BlobRecord,
): Promise<Bytes> {
  let bytes = unwrapped(stored, record);
  for (let stage = filters.length; stage-- > 0;)
    bytes = await decodeBlockAsync(filters[stage], bytes, contextOf(record, stage));
  return exact(bytes);
}
