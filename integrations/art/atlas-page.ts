// Draws one page of an atlas.
import { damaged, openImage } from './images.js';
import { type Spacing, type Sprite, layOut } from './page-division.js';
import type { Potpack, Sharp } from './peers.js';
import { type Area, type Pixels, emptyPixels, stamp, visibleArea } from './pixels.js';

export interface Tools {
  sharp: Sharp;
  potpack: Potpack;
}

export interface PageSettings extends Spacing {
  trim: boolean;
  format: 'webp' | 'png';
  quality?: number;
}

interface Page {
  bytes: Uint8Array;
  size: { w: number; h: number };
  /** For each sprite, in the "JSON hash" form of sprite sheets. */
  frames: object[];
}

async function decode(sharp: Sharp, { file }: Sprite): Promise<Pixels | undefined> {
  const image = openImage(sharp, await file.read())
    .toColourspace('srgb')
    .ensureAlpha();
  try {
    const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
    return { data, width: info.width, height: info.height };
  } catch (error) {
    return void file.fail(damaged(error));
  }
}

function encode(
  sharp: Sharp,
  { data, width, height }: Pixels,
  { format, quality }: PageSettings,
): Promise<Buffer> {
  const image = sharp(data, { raw: { width, height, channels: 4 } });
  if (format === 'png') return image.png({ compressionLevel: 9 }).toBuffer();
  return image.webp(quality === undefined ? { lossless: true } : { quality }).toBuffer();
}

const wholeArea = ({ width, height }: Pixels): Area => ({ x: 0, y: 0, width, height });

function frameOf(
  sprite: Pixels,
  { x, y, width: w, height: h }: Area,
  place: { x: number; y: number },
): object {
  return {
    frame: { ...place, w, h },
    rotated: false,
    trimmed: w < sprite.width || h < sprite.height,
    spriteSourceSize: { x, y, w, h },
    sourceSize: { w: sprite.width, h: sprite.height },
  };
}

/** The sprites must fit on it untrimmed. It gives nothing if one is damaged, and has then reported each that is. */
export async function drawPage(
  { sharp, potpack }: Tools,
  sprites: readonly Sprite[],
  settings: PageSettings,
): Promise<Page | undefined> {
  const decoded = await Promise.all(sprites.map((sprite) => decode(sharp, sprite)));
  if (!decoded.every((pixels) => pixels !== undefined)) return undefined;
  const areas = decoded.map(settings.trim ? visibleArea : wholeArea);
  // Smaller boxes can, rarely, be packed worse.
  const layout = layOut(potpack, areas, settings) ?? layOut(potpack, sprites, settings)!;
  const page = emptyPixels(layout);
  decoded.forEach((pixels, at) => stamp(page, layout.places[at], pixels, areas[at], settings.padding));
  return {
    bytes: await encode(sharp, page, settings),
    size: { w: page.width, h: page.height },
    frames: decoded.map((pixels, at) => frameOf(pixels, areas[at], layout.places[at])),
  };
}
