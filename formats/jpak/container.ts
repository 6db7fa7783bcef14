// Opens the outside of a .jpak: header, secret, trailer, and the index's bytes.
import { runtime } from '#runtime';
import { zlib } from '#zlib';
import { concat } from '../../lib/bytes/bytes.js';
import { VfsError, corrupt } from '../../lib/errors.js';
import { enforceLimit } from '../../lib/limits.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { Filter } from '../../lib/plugins/filter.js';
import type { Keys } from '../../lib/secret.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { type VirtualStream, expectLength, readSoon } from '../../lib/streams/virtual-stream.js';
import { FEATURES, HEADER, SECRET_KINDS, SIGNATURE, TRAILER, VERSION, ownChecksum } from './layout.js';
import type { Repeating } from './repeating.js';

/** Deflate cannot expand by more, so a larger declared size is false. */
const MOST_EXPANSION = 1032;

/** An archive's header, and what its secret unlocks. An update keeps all of it. */
export interface Lock {
  header: Uint8Array;
  keys: Keys | undefined;
  /** The chain of the index and the hashes: AES under the index key, or nothing. */
  ownFilters: Filter[];
  /** For writing an archive that a clean build must repeat. */
  repeating?: Repeating | undefined;
}

/** A .jpak with its index decoded but not yet looked at. */
export interface Container extends Lock {
  trailer: ReturnType<typeof TRAILER.read>;
  index: Uint8Array;
  features: number;
  /** Empty without features: nothing that a reader needs is there then. */
  extension: Uint8Array;
}

type Context = Pick<ArchiveContext, 'limits'> & Partial<Pick<ArchiveContext, 'secret' | 'signal'>>;

/** Whether the bytes are a .jpak's first, or would be but for a cut or one damaged byte. */
export function isJpak(head: Uint8Array): boolean {
  const differing = SIGNATURE.filter((byte, at) => at < head.length && head[at] !== byte).length;
  return head.length > 0 && differing <= (head.length < SIGNATURE.length ? 0 : 1);
}

function checkHeader(bytes: Uint8Array): ReturnType<typeof HEADER.read> {
  if (bytes.length < HEADER.size) throw corrupt('The archive is cut short');
  const header = HEADER.read(bytes);
  if (header.checksum !== ownChecksum(bytes)) throw corrupt('The header fails its checksum');
  const refuse = (what: string): never => {
    throw new VfsError('ERR_VFS_UNSUPPORTED', `The archive uses ${what}, which needs a newer jade-vfs.`);
  };
  if (header.version !== VERSION) refuse(`version ${header.version} of the format`);
  if (header.secret >= SECRET_KINDS.length) refuse(`secrets of kind ${header.secret}`);
  const unknown = header.features & ~(FEATURES.signed | FEATURES.deltas | FEATURES.parts | FEATURES.partial);
  if (unknown !== 0) refuse(`feature ${31 - Math.clz32(unknown & -unknown)}`);
  return header;
}

async function lockOf(bytes: Uint8Array, context: Context): Promise<Lock> {
  const kind = SECRET_KINDS[checkHeader(bytes).secret];
  if (!kind) return { header: bytes, keys: undefined, ownFilters: [] };
  return (await import('./unlock.js')).unlock(bytes, kind, { secret: undefined, ...context });
}

export async function readTrailer(
  archive: VirtualStream,
  header: Uint8Array,
  context: Context,
): Promise<Container['trailer']> {
  const end = archive.size - TRAILER.size;
  if (end < HEADER.size) throw corrupt('The archive is cut short');
  const bytes = await readSoon(archive, end, TRAILER.size, context);
  const trailer = TRAILER.read(bytes);
  if (trailer.checksum !== ownChecksum(bytes))
    throw corrupt('The archive is cut short, or its end fails its checksum');
  const fits =
    trailer.headerChecksum === ownChecksum(header) &&
    trailer.indexOffset + trailer.indexStoredSize <= end &&
    trailer.indexDeflatedSize <= trailer.indexStoredSize &&
    trailer.indexSize <= trailer.indexDeflatedSize * MOST_EXPANSION;
  if (!fits) throw corrupt('The end of the archive does not fit the rest');
  enforceLimit(context.limits, 'indexSize', Math.max(trailer.indexSize, trailer.indexStoredSize));
  return trailer;
}

/** The bytes between the index and the trailer. */
export async function readExtension(
  archive: VirtualStream,
  trailer: Container['trailer'],
  context: Context,
): Promise<Uint8Array> {
  const start = trailer.indexOffset + trailer.indexStoredSize;
  const length = archive.size - TRAILER.size - start;
  enforceLimit(context.limits, 'indexSize', length);
  const bytes = await readSoon(archive, start, length, context);
  if (runtime.crc32(bytes) !== trailer.extensionChecksum)
    throw corrupt('The bytes after the index fail their checksum');
  return bytes;
}

/** `undefined` if the stream is not a .jpak. */
export async function openContainer(
  archive: VirtualStream,
  context: Context,
): Promise<Container | undefined> {
  const header = await readSoon(archive, 0, HEADER.size, context);
  if (!isJpak(header)) return undefined;
  const lock = await lockOf(header, context);
  const trailer = await readTrailer(archive, header, context);

  const { indexOffset, indexStoredSize, indexDeflatedSize, indexSize, indexBinding } = trailer;
  const { features } = HEADER.read(header);
  const [stored, extension] = await Promise.all([
    readSoon(archive, indexOffset, indexStoredSize, context),
    features === 0 ? new Uint8Array() : readExtension(archive, trailer, context),
  ]);
  let deflated = expectLength(stored, indexStoredSize);
  if (runtime.crc32(deflated) !== trailer.indexChecksum) throw corrupt('The index fails its checksum');
  for (const filter of lock.ownFilters) {
    const binding = concat([header, indexBinding]);
    deflated = await filter
      .applyForRead(new BytesStream(deflated), { size: indexDeflatedSize, binding })
      .read();
  }
  let index: Uint8Array;
  try {
    index = await (zlib.prepareSync ? zlib.inflate : zlib.inflateSync)(deflated, indexSize);
  } catch (error) {
    throw corrupt('The index cannot be inflated', error);
  }
  if (index.length !== indexSize) throw corrupt('The index is shorter than declared');
  return { ...lock, trailer, index, features, extension };
}
