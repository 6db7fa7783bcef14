import { type Bytes, VfsError, printable } from '../../index.js';
import { ATLAS_FOLDER } from '../../lib/paths/atlas-names.js';
import { mediaTypeOf } from '../../serving/media-types.js';

/**
 * A browser reads a `Blob` from another process, which takes several times as long as decoding a sprite. A `data:` URL
 * stays in the page, but costs more with each byte. Past this size the `Blob` wins.
 */
const LARGEST_INLINE = 48 * 1024;

/** With the type that its name gives. */
export const blobOf = (bytes: Bytes, path: string): Blob => new Blob([bytes], { type: mediaTypeOf(path) });

function dataUrlOf(bytes: Bytes & { toBase64?(): string }, path: string): string {
  const text = bytes.toBase64?.() ?? btoa(Reflect.apply(String.fromCharCode, null, bytes) as string);
  return `data:${mediaTypeOf(path)};base64,${text}`;
}

/** The error for bytes that were read whole, and are no image. */
export function undecodable(path: string, cause?: unknown): VfsError {
  const message = `"${printable(path)}" is not an image that this browser can decode.`;
  return new VfsError('ERR_VFS_ASSET', message, { path, cause });
}

/** An `<img>`, as engines get for a loose file. WebGL flips and premultiplies one on request, and a bitmap never. */
export async function toImage(bytes: Bytes, path: string, image = new Image()): Promise<HTMLImageElement> {
  const url =
    bytes.length <= LARGEST_INLINE ? dataUrlOf(bytes, path) : URL.createObjectURL(blobOf(bytes, path));
  try {
    await new Promise((resolve, reject) => {
      image.addEventListener('load', resolve, { once: true });
      image.addEventListener('error', reject, { once: true });
      image.src = url;
    });
    return image;
  } catch (cause) {
    throw undecodable(path, cause);
  } finally {
    if (url.startsWith('blob:')) URL.revokeObjectURL(url);
  }
}

/** Whether it is a JPEG, a WebP or a PNG of up to 8 bits. In an `<img>`, deeper colours are rounded differently. */
const hasPlainDepth = (bytes: Bytes): boolean =>
  bytes[1] === 0xd8 || bytes[1] === 0x49 || (bytes[1] === 0x50 && bytes[24] <= 8);

/**
 * The pixels that `createImageBitmap` gives for the loose file. `ImageDecoder` is no faster than an `<img>`, and gives
 * other colours for some files with a colour profile.
 */
export async function toBitmap(
  bytes: Bytes,
  path: string,
  options?: ImageBitmapOptions,
): Promise<ImageBitmap> {
  // An `<img>` is decoded on the main thread, and a page of an atlas has many pixels for its bytes. A worker has no `<img>`.
  const isSmall = bytes.length <= LARGEST_INLINE && !path.includes(`${ATLAS_FOLDER}/`);
  const inline = isSmall && hasPlainDepth(bytes) && typeof Image === 'function';
  const encoded = inline ? await toImage(bytes, path) : blobOf(bytes, path);
  return createImageBitmap(encoded, options).catch((cause: unknown) => {
    throw undecodable(path, cause);
  });
}
