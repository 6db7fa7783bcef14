import { TGALoader } from 'three/addons/loaders/TGALoader.js';
import { checkSize, damaged, imageOf } from './pixels.js';

const HEADER_SIZE = 18;
const TRUE_COLOUR_TYPES = [2, 10];
const RUN_LENGTH_TYPES = [9, 10, 11];

/** The loader makes up whatever a file lacks, so where its pixels end is found first. */
function endOfPixels(bytes: Uint8Array, view: DataView, pixels: number): number {
  const pixelSize = Math.ceil(bytes[16] / 8);
  let at = HEADER_SIZE + bytes[0] + (bytes[1] && view.getUint16(5, true) * Math.ceil(bytes[7] / 8));
  if (!RUN_LENGTH_TYPES.includes(bytes[2])) return at + pixels * pixelSize;
  for (let left = pixels; left > 0 && at <= bytes.length;) {
    const count = (bytes[at] & 0x7f) + 1;
    at += 1 + (bytes[at] & 0x80 ? 1 : count) * pixelSize;
    left -= count;
  }
  return at;
}

export function decodeTga(bytes: Uint8Array<ArrayBuffer>): ImageData {
  if (bytes.length <= HEADER_SIZE || bytes[1] > 1 || ![1, 2, 3, ...RUN_LENGTH_TYPES].includes(bytes[2]))
    throw new Error('It is not a TGA image.');
  const view = new DataView(bytes.buffer);
  const [width, height] = [view.getUint16(12, true), view.getUint16(14, true)];
  checkSize(width, height);
  if (endOfPixels(bytes, view, width * height) > bytes.length) throw damaged('it is cut short');
  let rgba: Uint8Array;
  try {
    rgba = (new TGALoader().parse(bytes.buffer) as unknown as { data: Uint8Array }).data;
  } catch (cause) {
    throw new Error('It is damaged, or a rare kind of TGA.', { cause });
  }
  // The loader takes the top bit of a 16-bit pixel for "clear". It means "opaque", where the header counts it at all.
  if (bytes[16] === 16 && TRUE_COLOUR_TYPES.includes(bytes[2])) {
    const hasAlpha = (bytes[17] & 0xf) > 0;
    for (let at = 3; at < rgba.length; at += 4) rgba[at] = hasAlpha ? 255 - rgba[at] : 255;
  }
  // Many programs leave an alpha channel that they do not use at zero.
  const isClear = rgba.every((value, at) => at % 4 !== 3 || value === 0);
  return imageOf(isClear ? rgba.map((value, at) => (at % 4 === 3 ? 255 : value)) : rgba, width, height);
}
