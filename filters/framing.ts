// How a BlockFilter's output is laid out: the encoded blocks, then, unless their lengths can be worked out, a table.
import { blockCount } from './block-stream.js';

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
