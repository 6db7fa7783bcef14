// The changes to names that switch releases. Each is durable when it resolves.
import { disk } from '#disk';
import type { AtomicOutput } from '../../io/disk/atomic-output.js';
import { replaceFile } from '../../io/disk/replace-file.js';
import { syncFile, syncFolder } from '../../io/disk/syncing.js';
import { temporaryPathIn } from '../../io/disk/temporary-files.js';
import { writeFailure } from '../../io/disk/write-failure.js';
import { codeOf } from '../../lib/errors.js';

/** A virus scanner holds a new file for as long as it takes to read it. */
const PATIENCE_MS = 60_000;

/** Renames `from` over `to`. On Windows it waits for a program that holds either. */
export async function move(from: string, to: string, signal: AbortSignal | undefined): Promise<void> {
  const folder = disk.path.dirname(to);
  for (const start = Date.now(); ;) {
    signal?.throwIfAborted();
    try {
      await disk.fs.promises.mkdir(folder, { recursive: true });
      await replaceFile(disk.fs, from, to, { maySwap: true });
      break;
    } catch (error) {
      const isHeld = disk.isWindows && ['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '');
      if (!isHeld || Date.now() - start > PATIENCE_MS) throw writeFailure(error, folder);
    }
  }
  await syncFolder(disk.fs, folder);
}

/** Finishes an output at `to`, with the patience of `move`. */
export async function land(output: AtomicOutput, to: string, signal: AbortSignal | undefined): Promise<void> {
  await output.stage();
  await move(output.stagedPath, to, signal);
}

async function copyDurably(from: string, to: string): Promise<void> {
  const { promises } = disk.fs;
  await promises.copyFile(from, to);
  const copy = await promises.open(to, 'r+');
  await syncFile(disk.fs, copy.fd).finally(() => copy.close());
}

/** Gives a file a second name. A disk without links, such as FAT, gets a copy. */
export async function duplicate(from: string, to: string, signal: AbortSignal | undefined): Promise<void> {
  const { promises } = disk.fs;
  const folder = disk.path.dirname(to);
  const temporary = temporaryPathIn(folder);
  try {
    await promises.mkdir(folder, { recursive: true });
    await promises.link(from, temporary).catch(() => copyDurably(from, temporary));
    await move(temporary, to, signal);
  } catch (error) {
    throw writeFailure(error, folder);
  } finally {
    // Renaming a file over another name of itself leaves both.
    await promises.unlink(temporary).catch(() => {});
  }
}

/** Frees a name at once. Older Windows would list a deleted file for as long as a game has it open. */
export async function remove(path: string): Promise<void> {
  if (!disk.fs.existsSync(path)) return;
  const aside = temporaryPathIn(disk.path.dirname(path));
  await replaceFile(disk.fs, path, aside);
  await disk.fs.promises.unlink(aside);
}
