import { Cache, Texture } from 'three';
import type { Attachment } from '../attachment/attachment.js';
import { toBitmap, toImage } from '../attachment/images.js';

type Picture = HTMLImageElement | ImageBitmap;

/** A cube texture has six. */
const picturesOf = ({ image }: Texture): unknown[] => (Array.isArray(image) ? image : [image]);

/**
 * Tells of each texture that is about to be uploaded. three.js keeps no list of its textures, and loaders make and
 * clone them out of sight, but each is given `needsUpdate` once it has its image.
 */
function onNeedsUpdate(listener: ((texture: Texture) => void) | undefined): () => void {
  const current = (): PropertyDescriptor =>
    Object.getOwnPropertyDescriptor(Texture.prototype, 'needsUpdate')!;
  const original = current();
  function set(this: Texture, value: boolean): void {
    original.set!.call(this, value);
    listener?.(this);
  }
  Object.defineProperty(Texture.prototype, 'needsUpdate', { set });
  return () => {
    listener = undefined;
    if (current().set === set) Object.defineProperty(Texture.prototype, 'needsUpdate', original);
  };
}

/** Gives textures the new image when their file changes. It keeps none of them alive. */
export class HotTextures {
  readonly #pictures = new WeakSet<Picture>();
  readonly #known = new WeakSet<Texture>();
  readonly #textures = new Set<WeakRef<Texture>>();
  readonly #collected = new FinalizationRegistry<WeakRef<Texture>>((texture) =>
    this.#textures.delete(texture),
  );

  constructor(private readonly files: Attachment) {
    if (files.options.hotReload !== false)
      files.untilDetached(onNeedsUpdate((texture) => this.#note(texture)));
  }

  /** `settings` are those that a bitmap was made with. `key` is its place in the `Cache`. */
  followImage<T extends Picture>(
    path: string,
    key: string,
    loading: Promise<T>,
    settings?: ImageBitmapOptions,
  ): Promise<T> {
    const noting = loading.then((picture) => (this.#pictures.add(picture), picture));
    return this.files.follow(path, noting, async (old) => {
      const bytes = await this.files.read(path);
      const fresh = (await (settings ? toBitmap(bytes, path, settings) : toImage(bytes, path))) as T;
      if (Cache.get(key) === old) Cache.add(key, fresh);
      this.#pictures.add(fresh);
      this.#replace(old, fresh);
      return fresh;
    });
  }

  #note(texture: Texture): void {
    if (this.#known.has(texture) || !picturesOf(texture).some((one) => this.#pictures.has(one as Picture)))
      return;
    const reference = new WeakRef(texture);
    this.#known.add(texture);
    this.#textures.add(reference);
    this.#collected.register(texture, reference);
  }

  #replace(old: Picture, fresh: Picture): void {
    // Clones share their image, so all are found before one is changed.
    const users = [...this.#textures]
      .flatMap((reference) => reference.deref() ?? [])
      .filter((texture) => picturesOf(texture).includes(old));
    for (const texture of users) {
      const { image } = texture;
      texture.image = Array.isArray(image) ? image.map((side) => (side === old ? fresh : side)) : fresh;
      // Its storage on the GPU cannot change size, and environment maps that were made from it are kept until this.
      texture.dispose();
      texture.needsUpdate = true;
    }
  }
}
