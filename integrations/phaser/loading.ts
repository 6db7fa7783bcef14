// Fills one of Phaser's files from the source, in place of its request.
import type Phaser from 'phaser';
import { toText } from '../../index.js';
import type { Attachment } from '../attachment/attachment.js';
import { blobOf, toImage, undecodable } from '../attachment/images.js';
import { intercept } from '../attachment/intercept.js';
import { type Picture, followAtlas, followImage } from './hot-reload.js';
import { addSprite, loadImage, lookOf } from './sprites.js';

type File = Phaser.Loader.File & { baseURL?: string; useImageElementLoad?: boolean; filesTotal?: number };

// Phaser.Loader's numbers for a file's state.
const FILE_LOADING = 11;
const FILE_LOADED = 12;
const FILE_POPULATED = 19;

/** Reads the file, and resolves to the step that hands it to Phaser. */
type Fill = (files: Attachment, file: File, path: string, signal?: AbortSignal) => Promise<() => void>;

function finish(file: File, size: number): void {
  file.onProgress(new ProgressEvent('progress', { lengthComputable: size > 0, loaded: size, total: size }));
  file.state = FILE_LOADED;
  file.loader.nextFile(file, true);
}

/** Made out here, so that it holds nothing of a load, and the image can be collected. */
const imageLoader = (files: Attachment, path: string) => (): Promise<Picture> => loadImage(files, path);

/** Phaser scales an SVG as it processes the file, so it is given a stand-in for the file with the new text. */
const svgLoader =
  (files: Attachment, path: string, onProcess: () => void, config: unknown) =>
  async (): Promise<HTMLImageElement> => {
    const xhrLoader = { responseText: toText(await files.read(path)) };
    return new Promise((resolve, reject) => {
      const onProcessError = (): void => reject(undecodable(path));
      const standIn = {
        config,
        xhrLoader,
        onProcessError,
        data: new Image(),
        onProcessComplete: () => resolve(standIn.data),
      };
      onProcess.call(standIn);
    });
  };

function followSvg(files: Attachment, file: File, path: string): void {
  const load = svgLoader(files, path, file.onProcess, file.config);
  intercept(file, 'addToCache', (_, addToCache) => {
    addToCache();
    void followImage(files, file.loader.textureManager, path, Promise.resolve(file.data), load);
  });
}

const fillImage: Fill = async (files, file, path, signal) => {
  const reading = files.read(path, signal);
  const decoding = reading.then((bytes) => toImage(bytes, path));
  const image = await followImage(
    files,
    file.loader.textureManager,
    path,
    decoding,
    imageLoader(files, path),
  );
  const { length } = await reading;
  return () => finish(Object.assign(file, { data: image, onProcess: file.onProcessComplete }), length);
};

/** For a path that an atlas covers. What is neither a sprite nor a file goes to the network after all. */
const fillFromAtlas =
  (request: () => void): Fill =>
  async (files, file, path, signal) => {
    const isImage = file.useImageElementLoad !== undefined;
    await (isImage ? files.atlases.prepare(path) : files.atlases.refuse(path));
    const sprite = await files.atlases.find(path);
    if (!sprite && !files.source.exists(path)) return request;
    if (!isImage) return fillRequest(files, file, path, signal);
    const textures = file.loader.textureManager;
    const handOver = (fields: object) => () =>
      finish(Object.assign(file, { onProcess: file.onProcessComplete, ...fields }), 0);
    if (file.type === 'image' && !file.multiFile && !file.linkFile) {
      const look = await lookOf(files, textures, path, sprite);
      // The scene may have ended meanwhile.
      if (!file.loader.systems) look.release();
      return handOver({ addToCache: () => addSprite(files, textures, file.key, path, look) });
    }
    const load = imageLoader(files, path);
    return handOver({ data: await followImage(files, textures, path, load(), load) });
  };

/** Every other kind of file, a plugin's too, takes its contents from the finished request. */
const fillRequest: Fill = async (files, file, path, signal) => {
  const bytes = await files.read(path, signal);
  const type = file.xhrSettings.responseType;
  const responseText = type === 'arraybuffer' || type === 'blob' ? undefined : toText(bytes);
  const decoders: Record<string, () => unknown> = {
    arraybuffer: () => bytes.buffer,
    blob: () => blobOf(bytes, path),
    json: () => JSON.parse(responseText!),
  };
  const response = decoders[type]?.() ?? responseText;
  const xhrLoader = { response, responseText, responseURL: file.src, status: 200, readyState: 4 };
  return () => finish(Object.assign(file, { xhrLoader }), bytes.length);
};

/** An element plays from its URL for as long as Phaser's cache has it. */
function revokeWithEntry(file: File, revoke: () => void): void {
  const { cache, key, loader } = file;
  const { events } = cache as Phaser.Cache.BaseCache;
  const gameEvents = loader.systems.game.events;
  const end = (): void => {
    events?.off('remove', onRemove);
    gameEvents.off('destroy', end);
    revoke();
  };
  const onRemove = (_: unknown, removed: string): unknown => removed === key && end();
  events.on('remove', onRemove);
  gameEvents.on('destroy', end);
  // One that cannot be played never gets there.
  intercept(file, 'onError', (_, onError, ...args) => (end(), onError(...args)));
}

/** Video, `<audio>` and fonts are loaded by the browser, so they get an object URL. */
const fillByUrl =
  (load: () => void): Fill =>
  async (files, file, path, signal) => {
    const blob = blobOf(await files.read(path, signal), path);
    return () => {
      if (!file.loader.systems) return;
      const url = URL.createObjectURL(blob);
      const revoke = (): void => URL.revokeObjectURL(url);
      if (file.type === 'font') {
        const complete = file.onProcessComplete.bind(file);
        Object.assign(file, { state: FILE_POPULATED, onProcessComplete: () => (revoke(), complete()) });
      } else revokeWithEntry(file, revoke);
      file.url = url;
      load();
    };
  };

/** Phaser's own way to load the file. */
function requestOf(file: File): () => void {
  const { load, state } = file;
  return () => {
    if (file.loader.systems) Object.assign(file, { load, state }).load();
  };
}

function fillFor(files: Attachment, file: File, path: string): Fill {
  if (files.atlases.covers(path)) return fillFromAtlas(requestOf(file));
  if (file.useImageElementLoad !== undefined) return fillImage;
  const isElement = file.type === 'video' || file.type === 'font' || file.filesTotal !== undefined;
  return isElement ? fillByUrl(file.load.bind(file)) : fillRequest;
}

/** If the source has the file, it will be loaded from there. */
export function takeOverFile(files: Attachment, file: File): void {
  // Its data was given in place of a URL.
  if (typeof file.url !== 'string' || (file.state === FILE_POPULATED && file.type !== 'font')) return;
  const src = /^(\w+:)?\/\/|^(blob|data):/.test(file.url)
    ? file.url
    : (file.baseURL ?? file.loader.baseURL) + file.url;
  const path = files.findOrSprite(src);
  if (path === undefined) return;
  const fill = fillFor(files, file, path);
  const { multiFile, key, loader } = file;
  if (file.type === 'json' && multiFile?.type === 'atlasjson') {
    intercept(multiFile as unknown as { addToCache(): void }, 'addToCache', (_, addToCache) => {
      addToCache();
      followAtlas(files, loader.textureManager.get(key), path);
    });
  }
  if (file.type === 'svg') followSvg(files, file, path);
  const { signal } = { ...file.loader.xhr, ...file.xhrSettings } as { signal?: AbortSignal };
  // Phaser starts 32 requests a frame, but any number of files in this state. Reads share requests only if made together.
  file.state = FILE_POPULATED;
  file.load = () => {
    Object.assign(file, { state: FILE_LOADING, src });
    void fill(files, file, path, signal).then(
      (handOver) => handOver(),
      (error: unknown) => {
        // A failed request leaves a line in the console too, and few games listen for `loaderror`.
        if (!signal?.aborted) console.error(error);
        file.loader.nextFile(file, false, error as Event);
      },
    );
  };
}
