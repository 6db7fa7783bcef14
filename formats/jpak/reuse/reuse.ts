// Making a blob of one archive from what another holds: by copying it, by encoding it anew, or by a delta.
import { type BlobRecord, storedLength } from '../../../filters/blob/stored-blob.js';
import { equalBytes } from '../../../lib/bytes/bytes.js';
import { corrupt } from '../../../lib/errors.js';
import { drain } from '../../../lib/streams/drain.js';
import { SliceStream } from '../../../lib/streams/slice-stream.js';
import type { ReadOptions, VirtualStream } from '../../../lib/streams/virtual-stream.js';
import { ActiveChain } from '../active-chain.js';
import { BASE_HASH_SIZE } from '../delta/delta-layout.js';
import { type ListedDelta, readDeltaList } from '../delta/delta-list.js';
import { DeltaStream } from '../delta/delta-stream.js';
import type { JpakIndex } from '../jpak-index.js';
import { HEADER } from '../layout.js';
import type { Sink } from '../sink.js';
import { type StoredContent, isDelta } from './stock.js';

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

/** Whether the stored bytes serve as they are. */
export function isCopy({ wanted, from, delta }: Reuse): boolean {
  const [one, other] = [wanted, from].map(({ index, files }) => JSON.stringify(index.chainOf(files[0])));
  return !delta && one === other && wanted.root === from.root && haveSameKeys(wanted.index, from.index);
}

/** Finds a way for as many of the `wanted` blobs of `target` as it can. Of equal contents in `held`, the first is used. */
export async function planReuse(
  target: JpakIndex,
  wanted: readonly StoredContent[],
  held: readonly StoredContent[],
  options: ReadOptions,
): Promise<Reuse[]> {
  const usable = held.filter((content) => !isDelta(content)).reverse();
  const byHash = new Map(usable.map((content) => [content.hash, content]));
  const plan: Reuse[] = [];
  const changed = new Map<number, StoredContent>();
  for (const content of wanted.filter((one) => !isDelta(one))) {
    const from = byHash.get(content.hash);
    if (from?.files[0].size === content.files[0].size) plan.push({ wanted: content, from });
    else for (const { number } of content.files) changed.set(number, content);
  }
  if (changed.size === 0 || usable.length === 0) return plan;

  const bases = new Map(usable.map((content) => [content.hash.slice(0, 2 * BASE_HASH_SIZE), content]));
  const smallest = new Map<StoredContent, Required<Reuse>>();
  for (const delta of await readDeltaList(target, options)) {
    const [content, from] = [changed.get(delta.entry), bases.get(delta.base)];
    if (content && from && delta.range.length < (smallest.get(content)?.delta.range.length ?? Infinity))
      smallest.set(content, { wanted: content, from, delta });
  }
  return [...plan, ...smallest.values()];
}

/** The wanted file's own bytes, unchecked. */
export function openReused({ wanted, from, delta }: Reuse): VirtualStream {
  const base = from.index.open(from.files[0]);
  return delta ? new DeltaStream(delta.open(), base, wanted.files[0].size) : base;
}

/** Writes a blob's stored bytes as they are. End with the sink's `flush`. */
export async function copyBlob(
  { index, files }: StoredContent,
  sink: Sink,
  options: ReadOptions,
): Promise<Placed> {
  const placed = { start: sink.position, record: index.recordOf(files[0]) };
  const stored = new SliceStream(index.data, index.rangeOf(files[0]).offset, storedLength(placed.record));
  await drain(stored, options, (chunk) => sink.gather(chunk));
  return placed;
}

/** Writes the wanted blob as its own archive's chain and keys have it. End with the sink's `flush`. */
export async function writeReused(reuse: Reuse, sink: Sink, options: ReadOptions): Promise<Placed> {
  if (isCopy(reuse)) return copyBlob(reuse.from, sink, options);
  const { index, files, hash } = reuse.wanted;
  const chain = new ActiveChain(index.chainOf(files[0]), index.filtersOf(files[0]), index.encrypted, 0);
  const start = sink.position;
  const made = await chain.encodeStream(openReused(reuse), hash, (chunk) => sink.gather(chunk), options);
  if (!made) throw corrupt('A file that was made from an earlier version does not have its SHA-256');
  return { start, record: made.record };
}
