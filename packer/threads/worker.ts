// What a worker thread runs. The build makes one script of it, so keep its imports few.
import { digest } from '#digest';
import { disk } from '#disk';
import { AES_ID, createAes } from '../../filters/aes/aes-type.js';
import { DeflateFilter } from '../../filters/deflate/deflate-filter.js';
import { ActiveChain } from '../../formats/jpak/active-chain.js';
import type { Batch, BatchReply, Job, Outcome, WorkerSetup } from './messages.js';
import { fillPages } from './pages.js';
import { readInto } from '../../io/disk/read-into.js';
import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { serveParent } from '../../lib/platform/node/parent-thread.js';

/** A file of this size would hold up all that comes after it, so Node's thread pool deflates its blocks side by side. */
const SMALLEST_TO_SPREAD = 2 * 2 ** 20;

/** Nothing else waits for this thread, and the trip to the thread pool costs as much as deflating a small file. */
class BlockingDeflate extends DeflateFilter {
  static override readonly capabilities = DeflateFilter.capabilities;

  override async encodeAsync(block: Uint8Array): Promise<Uint8Array> {
    return this.encode(block);
  }
}

async function activate(
  { chains, key, repeating }: WorkerSetup,
  position: number,
  Deflate: typeof DeflateFilter,
): Promise<ActiveChain> {
  const filters = chains[position].filters.map(async ({ type, ...options }) =>
    type === AES_ID ? createAes(key!, repeating?.nonceKey) : new Deflate(options),
  );
  return new ActiveChain(
    chains[position],
    await Promise.all(filters),
    key !== undefined,
    position,
    repeating,
  );
}

/** Does the jobs of one archive. */
class JobRunner {
  readonly #blocking: ActiveChain[] = [];
  readonly #spreading: ActiveChain[] = [];
  /** Holds a batch's files. New memory for each would cost a page fault for every 4 KiB. */
  #memory = allocate(0);
  readonly #freePages: Bytes[] = [];

  constructor(private readonly setup: WorkerSetup) {}

  async run({ jobs, freePages }: Batch): Promise<BatchReply> {
    this.#freePages.push(...freePages);
    const size = jobs.reduce((total, job) => total + job.size, 0);
    if (size > this.#memory.length) this.#memory = allocate(size);
    const outcomes: Outcome[] = [];
    const chunks: Uint8Array[] = [];
    let offset = 0;
    for (const job of jobs) {
      const plain = this.#memory.subarray(offset, (offset += job.size));
      outcomes.push(read(job.path, plain) ? await this.#work(job, plain, chunks) : undefined);
    }
    return { outcomes, pages: fillPages(chunks, this.#freePages) };
  }

  async #work({ chain, size }: Job, plain: Bytes, stored: Uint8Array[]): Promise<Outcome> {
    const hash = await digest.sha256(plain);
    if (chain === undefined) return { hash };
    const active =
      size < SMALLEST_TO_SPREAD
        ? (this.#blocking[chain] ??= await activate(this.setup, chain, BlockingDeflate))
        : (this.#spreading[chain] ??= await activate(this.setup, chain, DeflateFilter));
    const { record, root, chunks } = await active.encode(plain, hash);
    stored.push(...chunks);
    return { hash, record, root };
  }
}

function read(path: string, target: Bytes): boolean {
  try {
    return readInto(disk.fs, path, target);
  } catch {
    // The writer opens the file itself, which gives the bytes or an error that names the source.
    return false;
  }
}

let runner: JobRunner | undefined;

serveParent<Batch, BatchReply>(async (batch) => {
  const reply = await (runner ??= new JobRunner(batch.setup)).run(batch);
  return { reply, moved: reply.pages.map(({ buffer }) => buffer) };
});
