import { type Bytes, viewOf } from './bytes.js';
import { corrupt } from '../errors.js';

/** A little-endian unsigned integer, or that many raw bytes. */
type Field = 'u8' | 'u16' | 'u32' | 'u64' | number;

/** The values of a record's fields. */
export type RecordOf<Fields> = { [Name in keyof Fields]: Fields[Name] extends number ? Uint8Array : number };

const widthOf = (field: Field): number => (typeof field === 'number' ? field : Number(field.slice(1)) / 8);

/** A fixed binary record, described once for its reader and its writer. Fields follow one another without gaps. */
export class RecordLayout<Fields extends Record<string, Field>> {
  readonly size: number;

  constructor(private readonly fields: Fields) {
    this.size = Object.values(fields).reduce<number>((size, field) => size + widthOf(field), 0);
  }

  /** Raw fields are views on `bytes`. An integer past 2^53 loses its low bits, and stays too large to pass a check. */
  read(bytes: Uint8Array, start = 0): RecordOf<Fields> {
    if (start < 0 || start + this.size > bytes.length) throw corrupt('A record is cut short');
    const view = viewOf(bytes);
    const record: Record<string, number | Uint8Array> = {};
    let offset = start;
    for (const name in this.fields) {
      const field: Field = this.fields[name];
      if (typeof field === 'number') record[name] = bytes.subarray(offset, offset + field);
      else if (field === 'u8') record[name] = bytes[offset];
      else if (field === 'u16') record[name] = view.getUint16(offset, true);
      else if (field === 'u32') record[name] = view.getUint32(offset, true);
      else record[name] = view.getUint32(offset, true) + view.getUint32(offset + 4, true) * 2 ** 32;
      offset += widthOf(field);
    }
    return record as RecordOf<Fields>;
  }

  write(record: RecordOf<Fields>): Bytes {
    const bytes = new Uint8Array(this.size);
    let offset = 0;
    for (const name in this.fields) {
      const value: number | Uint8Array = record[name];
      const width = widthOf(this.fields[name]);
      if (typeof value !== 'number') bytes.set(value, offset);
      else for (let byte = 0; byte < width; byte++) bytes[offset + byte] = Math.floor(value / 256 ** byte);
      offset += width;
    }
    return bytes;
  }
}
