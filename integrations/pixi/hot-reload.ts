// Changes textures and sprite sheets in place, so that the game need not know.
import { Spritesheet, type SpritesheetData, Texture, type TextureSource } from 'pixi.js';
import type { Attachment } from '../attachment/attachment.js';
import { redraw } from './redraw.js';

/** Gives the source the other's pixels, which may be of another size. */
export function replacePixels(source: TextureSource, fresh: TextureSource): void {
  const { resource, format, mipLevelCount, pixelWidth, pixelHeight } = fresh;
  Object.assign(source, { resource, format, mipLevelCount });
  // A sprite sheet may have changed the resolution since the load.
  source.resize(pixelWidth / source.resolution, pixelHeight / source.resolution);
  source.unload();
}

/** Loads a texture, and again whenever its file changes. An SVG may give vector graphics, which stay as they are. */
export function followTexture(
  files: Attachment,
  path: string,
  load: () => Promise<unknown>,
): Promise<unknown> {
  return files.follow(path, load() as Promise<object>, async (texture) => {
    if (!(texture instanceof Texture) || texture.destroyed) return undefined;
    const fresh = (await load()) as Texture;
    if (!texture.destroyed) replacePixels(texture.source, fresh.source);
    redraw(files);
    return texture;
  });
}

async function replaceFrames(sheet: Spritesheet, data: SpritesheetData): Promise<void> {
  const fresh = new Spritesheet({ texture: sheet.textureSource, data });
  await fresh.parse();
  for (const [name, frame] of Object.entries(fresh.textures)) {
    const texture = (sheet.textures[name] ??= frame);
    if (texture === frame) continue;
    const { orig, trim, rotate, defaultAnchor, defaultBorders } = frame;
    texture.frame.copyFrom(frame.frame);
    Object.assign(texture, { orig, trim, rotate, defaultAnchor, defaultBorders }).update();
    frame.destroy();
  }
  for (const [name, frames] of Object.entries(data.animations ?? {}))
    sheet.animations[name] = frames.map((frame) => sheet.textures[frame]);
  sheet.data = data;
}

/** A tool that packs a sheet again moves its frames, so the new image alone would show the wrong parts. */
export function followSheet(
  files: Attachment,
  path: string,
  parsing: Promise<Spritesheet>,
): Promise<Spritesheet> {
  return files.follow(path, parsing, async (sheet) => {
    const data = JSON.parse(await files.source.readFile(path, 'utf8')) as SpritesheetData;
    if (!sheet.textures) return undefined;
    await replaceFrames(sheet, data);
    redraw(files);
    return sheet;
  });
}
