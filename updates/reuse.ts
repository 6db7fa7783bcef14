// Making a blob of one archive from what another holds: by copying it, by encoding it anew, or by a delta.
import { digest } from '#digest';
import { AES_ID } from '../filters/aes/aes-type.js';
import { createBlob } from '../filters/blob/create-blob.js';
import { type BlobRecord, openBlob } from '../filters/blob/stored-blob.js';
import { deflateType } from '../filters/deflate/deflate-filter.js';
import { equalBytes } from '../lib/bytes/bytes.js';
import { codeOf, corrupt } from '../lib/errors.js';
import type { Filter } from '../lib/plugins/filter.js';
import { drain } from '../lib/streams/drain.js';
import { SliceStream } from '../lib/streams/slice-stream.js';
import { type ReadOptions, type VirtualStream, withOutput } from '../lib/streams/virtual-stream.js';
import { ActiveChain } from '../formats/jpak/active-chain.js';
import type { ListedDelta } from '../formats/jpak/delta/delta-list.js';
import { DeltaStream } from '../formats/jpak/delta/delta-stream.js';
import type { JpakIndex } from '../formats/jpak/jpak-index.js';
import { BINDING_SIZE, HEADER } from '../formats/jpak/layout.js';
import type { Sink } from '../formats/jpak/sink.js';
import { type StoredContent, chainKeyOf, rangeOf } from './contents.js';

/** How a blob that is `wanted` can be had without fetching it. */
export interface Reuse {
  readonly wanted: StoredContent;
  /** The same content, or with `delta` its base. */
  readonly from: StoredContent;
  readonly delta?: ListedDelta;
}

/** Where a blob has been written. */
export interface Placed {
  start: number;
  record: BlobRecord;
}

/** The same secret gives the same keys only with the same salt, which an update keeps and a fresh build does not. */
function haveSameKeys(one: JpakIndex, other: JpakIndex): boolean {
  const [a, b] = [one, other].map(({ container }) => HEADER.read(container.header));
  return a.secret === b.secret && equalBytes(a.salt, b.salt) && equalBytes(a.keyCheck, b.keyCheck);
}

/** Whether the stored bytes serve as they are, or under another key. */
export const isEncodedAlike = ({ wanted, from, delta }: Reuse): boolean =>
  !delta && chainKeyOf(wanted) === chainKeyOf(from) && wanted.root === from.root;

/** Whether the stored bytes serve as they are. */
export const isCopy = (reuse: Reuse): boolean =>
  isEncodedAlike(reuse) && haveSameKeys(reuse.wanted.index, reuse.from.index);

/** Whether they would, but for their last filter's key. A plugin's filter before that may have a key of its own. */
function differsInKeyAlone(reuse: Reuse): boolean {
  const { filters, checksummed } = reuse.from.index.chainOf(reuse.from.files[0]);
  const isBuiltIn = filters.every(
    ({ type }, stage) => type === (stage < filters.length - 1 ? deflateType.id : AES_ID),
  );
  return isBuiltIn && !checksummed && filters.length > 0 && isEncodedAlike(reuse);
}

/** Whether an error says that a source or a delta is not what it should be, so that the file must be fetched. */
export const isFailedReuse = (error: unknown): boolean =>
  ['ERR_VFS_CORRUPT', 'ERR_VFS_LIMIT', 'ERR_VFS_CHANGED'].includes(codeOf(error) ?? '');

/** The wanted file's own bytes, unchecked. */
export function openReused({ wanted, from, delta }: Reuse): VirtualStream {
  const base = from.index.open(from.files[0]);
  return delta ? new DeltaStream(delta.open(), base, wanted.files[0].size) : base;
}

function storedBytesOf(content: StoredContent): VirtualStream {
  const { offset, length } = rangeOf(content);
  return new SliceStream(content.index.data, offset, length);
}

/** Decrypts a blob and encrypts it under the wanted archive's key, without compressing it again. */
async function rekeyBlob({ wanted, from }: Reuse, sink: Sink, options: ReadOptions): Promise<Placed> {
  const [before, after] = [from, wanted].map(({ index, files }) => index.filtersOf(files[0]).slice(-1));
  const old = from.index.recordOf(from.files[0]);
  const start = sink.position;
  const settings = { binding: digest.random(BINDING_SIZE), checksummed: false };
  const { output, record } = createBlob((chunk) => sink.gather(chunk), after, settings);
  const inner = openBlob(storedBytesOf(from), before, { ...old, sizes: old.sizes.slice(-2) });
  await withOutput(output, () => drain(inner, options, (chunk) => output.write(chunk)));
  return { start, record: { ...record, sizes: [...old.sizes.slice(0, -2), ...record.sizes] } };
}

/** Writes a blob's stored bytes as they are. End with the sink's `flush`. */
export async function copyBlob(content: StoredContent, sink: Sink, options: ReadOptions): Promise<Placed> {
  const placed = { start: sink.position, record: content.index.recordOf(content.files[0]) };
  await drain(storedBytesOf(content), options, (chunk) => sink.gather(chunk));
  return placed;
}

/** Writes the wanted blob as its own archive's chain and keys have it. End with the sink's `flush`. */
export async function writeReused(reuse: Reuse, sink: Sink, options: ReadOptions): Promise<Placed> {
  if (isCopy(reuse)) return copyBlob(reuse.from, sink, options);
  if (differsInKeyAlone(reuse)) return rekeyBlob(reuse, sink, options);
  return encodeReused(reuse, reuse.wanted.index.filtersOf(reuse.wanted.files[0]), sink, options);
}

/** Puts the wanted file through `filters`, which its own chain must be able to undo. */
export async function encodeReused(
  reuse: Reuse,
  filters: Filter[],
  sink: Sink,
  options: ReadOptions,
): Promise<Placed> {
  const { index, files, hash } = reuse.wanted;
  const chain = new ActiveChain(index.chainOf(files[0]), filters, index.encrypted, 0);
  const start = sink.position;
  const made = await chain.encodeStream(openReused(reuse), hash, (chunk) => sink.gather(chunk), options);
  if (!made) throw corrupt('A file that was made from an earlier version does not have its SHA-256');
  return { start, record: made.record };
}
