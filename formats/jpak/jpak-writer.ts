import { digest } from '#digest';
import { concat } from '../../lib/bytes/bytes.js';
import type { PackItem, WriteSummary } from '../../lib/plugins/archive-format.js';
import { BlobWriter } from './blob-writer.js';
import { ChainSet } from './chain-set.js';
import { contentIdOf } from './content-id.js';
import { lockFor, withFeatures } from './create-lock.js';
import { DELTA_LIST } from './delta/delta-layout.js';
import type { DeltaWriter, SpareDelta } from './delta/delta-writer.js';
import { writeEnding, writeOwnBlob } from './ending-writer.js';
import { type WrittenBlob, arrangeRows, encodeHashes, indexSections } from './index-writer.js';
import { FEATURES } from './layout.js';
import { encodeParts } from './parts/part-list.js';
import { PartSink } from './parts/part-sink.js';
import type { PreviousArchive, Updating } from './previous-archive.js';
import type { PublishJob, Publishing } from './publish-job.js';
import { Sink } from './sink.js';

/** What writing the files leaves for the index and the extension. */
interface Contents {
  blobs: ReadonlyMap<PackItem, WrittenBlob>;
  deltas: SpareDelta[];
  counts: BlobWriter['counts'];
  extension: Map<string, Uint8Array[]>;
}

const featuresOf = ({ signingKey, parts, deltaBase, deltaFrom }: Publishing): number =>
  (signingKey === undefined ? 0 : FEATURES.signed) |
  (deltaBase || deltaFrom?.length ? FEATURES.deltas : 0) |
  (parts ? FEATURES.parts : 0);

async function writeContents(
  job: PublishJob,
  head: Sink,
  chains: ChainSet,
  previous: PreviousArchive | undefined,
): Promise<Contents> {
  const { parts: store, deltaBase, deltaFrom } = job.publishing ?? {};
  const kept = previous?.keptParts;
  const files = job.items.filter((item) => item.type === 'file');
  const parted = store && new PartSink(store, files, kept);
  const sink = parted ?? head;
  const deltaWriter = async (): Promise<DeltaWriter> =>
    new (await import('./delta/delta-writer.js')).DeltaWriter(job, sink, chains);

  const asDeltas = deltaBase && (await (await deltaWriter()).writeInstead(files, deltaBase));
  const writer = new BlobWriter(job, sink, chains, previous);
  await writer.writeAll(asDeltas ? files.filter((item) => !asDeltas.has(item)) : files);
  const { blobs, counts } = writer;
  asDeltas?.forEach((blob, item) => blobs.set(item, blob));
  await kept?.compact(blobs, chains.all, parted!, job);
  // Deltas get parts of their own, which a new player never fetches and the next update drops whole.
  await parted?.endPart();
  const deltas = deltaFrom?.length ? await (await deltaWriter()).writeBeside(blobs, deltaFrom) : [];

  const extension: Contents['extension'] = new Map();
  if (parted) {
    await parted.endPart();
    const parts = [...(kept?.renumber(new Set([...blobs.values(), ...deltas])) ?? []), ...parted.parts];
    extension.set('part', [encodeParts(parts)]).set('past', store.adopt(parts).map(encodeParts));
  }
  return { blobs, deltas, counts, extension };
}

/** Writes a .jpak from front to back, without ever seeking. */
export async function writeJpak(job: PublishJob & Updating): Promise<WriteSummary> {
  const { items, patch, buildsOn: previous, publishing = {} } = job;
  const { signingKey, release, id } = publishing;
  const lock = withFeatures(await lockFor(job, previous?.lock), featuresOf(publishing));
  const sink = new Sink(job.output);
  await sink.write(lock.header);

  const chains = new ChainSet(job.plugins, lock, signingKey !== undefined);
  const { blobs, deltas, counts, extension } = await writeContents(job, sink, chains, previous);

  const contentId =
    patch?.contentId ??
    (await contentIdOf(items.map((item) => ({ path: item.path, hash: blobs.get(item)?.hash }))));
  const rows = arrangeRows(items, blobs);
  const list =
    deltas.length > 0 && (await import('./delta/delta-writer.js')).encodeDeltaList(deltas, rows, chains.all);
  const listPlace = list && (await writeOwnBlob(sink, lock, list));
  const hashes = encodeHashes(rows);
  const index = indexSections(rows, {
    chains: chains.all,
    contentId,
    baseId: patch?.baseId,
    release,
    id,
    hashesPlace: await writeOwnBlob(sink, lock, hashes),
    hashesSum: signingKey === undefined ? undefined : await digest.sha256(hashes),
  });
  if (listPlace)
    index.set('dlst', [concat([DELTA_LIST.write({ count: deltas.length, size: list.length }), listPlace])]);
  const leftovers = previous?.keptParts?.leftovers;
  if (leftovers?.length) index.set('left', [leftovers]);
  if (signingKey !== undefined)
    extension.set('sign', [await (await import('./signing/signature.js')).sign(index, signingKey)]);
  await writeEnding(sink, lock, { index, extension }, job.limits);
  return { contentId, ...counts };
}
