import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';
import { CENTRAL_HEADER, EXTRA, FLAG, FULL, LOCAL_HEADER, SIGNATURE, ZIP64_VERSION } from './records.js';

/** An entry as the writer knows it. */
export interface WrittenEntry {
  name: Uint8Array;
  isFolder: boolean;
  method: number;
  size: number;
  /** Whether `crc` and `storedSize` are known only after the data, and follow it in a descriptor. */
  isStreamed: boolean;
  crc: number;
  storedSize: number;
  offset: number;
}

const PLAIN_VERSION = 20;
/** Unix, so that `unzip` takes the names as they are and the modes below count. */
const MADE_BY = (3 << 8) | ZIP64_VERSION;
const ATTRIBUTES = { file: 0o100644 * 2 ** 16, folder: 0o40755 * 2 ** 16 + 0x10 };
/** 1 January 1980, the earliest that ZIP has: a real time would make each build differ. */
const DATE = (1 << 5) | 1;

const EXTRA_HEADER = new RecordLayout({ id: 'u16', length: 'u16' });
const WIDE = new RecordLayout({ value: 'u64' });
const DESCRIPTOR = new RecordLayout({ signature: 'u32', crc: 'u32', storedSize: 'u32', size: 'u32' });
const DESCRIPTOR_64 = new RecordLayout({ signature: 'u32', crc: 'u32', storedSize: 'u64', size: 'u64' });

/** It is settled before the data is written, so it allows for the little that deflate can add. */
const hasWideSizes = ({ size }: WrittenEntry): boolean => size * 1.001 >= FULL.u32;

/** What the local and the central header have in common. `wideOffset` is the offset, if it needs ZIP64. */
function describe(
  entry: WrittenEntry,
  { crc, size, storedSize }: Pick<WrittenEntry, 'crc' | 'size' | 'storedSize'>,
  wideOffset: number[],
): { fields: Omit<Parameters<typeof LOCAL_HEADER.write>[0], 'signature'>; rest: Uint8Array[] } {
  const isWide = hasWideSizes(entry) || wideOffset.length > 0;
  const values = isWide ? [size, storedSize, ...wideOffset].map((value) => WIDE.write({ value })) : [];
  const extra = isWide
    ? [EXTRA_HEADER.write({ id: EXTRA.zip64, length: values.length * WIDE.size }), ...values]
    : [];
  const fields = {
    versionNeeded: isWide || entry.offset >= FULL.u32 ? ZIP64_VERSION : PLAIN_VERSION,
    flags: FLAG.utf8 | (entry.isStreamed ? FLAG.descriptor : 0),
    method: entry.method,
    time: 0,
    date: DATE,
    crc,
    storedSize: isWide ? FULL.u32 : storedSize,
    size: isWide ? FULL.u32 : size,
    nameLength: entry.name.length,
    extraLength: extra.reduce((length, part) => length + part.length, 0),
  };
  return { fields, rest: [entry.name, ...extra] };
}

/** What goes before the entry's data. */
export function localRecord(entry: WrittenEntry): Bytes {
  const { fields, rest } = describe(entry, entry.isStreamed ? { crc: 0, size: 0, storedSize: 0 } : entry, []);
  return concat([LOCAL_HEADER.write({ signature: SIGNATURE.local, ...fields }), ...rest]);
}

/** What goes after the data of a streamed entry. */
export function descriptorRecord(entry: WrittenEntry): Bytes {
  return (hasWideSizes(entry) ? DESCRIPTOR_64 : DESCRIPTOR).write({
    signature: SIGNATURE.descriptor,
    ...entry,
  });
}

/** The entry's part of the directory. */
export function centralRecord(entry: WrittenEntry): Bytes {
  const { fields, rest } = describe(entry, entry, entry.offset >= FULL.u32 ? [entry.offset] : []);
  const header = CENTRAL_HEADER.write({
    signature: SIGNATURE.central,
    versionMadeBy: MADE_BY,
    ...fields,
    commentLength: 0,
    disk: 0,
    internalAttributes: 0,
    externalAttributes: entry.isFolder ? ATTRIBUTES.folder : ATTRIBUTES.file,
    offset: Math.min(entry.offset, FULL.u32),
  });
  return concat([header, ...rest]);
}
