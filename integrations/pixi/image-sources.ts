import { ImageSource, type TextureSourceOptions } from 'pixi.js';
import type { Attachment } from '../attachment/attachment.js';
import { cutOut } from '../attachment/cut-out.js';
import { toBitmap, toImage } from '../attachment/images.js';

const sourceOf = (resource: TexImageSource, settings: TextureSourceOptions): ImageSource =>
  new ImageSource({ resource, alphaMode: 'premultiply-alpha-on-upload', ...settings });

const premultiplying = ({ alphaMode }: TextureSourceOptions): ImageBitmapOptions => ({
  premultiplyAlpha: alphaMode === 'premultiplied-alpha' ? 'none' : 'default',
});

/** An image file, as the texture parser would have it. */
export async function loadSource(
  files: Attachment,
  path: string,
  settings: TextureSourceOptions,
  asBitmap: boolean,
): Promise<ImageSource> {
  const bytes = await files.read(path);
  return sourceOf(
    await (asBitmap ? toBitmap(bytes, path, premultiplying(settings)) : toImage(bytes, path)),
    settings,
  );
}

/** The same, but the path may also be that of a sprite, which is then cut out of its page. */
export async function loadOwnSource(
  files: Attachment,
  path: string,
  settings: TextureSourceOptions,
  asBitmap: boolean,
): Promise<ImageSource> {
  const sprite = await files.atlases.find(path);
  if (!sprite) return loadSource(files, path, settings, asBitmap);
  const page = await files.pageImage(sprite);
  if (!asBitmap) return sourceOf(cutOut(page, sprite), settings);
  // Unlike a canvas, this keeps colours that are not premultiplied. What lies outside the frame is transparent.
  const { frame, spriteSourceSize: inner, sourceSize } = sprite;
  const options = premultiplying(settings);
  const trimmed = await createImageBitmap(page, frame.x, frame.y, frame.w, frame.h, options);
  return sourceOf(
    await createImageBitmap(trimmed, -inner.x, -inner.y, sourceSize.w, sourceSize.h, options),
    settings,
  );
}
