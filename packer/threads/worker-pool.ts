import { runtime } from '#runtime';
import { threads } from '#threads';
import { storedLength } from '../../filters/blob/stored-blob.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { explain } from '../../lib/errors.js';
import type { Thread } from '../../lib/platform/thread-contracts.js';
import { closed } from '../../lib/streams/virtual-stream.js';
import type { EncodedFile } from '../../formats/jpak/active-chain.js';
import type { Batch, BatchReply, Job, WorkerSetup } from './messages.js';
import { partsOfPages } from './pages.js';

/** `worker.ts` with all that it imports. The build defines it for Node. */
declare const PACK_WORKER_SCRIPT: string | undefined;

/** Opening and closing a file costs as much as this many of its bytes. */
const WEIGHT_OF_A_FILE = 4096;
const BATCH_WEIGHT = 2 ** 20;
/** A worker with less than this gets another batch, so that it need not wait while this thread is busy. */
const FULL_LOAD = 2 * BATCH_WEIGHT;

/** How much work a file is, in bytes. */
export const weightOf = ({ size }: { size: number }): number => size + WEIGHT_OF_A_FILE;

/** `undefined` if the worker could not read the file at its size. */
export type JobResult = { hash: string; blob?: EncodedFile; release?(): void } | undefined;

interface Task {
  job: Job;
  resolve(result: JobResult): void;
  reject(error: unknown): void;
}

interface Worker {
  thread: Thread<Batch>;
  /** Sent and not yet answered, oldest first. */
  batches: Task[][];
  load: number;
  freePages: Bytes[];
}

/** Worker threads for one archive. If one dies, every job fails. */
export class WorkerPool {
  readonly #workers: Worker[] = [];
  readonly #urgent: Task[] = [];
  readonly #waiting: Task[] = [];
  #isDispatchDue = false;
  #failure: { error: unknown } | undefined;

  private constructor(private readonly setup: WorkerSetup) {}

  /** `undefined` if not even one thread can be had. */
  static start(count: number, setup: WorkerSetup): WorkerPool | undefined {
    const pool = new WorkerPool(setup);
    for (let started = 0; started < count; started++) pool.#addWorker();
    return pool.#workers.length > 0 ? pool : undefined;
  }

  /** An urgent job goes ahead of all that have not been sent. */
  run(job: Job, isUrgent: boolean): Promise<JobResult> {
    if (this.#failure) return Promise.reject(this.#failure.error);
    this.#dispatchSoon();
    return new Promise((resolve, reject) =>
      (isUrgent ? this.#urgent : this.#waiting).push({ job, resolve, reject }),
    );
  }

  async close(): Promise<void> {
    this.#fail(closed('The pack'));
    await Promise.all(this.#workers.map(({ thread }) => thread.stop()));
  }

  #addWorker(): void {
    if (typeof PACK_WORKER_SCRIPT === 'undefined') return;
    const thread = threads.start<Batch, BatchReply>(PACK_WORKER_SCRIPT, {
      onReply: (reply) => this.#receive(worker, reply),
      onDeath: (error) => this.#fail(explain(error, 'A worker thread of the pack has failed')),
    });
    const worker = { thread: thread!, batches: [], load: 0, freePages: [] };
    if (thread) this.#workers.push(worker);
  }

  /** Jobs come one at a time, and all those of one turn should share batches. */
  #dispatchSoon(): void {
    if (this.#isDispatchDue) return;
    this.#isDispatchDue = true;
    void runtime.nextTurn().then(() => {
      this.#isDispatchDue = false;
      this.#dispatch();
    });
  }

  #dispatch(): void {
    while (this.#urgent.length + this.#waiting.length > 0) {
      const worker = this.#workers.reduce((idlest, other) => (other.load < idlest.load ? other : idlest));
      if (worker.load >= FULL_LOAD) return;
      const tasks = takeBatch(this.#urgent.length > 0 ? this.#urgent : this.#waiting);
      worker.batches.push(tasks);
      for (const { job } of tasks) worker.load += weightOf(job);
      const batch = {
        setup: this.setup,
        jobs: tasks.map(({ job }) => job),
        freePages: worker.freePages.splice(0),
      };
      worker.thread.send(
        batch,
        batch.freePages.map(({ buffer }) => buffer),
      );
    }
  }

  #receive(worker: Worker, { outcomes, pages }: BatchReply): void {
    let offset = 0;
    let inUse = 0;
    const release = (): void => {
      if (--inUse === 0) worker.freePages.push(...pages);
    };
    worker.batches.shift()?.forEach(({ job, resolve }, index) => {
      worker.load -= weightOf(job);
      const outcome = outcomes[index];
      if (!outcome?.record) return resolve(outcome);
      const { hash, record, root } = outcome;
      const chunks = partsOfPages(pages, offset, (offset += storedLength(record)));
      inUse++;
      resolve({ hash, blob: { record, root, chunks }, release });
    });
    this.#dispatchSoon();
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    const sent = this.#workers.flatMap(({ batches }) => batches.splice(0).flat());
    for (const { reject } of [...sent, ...this.#urgent.splice(0), ...this.#waiting.splice(0)]) reject(error);
  }
}

/** The first task, and as many more as fit. */
function takeBatch(tasks: Task[]): Task[] {
  let count = 1;
  for (let weight = weightOf(tasks[0].job); count < tasks.length; count++) {
    weight += weightOf(tasks[count].job);
    if (weight > BATCH_WEIGHT) break;
  }
  return tasks.splice(0, count);
}
