import type { BatchOptions, FileContents } from '../source-values.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { abortable } from '../tasks/abortable.js';
import { batchSlice } from '../tasks/time-slice.js';
import { type SelectedFile, selectFiles } from './file-selection.js';
import { report, startOfRead } from './reading.js';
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

/** `FileSource.readFiles`. Reads run ahead of the caller, but not far. */
export async function* readFiles(
  core: SourceCore,
  paths: string | readonly string[],
  options: BatchOptions,
): AsyncGenerator<FileContents, void> {
  const { signal, onProgress } = options;
  const files = selectFiles(core, paths, options);
  const total = onProgress ? files.reduce((sum, file) => sum + sizeOf(file), 0) : 0;
  let loaded = 0;
  onProgress?.({ loaded, total });

  const [news, room] = [new Bell(), new Bell()];
  const stop = new AbortController();
  const arrived: FileContents[] = [];
  let held = 0;
  let failure: { error: unknown } | undefined;
  const fail = (error: unknown): void => {
    failure ??= { error };
    stop.abort();
    news.ring();
    room.ring();
  };

  const read = async (file: SelectedFile, reading: ReadOptions): Promise<void> => {
    while ((held >= MOST_HELD || arrived.length >= MOST_WAITING) && !failure) await room.wait();
    if (failure) return;
    const { path, place } = file;
    const holder = place.layer.core;
    const size = sizeOf(file);
    held += size;
    try {
      if (holder.released) throw holder.closedError();
      const start = startOfRead(core);
      const bytes = report(core, place, start, 0, await holder.driver.readFound(place.found!, reading));
      held += bytes.length - size;
      arrived.push({ path, bytes });
      news.ring();
    } catch (error) {
      fail(core.closing ? core.closedError() : new Request(core, path).failure('read', error, holder));
    }
  };
  abortable(
    visitFiles(files, (file) => file.place, read, stop),
    signal,
  ).catch(fail);

  try {
    for (let left = files.length; left > 0; left--) {
      while (arrived.length === 0 && !failure) await news.wait();
      // What the caller does with a file counts too, so its loop never holds up a frame for long.
      while (batchSlice.isSpent()) await batchSlice.renewal;
      signal?.throwIfAborted();
      core.assertOpen();
      if (failure) throw failure.error;
      const file = arrived.shift()!;
      // The caller may transfer the buffer, which empties it.
      const { length } = file.bytes;
      onProgress?.({ loaded: (loaded += length), total, path: file.path });
      yield file;
      held -= length;
      if (held < MOST_HELD / 2 && arrived.length < MOST_WAITING / 2) room.ring();
    }
  } finally {
    fail(undefined);
  }
}
