import { threads } from '#threads';
import { AES_ID } from '../../filters/aes/aes-type.js';
import type { PackItem } from '../../lib/plugins/archive-format.js';
import type { PluginSet } from '../../lib/plugins/plugin-set.js';
import type { ActiveChain } from '../../formats/jpak/active-chain.js';
import { type ChainSet, areBuiltIn } from '../../formats/jpak/chain-set.js';
import {
  type FileJobs,
  type HashedFile,
  LARGEST_JOB,
  type SharedWork,
  toReadAgain,
} from '../../formats/jpak/jobs/file-jobs.js';
import type { LocalJobs } from '../../formats/jpak/jobs/local-jobs.js';
import { WorkerPool, weightOf } from './worker-pool.js';

/** A worker takes some 50 ms to start, and longer to get up to speed. It must have this much to do. */
const WEIGHT_FOR_A_WORKER = 8 * 2 ** 20;
/** One thread writes what all the workers make, and cannot keep up with more. */
const MOST_WORKERS = 8;

/** Does the jobs of plain files on disk on worker threads, and leaves the others to this thread. */
class ThreadJobs implements FileJobs {
  constructor(
    private readonly pool: WorkerPool,
    private readonly takes: (item: PackItem, chain: ActiveChain) => boolean,
    private readonly local: LocalJobs,
  ) {}

  hash(item: PackItem, chain: ActiveChain, isLikelyNew: boolean): Promise<HashedFile> {
    return this.takes(item, chain)
      ? this.#run(item, chain, isLikelyNew, false)
      : this.local.hash(item, chain);
  }

  async close(): Promise<void> {
    await Promise.all([this.local.close(), this.pool.close()]);
  }

  async #run(item: PackItem, chain: ActiveChain, encodes: boolean, isUrgent: boolean): Promise<HashedFile> {
    const input = item.diskInput!;
    const job = { path: input.path, size: item.size, chain: encodes ? chain.position : undefined };
    const result = await this.pool.run(job, isUrgent);
    if (!result || input.hasChanged?.()) return this.local.hashStreamed(item, chain);
    const { hash, blob, release } = result;
    // By then the writer is about to want it.
    return blob
      ? { hash, encode: async () => blob, release }
      : toReadAgain(item, hash, () => this.#run(item, chain, true, true));
  }
}

/** Uses at `most` so many workers, and none unless they would pay. */
export function workOnThreads(plugins: PluginSet, most: number | undefined): SharedWork {
  return { startJobs: (...files) => startJobs(plugins, most, ...files) };
}

async function startJobs(
  plugins: PluginSet,
  most: number | undefined,
  toRead: readonly PackItem[],
  chains: ChainSet,
  local: LocalJobs,
): Promise<FileJobs> {
  // The worker's script holds only the built-in filters.
  const fits = new Map<ActiveChain, boolean>();
  const takes = (item: PackItem, chain: ActiveChain): boolean =>
    item.diskInput !== undefined &&
    (fits.get(chain) ?? fits.set(chain, areBuiltIn(chain.recorded.filters, plugins)).get(chain)!);
  const weight = toRead
    .filter((item) => item.size <= LARGEST_JOB && takes(item, chains.get(item.filters)!))
    .reduce((total, item) => total + weightOf(item), 0);
  const count = Math.min(
    most ?? Math.min(threads.cores(), MOST_WORKERS),
    Math.floor(weight / WEIGHT_FOR_A_WORKER),
  );
  // One worker would only do what this thread can.
  if (count < 2) return local;
  const pool = WorkerPool.start(count, {
    chains: chains.all,
    key: await chains.lock.keys?.deriveForFilter(AES_ID),
    repeating: chains.lock.repeating,
  });
  return pool ? new ThreadJobs(pool, takes, local) : local;
}
