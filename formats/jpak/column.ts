// A column holds one unsigned number for each entry, in as few bytes as the largest needs. It is stored as planes:
// every entry's lowest byte, then every entry's next. Planes of high bytes hardly vary, and deflate to almost nothing.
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

  get isAbsent(): boolean {
    return this.planes.length === 0;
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
