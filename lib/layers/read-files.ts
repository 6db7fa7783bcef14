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

/** `FileSource.readFiles`. Reads run ahead of the caller, as far as `MOST_HELD` lets them. */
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
  let arrived: FileContents[] = [];
  let held = 0;
  let failure: { error: unknown } | undefined;
  const fail = (error: unknown): void => {
    failure ??= { error };
    stop.abort();
    news.ring();
    room.ring();
  };

  const read = async (file: SelectedFile, reading: ReadOptions): Promise<void> => {
    while (held >= MOST_HELD && !failure) await room.wait();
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
    let taken: FileContents[] = [];
    for (let left = files.length; left > 0; left--) {
      while (taken.length + arrived.length === 0 && !failure) await news.wait();
      // What the caller does with a file counts too, so its loop never holds up a frame for long.
      while (batchSlice.isSpent()) await batchSlice.renewal;
      signal?.throwIfAborted();
      core.assertOpen();
      if (failure) throw failure.error;
      if (taken.length === 0) [taken, arrived] = [arrived.reverse(), taken];
      const file = taken.pop()!;
      // The caller may transfer the buffer, which empties it.
      const { length } = file.bytes;
      onProgress?.({ loaded: (loaded += length), total, path: file.path });
      yield file;
      if ((held -= length) < MOST_HELD / 2) room.ring();
    }
  } finally {
    fail(undefined);
  }
}
