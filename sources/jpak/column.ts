// A column holds one unsigned number for each entry, in as few bytes as the largest needs. It is stored as planes:
// every entry's lowest byte, then every entry's next. Planes of high bytes hardly vary, and deflate to almost nothing.
import type { Bytes } from '../../lib/bytes.js';
import { corrupt } from '../../lib/errors.js';

/** Reads a column where it lies. An absent column is all zeros. */
export class Column {
  constructor(
    private readonly planes: Uint8Array = new Uint8Array(),
    private readonly count: number,
  ) {
    if (planes.length % count !== 0 || planes.length > count * 8)
      throw corrupt('A column of the index has a wrong length');
  }

  get(entry: number): number {
    const { planes, count } = this;
    let value = 0;
    for (let at = planes.length - count + entry; at >= 0; at -= count) value = value * 256 + planes[at];
    return value;
  }

  /** An entry's bytes, lowest first, for values that are not numbers. */
  bytes(entry: number, width: number): Uint8Array {
    const bytes = new Uint8Array(width);
    for (let plane = 0, at = entry; at < this.planes.length; at += this.count)
      bytes[plane++] = this.planes[at];
    return bytes;
  }
}

/** Encodes one number for each row. */
export function encodeColumn<Row>(rows: readonly Row[], valueOf: (row: Row) => number): Bytes {
  const values = Float64Array.from(rows, valueOf);
  const largest = values.reduce((most, value) => Math.max(most, value), 0);
  let width = 0;
  while (largest >= 256 ** width) width++;
  const planes = new Uint8Array(width * rows.length);
  values.forEach((value, row) => {
    for (let at = row, rest = value; rest > 0; at += rows.length, rest = Math.floor(rest / 256))
      planes[at] = rest % 256;
  });
  return planes;
}

/** Encodes `width` bytes for each row, or nothing if all are zero. */
export function encodeByteColumn<Row>(
  rows: readonly Row[],
  width: number,
  bytesOf: (row: Row) => Uint8Array | undefined,
): Bytes {
  const planes = new Uint8Array(width * rows.length);
  rows.forEach((row, index) =>
    bytesOf(row)?.forEach((byte, plane) => (planes[plane * rows.length + index] = byte)),
  );
  return planes.some((byte) => byte !== 0) ? planes : new Uint8Array();
}
