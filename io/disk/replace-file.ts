// On POSIX a rename replaces a file whoever has it open. On Windows libuv calls MoveFileExW, which fails while
// either file is open: in a virus scanner or an indexer for a moment, or in a reader for as long as it likes.
import { disk } from '#disk';
import { VfsError, codeOf } from '../../lib/errors.js';
import { pause } from '../../lib/tasks/abortable.js';
import { type Fs, call, unlessMissing } from './file-system.js';
import { heldFilesAt, withoutOwnReaders } from './own-readers.js';
import { temporaryPathIn } from './temporary-files.js';

/** @internal Between tries, while another program holds a file. */
export const PAUSES_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** @internal Whether Windows refused because a file is open. */
export const isHeld = (error: unknown): boolean =>
  disk.isWindows && ['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '');

const rename = (fs: Fs, from: string, to: string): Promise<void> => call((done) => fs.rename(from, to, done));

const unlink = (fs: Fs, path: string): Promise<void> => call((done) => fs.unlink(path, done));

async function patiently(attempt: () => Promise<void>): Promise<void> {
  for (let turn = 0; ; turn++) {
    try {
      return await attempt();
    } catch (cause) {
      if (!isHeld(cause)) throw cause;
      if (turn === PAUSES_MS.length) {
        const message =
          'The file is open or protected, so Windows will not change it. Close the program that has it open.';
        throw new VfsError(codeOf(cause)!, message, { cause });
      }
      await pause(PAUSES_MS[turn]);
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
  await unlink(fs, aside).catch(() => {});
}

/** @internal For `replaceFile`. Both matter only on Windows. */
export interface ReplaceOptions {
  /**
   * The folder for what this process still reads. Older systems list a removed file until it is closed, which pins the
   * folders around it, so this is best one that never moves. Default: that of `to`.
   */
  spare?: string | undefined;
  /** Also replaces a file that another program holds, at the price of an instant in which `to` does not exist. */
  maySwap?: boolean;
}

/** @internal Renames `from` over `to`, whatever this process has open. */
export function replaceFile(
  fs: Fs,
  from: string,
  to: string,
  { spare = disk.path.dirname(to), maySwap = false }: ReplaceOptions = {},
): Promise<void> {
  return patiently(() =>
    rename(fs, from, to).catch(async (error) => {
      if (!isHeld(error) || !fs.copyFile || !fs.renameSync) throw error;
      try {
        const held = fs.lstatSync(from).isDirectory() ? from : to;
        await withoutOwnReaders(fs, held, spare, () => fs.renameSync(from, to));
      } catch (failure) {
        // A swap also needs no room for a copy.
        if (!maySwap || !fs.lstatSync(to, { throwIfNoEntry: false })) throw failure;
        await swap(fs, from, to, temporaryPathIn(spare));
      }
    }),
  );
}

/**
 * @internal Removes those files at or below a path that this process has open on Windows, and says whether there were any.
 * They go by way of the folder `spare`, so that their names and their folders are free at once.
 */
export async function removeHeldFiles(fs: Fs, path: string, spare: string): Promise<boolean> {
  const held = heldFilesAt(fs, path);
  for (const { file } of held) {
    const aside = temporaryPathIn(spare);
    await patiently(() => rename(fs, file, aside));
    await unlink(fs, aside).catch(() => {});
  }
  return held.length > 0;
}

/** @internal Removes a file or a link, whatever this process has open. */
export function removeFile(fs: Fs, path: string, spare: string): Promise<void> {
  return patiently(async () => {
    if (!(await removeHeldFiles(fs, path, spare))) await unlink(fs, path);
  });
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
  await unlink(fs, from).catch(() => {});
}
