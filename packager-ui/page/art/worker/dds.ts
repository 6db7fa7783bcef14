import decodeDxt from 'decode-dxt';
import { RGBA_S3TC_DXT3_Format, RGBA_S3TC_DXT5_Format, RGB_S3TC_DXT1_Format } from 'three';
import { type DDS, DDSLoader } from 'three/addons/loaders/DDSLoader.js';
import { checkSize, damaged } from './pixels.js';

const HEADER_SIZE = 128;
/** Among the flags of the pixel format. */
const [HAS_ALPHA, IS_RGB] = [0x1, 0x40];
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

/** Pixels that are not compressed. The header has a mask for the bits of each channel, so any order is read. */
function decodePlain(bytes: Uint8Array<ArrayBuffer>, width: number, height: number): ImageData {
  const [flags, , bits, ...masks] = new Uint32Array(bytes.buffer, 80, 7);
  if (![8, 16, 24, 32].includes(bits)) throw damaged(`it has ${bits} bits for a pixel`);
  const size = bits / 8;
  if (HEADER_SIZE + width * height * size > bytes.length) throw damaged('it is cut short');
  if (!(flags & HAS_ALPHA)) masks[3] = 0;
  const image = new ImageData(width, height);
  for (let at = 0; at < width * height; at++) {
    let pixel = 0;
    for (let byte = 0; byte < size; byte++) pixel |= bytes[HEADER_SIZE + at * size + byte] << (8 * byte);
    for (let channel = 0; channel < 4; channel++) {
      const mask = masks[channel];
      image.data[4 * at + channel] = mask ? (255 * ((pixel & mask) >>> 0)) / mask : channel === 3 ? 255 : 0;
    }
  }
  return image;
}

/** The largest level of its first face. */
export function decodeDds(bytes: Uint8Array<ArrayBuffer>): ImageData {
  if (bytes.length < HEADER_SIZE || String.fromCharCode(...bytes.subarray(0, 4)) !== 'DDS ')
    throw new Error('It is not a DDS image.');
  const [height, width] = new Uint32Array(bytes.buffer, 12, 2);
  checkSize(width, height);
  if (bytes[80] & IS_RGB) return decodePlain(bytes, width, height);
  const { mipmaps, format } = parse(bytes.buffer);
  const data = (mipmaps[0] as { data: Uint8Array } | undefined)?.data;
  const blocks = BLOCK_FORMATS.get(format);
  if (!data || !blocks)
    throw new Error('Of DDS images, only DXT1, DXT3, DXT5 and plain RGB or RGBA can be shown.');

  const [wide, high] = [width, height].map((side) => 4 * Math.ceil(side / 4));
  const padded = decodeDxt(new DataView(data.buffer, data.byteOffset, data.length), wide, high, blocks);
  const image = new ImageData(width, height);
  for (let y = 0; y < height; y++)
    image.data.set(padded.subarray(4 * y * wide, 4 * (y * wide + width)), 4 * y * width);
  return image;
}
