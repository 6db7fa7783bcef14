// On POSIX a rename replaces a file whoever has it open. On Windows libuv calls MoveFileExW, which fails while
// either file is open: in a virus scanner or an indexer for a moment, or in a reader for as long as it likes.
import { disk } from '#disk';
import { VfsError, codeOf } from '../../lib/errors.js';
import { type Fs, call } from './file-system.js';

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
        const message = 'The file is open or protected, so Windows will not replace it. Close what reads it.';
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
 * @internal Renames `from` over `to`. Given `aside`, a free name, it can replace a file that Windows holds open, at
 * the price of an instant in which `to` does not exist.
 */
export function replaceFile(fs: Fs, from: string, to: string, aside?: string): Promise<void> {
  return patiently(() =>
    rename(fs, from, to).catch((error) => {
      if (!aside || !isHeld(error) || !fs.lstatSync(to, { throwIfNoEntry: false })) throw error;
      return swap(fs, from, to, aside);
    }),
  );
}
