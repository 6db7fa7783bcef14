import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';

/** The first four bytes of each kind of record. */
export const SIGNATURE = {
  local: 0x04034b50,
  descriptor: 0x08074b50,
  central: 0x02014b50,
  end64: 0x06064b50,
  locator: 0x07064b50,
  end: 0x06054b50,
} as const;

/** Bits of an entry's flags. */
export const FLAG = { encrypted: 1, descriptor: 8, strongEncryption: 0x40, utf8: 0x800 } as const;

/** The compression methods that are read, and the one that stands for WinZip AES. */
export const METHOD = { stored: 0, deflate: 8, deflate64: 9, aes: 99 } as const;

/** Ids of extra fields. */
export const EXTRA = { zip64: 1, unicodePath: 0x7075, aes: 0x9901 } as const;

/** In a field of that width, these say that the real value is in a ZIP64 record. */
export const FULL = { u16: 0xffff, u32: 0xffffffff } as const;

/** The version that an archive with ZIP64 records asks for. */
export const ZIP64_VERSION = 45;

const ENTRY_FIELDS = {
  versionNeeded: 'u16',
  flags: 'u16',
  method: 'u16',
  time: 'u16',
  date: 'u16',
  crc: 'u32',
  storedSize: 'u32',
  size: 'u32',
  nameLength: 'u16',
  extraLength: 'u16',
} as const;

/** Before each entry's data. The name and the extra fields follow. */
export const LOCAL_HEADER = new RecordLayout({ signature: 'u32', ...ENTRY_FIELDS });

/** One entry of the directory. The name, the extra fields and a comment follow. */
export const CENTRAL_HEADER = new RecordLayout({
  signature: 'u32',
  versionMadeBy: 'u16',
  ...ENTRY_FIELDS,
  commentLength: 'u16',
  disk: 'u16',
  internalAttributes: 'u16',
  externalAttributes: 'u32',
  offset: 'u32',
});

/** After the directory of a ZIP64 archive. */
export const END_64 = new RecordLayout({
  signature: 'u32',
  restLength: 'u64',
  versionMadeBy: 'u16',
  versionNeeded: 'u16',
  disk: 'u32',
  directoryDisk: 'u32',
  countOnDisk: 'u64',
  count: 'u64',
  size: 'u64',
  offset: 'u64',
});

/** Just before `END`, it says where `END_64` is. */
export const LOCATOR = new RecordLayout({ signature: 'u32', disk: 'u32', offset: 'u64', disks: 'u32' });

/** The last record. A comment follows. */
export const END = new RecordLayout({
  signature: 'u32',
  disk: 'u16',
  directoryDisk: 'u16',
  countOnDisk: 'u16',
  count: 'u16',
  size: 'u32',
  offset: 'u32',
  commentLength: 'u16',
});

/** The two bytes at `at` as a number. Bytes outside the array count as zero. */
export function u16At(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8);
}

/** The four bytes at `at` as a number. Bytes outside the array count as zero. */
export function signatureAt(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

/** What follows a directory of `count` entries and `size` bytes at `offset`, with ZIP64 records if it needs them. */
export function endRecords(count: number, size: number, offset: number): Bytes {
  const disks = { disk: 0, directoryDisk: 0 };
  const end = END.write({
    signature: SIGNATURE.end,
    ...disks,
    countOnDisk: Math.min(count, FULL.u16),
    count: Math.min(count, FULL.u16),
    size: Math.min(size, FULL.u32),
    offset: Math.min(offset, FULL.u32),
    commentLength: 0,
  });
  if (count < FULL.u16 && size < FULL.u32 && offset < FULL.u32) return end;
  const end64 = END_64.write({
    signature: SIGNATURE.end64,
    restLength: END_64.size - 12,
    versionMadeBy: ZIP64_VERSION,
    versionNeeded: ZIP64_VERSION,
    ...disks,
    countOnDisk: count,
    count,
    size,
    offset,
  });
  const locator = LOCATOR.write({ signature: SIGNATURE.locator, disk: 0, offset: offset + size, disks: 1 });
  return concat([end64, locator, end]);
}
