import { runtime } from '#runtime';
import type { ArchiveIndex } from '../../formats/archive-index.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import type { FileGroup, Found } from '../../lib/found.js';
import type { ByteRange, ReadOptions } from '../../lib/streams/virtual-stream.js';
import type { BufferedHost } from './buffered-host.js';
import type { HostStream } from './open-archive.js';
import { type RunShape, planRuns } from './plan-runs.js';

/** Reading past a gap of this size costs about what one more read does, and so does copying such a file out of a run. */
const LOCAL: RunShape = { size: 2 ** 20, ranges: 32, gap: 32 * 1024, file: 256 * 1024 };
/** A remote host knows best which gaps to bridge. */
const REMOTE: RunShape = { size: 4 * 2 ** 20, ranges: Infinity, gap: 0, file: 4 * 2 ** 20 };

/** Fewer are most likely a loader's few scattered reads in flight, for which runs cost more than they save. */
const FEWEST_GATHERED = 64;

let walking: Promise<typeof import('../../lib/tasks/group-walk.js') | undefined> | undefined;

/** Loaded for the first reads that are gathered. A page that cannot fetch it reads them one by one. */
const loadWalking = (): NonNullable<typeof walking> =>
  (walking ??= import('../../lib/tasks/group-walk.js').catch(() => undefined));

/** A read that has been put off. `start` does nothing the second time. */
interface Waiting {
  readonly range: ByteRange;
  start(): Promise<void> | undefined;
}

/** Brings the stored bytes of many files into memory in long runs. Reading each file is left to the archive. */
export class ArchiveBatches {
  readonly #waiting = new Set<Waiting>();
  #unplanned: Waiting[] = [];

  constructor(
    private readonly host: HostStream,
    private readonly buffered: BufferedHost,
    private readonly index: ArchiveIndex,
  ) {}

  /** The files in storage order, but for those whose place is not known. */
  group(files: readonly Found[]): Iterable<FileGroup<Found> | undefined> {
    return this.#groupsOf(files, (file) => this.rangeOf(file));
  }

  /**
   * Puts off `read` until the reads that are issued with it are known, and its run is in memory. `undefined` if
   * nothing would be gained. A remote host gathers reads by itself.
   */
  gather(file: Found, read: () => Promise<Bytes>): Promise<Bytes> | undefined {
    const range = this.host.expect ? undefined : this.rangeOf(file);
    if (!range || range.length > LOCAL.file || this.buffered.has(range)) return;
    return new Promise((resolve, reject) => {
      const waiting: Waiting = {
        range,
        start: () => (this.#waiting.delete(waiting) ? read().then(resolve, reject) : undefined),
      };
      this.#waiting.add(waiting);
      if (this.#unplanned.push(waiting) === 1) void Promise.resolve().then(() => this.#plan());
    });
  }

  /** Starts every read that was put off, as must be done before the host is closed. */
  startAll(): void {
    this.#unplanned = [];
    for (const waiting of this.#waiting) void waiting.start();
  }

  async #plan(): Promise<void> {
    const reads = this.#unplanned.splice(0);
    const code = reads.length >= FEWEST_GATHERED && (await loadWalking());
    if (!code) return reads.forEach((read) => void read.start());
    const groups = [...this.#groupsOf(reads, (read) => read.range)].filter((group) => group !== undefined);
    // Each read reports its own failure, so nothing stops the others.
    void code.visitGroups(groups, (read) => read.start(), new AbortController());
  }

  *#groupsOf<File>(
    all: readonly File[],
    rangeOf: (file: File) => ByteRange | undefined,
  ): Iterable<FileGroup<File> | undefined> {
    const { expect, readSync } = this.host;
    // Elsewhere, the code that decodes without waiting is an extra download, and slower.
    const synchronous = runtime.platform === 'node' && !expect && readSync !== undefined;
    for (const run of planRuns(all, rangeOf, expect ? REMOTE : LOCAL))
      yield run && { files: run.files, synchronous, load: (options) => this.#load(run.ranges, options) };
  }

  async #load(ranges: readonly ByteRange[], options: ReadOptions): Promise<() => void> {
    if (!this.host.expect) return this.buffered.hold(ranges, options);
    const releases = ranges.map((range) => this.host.expect!(range, { isPlanned: true }));
    return () => releases.forEach((release) => release());
  }

  /** A damaged entry has no place. Reading it says what is wrong. */
  rangeOf(file: Found): ByteRange | undefined {
    try {
      return this.index.rangeOf(file);
    } catch {
      return undefined;
    }
  }
}
