import { disk } from '#disk';
import { VfsError, codeOf } from '../../lib/errors.js';
import { type Fs, call } from './file-system.js';

/** @internal How a disk that cannot sync says so, as some network and FUSE mounts do. */
export const CANNOT_SYNC = ['EINVAL', 'ENOTSUP', 'ENOSYS'];
/** @internal A folder may allow writing but not opening, and some systems sync only what was opened for writing. */
export const CANNOT_OPEN_FOLDER = ['EISDIR', 'EACCES', 'EPERM', 'EBADF'];

/** @internal Writes all of `bytes`, however little the system takes at a time. */
export async function writeAll(
  fs: Fs,
  descriptor: number,
  bytes: Uint8Array,
  onWritten?: (count: number) => void,
): Promise<void> {
  for (let offset = 0; offset < bytes.length;) {
    const count = await call<number>((done) =>
      fs.write(descriptor, bytes, offset, bytes.length - offset, null, done),
    );
    if (count === 0) throw new VfsError('EIO', 'The disk takes no more bytes.');
    offset += count;
    onWritten?.(count);
  }
}

/** @internal On macOS libuv turns this into `F_FULLFSYNC`, so it flushes the drive's own cache on every system. */
export async function syncFile(fs: Fs, descriptor: number): Promise<void> {
  try {
    await call((done) => fs.fsync(descriptor, done));
  } catch (error) {
    if (!CANNOT_SYNC.includes(codeOf(error) ?? '')) throw error;
  }
}

/** @internal After a sync, closing can lose nothing, so its failure must not make a finished write look undone. */
export function closeSynced(fs: Fs, descriptor: number): Promise<void> {
  return call<void>((done) => fs.close(descriptor, done)).catch(() => {});
}

/** @internal Makes a rename or a removal in the folder survive a power cut. */
export async function syncFolder(fs: Fs, folder: string): Promise<void> {
  // Windows cannot sync a folder.
  if (disk.isWindows) return;
  try {
    const descriptor = await call<number>((done) => fs.open(folder, 'r', done));
    await syncFile(fs, descriptor).finally(() => closeSynced(fs, descriptor));
  } catch (error) {
    if (!CANNOT_OPEN_FOLDER.includes(codeOf(error) ?? '')) throw error;
  }
}
