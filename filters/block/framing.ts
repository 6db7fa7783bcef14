// How a BlockFilter's output is laid out: the encoded blocks, then, unless their lengths can be worked out, a table.
import { viewOf } from '../../lib/bytes/bytes.js';
import { BLOCK_SIZE, blockCount } from './block-stream.js';

/** Bytes for each block in the table: its encoded length, little-endian. */
export const TABLE_ROW = 4;

/**
 * How much longer every block became, if the sizes say that all grew alike. There is then no table. A single block
 * needs none either, whatever happened to it. A writer whose table would make the sizes lie puts a zero byte before it.
 */
export function evenGrowth(plainSize: number, encodedSize: number): number | undefined {
  const count = blockCount(plainSize);
  const growth = (encodedSize - plainSize) / count;
  return count === 1 || (growth >= 0 && Number.isInteger(growth)) ? growth : undefined;
}

/** What must follow blocks of these encoded lengths, if anything. */
export function tableFor(lengths: readonly number[], plainSize: number): Uint8Array | undefined {
  const encodedSize = lengths.reduce((total, length) => total + length, 0);
  const growth = evenGrowth(plainSize, encodedSize);
  if (growth !== undefined && lengths.slice(0, -1).every((length) => length === BLOCK_SIZE + growth))
    return undefined;

  const padding = evenGrowth(plainSize, encodedSize + lengths.length * TABLE_ROW) === undefined ? 0 : 1;
  const table = new Uint8Array(padding + lengths.length * TABLE_ROW);
  const view = viewOf(table);
  lengths.forEach((length, index) => view.setUint32(padding + index * TABLE_ROW, length, true));
  return table;
}
