import type { Stats } from 'node:fs';
import { VfsError, codeOf, quote } from '../../lib/errors.js';

/** `EDQUOT` on Linux and on macOS. libuv has no name for it, so Node reports an unknown error. */
const OVER_QUOTA = [-122, -69];

function reasonFor(code: string | undefined, folder: string): string | undefined {
  switch (code) {
    case 'ENOSPC':
      return 'The disk is full (ENOSPC). Free some space and try again.';
    case 'EDQUOT':
      return 'The disk quota is used up (EDQUOT). Free some space and try again.';
    case 'EFBIG':
      return 'The file is larger than this disk or this process allows (EFBIG). FAT32 holds no file of 4 GiB.';
    case 'EACCES':
    case 'EPERM':
      return `Permission to write in ${folder} is denied (${code}).`;
    case 'EROFS':
      return `${folder} is on a read-only disk (EROFS).`;
    case 'EMFILE':
    case 'ENFILE':
      return `Too many files are open (${code}). Close some streams, or raise the limit.`;
    case 'ENAMETOOLONG':
      return 'The name is longer than this disk allows (ENAMETOOLONG).';
    case 'ENOENT':
      return `The folder ${folder}, or the unfinished file in it, is gone (ENOENT).`;
    default:
      return undefined;
  }
}

/** @internal Windows would refuse to change such a file. Elsewhere it would work, against the will of whoever marked it. */
export function assertNotReadOnly(stats: Stats | undefined): void {
  if (stats?.isFile() && (stats.mode & 0o222) === 0)
    throw new VfsError('EACCES', 'The file is marked read-only.');
}

/** @internal Puts a failure to write in `folder` into words. The system's own would name a temporary file, or nothing. */
export function writeFailure(error: unknown, folder: string): unknown {
  if (error instanceof VfsError) return error;
  const code = OVER_QUOTA.includes((error as { errno: number }).errno) ? 'EDQUOT' : codeOf(error);
  const reason = reasonFor(code, quote(folder));
  return reason ? new VfsError(code!, reason, { cause: error }) : error;
}
