import type { BlobRecord } from '../../filters/blob/stored-blob.js';
import { encodeByteColumn, encodeColumn } from './encode-column.js';
import { BINDING_SIZE, type Chain } from './layout.js';

/** One row of `Placements`. */
export interface PlacedRow {
  start: number;
  /** For a file its own size, which is not always what went into its chain. */
  size: number;
  record?: BlobRecord | undefined;
}

/** The sections that `Placements` reads, but for the sizes of a patch's deltas. */
export function encodePlacements(
  rows: readonly PlacedRow[],
  chains: readonly Chain[],
): [string, Uint8Array[]][] {
  const sizes = [encodeColumn(rows, (row) => row.size)];
  for (let stage = 1; chains.some(({ filters }) => filters.length >= stage); stage++) {
    sizes.push(encodeColumn(rows, (row) => row.record?.sizes[stage] ?? 0));
  }
  return [
    ['strt', [encodeColumn(rows, (row) => row.start)]],
    ['size', sizes],
    ['csum', [encodeColumn(rows, (row) => row.record?.checksum ?? 0)]],
    ['bind', [encodeByteColumn(rows, BINDING_SIZE, (row) => row.record?.binding)]],
  ];
}
