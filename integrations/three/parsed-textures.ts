// Reloads the textures that a loader parses by itself: DDS, KTX, HDR, EXR, TGA and the like.
import type { Texture } from 'three';
import type { Attachment } from '../attachment/attachment.js';

/** What the subclasses of `DataTextureLoader` and `CompressedTextureLoader` have in common. */
export interface ParsingLoader {
  parse(buffer: ArrayBuffer, withMipmaps: boolean): Parsed;
}

interface Parsed extends Partial<Pick<Texture, 'image' | 'mipmaps' | 'format' | 'type'>> {
  data?: ArrayBufferView;
  width?: number;
  height?: number;
  isCubemap?: boolean;
}

/** The file is not loaded again through the loader, because a game may start when its manager reports a load. */
export function followParsed(files: Attachment, path: string, loader: ParsingLoader, loaded: Texture): void {
  void files.follow(path, Promise.resolve(loaded), async (texture) => {
    const parsed = loader.parse((await files.read(path)).buffer, true);
    if (parsed.isCubemap) return undefined;
    const { data, width, height, image = { data, width, height } } = parsed;
    const { mipmaps = texture.mipmaps, format = texture.format, type = texture.type } = parsed;
    // The parser of DDS reports a bad file only in the console.
    if (!data && !parsed.image && mipmaps.length === 0) return texture;
    texture.dispose();
    return Object.assign(texture, { image, mipmaps, format, type, needsUpdate: true });
  });
}
