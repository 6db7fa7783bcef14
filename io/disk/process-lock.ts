// A lock is a folder. Each process that wants it puts a temporary file there, and has it when its own is the only one.
// Nothing has to be taken from a killed holder: its file is swept like any other that a dead process left.
import { disk } from '#disk';
import { codeOf } from '../../lib/errors.js';
import { pause } from '../../lib/tasks/abortable.js';
import { unlessMissing } from './file-system.js';
import { NewFolders } from './new-folders.js';
import { isTemporaryName, sweepFolder, temporaryPathIn } from './temporary-files.js';
import { writeFailure } from './write-failure.js';

/** A holder touches its file this often. One that has not for so long is gone, though its process id may live again. */
const HEARTBEAT_MS = 5000;
const SILENCE_MS = 120_000;

const ignore = (): void => {};

/** @internal The folder that locks a file. */
export const lockFolderOf = (path: string): string =>
  disk.path.join(disk.path.dirname(path), `.${disk.path.basename(path)}.lock`);

function isAlone(own: string): boolean {
  const { fs, path } = disk;
  const folder = path.dirname(own);
  const isAlive = (name: string): boolean =>
    Date.now() - (unlessMissing(() => fs.statSync(path.join(folder, name)))?.mtimeMs ?? 0) < SILENCE_MS;
  return !fs
    .readdirSync(folder)
    .some((name) => name !== path.basename(own) && isTemporaryName(name) && isAlive(name));
}

/** @internal Runs `use` when no other call, in any process, has the lock on `path`. */
export const withLock = <T>(
  path: string,
  signal: AbortSignal | undefined,
  use: () => Promise<T>,
): Promise<T> => withLockFolder(lockFolderOf(path), signal, use);

/** @internal The same, given the lock's own folder. That need not outlast a power cut, so it is never synced. */
export async function withLockFolder<T>(
  folder: string,
  signal: AbortSignal | undefined,
  use: () => Promise<T>,
): Promise<T> {
  const { fs } = disk;
  const parent = disk.path.dirname(folder);
  const own = temporaryPathIn(folder);
  const newFolders = new NewFolders(fs);
  const enter = async (): Promise<void> => {
    if (!fs.mkdirSync(folder, { recursive: true })) await sweepFolder(fs, folder);
    try {
      fs.closeSync(fs.openSync(own, 'w'));
    } catch (error) {
      // Its last holder may have removed the folder just now.
      if (codeOf(error) !== 'ENOENT') throw error;
      await enter();
    }
  };
  const heartbeat = setInterval(() => fs.utimes(own, new Date(), new Date(), ignore), HEARTBEAT_MS);
  try {
    for (let longestPause = 8; ; longestPause = Math.min(2 * longestPause, 250)) {
      await newFolders.use(parent, enter).catch((error) => Promise.reject(writeFailure(error, parent)));
      if (isAlone(own)) return await use();
      fs.unlinkSync(own);
      await pause(Math.random() * longestPause, signal);
    }
  } finally {
    clearInterval(heartbeat);
    leave(own);
    await newFolders.undo();
  }
}

function leave(own: string): void {
  try {
    unlessMissing(() => disk.fs.unlinkSync(own));
    disk.fs.rmdirSync(disk.path.dirname(own));
  } catch {
    // Another process has put its file there.
  }
}
