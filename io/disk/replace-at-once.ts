// The steps of `AtomicOutput`, for a process that is ending and runs no more callbacks.
import { disk } from '#disk';
import { VfsError, codeOf } from '../../lib/errors.js';
import { type Fs, unlessMissing } from './file-system.js';
import { PAUSES_MS, isHeld } from './replace-file.js';
import { CANNOT_OPEN_FOLDER, CANNOT_SYNC } from './syncing.js';
import { temporaryPathIn } from './temporary-files.js';
import { assertNotReadOnly, writeFailure } from './write-failure.js';

/** Runs a step, and passes over failures with these codes, or with any. */
function tolerating(codes: readonly string[] | 'any', step: () => void): void {
  try {
    step();
  } catch (error) {
    if (codes !== 'any' && !codes.includes(codeOf(error) ?? '')) throw error;
  }
}

function fillAndSync(fs: Fs, descriptor: number, fill?: () => void): void {
  try {
    fill?.();
    tolerating(CANNOT_SYNC, () => fs.fsyncSync(descriptor));
  } finally {
    tolerating('any', () => fs.closeSync(descriptor));
  }
}

function syncFolder(fs: Fs, folder: string): void {
  if (!disk.isWindows) tolerating(CANNOT_OPEN_FOLDER, () => fillAndSync(fs, fs.openSync(folder, 'r')));
}

function makeFolder(fs: Fs, folder: string): void {
  const parent = disk.path.dirname(folder);
  if (parent === folder || unlessMissing(() => fs.statSync(folder, { throwIfNoEntry: false }))) return;
  makeFolder(fs, parent);
  tolerating(['EEXIST'], () => fs.mkdirSync(folder));
  syncFolder(fs, parent);
}

function renamePatiently(fs: Fs, from: string, to: string): void {
  for (let turn = 0; ; turn++) {
    try {
      return fs.renameSync(from, to);
    } catch (error) {
      if (!isHeld(error) || turn === PAUSES_MS.length) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSES_MS[turn]);
    }
  }
}

/** @internal Replaces or makes a file, atomically and durably. `beforeRename` runs once nothing else is left to fail. */
export function replaceAtOnce(fs: Fs, target: string, bytes: Uint8Array, beforeRename: () => void): void {
  if (!fs.writeFileSync || !fs.renameSync)
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      'The "fs" that the source was given cannot write synchronously.',
    );
  const folder = disk.path.dirname(target);
  const temporary = temporaryPathIn(folder);
  try {
    const stats = unlessMissing(() => fs.lstatSync(target, { throwIfNoEntry: false }));
    const old = stats?.isFile() ? stats : undefined;
    assertNotReadOnly(old);
    makeFolder(fs, folder);
    const descriptor = fs.openSync(temporary, 'wx', old ? old.mode & 0o777 : 0o666);
    fillAndSync(fs, descriptor, () => {
      fs.writeFileSync(descriptor, bytes);
      if (old) tolerating('any', () => fs.fchownSync(descriptor, old.uid, old.gid));
      if (old) tolerating('any', () => fs.fchmodSync(descriptor, old.mode & 0o777));
    });
    beforeRename();
    renamePatiently(fs, temporary, target);
    syncFolder(fs, folder);
  } catch (error) {
    tolerating('any', () => fs.unlinkSync(temporary));
    throw writeFailure(error, folder);
  }
}
