import { diskArchive } from '#disk-archive';
import { openUrl } from '#open-url';
import { zlib } from '#zlib';
import { asBytes } from '../../lib/bytes/bytes.js';
import { VfsError, explain, quote } from '../../lib/errors.js';
import { resolveLimits } from '../../lib/limits.js';
import { displayUrl, isRemote, lastPartOf } from '../../lib/paths/location.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { StorageInput, StorageOptions } from '../../lib/plugins/plugin.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { type HostStream, OpenArchive } from './open-archive.js';
import { noteRemote } from './remote-archive.js';
import { StorageSource } from './storage-source.js';
import type { HttpOptions } from './url-cache.js';

/** For `openStorage`. */
export interface OpenStorageOptions extends StorageOptions, HttpOptions {}

/** Whether an input is a path or a URL. `instanceof` would miss a URL from another realm. */
export function isLocation(from: unknown): from is string | URL {
  return typeof from === 'string' || typeof (from as URL | undefined)?.href === 'string';
}

/** The stream for an input that is already at hand. */
async function streamOf(from: StorageInput): Promise<VirtualStream> {
  const bytes = asBytes(from);
  const has = (method: string): boolean =>
    typeof Object(from)[method] === 'function' && 'size' in Object(from);
  if (has('arrayBuffer')) return new (await import('../../io/blob-stream.js')).BlobStream(from as Blob);
  if (!bytes && !has('read')) {
    throw new VfsError(
      'EINVAL',
      'An archive is opened from a path, a URL, bytes, a Blob or a VirtualStream.',
    );
  }
  // These can be read synchronously from the start, with no preload to fetch the inflater.
  await zlib.prepareSync?.();
  return bytes ? new BytesStream(bytes) : (from as VirtualStream);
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
  const openOuter = (outer: StorageInput): Promise<StorageSource> =>
    openStorage(outer, { ...options, name: undefined, publicKey: undefined });
  const onDisk = given === undefined || isRemote(given) ? undefined : diskArchive(given, openOuter);
  const openHost = async (): Promise<HostStream> => {
    if (onDisk) return onDisk.open();
    return given === undefined ? streamOf(from) : openUrl(given, options);
  };
  const open = async (openingSignal?: AbortSignal): Promise<OpenArchive> => {
    try {
      const context: ArchiveContext = {
        secret,
        nameEncoding,
        signal: openingSignal,
        limits: resolveLimits(options.limits),
        plugins: new PluginSet(options.plugins),
        openBeside: onDisk?.openBeside,
        publicKey: options.publicKey,
      };
      const probe = (host: HostStream): Promise<OpenArchive> =>
        OpenArchive.probe(
          host,
          { ...context, file: onDisk?.fileOf(host) },
          (archive) => openBuilds.delete(archive),
          onDisk?.partsOf(host),
        );
      if (onDisk || given === undefined) return await probe(await openHost());
      const archive = await (options.cache?.openArchive(given, options, { context, probe }) ??
        probe(await openHost()));
      noteRemote(archive, options, context);
      return archive;
    } catch (error) {
      const action = `Cannot open the archive ${quote(location ?? name ?? defaultName)}`;
      throw explain(error, action, { path: location, source: name ?? defaultName }, openingSignal);
    }
  };

  const archive = await open(signal);
  try {
    for (const message of archive.index.leftOut)
      options.onWarning?.({ message, source: name ?? defaultName });
    return StorageSource.create(
      archive,
      openBuilds,
      { name, defaultName, location },
      onDisk?.follow(archive.host, open),
    );
  } catch (error) {
    await archive.data.close();
    throw error;
  }
}
