// Most of a game's files fit in one block. They need no seeking and no tables, so they are read without streams.
import { type Bytes, exact } from '../../lib/bytes/bytes.js';
import type { Filter } from '../../lib/plugins/filter.js';
import { expectLength } from '../../lib/streams/virtual-stream.js';
import type { BlockContext, BlockFilter } from '../block/block-filter.js';
import { BLOCK_SIZE } from '../block/block-stream.js';
import { verified } from './checksums.js';
import { capabilitiesOf } from '../block/capabilities.js';
import { decodeBlock, decodeBlockAsync } from '../block/framed-stream.js';
import type { BlobRecord } from './stored-blob.js';

/** Whether the blob is one block at every stage, and its filters do nothing but decode that. */
export function isSmallBlob(filters: readonly Filter[], { sizes }: BlobRecord): filters is BlockFilter[] {
  for (let stage = 0; stage < filters.length; stage++) {
    if (sizes[stage] > BLOCK_SIZE || !capabilitiesOf(filters[stage]).readsByBlocks) return false;
  }
  return sizes[filters.length] <= BLOCK_SIZE;
}

/** `undefined` where the filter stored the block as it was, as deflate does most images and sounds. */
function contextOf(filter: Filter, { sizes, binding }: BlobRecord, stage: number): BlockContext | undefined {
  if (sizes[stage] === sizes[stage + 1] && capabilitiesOf(filter).storesPlainBlocks) return undefined;
  return { index: 0, last: true, length: sizes[stage], binding };
}

function unwrapped(stored: Bytes, { sizes, checksum }: BlobRecord): Bytes {
  expectLength(stored, sizes[sizes.length - 1]);
  return checksum === undefined ? stored : verified(stored, 0, checksum);
}

/** What a whole read of `openBlob` gives. */
export function decodeSmallBlob(stored: Bytes, filters: readonly BlockFilter[], record: BlobRecord): Bytes {
  let bytes = unwrapped(stored, record);
  for (let stage = filters.length; stage-- > 0;) {
    const context = contextOf(filters[stage], record, stage);
    if (context) bytes = exact(decodeBlock(filters[stage], bytes, context));
  }
  return bytes;
}

/** The same, through the filters' async forms. */
export async function decodeSmallBlobAsync(
  reading: Promise<Bytes>,
  filters: readonly BlockFilter[],
  record: BlobRecord,
): Promise<Bytes> {
  let bytes = unwrapped(await reading, record);
  for (let stage = filters.length; stage-- > 0;) {
    const context = contextOf(filters[stage], record, stage);
    if (context) bytes = exact(await decodeBlockAsync(filters[stage], bytes, context));
  }
  return bytes;
}
