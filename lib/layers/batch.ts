import type { Bytes } from '../bytes/bytes.js';
import type { BatchOptions, FileContents } from '../source-values.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { abortable } from '../tasks/abortable.js';
import { type Pausable, inSlices } from '../tasks/pausable.js';
import { batchSlice } from '../tasks/time-slice.js';
import { type SelectedFile, selectFiles } from './file-selection.js';
import { readerOf } from './layer.js';
import { isGone, readWhole, report, startOfRead } from './reading.js';
import { Request } from './request.js';
import type { SourceCore } from './source-core.js';
import { visitFiles } from './visit-files.js';

/** No read starts while this many bytes are being read, or wait for the caller. */
const MOST_HELD = 16 * 2 ** 20;
/** Or while this many files wait. Those that wait for long outlive a quick garbage collection, and need a slow one. */
const MOST_WAITING = 32;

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

/** Something to wait for, again and again. */
class Bell {
  #next: Promise<void> | undefined;
  #ring: (() => void) | undefined;

  wait(): Promise<void> {
    return (this.#next ??= new Promise((resolve) => (this.#ring = resolve)));
  }

  ring(): void {
    this.#ring?.();
    this.#next = this.#ring = undefined;
  }
}

/** One call of `FileSource.readFiles`. Reads run ahead of the caller, but not far. */
export class Batch {
  readonly #news = new Bell();
  readonly #room = new Bell();
  readonly #stop = new AbortController();
  readonly #arrived: FileContents[] = [];
  /** Bytes that are being read, wait for the caller, or were taken last. */
  #held = 0;
  #takenLast = 0;
  #loaded = 0;
  #wasHeld = false;
  #failure: { error: unknown } | undefined;

  private constructor(
    private readonly core: SourceCore,
    private readonly options: BatchOptions,
    /** How many files are still to be taken. */
    public left: number,
    private readonly total: number,
  ) {}

  static async start(
    core: SourceCore,
    paths: string | readonly string[],
    options: BatchOptions,
  ): Promise<Batch> {
    const { signal, onProgress } = options;
    const files = await inSlices(selectFiles(core, paths, options), signal);
    const total = onProgress ? await inSlices(totalSizeOf(files), signal) : 0;
    onProgress?.({ loaded: 0, total });
    const batch = new Batch(core, options, files.length, total);
    const visits = visitFiles(files, (file) => file.place, batch.#read.bind(batch), batch.#stop);
    abortable(visits, signal).catch((error) => batch.end(error));
    return batch;
  }

  /** What to wait for before the next `take`, if anything. To ask says that the caller is done with the last file. */
  obstacle(): Promise<unknown> | undefined {
    this.#held -= this.#takenLast;
    this.#takenLast = 0;
    if (this.#held < MOST_HELD / 2 && this.#arrived.length < MOST_WAITING / 2) this.#room.ring();
    if (this.#arrived.length === 0 && !this.#failure) return this.#news.wait();
    // What the caller does with a file counts too, so its loop never holds up a frame for long.
    return batchSlice.isSpent() ? batchSlice.renewal : this.#hold();
  }

  /** Asks the source's supervisor about the next file, once. */
  #hold(): Promise<void> | undefined {
    const { supervisor } = this.core;
    if (!supervisor || this.#failure || this.#wasHeld) return undefined;
    this.#wasHeld = true;
    return supervisor.hold(this.#arrived[0].path, this.options.signal);
  }

  take(): FileContents {
    const { signal, onProgress } = this.options;
    signal?.throwIfAborted();
    this.core.assertOpen();
    if (this.#failure) throw this.#failure.error;
    const file = this.#arrived.shift()!;
    this.left--;
    this.#wasHeld = false;
    // The caller may transfer the buffer, which empties it.
    this.#loaded += this.#takenLast = file.bytes.length;
    onProgress?.({ loaded: this.#loaded, total: this.total, path: file.path });
    return file;
  }

  /** Stops the reads. The first `error` is what `take` throws. */
  end(error?: unknown): void {
    this.#failure ??= { error };
    this.#stop.abort();
    this.#news.ring();
    this.#room.ring();
  }

  async #read(file: SelectedFile, reading: ReadOptions): Promise<void> {
    while ((this.#held >= MOST_HELD || this.#arrived.length >= MOST_WAITING) && !this.#failure)
      await this.#room.wait();
    if (this.#failure) return;
    const { core } = this;
    const { request, place } = file;
    const path = request.format(place.path);
    const holder = place.layer.core;
    const size = sizeOf(file);
    this.#held += size;
    try {
      if (holder.released) throw holder.closedError();
      const start = startOfRead(core);
      let bytes: Bytes;
      try {
        bytes = report(core, place, start, 0, await readerOf(place.layer).readFound(place.found!, reading));
      } catch (error) {
        if (!isGone(place, error)) throw error;
        bytes = await readWhole(new Request(core, path), reading);
      }
      this.#held += bytes.length - size;
      this.#arrived.push({ path, bytes });
      this.#news.ring();
    } catch (error) {
      this.end(core.closing ? core.closedError() : new Request(core, path).failure('read', error, holder));
    }
  }
}
