// Puts a pulled archive together as one file. It has the published index, but for where things lie.
import { disk } from '#disk';
import { Column } from '../../formats/jpak/column.js';
import { withFeatures } from '../../formats/jpak/create-lock.js';
import { type PlacedRow, encodePlacements } from '../../formats/jpak/encode-placements.js';
import { writeEnding, writeOwnBlob } from '../../formats/jpak/ending-writer.js';
import type { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { FEATURES, INDEX_HEAD } from '../../formats/jpak/layout.js';
import { copyBlob, writeReused } from '../reuse.js';
import { isDelta } from '../contents.js';
import { type Sections, splitSections } from '../../formats/jpak/sections.js';
import { Sink } from '../../formats/jpak/sink.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';
import { concat } from '../../lib/bytes/bytes.js';
import { codeOf } from '../../lib/errors.js';
import { withOutput } from '../../lib/streams/virtual-stream.js';
import type { Plan } from '../plan.js';
import { Installed } from './installed.js';
import type { Published } from './published.js';
import type { PullOptions } from './pull.js';

/** What the new archive is made of. */
export interface Materials {
  readonly published: Published;
  readonly installed: Installed;
  /** It wants every blob of the published archive. Those that it cannot make are copied from there. */
  readonly plan: Plan;
  readonly hashes: Uint8Array;
}

/** The published index with other places. All that the signature covers stays byte for byte. */
function relaid(
  { sections, chains }: JpakIndex,
  rows: readonly PlacedRow[],
  hashesPlace: Uint8Array,
): Sections {
  const index = new Map([...sections, ...encodePlacements(rows, chains)]);
  index.set('size', [sections.get('size')![0], ...index.get('size')!.slice(1)]);
  index.set('head', [concat([sections.get('head')![0].subarray(0, INDEX_HEAD.size), hashesPlace])]);
  index.delete('dlst');
  return index;
}

async function write(
  sink: Sink,
  { published, plan, hashes }: Materials,
  options: PullOptions,
): Promise<void> {
  const { index } = published;
  const { table, container } = index;
  const features = (container.features & FEATURES.signed) | (plan.wanted.some(isDelta) ? FEATURES.deltas : 0);
  const lock = withFeatures(container, features);
  await sink.write(lock.header);

  const starts = new Column(index.sections.get('strt')?.[0], table.count);
  const rows = Array.from({ length: table.count }, (_, row): PlacedRow => ({
    start: starts.get(row),
    size: 0,
  }));
  const reuses = new Map(plan.reuses.map((reuse) => [reuse.wanted, reuse]));
  for (const content of plan.wanted) {
    const reuse = reuses.get(content);
    const placed = await (reuse ? writeReused(reuse, sink, options) : copyBlob(content, sink, options));
    for (const { number } of content.files) rows[number] = { ...placed, size: 0 };
  }
  await sink.flush();
  const signature = splitSections(container.extension).get('sign');
  const extension = new Map([
    ...(signature ? [['sign', signature] as const] : []),
    ['from', [published.identity]],
  ]);
  const hashesPlace = await writeOwnBlob(sink, lock, hashes);
  await writeEnding(sink, lock, { index: relaid(index, rows, hashesPlace), extension }, index.limits);
}

/**
 * Resolves to whether it passed its check and took the place of the old one. A file that was fetched wrong is dropped
 * from the stash. On the last try, that is an error which names it.
 */
export async function install(
  path: string,
  materials: Materials,
  options: PullOptions,
  isLastTry: boolean,
): Promise<boolean> {
  const { published, installed } = materials;
  const output = new AtomicOutput(disk.fs, path, 'archive');
  try {
    return await withOutput(output, async () => {
      await write(new Sink(output), materials, options);
      await output.stage();
      const made = await Installed.open(output.stagedPath, { ...options, force: true });
      await made.close();
      if (!made.isWhole) throw published.reject(made.damaged.map(({ files }) => files[0].number));
      options.signal?.throwIfAborted();
      await installed.close();
      return true;
    });
  } catch (error) {
    const mayPass = ['ERR_VFS_CORRUPT', 'ERR_VFS_SIGNATURE'].includes(codeOf(error) ?? '');
    if (isLastTry || !mayPass) throw error;
    return false;
  }
}
