// Gives a sprite of an atlas as a texture on its page, which all the page's sprites share.
import type Phaser from 'phaser';
import type { Sprite } from '../attachment/atlas-sheets.js';
import type { Attachment, Reload } from '../attachment/attachment.js';
import { cutOut } from '../attachment/cut-out.js';
import { toImage } from '../attachment/images.js';
import { SharedPages } from '../attachment/shared-pages.js';
import { type Picture, replaceImage } from './hot-reload.js';

type Textures = Phaser.Textures.TextureManager;
type Texture = Phaser.Textures.Texture;
type Source = Phaser.Textures.TextureSource;

/** What a path shows at the moment: a sprite on a shared page, or an image of its own. */
export interface Look {
  source: Source;
  /** Absent for an image of its own. */
  frame?: Sprite;
  /** Differs whenever the pixels may. */
  stamp: string;
  release(): void;
}

/** These count from the corner of the image, or would change the page for its other sprites. */
const NEED_OWN_IMAGE = [
  'add',
  'getFrameBounds',
  'getSourceImage',
  'setDataSource',
  'setFilter',
  'setWrap',
] as const;

const pagesOf = /* @__PURE__ */ new WeakMap<Attachment, SharedPages<Source>>();
const standingAlone = /* @__PURE__ */ new WeakSet<Texture>();
const looks = /* @__PURE__ */ new WeakMap<Texture, Look>();

/** Phaser makes a source only for a texture. This one is not in the manager's list. */
function sourceOf(textures: Textures, image: Picture, key: string): Source {
  const Texture = textures.get('__DEFAULT').constructor as typeof Phaser.Textures.Texture;
  return new Texture(textures, key, image).source[0];
}

function ownLook(textures: Textures, image: Picture, stamp: string): Look {
  const source = sourceOf(textures, image, stamp);
  return { source, stamp, release: () => source.destroy() };
}

const stampOf = (files: Attachment, path: string, sprite: Sprite | undefined): string =>
  sprite ? JSON.stringify(sprite) : files.atlases.stampOf(path);

export async function lookOf(
  files: Attachment,
  textures: Textures,
  path: string,
  sprite: Sprite | undefined,
): Promise<Look> {
  const stamp = stampOf(files, path, sprite);
  if (!sprite) return ownLook(textures, await toImage(await files.read(path), path), stamp);
  if (!pagesOf.has(files)) pagesOf.set(files, new SharedPages((page) => page.destroy()));
  const load = async (): Promise<Source> =>
    sourceOf(textures, (await files.pageImage(sprite)) as Picture, sprite.page);
  const { page, release } = await pagesOf.get(files)!.claim(sprite.stamp, load);
  return { source: page, frame: sprite, stamp, release };
}

/** An image of its own, whether the path is that of a file or of a sprite. */
export async function loadImage(files: Attachment, path: string): Promise<Picture> {
  const sprite = await files.atlases.find(path);
  return sprite ? cutOut(await files.pageImage(sprite), sprite) : toImage(await files.read(path), path);
}

/** Changes the texture's frame in place, so that the game objects that show it need not be told. */
function show(texture: Texture, look: Look): void {
  const { source, frame: sprite } = look;
  const { x, y, w, h } = sprite?.frame ?? { x: 0, y: 0, w: source.width, h: source.height };
  texture.source[0] = source;
  if (!sprite) source.texture = texture;
  const frame = texture.has('__BASE') ? texture.get('__BASE') : texture.add('__BASE', 0, x, y, w, h)!;
  Object.assign(frame, { source, x: 0, y: 0 }).setSize(w, h, x, y);
  const { data } = frame as unknown as { data: { trim: boolean; spriteSourceSize: object } };
  data.trim = false;
  Object.assign(data.spriteSourceSize, { x: 0, y: 0 });
  if (sprite?.trimmed) {
    const { sourceSize, spriteSourceSize: inner } = sprite;
    frame.setTrim(sourceSize.w, sourceSize.h, inner.x, inner.y, w, h);
  }
  looks.get(texture)?.release();
  looks.set(texture, look);
}

function standAlone(texture: Texture): void {
  standingAlone.add(texture);
  const { source, frame, stamp } = looks.get(texture)!;
  if (frame) show(texture, ownLook(texture.manager, cutOut(source.image as Picture, frame), stamp));
}

/** Made out here, so that it holds nothing of a texture, which can then be collected. */
const reloader =
  (files: Attachment): Reload<Texture> =>
  async (texture, path) => {
    const { manager } = texture;
    const sprite = await files.atlases.find(path);
    if (!manager) return undefined;
    const old = looks.get(texture)!;
    const stamp = stampOf(files, path, sprite);
    if (stamp === old.stamp) return texture;
    if (!old.frame && (!sprite || standingAlone.has(texture))) {
      // A tile map holds on to the source, and the game may have added frames.
      const image = await loadImage(files, path);
      if (texture.manager) replaceImage(old.source, image);
      old.stamp = stamp;
      return texture;
    }
    const look = await lookOf(files, manager, path, sprite);
    if (!texture.manager) return void look.release();
    show(texture, look);
    if (standingAlone.has(texture)) standAlone(texture);
    return texture;
  };

function before(texture: Texture, name: keyof Texture, prepare: (texture: Texture) => void): void {
  const method = texture[name] as (...args: unknown[]) => unknown;
  Object.assign(texture, { [name]: (...args: unknown[]) => (prepare(texture), method.apply(texture, args)) });
}

function letGo(texture: Texture): void {
  texture.source = [];
  looks.get(texture)!.release();
}

/** Adds the texture as `addImage` would, and keeps it up to date. */
export function addSprite(
  files: Attachment,
  textures: Textures,
  key: string,
  path: string,
  look: Look,
): void {
  const texture = textures.create(key, [] as never);
  if (!texture) return look.release();
  show(texture, look);
  for (const name of NEED_OWN_IMAGE) before(texture, name, standAlone);
  before(texture, 'destroy', letGo);
  textures.emit('addtexture', key, texture);
  textures.emit(`addtexture-${key}`, texture);
  void files.follow(path, Promise.resolve(texture), reloader(files));
}
