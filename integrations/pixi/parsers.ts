// What stands in for those of PixiJS's parsers that do not read through its adapter, or whose results are reloaded.
import {
  Cache,
  DOMAdapter,
  ImageSource,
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
import { blobOf, toBitmap, toImage } from '../attachment/images.js';
import { intercept } from '../attachment/intercept.js';
import { followSheet, followTexture } from './hot-reload.js';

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

let lastPage: { base: string; folder: string } | undefined;

/** PixiJS has its own idea of the page's folder, and has resolved the URL against that. It is slow to work out. */
export function findAsset(files: Attachment, url: unknown): string | undefined {
  const base = DOMAdapter.get().getBaseUrl();
  if (lastPage?.base !== base) lastPage = { base, folder: urls.toAbsolute('./') };
  return files.find(url, lastPage.folder);
}

const resolutionOf = ({ asset, url }: Job): number => asset.data?.resolution || getResolutionOfUrl(url);

async function loadImage(job: Job): Promise<Texture> {
  const { files, path, asset, parser } = job;
  const bytes = await files.read(path);
  const premultiplyAlpha = asset.data?.alphaMode === 'premultiplied-alpha' ? 'none' : 'default';
  const resource = parser.config?.preferCreateImageBitmap
    ? await toBitmap(bytes, path, { premultiplyAlpha })
    : await toImage(bytes, path);
  const settings = { resource, alphaMode: 'premultiply-alpha-on-upload', resolution: resolutionOf(job) };
  return createTexture(new ImageSource({ ...settings, ...asset.data }), job.loader, job.url);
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
  texture: followed(loadImage),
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
  if (parser.id === 'spritesheet') {
    const undo = intercept(parser, 'parse', (_, parse, data, asset, loader) => {
      const path = findAsset(files, urls.toAbsolute(asset!.src!));
      const parsing = parse(data, asset, loader);
      return path === undefined ? parsing : followSheet(files, path, parsing);
    });
    files.untilDetached(undo);
  } else if (Object.hasOwn(LOADS, parser.id)) {
    const undo = intercept(parser, 'load', (_, load, url, asset, loader) => {
      const path = findAsset(files, url);
      if (path === undefined) return load(url, asset, loader);
      return LOADS[parser.id]({ files, path, url, asset: asset!, loader: loader!, parser, load });
    });
    files.untilDetached(undo);
  }
}
