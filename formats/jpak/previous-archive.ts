// What the writer of a .jpak is given in order to keep blobs of the archive that it replaces.
import type { Bytes } from '../../lib/bytes/bytes.js';
import type { PackItem } from '../../lib/plugins/archive-format.js';
import type { Part } from '../../lib/plugins/publishing.js';
import type { ReadOptions, VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { EncodedFile } from './active-chain.js';
import type { Lock } from './container.js';
import type { WrittenBlob } from './index-writer.js';
import type { Chain } from './layout.js';
import type { PartSink } from './parts/part-sink.js';

/** Until `renumber`, offsets count through all of these parts, and on through the new ones. */
export interface PreviousParts {
  /** Where the new parts begin. */
  readonly end: number;
  /** The section `left`, for a list of parts that begins with those from `renumber`. */
  readonly leftovers: Bytes;
  /** Moves the blobs out of the parts that must go. */
  compact(
    written: ReadonlyMap<PackItem, WrittenBlob>,
    chains: readonly Chain[],
    sink: PartSink,
    options: ReadOptions,
  ): Promise<void>;
  /** Leaves out the parts that no blob lies in, and gives the blobs their final offsets. Returns the other parts. */
  renumber(blobs: Iterable<WrittenBlob>): Part[];
}

/** A blob that is too large to hold in memory. */
export interface LargeBlob extends Pick<WrittenBlob, 'record' | 'root'> {
  stored: VirtualStream;
}

/** Each call names a blob by its chain and the hash of its content. */
export interface PreviousArchive {
  /** Encrypted blobs open only under the same salt and secret. */
  readonly lock: Lock;
  /** Present where both it and the new archive are in parts. */
  readonly keptParts: PreviousParts | undefined;
  has(chainKey: string, hash: string): boolean;
  /** The blob, if it can stay in the part where it lies. */
  inKeptPart(chainKey: string, hash: string): Pick<WrittenBlob, 'offset' | 'record' | 'root'> | undefined;
  /** These two give the blob, if it passes its checks. */
  takeSmall(chainKey: string, hash: string): EncodedFile | undefined;
  takeLarge(chainKey: string, hash: string, options: ReadOptions): Promise<LargeBlob | undefined>;
}

/** What a job for a .jpak has beyond the contract of formats. */
export interface Updating {
  buildsOn?: PreviousArchive | undefined;
}
