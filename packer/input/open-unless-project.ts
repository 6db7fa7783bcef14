import { disk } from '#disk';
import { VfsError, codeOf, explain, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { isRemote } from '../../lib/paths/location.js';
import type { StorageInput } from '../../lib/plugins/plugin.js';
import { absolutePath } from '../../io/disk/file-system.js';
import { HardDiskSource } from '../../sources/hard-disk/hard-disk-source.js';
import type { NotAnArchive } from '../../sources/storage/open-archive.js';
import { isLocation, openStorage } from '../../sources/storage/open-storage.js';
import type { OpenSourceOptions } from './open-input.js';

/** Whether a file begins with `<`, in UTF-8 or UTF-16, after any byte-order mark and white space. */
function beginsLikeXml(head: Uint8Array): boolean {
  const ignored = [0x00, 0x09, 0x0a, 0x0d, 0x20, 0xef, 0xbb, 0xbf, 0xfe, 0xff];
  return head.find((byte) => !ignored.includes(byte)) === 0x3c;
}

/**
 * Opens a folder, an archive or a configuration, told apart by content. A local `.json` file that is none of them is a
 * project, and gives `undefined`: projects open their inputs with this, so the caller opens it.
 */
export async function openUnlessProject(
  from: StorageInput,
  options: OpenSourceOptions,
): Promise<FileSource | undefined> {
  if (isLocation(from) && !isRemote(from)) {
    const path = absolutePath(from);
    try {
      if (disk.fs.statSync(path).isDirectory()) {
        if (options.publicKey === undefined) return new HardDiskSource(from, { name: options.name });
        throw new VfsError('ERR_VFS_SIGNATURE', 'It is a folder, and only an archive can be signed.');
      }
    } catch (error) {
      // ENOTDIR is a path that goes on inside an archive.
      const reason =
        codeOf(error) === 'ENOENT' ? new VfsError('ENOENT', 'There is no such file or folder.') : error;
      if (codeOf(error) !== 'ENOTDIR')
        throw explain(reason, `Cannot open ${quote(String(from))}`, { path: String(from) });
    }
  }
  const loadVfs = async (): Promise<FileSource> =>
    (await import('../../configuration/load-vfs.js')).loadVfs(from as string | URL, options);
  // A configuration is not signed, so a server must not get to send one in the place of an archive.
  if (options.publicKey !== undefined && isLocation(from) && /^[^?#]*\.xml([?#]|$)/i.test(String(from)))
    return loadVfs();
  try {
    return await openStorage(from, options);
  } catch (error) {
    const { cause } = error as Error;
    if (!isLocation(from) || codeOf(cause) !== 'ERR_NOT_AN_ARCHIVE') throw error;
    if (!beginsLikeXml((cause as NotAnArchive).head)) {
      if (!isRemote(from) && /\.json$/i.test(String(from))) return undefined;
      throw error;
    }
    return loadVfs();
  }
}
