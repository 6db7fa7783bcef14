import { VfsError } from '../../lib/errors.js';
import type { diskArchive as onNode } from './disk-archive.js';

/** `#disk-archive` on the web, where it keeps all the code for disks out of the page. */
export const diskArchive: typeof onNode = () => {
  throw new VfsError(
    'ERR_VFS_UNSUPPORTED',
    'A page cannot open files on disk. Give a URL, or a File that was picked.',
  );
};
