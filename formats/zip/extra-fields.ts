// Some tools pad an entry's extra fields, or end them with data of their own. As in `unzip`, the fields before count.
import { asBuffer, yauzl } from '#yauzl';
import type { Entry } from 'yauzl';
import { u16At } from './records.js';

/** An id and a length, of two bytes each. */
const HEADER_SIZE = 4;

/** Where the fields from `start` on end, if only those count that fit before `end`. */
export function endOfFields(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at + HEADER_SIZE <= end) {
    const next = at + HEADER_SIZE + u16At(bytes, at + 2);
    if (next > end) break;
    at = next;
  }
  return at;
}

/** The fields of a header, up to the first that does not fit. */
export function extraFieldsOf(bytes: Uint8Array): Entry['extraFields'] {
  return yauzl.parseExtraFields(asBuffer(bytes.subarray(0, endOfFields(bytes, 0, bytes.length))));
}
