import decodeDxt from 'decode-dxt';
import { RGBAFormat, RGBA_S3TC_DXT3_Format, RGBA_S3TC_DXT5_Format, RGB_S3TC_DXT1_Format } from 'three';
import { type DDS, DDSLoader } from 'three/addons/loaders/DDSLoader.js';
import { checkSize, damaged, imageOf } from './pixels.js';

const HEADER_SIZE = 128;
const BLOCK_FORMATS = new Map<number, string>([
  [RGB_S3TC_DXT1_Format, 'dxt1'],
  [RGBA_S3TC_DXT3_Format, 'dxt3'],
  [RGBA_S3TC_DXT5_Format, 'dxt5'],
]);

function parse(buffer: ArrayBuffer): DDS {
  try {
    return new DDSLoader().parse(buffer, false);
  } catch {
    throw damaged('it is cut short');
  }
}

/** The largest level of its first face. */
export function decodeDds(bytes: Uint8Array<ArrayBuffer>): ImageData {
  if (bytes.length < HEADER_SIZE || String.fromCharCode(...bytes.subarray(0, 4)) !== 'DDS ')
    throw new Error('It is not a DDS image.');
  const [height, width] = new Uint32Array(bytes.buffer, 12, 2);
  checkSize(width, height);
  const { mipmaps, format } = parse(bytes.buffer);
  const data = (mipmaps[0] as { data: Uint8Array } | undefined)?.data;
  if (data && (format as number) === RGBAFormat) return imageOf(data, width, height);
  const blocks = BLOCK_FORMATS.get(format);
  if (!data || !blocks) throw new Error('Of DDS images, only DXT1, DXT3, DXT5 and plain RGB or RGBA can be.');

  const [wide, high] = [width, height].map((side) => 4 * Math.ceil(side / 4));
  const padded = decodeDxt(new DataView(data.buffer, data.byteOffset, data.length), wide, high, blocks);
  const image = new ImageData(width, height);
  for (let y = 0; y < height; y++)
    image.data.set(padded.subarray(4 * y * wide, 4 * (y * wide + width)), 4 * y * width);
  return image;
}
