import { type BatchImporter, type ImportFile, type OptionValues, VfsError } from '../../index.js';
import { Gate } from '../../lib/tasks/gate.js';
import { damaged, inspect, openImage } from './images.js';
import { type Sharp, loadSharp } from './peers.js';

const LONGEST_SIDE = 16_383;

/** The encoder takes some 50 bytes for each pixel, so images past this many take turns. */
const MANY_PIXELS = 2 ** 20;
const largeImages = new Gate(1);

async function convert(
  sharp: Sharp,
  file: ImportFile,
  { quality, rename }: OptionValues,
): Promise<Record<string, Uint8Array> | null> {
  const { width, height, peculiarity } = await inspect(sharp, file);
  const obstacle =
    Math.max(width, height) > LONGEST_SIDE ? `a side of over ${LONGEST_SIDE} pixels` : peculiarity;
  if (obstacle && !rename) return null;
  if (obstacle) {
    const advice = 'Export it as a plain sRGB PNG, or leave "rename" off, and it stays as it is.';
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      `It has ${obstacle}, so a WebP would look different. ${advice}`,
    );
  }
  // A texture may hold data in the colours of its transparent pixels.
  const settings = quality === undefined ? { lossless: true, exact: true } : { quality: Number(quality) };
  const encode = async (): Promise<Buffer> =>
    openImage(sharp, await file.read())
      .webp(settings)
      .toBuffer()
      .catch((cause) => Promise.reject(damaged(cause)));
  const bytes = await (width * height > MANY_PIXELS ? largeImages.run(encode) : encode());
  if (rename) return { [file.path.replace(/\.png$/i, '.webp')]: bytes };
  return bytes.length < file.size ? { [file.path]: bytes } : null;
}

/** Browsers tell an image's format from its bytes, so a WebP loads under the name of the PNG. */
export const webp: BatchImporter = {
  id: 'webp',
  label: 'PNG as WebP',
  endings: ['.png'],
  version: 1,
  options: [
    {
      name: 'quality',
      label: 'Quality',
      type: 'integer',
      min: 1,
      max: 100,
      description: 'Makes it lossy. Default: lossless.',
    },
    {
      name: 'rename',
      label: 'End names with .webp',
      type: 'boolean',
      default: false,
      description: 'Sheets, models and maps that name the .png must then be changed.',
    },
  ],
  async plan(files, options) {
    const sharp = await loadSharp();
    const key = sharp.versions.webp;
    return files.map((file) => ({ files: [file], key, convert: () => convert(sharp, file, options) }));
  },
};
