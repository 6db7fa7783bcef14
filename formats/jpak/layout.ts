// The bytes of a .jpak, as reader and writer share them. docs/format.md is the specification.
import { runtime } from '#runtime';
import { type Bytes, viewOf } from '../../lib/bytes/bytes.js';
import type { FilterSpec } from '../../lib/plugins/filter.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';

export { JPAK_SIGNATURE as SIGNATURE } from '../../lib/bytes/signatures.js';
export const VERSION = 1;

/** The header's `secret` field is a position in this list. */
export const SECRET_KINDS = [undefined, 'key', 'password'] as const;

/** Names for the feature bits that are set aside. This reader knows none of them, so any bit is refused. */
export const RESERVED_FEATURES = ['required publisher signatures', 'binary deltas', 'split volumes'];

export const HEADER = new RecordLayout({
  signature: 8,
  version: 'u16',
  secret: 'u16',
  features: 'u32',
  rounds: 'u32',
  salt: 16,
  keyCheck: 16,
  checksum: 'u32',
});

export const TRAILER = new RecordLayout({
  indexOffset: 'u64',
  indexStoredSize: 'u64',
  indexDeflatedSize: 'u64',
  indexSize: 'u64',
  indexBinding: 8,
  indexChecksum: 'u32',
  /** Of the bytes between the index and the trailer, which are set aside for signatures. */
  extensionChecksum: 'u32',
  headerChecksum: 'u32',
  checksum: 'u32',
});

/** What stands before each section of the index. */
export const SECTION = new RecordLayout({ tag: 4, length: 'u32' });

/** The section `head`. */
export const INDEX_HEAD = new RecordLayout({
  entries: 'u32',
  contentId: 32,
  hashesOffset: 'u64',
  hashesStoredSize: 'u64',
  hashesChecksum: 'u32',
  hashesBinding: 8,
});

/** The column `kind`. A file's is `FIRST_CHAIN` plus the number of its chain. */
export const FOLDER = 0;
export const DELETED = 1;
export const FIRST_CHAIN = 2;

/** Bounds of the format. */
export const MOST_SECTIONS = 4096;
export const LONGEST_CHAIN = 64;

export const HASH_SIZE = 32;
export const BINDING_SIZE = 8;
export const NO_BINDING = new Uint8Array(BINDING_SIZE);

/** The purposes for which an archive derives keys of its own. */
export const CHECK_KEY = 'check';
export const INDEX_KEY = 'index';

/** One element of the section `chns`. */
export interface Chain {
  filters: readonly FilterSpec[];
  /** False where the last filter authenticates all its output. */
  checksummed: boolean;
}

/** The checksum that a header or trailer should end with. */
export function ownChecksum(record: Uint8Array): number {
  return runtime.crc32(record.subarray(0, -4));
}

/** Fills in a header's or trailer's last field. */
export function withOwnChecksum(record: Bytes): Bytes {
  viewOf(record).setUint32(record.length - 4, ownChecksum(record), true);
  return record;
}
