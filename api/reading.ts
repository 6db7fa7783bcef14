// All that a game needs to mount an archive and read from it.
import { checkOptions } from '../lib/check-options.js';
import type { StorageInput } from '../lib/plugins/plugin.js';
import type { PublicKeys } from '../lib/plugins/publishing.js';
import { type OpenStorageOptions, openStorage as openAnyStorage } from '../sources/storage/open-storage.js';
import type { StorageSource } from '../sources/storage/storage-source.js';
import { withBuiltIns } from './built-ins.js';

export type { Bytes, FileData } from '../lib/bytes/bytes.js';
export { VfsError, type VfsErrorCode, printable } from '../lib/errors.js';
export { FileSource, type SourceSetup } from '../lib/file-source.js';
export type { FileGroup, Found } from '../lib/found.js';
export type { Limits } from '../lib/limits.js';
export type { MountOptions } from '../lib/mount-options.js';
export { Glob } from '../lib/paths/glob.js';
export { normalizePath, pathKey } from '../lib/paths/path.js';
export type {
  BatchOptions,
  Conflict,
  CopyOptions,
  EachWatched,
  Entry,
  FileOutput,
  FileContents,
  FindFileOptions,
  GetFilesOptions,
  Provider,
  ReadEvent,
  ReadFileOptions,
  Warning,
  WatchEvent,
  WatchOptions,
  WriteOptions,
} from '../lib/source-values.js';
export type { WriteData } from '../lib/streams/write-data.js';
export { BytesStream } from '../lib/streams/bytes-stream.js';
export type {
  ByteRange,
  OutputStream,
  PreloadOptions,
  Progress,
  ReadOptions,
  VirtualStream,
} from '../lib/streams/virtual-stream.js';
export { Vfs } from '../lib/vfs.js';
export type { StorageInfo } from '../sources/storage/storage-source.js';
export { StorageSource } from '../sources/storage/storage-source.js';
export type { HttpOptions } from '../sources/storage/url-cache.js';
export type { OpenStorageOptions, PublicKeys };

/**
 * Opens an archive of any format, told by its content. A path may go on inside an archive, as in
 * `mods.zip/maps/e1.wad`. A stream is taken over, and is closed with the source.
 */
export async function openStorage(
  from: StorageInput,
  options: OpenStorageOptions = {},
): Promise<StorageSource> {
  checkOptions(options, 'openStorage');
  return openAnyStorage(from, withBuiltIns(options));
}
