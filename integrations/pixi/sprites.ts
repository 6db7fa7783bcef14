// Gives a sprite of an atlas as a texture on its page, which all the page's sprites share.
import {
  Cache,
  type Loader,
  Rectangle,
  Texture,
  type TextureSource,
  type TextureSourceOptions,
} from 'pixi.js';
import type { Sprite } from '../attachment/atlas-sheets.js';
import type { Attachment } from '../attachment/attachment.js';
import { SharedPages } from '../attachment/shared-pages.js';
import { replacePixels } from './hot-reload.js';
import { loadSource } from './image-sources.js';
import { redraw } from './redraw.js';

/** What a path shows at the moment: a sprite on a page, or a file that has taken its place. */
interface Look {
  source: TextureSource;
  sprite: Sprite | undefined;
  stamp: string;
  release(): void;
}

/** One call of the texture parser. */
export interface ImageRequest {
  files: Attachment;
  path: string;
  url: string;
  loader: Loader;
  settings: TextureSourceOptions;
  asBitmap: boolean;
}

const pagesOf = /* @__PURE__ */ new WeakMap<Attachment, SharedPages<TextureSource>>();
const looks = /* @__PURE__ */ new WeakMap<Texture, Look>();

async function lookOf(
  { files, path, settings, asBitmap }: ImageRequest,
  sprite: Sprite | undefined,
): Promise<Look> {
  if (!sprite) {
    const stamp = files.atlases.stampOf(path);
    const source = await loadSource(files, path, settings, asBitmap);
    return { source, sprite, stamp, release: () => source.destroy() };
  }
  if (!pagesOf.has(files)) pagesOf.set(files, new SharedPages((page) => page.destroy()));
  const { page, stamp } = sprite;
  const claim = await pagesOf
    .get(files)!
    .claim(`${stamp} ${settings.resolution} ${settings.scaleMode}`, () =>
      loadSource(files, page, { ...settings, label: page }, asBitmap),
    );
  return { source: claim.page, sprite, stamp, release: claim.release };
}

function areasOf({ source, sprite }: Look): {
  frame: Rectangle;
  orig: Rectangle;
  trim: Rectangle | undefined;
} {
  const { resolution, pixelWidth, pixelHeight } = source;
  const areaOf = ({ x = 0, y = 0, w = pixelWidth, h = pixelHeight } = {}): Rectangle =>
    new Rectangle(x / resolution, y / resolution, w / resolution, h / resolution);
  return {
    frame: areaOf(sprite?.frame),
    orig: areaOf(sprite?.sourceSize),
    trim: sprite?.trimmed ? areaOf(sprite.spriteSourceSize) : undefined,
  };
}

function show(texture: Texture, look: Look): void {
  const old = looks.get(texture)!;
  const { frame, orig, trim } = areasOf(look);
  texture.frame.copyFrom(frame);
  if (old.sprite || look.sprite) {
    // The game may have set it since the load.
    look.source.scaleMode = old.source.scaleMode;
    Object.assign(texture, { orig, trim, source: look.source });
    looks.set(texture, look);
    old.release();
  } else {
    // Other textures may have been cut from a file's source.
    texture.orig.copyFrom(orig);
    replacePixels(old.source, look.source);
    old.stamp = look.stamp;
  }
  texture.update();
}

function textureOf({ url, loader }: ImageRequest, look: Look): Texture {
  const texture = new Texture({ source: look.source, label: url, ...areasOf(look) });
  looks.set(texture, look);
  // Unloading destroys a texture with its source, which other sprites may still need.
  texture.destroy = () => {
    if (texture.destroyed) return;
    Texture.prototype.destroy.call(texture, false);
    looks.get(texture)!.release();
    delete loader.promiseCache[url];
    if (Cache.has(url)) Cache.remove(url);
  };
  return texture;
}

/** For a path that an atlas covers. It gives nothing if that is neither a sprite nor a file. */
export function loadSprite(request: ImageRequest): Promise<Texture | undefined> {
  const { files, path } = request;
  const load = async (): Promise<Texture | undefined> => {
    const sprite = await files.atlases.find(path);
    return sprite || files.source.exists(path)
      ? textureOf(request, await lookOf(request, sprite))
      : undefined;
  };
  return files.follow(path, load(), async (texture) => {
    const sprite = await files.atlases.find(path);
    if (texture.destroyed) return undefined;
    const old = looks.get(texture)!;
    const isSame = sprite
      ? JSON.stringify(sprite) === JSON.stringify(old.sprite)
      : files.atlases.stampOf(path) === old.stamp;
    if (isSame) return texture;
    const look = await lookOf(request, sprite);
    if (texture.destroyed) return void look.release();
    show(texture, look);
    redraw(files);
    return texture;
  });
}
