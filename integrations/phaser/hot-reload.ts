// Changes textures and their frames in place, so that the game objects that show them need not be told.
import type Phaser from 'phaser';
import type { Attachment } from '../attachment/attachment.js';

type Textures = Phaser.Textures.TextureManager;
type Frames = Record<string, Phaser.Textures.Frame>;

/** A canvas is a sprite that was cut out of its page. */
export type Picture = HTMLImageElement | HTMLCanvasElement;

const framesOf = (texture: Phaser.Textures.Texture): Frames => texture.frames as Frames;

/** Gives the source other pixels, which may be of another size. */
export function replaceImage(source: Phaser.Textures.TextureSource, image: Picture): void {
  const { glTexture, texture, renderer } = source;
  const { width, height } = image;
  const isResized = width !== source.width || height !== source.height;
  Object.assign(source, { source: image, image, width, height });
  if (glTexture) {
    const { gl } = renderer as Phaser.Renderer.WebGL.WebGLRenderer;
    const { flipY, wrapS, wrapT, minFilter, magFilter, format } = glTexture;
    // WebGL 1 draws black for a texture that repeats or has mipmaps, unless its sides are powers of two.
    source.isPowerOf2 = [width, height].every((side) => (side & (side - 1)) === 0);
    const [s, t, filter] = source.isPowerOf2
      ? [wrapS, wrapT, minFilter]
      : [gl.CLAMP_TO_EDGE, gl.CLAMP_TO_EDGE, magFilter];
    glTexture.update(image, width, height, flipY, s, t, filter, magFilter, format);
  }
  if (!isResized) return;
  for (const frame of Object.values(framesOf(texture)).filter((frame) => frame.source === source)) {
    if (frame.name === '__BASE') frame.setSize(width, height);
    else if (frame.rotated) frame.updateUVsInverted();
    else frame.updateUVs();
  }
}

/** Whenever the file changes, gives its new image to the textures that were made from it. */
export function followImage(
  files: Attachment,
  textures: Textures,
  path: string,
  loading: Promise<Picture>,
  load: () => Promise<Picture>,
): Promise<Picture> {
  return files.follow(path, loading, async (old) => {
    const image = await load();
    const users = Object.values<Phaser.Textures.Texture>(textures.list as never)
      .flatMap((texture) => [...texture.source, ...(texture.dataSource as never[])])
      .filter((source) => source?.image === old);
    users.forEach((source) => replaceImage(source, image));
    // An atlas's image is in no texture until its other file has come.
    return users.length > 0 ? image : old;
  });
}

function replaceFrames(texture: Phaser.Textures.Texture, data: object): void {
  const { manager, source } = texture;
  // Phaser's parsers are reached only by making a texture.
  const fresh = manager.addAtlas(`${texture.key} (reloading)`, source[0].image as HTMLImageElement, data)!;
  for (const name of fresh.getFrameNames()) {
    const frame = framesOf(texture)[name] ?? texture.add(name, 0, 0, 0, 1, 1);
    Object.assign(frame, framesOf(fresh)[name], { texture, source: source[0] });
  }
  manager.remove(fresh);
}

/** A tool that packs an atlas again moves its frames, so the new image alone would show the wrong parts. */
export function followAtlas(files: Attachment, texture: Phaser.Textures.Texture, path: string): void {
  void files.follow(path, Promise.resolve(texture), async (atlas) => {
    const data = JSON.parse(await files.source.readFile(path, 'utf8')) as object;
    if (!atlas.manager) return undefined;
    replaceFrames(atlas, data);
    return atlas;
  });
}
