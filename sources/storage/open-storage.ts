import { asBytes } from '../../lib/bytes.js';
import { VfsError, explain, quote } from '../../lib/errors.js';
import { resolveLimits } from '../../lib/limits.js';
import { displayUrl, isRemote, lastPartOf } from '../../lib/location.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { StorageInput, StorageOptions } from '../../lib/plugins/plugin.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import { BlobStream } from '../../lib/streams/blob-stream.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { FileStream } from '../hard-disk/file-stream.js';
import { absolutePath } from '../hard-disk/file-system.js';
import type { HttpOptions } from '../http/http-options.js';
import { besideFile, openOnDisk } from './disk-archive.js';
import { followFile } from './follow-file.js';
import { type HostStream, OpenArchive } from './open-archive.js';
import { StorageSource } from './storage-source.js';

/** For `openStorage`. */
export interface OpenStorageOptions extends StorageOptions, HttpOptions {}

/** Whether an input is a path or a URL. `instanceof` would miss a URL from another realm. */
export function isLocation(from: unknown): from is string | URL {
  return typeof from === 'string' || typeof (from as URL | undefined)?.href === 'string';
}

/** The stream for an input that is already at hand. */
function streamOf(from: StorageInput): VirtualStream {
  const bytes = asBytes(from);
  if (bytes) return new BytesStream(bytes);
  if (typeof (from as Blob)?.arrayBuffer === 'function' && 'size' in (from as Blob))
    return new BlobStream(from as Blob);
  if (typeof (from as VirtualStream)?.read === 'function' && 'size' in (from as VirtualStream))
    return from as VirtualStream;
  throw new VfsError('EINVAL', 'An archive is opened from a path, a URL, bytes, a Blob or a VirtualStream.');
}

/** Opens an archive of any format that `options.plugins` know. It takes over a stream that it is given. */
export async function openStorage(from: StorageInput, options: OpenStorageOptions): Promise<StorageSource> {
  const { name, secret, nameEncoding, signal } = options;
  const given = isLocation(from) ? from : undefined;
  const location =
    given === undefined
      ? (from as File | undefined)?.name
      : isRemote(given)
        ? displayUrl(given)
        : String(given);
  const defaultName = location ? lastPartOf(location) : 'Storage';

  const openBuilds = new Set<OpenArchive>();
  const path = given === undefined || isRemote(given) ? undefined : absolutePath(given);
  const openHost = async (): Promise<HostStream> => {
    if (path !== undefined)
      return openOnDisk(path, (outer) => openStorage(outer, { ...options, name: undefined }));
    if (given === undefined) return streamOf(from);
    const { openHttpStream } = await import('../http/http-stream.js');
    return openHttpStream(given, options);
  };
  const open = async (openingSignal?: AbortSignal): Promise<OpenArchive> => {
    try {
      const context: ArchiveContext = {
        secret,
        nameEncoding,
        signal: openingSignal,
        limits: resolveLimits(options.limits),
        plugins: new PluginSet(options.plugins),
        openBeside: path === undefined ? undefined : besideFile(path),
      };
      return await OpenArchive.probe(await openHost(), context, (archive) => openBuilds.delete(archive));
    } catch (error) {
      const action = `Cannot open the archive ${quote(location ?? name ?? defaultName)}`;
      throw explain(error, action, { path: location, source: name ?? defaultName }, openingSignal);
    }
  };

  const archive = await open(signal);
  const follow =
    path !== undefined && archive.host instanceof FileStream ? followFile(path, open) : undefined;
  try {
    return new StorageSource(archive, openBuilds, { name, defaultName, location }, follow);
  } catch (error) {
    await archive.host.close();
    throw error;
  }
}
