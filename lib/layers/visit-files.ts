import type { FileGroup, Found } from '../found.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { abortable } from '../tasks/abortable.js';
import { type Pausable, inSlices } from '../tasks/pausable.js';
import { readGroups } from '../tasks/read-groups.js';
import type { Layer, Place } from './layer.js';

/** Files in no group, as those of a folder, each wait for their own bytes. */
const ALONE_AT_ONCE = 32;

/** Planning pauses after so many files. */
const FILES_PER_STEP = 512;

/** Has each layer's source group its files. Whatever it leaves out is read alone. */
function* plan<File>(
  files: readonly File[],
  placeOf: (file: File) => Place,
): Pausable<{ groups: FileGroup<File>[]; alone: File[] }> {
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
      group.files.forEach((found) => {
        const file = share.get(found);
        if (share.delete(found)) members.push(file!);
      });
      if (members.length > 0) groups.push({ files: members, load: group.load?.bind(group) });
      yield;
    }
    share.forEach((file) => alone.push(file));
  }
  return { groups, alone };
}

/**
 * Calls `visit` once for each file, several at a time, in the order in which their sources read fastest and while
 * their stored bytes are at hand. The first failure, or the caller's signal, aborts the signal that `visit` is given.
 * It settles only when no visit is under way.
 */
export async function visitFiles<File>(
  files: readonly File[],
  placeOf: (file: File) => Place,
  visit: (file: File, options: { signal: AbortSignal }) => Promise<unknown> | undefined,
  { signal }: ReadOptions,
): Promise<void> {
  const { groups, alone } = await inSlices(plan(files, placeOf), signal);
  const stop = new AbortController();
  const options = { signal: stop.signal };
  const visitOne = (file: File): Promise<unknown> | undefined => visit(file, options);
  const done = Promise.all([
    readGroups(groups, visitOne, stop),
    alone.length > 0 && readGroups([{ files: alone }], visitOne, stop, ALONE_AT_ONCE),
  ]);
  await abortable(done, signal).catch((reason) => stop.abort(reason));
  await done;
  stop.signal.throwIfAborted();
}
