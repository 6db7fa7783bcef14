// A lock is a folder. Each process that wants it puts a temporary file there, and has it when its own is the only one.
// Nothing has to be taken from a killed holder: its file is swept like any other that a dead process left.
import { disk } from '#disk';
import { pause } from '../../lib/tasks/abortable.js';
import { call, unlessMissing } from './file-system.js';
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
export async function withLock<T>(
  path: string,
  signal: AbortSignal | undefined,
  use: () => Promise<T>,
): Promise<T> {
  const { fs } = disk;
  const folder = lockFolderOf(path);
  const own = temporaryPathIn(folder);
  const newFolders = new NewFolders(fs);
  const heartbeat = setInterval(() => fs.utimes(own, new Date(), new Date(), ignore), HEARTBEAT_MS);
  try {
    for (;;) {
      await sweepFolder(fs, folder);
      await newFolders
        .use(folder, async () => fs.closeSync(fs.openSync(own, 'w')))
        .catch((error) => Promise.reject(writeFailure(error, disk.path.dirname(path))));
      if (isAlone(own)) return await use();
      fs.unlinkSync(own);
      await pause(50 + Math.random() * 200, signal);
    }
  } finally {
    clearInterval(heartbeat);
    await call((done) => fs.unlink(own, done)).catch(ignore);
    await call((done) => fs.rmdir(folder, done)).catch(ignore);
    await newFolders.undo();
  }
}
