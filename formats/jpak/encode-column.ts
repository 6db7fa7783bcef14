import type { Bytes } from '../../lib/bytes/bytes.js';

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
