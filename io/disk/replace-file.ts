// On POSIX a rename replaces a file whoever has it open. On Windows libuv calls MoveFileExW, which fails while
// either file is open: in a virus scanner or an indexer for a moment, or in a reader for as long as it likes.
import { disk } from '#disk';
import { VfsError, codeOf } from '../../lib/errors.js';
import { type Fs, call, unlessMissing } from './file-system.js';
import { withoutOwnReaders } from './own-readers.js';

const PAUSES_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

const isHeld = (error: unknown): boolean =>
  disk.isWindows && ['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '');

const rename = (fs: Fs, from: string, to: string): Promise<void> => call((done) => fs.rename(from, to, done));

async function patiently(attempt: () => Promise<void>): Promise<void> {
  for (let turn = 0; ; turn++) {
    try {
      return await attempt();
    } catch (cause) {
      if (!isHeld(cause)) throw cause;
      if (turn === PAUSES_MS.length) {
        const message =
          'The file is open or protected, so Windows will not replace it. Close the program that has it open.';
        throw new VfsError(codeOf(cause)!, message, { cause });
      }
      await new Promise((resolve) => setTimeout(resolve, PAUSES_MS[turn]));
    }
  }
}

/** A file that Node has open can be renamed and removed, though not replaced. Its readers keep the old bytes. */
async function swap(fs: Fs, from: string, to: string, aside: string): Promise<void> {
  await rename(fs, to, aside);
  try {
    await rename(fs, from, to);
  } catch (error) {
    await patiently(() => rename(fs, aside, to));
    throw error;
  }
  await call((done) => fs.unlink(aside, done)).catch(() => {});
}

/**
 * @internal Renames `from` over `to`, whatever this process has open. Given `aside`, a free name, it can replace a file
 * that any program holds on Windows, at the price of an instant in which `to` does not exist.
 */
export function replaceFile(fs: Fs, from: string, to: string, aside?: string): Promise<void> {
  return patiently(() =>
    rename(fs, from, to).catch((error) => {
      if (!isHeld(error)) throw error;
      if (aside && fs.lstatSync(to, { throwIfNoEntry: false })) return swap(fs, from, to, aside);
      return withoutOwnReaders(fs, fs.lstatSync(from).isDirectory() ? from : to, () => rename(fs, from, to));
    }),
  );
}

/** @internal Renames `from` to `to`, or fails with `EEXIST`. Of two programs that try at once, one succeeds. */
export async function placeFile(fs: Fs, from: string, to: string): Promise<void> {
  try {
    await call((done) => fs.link(from, to, done));
  } catch (cause) {
    if (unlessMissing(() => fs.lstatSync(to, { throwIfNoEntry: false })))
      throw new VfsError('EEXIST', 'It has appeared in the meantime.', { cause });
    // Some disks, such as FAT, have no links.
    return replaceFile(fs, from, to);
  }
  await call((done) => fs.unlink(from, done)).catch(() => {});
}
