import { disk } from '#disk';
import { VfsError, quote } from '../../lib/errors.js';

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

/** Fails if the disk says that it cannot take so many more bytes. Some network disks say nothing. */
export function assertRoom(folder: string, bytes: number): void {
  let free = Infinity;
  try {
    const { blocks, bavail, bsize } = disk.fs.statfsSync(folder);
    if (blocks > 0) free = bavail * bsize;
  } catch {
    // A write that does not fit fails safely too.
  }
  if (bytes <= free) return;
  const figures = `The update needs ${megabytes(bytes)} in ${quote(folder)}, and ${megabytes(free)} are free`;
  throw new VfsError('ENOSPC', `${figures} (ENOSPC). Free some space and try again.`);
}
