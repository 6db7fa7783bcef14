// The entry `jade-vfs/three`. Every loader of three.js and its add-ons reads through one of the three that are here.
import {
  CompressedTextureLoader,
  DataTextureLoader,
  DefaultLoadingManager,
  FileLoader,
  ImageBitmapLoader,
  ImageLoader,
  type Loader,
  LoaderUtils,
  type LoadingManager,
  type Texture,
} from 'three';
import { type Bytes, type FileSource, VfsError, toText } from '../../index.js';
import { type AttachOptions, Attachment } from '../attachment/attachment.js';
import { DEFINED_NAME } from '../attachment/find-url.js';
import { blobOf, toBitmap, toImage } from '../attachment/images.js';
import { intercept } from '../attachment/intercept.js';
import { HotTextures } from './hot-reload.js';
import { Items } from './items.js';
import { type ParsingLoader, followParsed } from './parsed-textures.js';

export type { AttachOptions };

type ParsingTextureLoader = Omit<Loader, 'load'> & ParsingLoader & { load(...args: unknown[]): Texture };

function decode(bytes: Bytes, path: string, responseType?: string, mimeType = ''): unknown {
  if (responseType === 'arraybuffer') return bytes.buffer;
  if (responseType === 'blob') return blobOf(bytes, path);
  const charset = /charset="?([^;"\s]+)/i.exec(mimeType)?.[1];
  const text = charset ? new TextDecoder(charset).decode(bytes) : toText(bytes);
  if (responseType === 'json') return JSON.parse(text);
  return responseType === 'document' ? new DOMParser().parseFromString(text, mimeType as 'text/xml') : text;
}

/** What `abort()` on the loader or on its manager aborts. */
function signalOf(loader: Loader): AbortSignal | undefined {
  const own = (loader as { _abortController?: AbortController })._abortController;
  return own && AbortSignal.any?.([own.signal, loader.manager.abortController.signal]);
}

/**
 * Makes the loaders that use the manager read from the source. A path that it lacks goes to the network. Returns what
 * undoes it.
 */
export function attach(
  source: FileSource,
  manager: LoadingManager = DefaultLoadingManager,
  options?: AttachOptions,
): () => void {
  const files = new Attachment(source, options);
  if (typeof manager?.resolveURL !== 'function')
    throw new VfsError('EINVAL', 'attach takes a LoadingManager second, and its options third.');
  const items = new Items();
  /** `ObjectLoader` reports an image to its manager, and at once loads it through a manager of its own. */
  let announced: string | undefined;
  const textures = new HotTextures(files);

  /** The URL as the manager reports it, and its file. */
  const locate = (
    loader: Pick<Loader, 'manager' | 'path'>,
    asked: unknown,
    find: 'find' | 'findOrSprite' = 'find',
  ): [url: string, path: string] | undefined => {
    if (typeof asked !== 'string' || (loader.manager !== manager && asked !== announced)) return undefined;
    const url = loader.manager.resolveURL((loader.path ?? '') + asked);
    const path = files[find](url);
    return path === undefined ? undefined : [url, path];
  };

  /** Makes the request, unless it is for a sprite of an atlas, which three.js cannot use. */
  const unlessSprite = <Result>(
    loader: Pick<Loader, 'manager' | 'path'>,
    asked: unknown,
    request: () => Result,
    onError: (error: unknown) => void = console.error,
  ): Result | undefined => {
    const [url, path] = locate(loader, asked, 'findOrSprite') ?? [];
    if (!url || !path) return request();
    items.check(loader.manager, url, files.atlases.refuse(path), request, onError);
    return undefined;
  };

  const undos = [
    intercept(manager, 'itemStart', (_, itemStart, url) => {
      itemStart(url);
      if (items.isStarting) return;
      announced = url;
      queueMicrotask(() => (announced = undefined));
    }),

    intercept(FileLoader.prototype, 'load', (loader, load, asked, onLoad, onProgress, onError) => {
      const [url, path] = locate(loader, asked) ?? [];
      if (!url || !path)
        return unlessSprite(loader, asked, () => load(asked, onLoad, onProgress, onError), onError);
      const { responseType, mimeType } = loader;
      const read = async (): Promise<string> => {
        const bytes = await files.read(path, signalOf(loader));
        const size = bytes.length;
        onProgress?.(
          new ProgressEvent('progress', { lengthComputable: size > 0, loaded: size, total: size }),
        );
        return decode(bytes, path, responseType, mimeType) as string;
      };
      items.load(loader.manager, 'file', url, () => ({ loading: read() }), onLoad, onError);
    }),

    intercept(ImageLoader.prototype, 'load', (loader, load, asked, onLoad, onProgress, onError) => {
      const [url, path] = locate(loader, asked) ?? [];
      if (!url || !path)
        return (
          unlessSprite(loader, asked, () => load(asked, onLoad, onProgress, onError), onError) ?? new Image()
        );
      const start = (): { early: HTMLImageElement; loading: Promise<HTMLImageElement> } => {
        const early = new Image();
        const loading = files.read(path).then((bytes) => toImage(bytes, path, early));
        return { early, loading: textures.followImage(path, `image:${url}`, loading) };
      };
      return items.load(loader.manager, 'image', url, start, onLoad, onError)!;
    }),

    intercept(ImageBitmapLoader.prototype, 'load', (loader, load, asked, onLoad, onProgress, onError) => {
      const [url, path] = locate(loader, asked) ?? [];
      if (!url || !path)
        return unlessSprite(loader, asked, () => load(asked, onLoad, onProgress, onError), onError);
      const settings = { ...loader.options, colorSpaceConversion: 'none' } as const;
      const start = (): { loading: Promise<ImageBitmap> } => {
        const loading = files.read(path, signalOf(loader)).then((bytes) => toBitmap(bytes, path, settings));
        return { loading: textures.followImage(path, `image-bitmap:${url}`, loading, settings) };
      };
      items.load(loader.manager, 'image-bitmap', url, start, onLoad, onError);
    }),

    ...[CompressedTextureLoader, DataTextureLoader].map(({ prototype }) =>
      intercept(prototype as unknown as ParsingTextureLoader, 'load', (loader, load, asked, ...rest) => {
        const texture = load(asked, ...rest);
        const [, path] = locate(loader, asked) ?? [];
        if (path) followParsed(files, path, loader, texture);
        return texture;
      }),
    ),

    // Otherwise the files that `Models:ship.gltf` names are looked for beside the page.
    intercept(LoaderUtils, 'extractUrlBase', (_, extractUrlBase, url) => {
      const name = url.includes('/') ? undefined : DEFINED_NAME.exec(url)?.[0];
      return name && files.find(url) ? name : extractUrlBase(url);
    }),
  ];
  undos.forEach((undo) => files.untilDetached(undo));
  return files.detach;
}
