import { disk } from '#disk';
import { VfsError, codeOf, explain, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { isFileSource } from '../../lib/services/source-facts.js';
import { isRemote } from '../../lib/paths/location.js';
import type { StorageInput } from '../../lib/plugins/plugin.js';
import type { Secret } from '../../lib/secret.js';
import { absolutePath } from '../../io/disk/file-system.js';
import { HardDiskSource } from '../../sources/hard-disk/hard-disk-source.js';
import type { LoadOptions } from '../../configuration/load-vfs.js';
import type { NotAnArchive } from '../../sources/storage/open-archive.js';
import { type OpenStorageOptions, isLocation, openStorage } from '../../sources/storage/open-storage.js';

/** What the packer's calls read: an open source, or a folder, an archive or a configuration to open. */
export type SourceInput = FileSource | StorageInput;

/** For `openSource`. In a configuration, `secret` serves every `Secret` that has no value of its own. */
export interface OpenSourceOptions extends OpenStorageOptions, LoadOptions {}

/** For calls that both read an input and write an archive. */
export interface InputOptions extends Omit<OpenSourceOptions, 'name'> {
  /** Opens an encrypted input. Default: `secret`. */
  inputSecret?: Secret;
}

/** Whether a file begins with `<`, in UTF-8 or UTF-16, after any byte-order mark and white space. */
function beginsLikeXml(head: Uint8Array): boolean {
  const ignored = [0x00, 0x09, 0x0a, 0x0d, 0x20, 0xef, 0xbb, 0xbf, 0xfe, 0xff];
  return head.find((byte) => !ignored.includes(byte)) === 0x3c;
}

/** Opens a folder, an archive or a configuration, told apart by content. */
export async function openSource(from: StorageInput, options: OpenSourceOptions): Promise<FileSource> {
  if (isLocation(from) && !isRemote(from)) {
    const path = absolutePath(from);
    try {
      if (disk.fs.statSync(path).isDirectory()) return new HardDiskSource(from, { name: options.name });
    } catch (error) {
      // ENOTDIR is a path that goes on inside an archive.
      const reason =
        codeOf(error) === 'ENOENT' ? new VfsError('ENOENT', 'There is no such file or folder.') : error;
      if (codeOf(error) !== 'ENOTDIR')
        throw explain(reason, `Cannot open ${quote(String(from))}`, { path: String(from) });
    }
  }
  try {
    return await openStorage(from, options);
  } catch (error) {
    const { cause } = error as Error;
    if (
      !isLocation(from) ||
      codeOf(cause) !== 'ERR_NOT_AN_ARCHIVE' ||
      !beginsLikeXml((cause as NotAnArchive).head)
    )
      throw error;
    const { loadVfs } = await import('../../configuration/load-vfs.js');
    return loadVfs(from, options);
  }
}

/** Runs `use` on the input as a source, and closes it afterwards unless the caller opened it. */
export async function withInput<T>(
  from: SourceInput,
  options: InputOptions,
  use: (source: FileSource) => Promise<T>,
): Promise<T> {
  if (isFileSource(from)) return use(from);
  const secret = options.inputSecret ?? options.secret;
  const source = await openSource(from, {
    ...options,
    secret,
    name: undefined,
    onProgress: undefined,
  });
  try {
    return await use(source);
  } finally {
    await source.close();
  }
}
