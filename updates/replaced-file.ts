// Reads what the release rules need to know from an archive, and from whatever lies at an output's path.
import type { ArchiveIndex } from '../formats/archive-index.js';
import { isJpak, readExtension, readTrailer } from '../formats/jpak/container.js';
import { JpakIndex } from '../formats/jpak/jpak-index.js';
import { FEATURES, HEADER, TRAILER, ownChecksum } from '../formats/jpak/layout.js';
import { signerIn } from '../formats/jpak/signing/signer.js';
import { codeOf } from '../lib/errors.js';
import type { Limits } from '../lib/limits.js';
import { type VirtualStream, chunksOf } from '../lib/streams/virtual-stream.js';
import type { Release, Replaced } from './release-rules.js';

/** The signer is the one that the archive names. Only opening it with that key checks the signature. */
export function releaseOf(index: ArchiveIndex): Release {
  const { encrypted, signed = false, baseId, release, id, contentId } = index;
  const signer = signed && index instanceof JpakIndex ? signerIn(index.container.extension) : undefined;
  return { encrypted, signed, signer, isPatch: baseId !== undefined, release, id, contentId };
}

/** As a crash can leave a file. Disc images only begin so. */
async function isAllZeros(file: VirtualStream): Promise<boolean> {
  for await (const chunk of chunksOf(file)) if (chunk.some((byte) => byte !== 0)) return false;
  return true;
}

async function signerOf(file: VirtualStream, head: Uint8Array, limits: Limits): Promise<string | undefined> {
  try {
    return signerIn(await readExtension(file, await readTrailer(file, head, { limits }), { limits }));
  } catch (error) {
    if (codeOf(error) === 'ERR_VFS_CORRUPT') return undefined;
    throw error;
  }
}

/** What a .jpak shows without its secret and its index, however damaged it is. Any other file is of the kind `other`. */
export async function outsideOf(file: VirtualStream, limits: Limits): Promise<Replaced> {
  const head = await file.read(0, HEADER.size);
  const end = await file.read(Math.max(0, file.size - TRAILER.size), TRAILER.size);
  const hasTrailer = end.length === TRAILER.size && TRAILER.read(end).checksum === ownChecksum(end);
  const kind = isJpak(head) || hasTrailer || (await isAllZeros(file)) ? 'archive' : 'other';
  const header = kind === 'archive' && head.length === HEADER.size ? HEADER.read(head) : undefined;
  if (!header || header.checksum !== ownChecksum(head)) return { kind, encrypted: false, signed: false };
  const signed = (header.features & FEATURES.signed) !== 0;
  const signer = signed ? await signerOf(file, head, limits) : undefined;
  return { kind, encrypted: header.secret !== 0, signed, signer };
}
