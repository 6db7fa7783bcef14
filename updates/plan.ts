// This index, those stores: what can be made from them, and what must be fetched.
import { readDeltaList } from '../formats/jpak/delta/delta-list.js';
import type { JpakIndex } from '../formats/jpak/jpak-index.js';
import type { ByteRange, ReadOptions } from '../lib/streams/virtual-stream.js';
import type { ContentStore } from './content-store.js';
import { type StoredContent, isDelta, rangeOf } from './contents.js';
import type { Reuse } from './reuse.js';

/** How to come by some blobs of a new version. */
export interface Plan {
  readonly wanted: readonly StoredContent[];
  /** Those of them that the stores can make. */
  readonly reuses: readonly Reuse[];
}

/** The ranges of the new version that hold the plan's deltas. */
export const deltaRangesOf = ({ reuses }: Plan): ByteRange[] =>
  reuses.flatMap(({ delta }) => delta?.range ?? []);

/** All the ranges of the new version that the plan must fetch. */
export function rangesOf(plan: Plan): ByteRange[] {
  const made = new Set(plan.reuses.map(({ wanted }) => wanted));
  return [...plan.wanted.filter((content) => !made.has(content)).map(rangeOf), ...deltaRangesOf(plan)];
}

/** For each content the smallest delta whose base is at hand, if there is one. */
async function deltasFor(
  index: JpakIndex,
  sought: readonly StoredContent[],
  stores: readonly ContentStore[],
  options: ReadOptions,
): Promise<Reuse[]> {
  if (sought.length === 0 || stores.length === 0) return [];
  const byEntry = new Map(sought.flatMap((content) => content.files.map(({ number }) => [number, content])));
  const smallest = new Map<StoredContent, Required<Reuse>>();
  for (const delta of await readDeltaList(index, options)) {
    const wanted = byEntry.get(delta.entry);
    const from = stores.find((store) => store.has(delta.base))?.open(delta.base);
    if (wanted && from && delta.range.length < (smallest.get(wanted)?.delta.range.length ?? Infinity))
      smallest.set(wanted, { wanted, from, delta });
  }
  return [...smallest.values()];
}

/** `wanted` are blobs of `index`. Each store is searched only for what those before it lack. */
export async function planUpdate(
  index: JpakIndex,
  wanted: readonly StoredContent[],
  stores: readonly ContentStore[],
  options: ReadOptions,
): Promise<Plan> {
  const reuses: Reuse[] = [];
  let sought = wanted.filter((content) => !isDelta(content));
  let needsBases = index.sections.has('dlst');
  for (const store of stores) {
    if (sought.length === 0) break;
    await store.lookFor?.(sought, needsBases);
    const rest: StoredContent[] = [];
    for (const content of sought) {
      const from = store.has(content.hash) ? store.open(content.hash) : undefined;
      if (from?.files[0].size === content.files[0].size) reuses.push({ wanted: content, from });
      else rest.push(content);
    }
    // A store that has most of it is an earlier version too, under whatever name.
    if (store.isEarlierVersion || 2 * rest.length < sought.length) needsBases = false;
    sought = rest;
  }
  return { wanted, reuses: [...reuses, ...(await deltasFor(index, sought, stores, options))] };
}
