// The bytes of a .jpak, as reader and writer share them. docs/format.md is the specification.
import { runtime } from '#runtime';
import { BLOCK_SIZE, blockCount } from '../../filters/block/block-stream.js';
import { type Bytes, viewOf } from '../../lib/bytes/bytes.js';
import type { FilterSpec } from '../../lib/plugins/filter.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';

export { JPAK_SIGNATURE as SIGNATURE } from '../../lib/bytes/signatures.js';
export const VERSION = 1;

/** The header's `secret` field is a position in this list. */
export const SECRET_KINDS = [undefined, 'key', 'password'] as const;

/** The header's feature flags. A reader refuses any other. */
export const FEATURES = { signed: 1, deltas: 2, parts: 4, partial: 8 };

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
  /** Of the bytes between the index and the trailer. */
  extensionChecksum: 'u32',
  headerChecksum: 'u32',
  checksum: 'u32',
});

/** What stands before each section of the index. */
export const SECTION = new RecordLayout({ tag: 4, length: 'u32' });

/** How the section `head` begins. The place of the hashes follows. */
export const INDEX_HEAD = new RecordLayout({ entries: 'u32', contentId: 32 });

/** The place of a blob that is the archive's own. */
export const OWN_BLOB_FIELDS = { offset: 'u64', storedSize: 'u64', checksum: 'u32', binding: 8 } as const;
export const OWN_BLOB = new RecordLayout(OWN_BLOB_FIELDS);

/** How the section `rels` begins. */
export const RELEASE = new RecordLayout({ release: 'u64' });

/** What may follow there: the length of the id, and then the id in UTF-8. */
export const RELEASE_ID = new RecordLayout({ length: 'u16' });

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
  /** A file of more than one block is followed by a table of its blocks' hashes. Both go through the filters. */
  hashed?: boolean;
  /** In a patch: what goes through the filters is a delta that gives the file, and its table, from the one below. */
  delta?: boolean;
}

/** How many bytes of hashes follow a file of this size in a `hashed` chain. */
export function hashTableSize(size: number): number {
  return size > BLOCK_SIZE ? blockCount(size) * HASH_SIZE : 0;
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
