import type { Bytes } from '../lib/bytes/bytes.js';
import type { Found } from '../lib/found.js';
import type {
  ArchiveFacts,
  ArchiveTable,
  EntryDetails,
  HeldContents,
} from '../lib/plugins/archive-format.js';
import type { Part } from '../lib/plugins/publishing.js';
import type { ByteRange, ReadOptions, VirtualStream } from '../lib/streams/virtual-stream.js';

/** What reading a signed archive, one in parts, or a patch of deltas takes beyond its index. */
export interface ReleaseReader<F extends Found = Found> {
  /** The source that shows the archive gives `baseOf`, since it knows the layers below. */
  serve(baseOf: NonNullable<ReleaseReader['baseOf']>): void;
  /** The file in the layers below that a delta at this path starts from. */
  baseOf: ((path: string) => { size: number; open(): VirtualStream } | undefined) | undefined;
  isDelta(file: F): boolean;
  /** A delta itself, which can be checked without its base. */
  openStored(file: F): VirtualStream;
  /** The error that a reader should get in place of this one. */
  explain(file: F, error: unknown): unknown;
}

/** An archive's names and bytes, as a `StorageSource` uses them. A table is turned into one. */
export interface ArchiveIndex<F extends Found = Found> extends ArchiveFacts {
  /** Whether a given public key has signed it, and every read is checked against that. */
  readonly isVerified?: boolean;
  readonly parts?: readonly Part[] | undefined;
  readonly held?: HeldContents | undefined;
  readonly released?: ReleaseReader<F> | undefined;
  lookUp(path: string): F | undefined;
  listFolder(folder: F): Iterable<F>;
  spellingsOf(folder: F, name: string): readonly F[];
  open(file: F): VirtualStream;
  /** A whole file by a shorter way than `open`, for those files that have one. */
  readSmall?(file: F, options?: ReadOptions): Promise<Bytes> | undefined;
  readSmallSync?(file: F): Bytes | undefined;
  /** The bytes of the archive that reading the file may touch. */
  rangeOf(file: F): ByteRange | undefined;
  /** `checksum` only where the format has one of the contents. */
  describe(file: F): Omit<EntryDetails, 'hash'> & { checksum?: number | string };
  /** Present where the archive records SHA-256 hashes. */
  hashOf?(file: F, options?: ReadOptions): Promise<string>;
  /** What the archive holds but does not show, and why. */
  readonly leftOut: readonly string[];
  /** Faults that reading every file would not show, `leftOut` among them. */
  findProblems(signal?: AbortSignal): Promise<readonly string[]>;
}

/** The table of a format whose own index is used in place. */
export interface IndexedTable extends ArchiveTable {
  index: ArchiveIndex;
}
