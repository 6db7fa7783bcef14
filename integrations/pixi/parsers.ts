// What stands in for those of PixiJS's parsers that do not read through its adapter, or whose results are reloaded.
import {
  Cache,
  type Loader,
  type LoaderParser,
  type ResolvedAsset,
  type Texture,
  createTexture,
  getFontFamilyName,
  getResolutionOfUrl,
  path as urls,
} from 'pixi.js';
import type { Attachment } from '../attachment/attachment.js';
import { blobOf } from '../attachment/images.js';
import { intercept } from '../attachment/intercept.js';
import { followSheet, followTexture } from './hot-reload.js';
import { loadOwnSource } from './image-sources.js';
import { loadSprite } from './sprites.js';

/** One call of a parser's `load`, for a file that the source has. */
interface Job {
  files: Attachment;
  path: string;
  url: string;
  asset: ResolvedAsset;
  loader: Loader;
  parser: LoaderParser;
  /** The parser's own `load`. */
  load: (url: string, asset: ResolvedAsset, loader: Loader) => Promise<unknown>;
}

const resolutionOf = ({ asset, url }: Job): number => asset.data?.resolution || getResolutionOfUrl(url);

/** The settings that a page can have for some of its sprites. AssetPack's manifests have `tags`. */
const FOR_PAGES = ['resolution', 'scaleMode', 'tags'];

/** The URLs of images that a sheet, a bitmap font or the like has asked for. It counts from their corners. */
const namedByOthers = new Set<string>();

async function loadImage(job: Job): Promise<unknown> {
  const { files, path, url, asset, loader, parser } = job;
  const settings = { resolution: resolutionOf(job), ...asset.data };
  const asBitmap = !!parser.config?.preferCreateImageBitmap;
  if (files.atlases.covers(path)) {
    await files.atlases.prepare(path);
    if (!namedByOthers.has(url) && Object.keys(settings).every((name) => FOR_PAGES.includes(name)))
      return (
        (await loadSprite({ files, path, url, loader, settings, asBitmap })) ?? job.load(url, asset, loader)
      );
    if (!files.source.exists(path) && !(await files.atlases.find(path))) return job.load(url, asset, loader);
  }
  return followTexture(files, path, async () =>
    createTexture(await loadOwnSource(files, path, settings, asBitmap), loader, url),
  );
}

/** The loader, for a parser that loads the files which its own file names. */
function notingLoader(loader: Loader): Loader {
  const load = (assets: string | ResolvedAsset | (string | ResolvedAsset)[], ...rest: []): unknown => {
    for (const asset of [assets].flat())
      namedByOthers.add(urls.toAbsolute(typeof asset === 'string' ? asset : asset.src!));
    return loader.load(assets as string, ...rest);
  };
  return Object.assign(Object.create(loader) as Loader, { load });
}

/** Gives the parser an object URL, and in `data` what it would have taken from the file's name. */
async function loadByUrl<T>(job: Job, data: object): Promise<[T, string]> {
  const objectUrl = URL.createObjectURL(blobOf(await job.files.read(job.path), job.path));
  const asset = { ...job.asset, data: { ...job.asset.data, ...data } };
  try {
    return [(await job.load(objectUrl, asset, job.loader)) as T, objectUrl];
  } catch (error) {
    URL.revokeObjectURL(objectUrl);
    throw error;
  }
}

/** Sprite sheets unload their image by the URL that it was made under, so that must be the real one. */
async function loadTextureByUrl(job: Job): Promise<Texture> {
  const [{ source }, objectUrl] = await loadByUrl<Texture>(job, { resolution: resolutionOf(job) });
  const revoke = (): void => URL.revokeObjectURL(objectUrl);
  if (job.parser.id === 'video') source.once('destroy', revoke);
  else revoke();
  return createTexture(source, job.loader, job.url);
}

async function loadFont(job: Job): Promise<unknown> {
  const family = job.asset.data?.family ?? getFontFamilyName(job.url);
  const [faces, objectUrl] = await loadByUrl(job, { family });
  URL.revokeObjectURL(objectUrl);
  // HTMLText fetches the font again, by the URL that is noted here.
  const noted = Cache.get<{ entries: { url: string }[] } | undefined>(`${family}-and-url`);
  for (const entry of noted?.entries ?? []) if (entry.url === objectUrl) entry.url = job.url;
  return faces;
}

const followed =
  (load: (job: Job) => Promise<unknown>) =>
  (job: Job): Promise<unknown> =>
    followTexture(job.files, job.path, () => load(job));

/** By the parser's id. */
const LOADS: Record<string, (job: Job) => Promise<unknown>> = {
  texture: loadImage,
  svg: followed(({ load, url, asset, loader }) => load(url, asset, loader)),
  basis: followed(loadTextureByUrl),
  dds: followed(loadTextureByUrl),
  ktx: followed(loadTextureByUrl),
  ktx2: followed(loadTextureByUrl),
  video: loadTextureByUrl,
  'web-font': loadFont,
};

/** Until the source is detached, the parser reads from it. */
export function takeOverParser(files: Attachment, parser: LoaderParser): void {
  if (parser.parse) {
    const undo = intercept(parser, 'parse', (_, parse, data, asset, loader) => {
      const isSheet = parser.id === 'spritesheet';
      const path = isSheet ? files.find(urls.toAbsolute(asset!.src!)) : undefined;
      const parsing = parse(data, asset, loader && notingLoader(loader));
      return path === undefined ? parsing : followSheet(files, path, parsing);
    });
    files.untilDetached(undo);
  }
  if (Object.hasOwn(LOADS, parser.id)) {
    const undo = intercept(parser, 'load', (_, load, url, asset, loader) => {
      const path = files[parser.id === 'texture' ? 'findOrSprite' : 'find'](url);
      if (path === undefined) return load(url, asset, loader);
      return LOADS[parser.id]({ files, path, url, asset: asset!, loader: loader!, parser, load });
    });
    files.untilDetached(undo);
  }
}
