// From a published index to a checked copy in the slot `next`. What is in use does not change.
import { decodeText, toHex } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { recordedContents } from '../contents.js';
import { blobsOf } from '../blobs.js';
import { type Plan, planUpdate, rangesOf } from '../plan.js';
import { type Reuse, isFailedReuse, openReused } from '../reuse.js';
import { type Copy, unlessUnreadable } from './copy.js';
import { type Form, encodeForm, isSameForm, omittedFrom } from './form.js';
import type { Installed } from './installed.js';
import { type Layout, layoutInParts, sizeToWrite } from './layout.js';
import type { Meter } from './meter.js';
import type { Published } from './published.js';
import type { PullOptions } from './pull-options.js';
import { assertRoom } from './room.js';
import type { Stash } from './stash.js';
import { writeCopy } from './write-copy.js';
import type { Target } from './write-head.js';

/** What one try at an update works with. */
export interface Attempt {
  readonly installed: Installed;
  readonly stash: Stash;
  readonly meter: Meter;
  readonly options: PullOptions;
  /** Whether files on the disk are read and checked before they are reused. */
  readonly isCareful: boolean;
}

/** A target, and how to come by its blobs. */
export interface Planned {
  readonly target: Target;
  readonly plan: Plan;
}

/** What tells one release from another. */
export type Numbered = { readonly contentId: string; readonly release: number | undefined };

/** Two builds may be one release, in other layouts or under other keys. */
export const isSameRelease = (one: Numbered, other: Numbered): boolean =>
  one.contentId === other.contentId && one.release === other.release;

async function targetOf(
  { index, origin }: Pick<Target, 'index' | 'origin'>,
  form: Form,
  options: PullOptions,
): Promise<Target> {
  const hashes = await index.openHashes().read(0, undefined, options);
  const omitted = omittedFrom(index, form);
  const blobs = blobsOf(index).map((files) => files.filter(({ number }) => !omitted.has(number)));
  const wanted = recordedContents(
    index,
    blobs.filter((files) => files.length > 0),
    hashes,
  );
  // A filter that is missing fails here, and not after the download.
  for (const { files } of wanted) index.filtersOf(files[0]);
  return { index, origin, hashes, form, omitted, wanted };
}

/** It reads only heads, unless the attempt is careful. */
export async function planFor(
  { installed, stash, options, isCareful }: Attempt,
  published: Published,
): Promise<Planned> {
  const { index, identity } = published;
  const forget = (error: unknown): never => published.forgetTables(error);
  const target = await targetOf({ index, origin: identity }, installed.form, options).catch(forget);
  if (target.wanted.length === 0 && target.omitted.size > 0)
    options.onWarning?.({ message: 'No file of the release is chosen. Check "include" and "exclude".' });
  const stocks = [
    ...(await Promise.all((await installed.copies()).map((copy) => copy.stock()))),
    ...(await installed.salvage(index)),
    ...(await stash.stocksBesides(identity, options)),
  ];
  const stores = stocks.map((stock) => stock.asStore(isCareful ? { signal: options.signal } : undefined));
  return { target, plan: await planUpdate(index, target.wanted, stores, options).catch(forget) };
}

/** Leaves out the deltas that give wrong bytes. The signature does not cover them, so each is checked like a file. */
async function withWorkingDeltas(plan: Plan, options: PullOptions): Promise<Plan> {
  const failed = new Set<Reuse>();
  for (const reuse of plan.reuses.filter(({ delta }) => delta)) {
    const hash = await hashStream(openReused(reuse), options).catch((error) =>
      isFailedReuse(error) ? undefined : Promise.reject(error),
    );
    if (hash === reuse.wanted.hash) continue;
    failed.add(reuse);
    options.onWarning?.({ message: 'A delta does not give the right bytes, so its file is fetched whole.' });
  }
  return failed.size === 0 ? plan : { ...plan, reuses: plan.reuses.filter((reuse) => !failed.has(reuse)) };
}

/** A blob that no store makes is taken from its own archive. */
function layoutOf(
  { target, plan }: Planned,
  stem: string,
  copies: readonly Copy[],
  freesAllBut?: ReadonlySet<string>,
): Layout {
  const reuses = new Map(plan.reuses.map((reuse) => [reuse.wanted, reuse]));
  const blobs = plan.wanted.map((wanted) => reuses.get(wanted) ?? { wanted, from: wanted });
  const {
    form,
    index: { parts },
  } = target;
  if (!parts) return { kept: [], written: [blobs] };
  const partSize = parts.reduce((largest, { size }) => Math.max(largest, size), 0);
  return layoutInParts(blobs, { form, stem, copies, partSize, freesAllBut });
}

const failedCheck = (): unknown =>
  corrupt('A file on the disk does not have the SHA-256 that is recorded of it');

type Formed = Pick<Target, 'index' | 'form'>;

/** Whether it is the installed release again, with another choice of files or another compression. */
const isReform = ({ current }: Installed, { index, form }: Formed): boolean =>
  current !== undefined && isSameRelease(current.index, index) && !isSameForm(current.form, form);

async function writeReformed({ installed, options }: Attempt, previous: Copy, form: Form): Promise<void> {
  const { place } = installed;
  const next = (await installed.openAt(place.pathOf('next')))!;
  const target = await targetOf({ index: previous.index, origin: previous.origin! }, form, options);
  const stores = [await next.stock(), await previous.stock()].map((stock) => stock.asStore());
  const plan = await planUpdate(target.index, target.wanted, stores, options);
  const shared = new Set(next.parts.map(({ name }) => name));
  const layout = layoutOf({ target, plan }, place.stem, [next, previous], shared);
  await writeCopy(installed, 'outgoing', target, layout, { signal: options.signal, blame: failedCheck });
}

/**
 * If `next` only has another form, the release before it gets that too, as far as it has the files. It would otherwise
 * hold on to the room that is to be freed.
 */
export async function reformPrevious(attempt: Attempt, next: Formed): Promise<void> {
  const { installed } = attempt;
  if (!isReform(installed, next) || installed.place.has('outgoing')) return;
  const previous = await installed.beside('previous');
  if (previous?.isWhole && previous.index.baseId === undefined)
    await writeReformed(attempt, previous, next.form).catch(unlessUnreadable);
}

/** Fetches what the plan lacks, and writes `next`. Returns the plan as it was carried out. */
export async function stage(attempt: Attempt, published: Published, planned: Planned): Promise<Plan> {
  const { installed, stash, meter, options } = attempt;
  const { place } = installed;
  const { target } = planned;
  const { index, form, origin } = target;
  const copies = await installed.copies();
  const freesAllBut = isReform(installed, target) ? new Set<string>() : undefined;
  const layoutFor = (plan: Plan): Layout => layoutOf({ target, plan }, place.stem, copies, freesAllBut);
  const sizeOf = ({ written }: Layout): number => sizeToWrite(written.flat(), form);
  const key = toHex(origin) + decodeText(encodeForm(form));

  const ranges = rangesOf(planned.plan);
  const toFetch = await published.costOf(ranges);
  let layout = layoutFor(planned.plan);
  const headSize = target.hashes.length + index.container.trailer.indexStoredSize;
  // The head is written twice, for the spare.
  assertRoom(place.folder, (published.isRemote ? toFetch : 0) + sizeOf(layout) + 2 * headSize);
  await stash.startWriting(
    origin,
    planned.plan.reuses.map(({ from }) => from),
  );
  const onFetched = meter.begin('downloading', key, toFetch);
  meter.save();
  await published.fetch(ranges, onFetched);
  const plan = await withWorkingDeltas(planned.plan, options);
  if (plan !== planned.plan) {
    await published.fetch(rangesOf(plan));
    layout = layoutFor(plan);
  }
  onFetched(1);

  const onInstalled = meter.begin('installing', key, sizeOf(layout));
  const onShare = (share: number): void => {
    published.freeMemory();
    onInstalled(share);
  };
  const blame = (blobs: readonly Reuse[]): unknown => {
    const fetched = blobs.filter(({ wanted, from }) => wanted === from);
    return fetched.length > 0
      ? published.reject(fetched.map(({ wanted }) => wanted.files[0].number))
      : failedCheck();
  };
  await place.dropOutgoing();
  await writeCopy(installed, 'next', target, layout, { signal: options.signal, onShare, blame });
  await reformPrevious(attempt, target);
  onInstalled(1);
  return plan;
}
