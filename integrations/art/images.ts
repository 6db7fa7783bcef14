// Looks at source images, and opens them with sharp.
import { type ImportFile, VfsError } from '../../index.js';
import type { Sharp } from './peers.js';
import { type PngHeader, readPngHeader } from './png-header.js';

/** 8,192 × 8,192, which is 256 MiB when decoded. */
const MOST_PIXELS = 2 ** 26;

/** By hash. In development every edit plans all files again, and only the edited one need be read. */
const headers = new Map<string, PngHeader>();

export function damaged(cause: unknown): VfsError {
  const [detail] = (cause as Error).message.trim().split('\n');
  return new VfsError('ERR_VFS_CORRUPT', `It is damaged, or no image (${detail}). Export it again.`, {
    cause,
  });
}

/** Browsers show an image that its decoder only warns of. */
export const openImage = (sharp: Sharp, bytes: Uint8Array): ReturnType<Sharp> =>
  sharp(bytes, { failOn: 'error', limitInputPixels: MOST_PIXELS });

async function readHeader(sharp: Sharp, bytes: Uint8Array): Promise<PngHeader> {
  const header = readPngHeader(bytes);
  if (header) return header;
  const { width, height, format } = await sharp(bytes, { limitInputPixels: false })
    .metadata()
    .catch((cause) => Promise.reject(damaged(cause)));
  return { width, height, peculiarity: `the format ${format}` };
}

/** Fails for what is no image, and for a huge one. */
export async function inspect(sharp: Sharp, file: ImportFile): Promise<PngHeader> {
  const header = headers.get(file.hash) ?? (await readHeader(sharp, await file.read()));
  headers.set(file.hash, header);
  const { width, height } = header;
  if (width * height <= MOST_PIXELS) return header;
  throw new VfsError(
    'ERR_VFS_LIMIT',
    `It has ${width} × ${height} pixels, which is more than 8192 × 8192. Split it, or leave it out of the rule's "pattern".`,
  );
}
