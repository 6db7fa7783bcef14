import type { Bytes } from '../bytes/bytes.js';
import type { FileGroup } from '../found.js';
import type { BatchOptions, FileContents } from '../source-values.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { abortable } from '../tasks/abortable.js';
import { GroupWalk, type Loading, READS_AT_ONCE } from '../tasks/group-walk.js';
import type { Pausable } from '../tasks/pausable.js';
import { batchSlice, inSlices } from '../tasks/time-slice.js';
import { catchUpOn } from './catching-up-batch.js';
import { type SelectedFile, selectFiles } from './file-selection.js';
import { type Place, readerOf } from './layer.js';
import { isGone, readWhole, report, startOfRead } from './reading.js';
import { Request } from './request.js';
import type { SourceCore } from './source-core.js';
import { groupFiles } from './visit-files.js';

/** No read starts while this many bytes are being read, or wait for the caller. */
const MOST_HELD = 16 * 2 ** 20;
/** Decoding a larger file in one go could hold up a frame. */
const LARGEST_AT_ONCE = 256 * 1024;

/** A filtered file can be too damaged to tell its size. Reading it then reports that. */
function sizeOf({ place }: SelectedFile): number {
  try {
    return place.found!.size ?? 0;
  } catch {
    return 0;
  }
}

/** A folder asks the disk for each size. */
function* totalSizeOf(files: readonly SelectedFile[]): Pausable<number> {
  let total = 0;
  for (const file of files) {
    total += sizeOf(file);
    yield;
  }
  return total;
}

function driverOf({ layer }: Place): SourceCore['driver'] {
  if (layer.core.released) throw layer.core.closedError();
  return readerOf(layer);
}

/**
 * One call of `FileSource.readFiles`. It walks the files in their sources' order. A small file whose bytes are at hand
 * is decoded when the caller asks for it. Any other is read in the background, and is given when it has arrived.
 */
export class Batch {
  readonly #stop = new AbortController();
  readonly #reading: ReadOptions = { signal: this.#stop.signal, isInBatch: true };
  readonly #walk: GroupWalk<SelectedFile>;
  readonly #arrived: FileContents[] = [];
  /** The files that are being read or have arrived, and their bytes. */
  #heldFiles = 0;
  #heldBytes = 0;
  #loaded = 0;
  #isAllowed = false;
  #wake: (() => void) | undefined;
  #failure: { error: unknown } | undefined;

  private constructor(
    private readonly core: SourceCore,
    private readonly options: BatchOptions,
    groups: readonly FileGroup<SelectedFile>[],
    /** How many files are still to be given. */
    public left: number,
    private readonly total: number,
  ) {
    this.#walk = new GroupWalk(groups, this.#stop.signal);
    const ended = new Promise((resolve) => this.#stop.signal.addEventListener('abort', resolve));
    abortable(ended, options.signal).catch((reason) => this.end(reason));
  }

  static async start(
    core: SourceCore,
    paths: string | readonly string[],
    options: BatchOptions,
  ): Promise<Batch> {
    const { signal, onProgress } = options;
    await catchUpOn(core, paths);
    const files = await inSlices(selectFiles(core, paths, options), signal);
    const total = onProgress ? await inSlices(totalSizeOf(files), signal) : 0;
    onProgress?.({ loaded: 0, total });
    const groups = await inSlices(
      groupFiles(files, (file) => file.place),
      signal,
    );
    return new Batch(core, options, groups, files.length, total);
  }

  /** Finds the next file. Returns what to wait for before asking again, or `undefined` once `take` will give it. */
  obstacle(): Promise<unknown> | undefined {
    const { signal } = this.options;
    signal?.throwIfAborted();
    this.core.assertOpen();
    // What the caller does with a file counts too, so its loop never holds up a frame for long.
    if (batchSlice.isSpent()) return batchSlice.renewal;
    const loading = this.#advance();
    if (this.#failure) throw this.#failure.error;
    if (this.#arrived.length === 0) {
      return new Promise<void>((resolve) => {
        this.#wake = resolve;
        void loading?.pending?.then(resolve);
      });
    }
    if (!this.core.supervisor || this.#isAllowed) return undefined;
    this.#isAllowed = true;
    return this.core.supervisor.hold(this.#arrived[0].path, signal);
  }

  take(): FileContents {
    const file = this.#arrived.shift()!;
    this.left--;
    this.#isAllowed = false;
    this.#heldFiles--;
    this.#heldBytes -= file.bytes.length;
    this.#loaded += file.bytes.length;
    this.options.onProgress?.({ loaded: this.#loaded, total: this.total, path: file.path });
    return file;
  }

  /** Stops the reads. The first `error` is what the caller gets. */
  end(error?: unknown): void {
    this.#failure ??= { error };
    this.#stop.abort();
    this.#walk.end();
    this.#wake?.();
  }

  /** Starts reads while there is room, and decodes a file if none has arrived. Returns the group that it stopped in. */
  #advance(): Loading | undefined {
    const walk = this.#walk;
    while (!this.#failure) {
      const loading = walk.loading();
      if (!loading || loading.pending) return loading;
      if (this.#heldFiles >= READS_AT_ONCE || this.#heldBytes >= MOST_HELD) return loading;
      const size = sizeOf(walk.file);
      const isQuick = loading.isAtHand && size <= LARGEST_AT_ONCE;
      if (isQuick && this.#arrived.length > 0) return loading;
      const file = walk.take();
      if (isQuick && this.#readNow(file)) loading.finish(1);
      else void this.#readLater(file, size, loading);
    }
    return undefined;
  }

  /** False if the file must be read the long way: its filter may need to wait, and a fault gets its words there. */
  #readNow({ request, place }: SelectedFile): boolean {
    const start = startOfRead(this.core);
    let bytes: Bytes;
    try {
      bytes = driverOf(place).readFoundSync(place.found!);
    } catch {
      return false;
    }
    this.#heldFiles++;
    this.#heldBytes += bytes.length;
    this.#arrived.push({
      path: request.format(place.path),
      bytes: report(this.core, place, start, 0, bytes),
    });
    return true;
  }

  async #readLater({ request, place }: SelectedFile, size: number, loading: Loading): Promise<void> {
    const { core } = this;
    const path = request.format(place.path);
    this.#heldFiles++;
    this.#heldBytes += size;
    try {
      const start = startOfRead(core);
      let bytes: Bytes;
      try {
        bytes = report(core, place, start, 0, await driverOf(place).readFound(place.found!, this.#reading));
      } catch (error) {
        if (!isGone(place, error)) throw error;
        bytes = await readWhole(new Request(core, path), this.#reading);
      }
      this.#heldBytes += bytes.length - size;
      this.#arrived.push({ path, bytes });
      loading.finish(1);
      this.#wake?.();
    } catch (error) {
      const holder = place.layer.core;
      this.end(core.closing ? core.closedError() : new Request(core, path).failure('read', error, holder));
    }
  }
}
