import { VfsError } from '../../lib/errors.js';

/** `#hard-disk` on the web, where it keeps all the code for disks out of the page. */
export class HardDiskSource {
  constructor() {
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      'A page cannot open folders on disk. Mount an archive, or use `jade-vfs serve`.',
    );
  }
}
