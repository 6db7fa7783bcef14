import type { Stats } from 'node:fs';
import { disk } from '#disk';
import { VfsError } from '../../lib/errors.js';
import { type Fs, call, descriptorGate, unlessMissing } from './file-system.js';
import { NewFolders } from './new-folders.js';
import { closeSynced, syncFile, syncFolder, writeAll } from './syncing.js';
import { assertNotReadOnly, writeFailure } from './write-failure.js';

/** A failure takes the added part back, unless another program has added its own since. */
async function extend(fs: Fs, descriptor: number, bytes: Uint8Array): Promise<void> {
  const { size } = fs.fstatSync(descriptor);
  let written = 0;
  try {
    await writeAll(fs, descriptor, bytes, (count) => (written += count));
    await syncFile(fs, descriptor);
  } catch (error) {
    if (fs.fstatSync(descriptor).size === size + written)
      await call((done) => fs.ftruncate(descriptor, size, done)).catch(() => {});
    throw error;
  }
}

/** @internal Adds to the end of a file in place, or makes it, and syncs it. */
export function appendFile(fs: Fs, target: string, bytes: Uint8Array): Promise<void> {
  const folder = disk.path.dirname(target);
  const newFolders = new NewFolders(fs);
  return descriptorGate.run(async () => {
    const look = (): Stats | undefined =>
      unlessMissing(() => fs.lstatSync(target, { throwIfNoEntry: false }));
    const old = look();
    try {
      // Opening would follow a dangling link to wherever it points, and wait for ever for a pipe's reader.
      if (old && !old.isFile() && !old.isDirectory())
        throw new VfsError('EINVAL', 'It is a link that leads nowhere, a pipe or a device.');
      assertNotReadOnly(old);
      const descriptor = await newFolders.use(folder, () =>
        call<number>((done) => fs.open(target, 'a', done)),
      );
      await extend(fs, descriptor, bytes).finally(() => closeSynced(fs, descriptor));
      if (!old) await syncFolder(fs, folder);
    } catch (error) {
      if (!old && look()?.size === 0) await call((done) => fs.unlink(target, done)).catch(() => {});
      await newFolders.undo();
      throw writeFailure(error, folder);
    }
  });
}
