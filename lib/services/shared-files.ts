// For files that other processes or tabs use too, and that must be written when the program is about to end.
import { type FileData, copyFileData } from '../bytes/bytes.js';
import type { FileSource } from '../file-source.js';
import { catchUp } from '../layers/catching-up.js';
import { coreOf } from '../layers/core-of.js';
import { Request } from '../layers/request.js';
import type { SourceCore } from '../layers/source-core.js';
import { coveringLayer, writableLayer } from '../layers/write-target.js';
import { writeAhead, writeBeforeLeaving } from '../layers/writing-ahead.js';
import { fold } from '../paths/fold.js';
import { KeyedQueue } from '../tasks/keyed-queue.js';

/**
 * Replaces a file without waiting, for `process.on('exit')` and `pagehide`. On return a disk has the file, and a
 * browser has been told to commit it. It goes ahead of pending changes, and is made again after them. It throws what
 * is known at once, such as `ERR_VFS_UNSUPPORTED` from a source that cannot do this.
 */
export function writeAtOnce(source: FileSource, path: string, data: FileData): Promise<void> {
  const request = new Request(coreOf(source), path);
  return writeAhead(request, writableLayer(request), copyFileData(data));
}

/** Has the source's `writeFile` act as `writeAtOnce` while a page is closing. */
export function hurryWhenLeaving(source: FileSource): void {
  coreOf(source).writeBeforeLeaving = writeBeforeLeaving;
}

const locks = /* @__PURE__ */ new WeakMap<SourceCore, KeyedQueue>();

/**
 * Runs `task` while no other call has the lock on the path, in any process or tab. The path need not exist. The lock
 * keeps out only those who ask for it, and a task that asks for its own lock waits for ever.
 */
export async function withLock<T>(source: FileSource, path: string, task: () => T | Promise<T>): Promise<T> {
  const request = new Request(coreOf(source), path);
  // A lock is no file, so a mount's `include` need not cover it.
  const layer =
    coveringLayer(request) ??
    request.stack.layers.find((one) => one.core.writable && one.toSource(request.path) !== undefined) ??
    writableLayer(request);
  const { core } = layer;
  if (!locks.has(core)) locks.set(core, new KeyedQueue());
  return locks.get(core)!.run(fold(layer.toSource(request.path)!), async () => {
    if (!core.driver.lockPath) return task();
    let hasBegun = false;
    try {
      return await core.driver.lockPath(layer.spellForWriting(request.path), async () => {
        hasBegun = true;
        return task();
      });
    } catch (error) {
      throw hasBegun ? error : request.failure('write', error, core);
    }
  });
}

/** Has the source learn what other tabs have put at or below the path, if it needs to. */
export function catchUpWith(source: FileSource, path: string): Promise<unknown> | undefined {
  return catchUp(new Request(coreOf(source), path));
}
