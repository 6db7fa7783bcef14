import type { FileGroup, Found } from '../found.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { abortable } from '../tasks/abortable.js';
import { visitGroups } from '../tasks/group-walk.js';
import type { Pausable } from '../tasks/pausable.js';
import { inSlices } from '../tasks/time-slice.js';
import type { Layer, Place } from './layer.js';

/** Grouping pauses after so many files. */
const FILES_PER_STEP = 2048;

/** Has each layer's source group its files. Whatever the sources leave out is one more group, which loads nothing. */
export function* groupFiles<File>(
  files: readonly File[],
  placeOf: (file: File) => Place,
): Pausable<FileGroup<File>[]> {
  const groups: FileGroup<File>[] = [];
  const alone: File[] = [];
  const shares = new Map<Layer, Map<Found, File>>();
  const assign = (file: File): void => {
    const { layer, found } = placeOf(file);
    let share = shares.get(layer);
    if (!share) shares.set(layer, (share = new Map()));
    if (share.has(found!)) alone.push(file);
    else share.set(found!, file);
  };
  for (let first = 0; first < files.length; first += FILES_PER_STEP) {
    files.slice(first, first + FILES_PER_STEP).forEach(assign);
    yield;
  }
  for (const [layer, share] of shares) {
    for (const group of layer.core.driver.groupFound?.([...share.keys()]) ?? []) {
      const members: File[] = [];
      group?.files.forEach((found) => {
        const file = share.get(found);
        if (share.delete(found)) members.push(file!);
      });
      if (members.length > 0)
        groups.push({ files: members, load: group!.load?.bind(group), synchronous: group!.synchronous });
      yield;
    }
    share.forEach((file) => alone.push(file));
  }
  // They come first, so that the first groups load meanwhile.
  return alone.length > 0 ? [{ files: alone }, ...groups] : groups;
}

/**
 * Calls `visit` once for each file, several at a time, in the order in which their sources read fastest and while
 * their stored bytes are at hand. The first failure, or the caller's signal, aborts the signal that `visit` is given.
 * It settles only when no visit is under way.
 */
export async function visitFiles<File>(
  files: readonly File[],
  placeOf: (file: File) => Place,
  visit: (file: File, options: ReadOptions) => Promise<unknown> | undefined,
  { signal }: ReadOptions,
): Promise<void> {
  const groups = await inSlices(groupFiles(files, placeOf), signal);
  const stop = new AbortController();
  const options = { signal: stop.signal };
  const done = visitGroups(groups, (file) => visit(file, options), stop);
  await abortable(done, signal).catch((reason) => stop.abort(reason));
  await done;
  stop.signal.throwIfAborted();
}
