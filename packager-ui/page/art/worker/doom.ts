// The art of Doom. A lump does not say what it is, so each kind is told by whether it fits. Integers are little-endian.
//
//   picture  u16 width, u16 height, two i16 offsets, and a u32 offset for each column. A column is posts and then 255.
//            A post is u8 top, u8 length, a spare byte, the colour numbers, and another spare byte
//   flat     64 × 64 colour numbers
//   sound    u16 3, u16 samples a second, u32 number of samples, and those as u8
//   PLAYPAL  palettes of 256 × RGB, of which the first is the plain one
//
// `patch_t` and `post_t` are in linuxdoom-1.10/r_defs.h of github.com/id-Software/DOOM.
import type { ArtJob } from '../art.js';
import type { Decoded, Read } from './decoder.js';

const CLEAR = -1;
const END_OF_COLUMN = 255;
const LONGEST_SIDE = 4096;
const FLAT_SIDE = 64;
const PALETTE_SIZE = 768;

/** Colour numbers, row by row. */
interface Indexed {
  width: number;
  numbers: ArrayLike<number>;
}

function pictureIn(bytes: Uint8Array, view: DataView): Indexed | undefined {
  const [width, height] = [view.getUint16(0, true), view.getUint16(2, true)];
  const columns = 8 + 4 * width;
  if (width * height === 0 || Math.max(width, height) > LONGEST_SIDE || columns >= bytes.length)
    return undefined;
  const numbers = new Int16Array(width * height).fill(CLEAR);
  for (let x = 0; x < width; x++) {
    let at = view.getUint32(8 + 4 * x, true);
    if (at < columns) return undefined;
    for (let top = -1; bytes[at] !== END_OF_COLUMN; at += bytes[at + 1] + 4) {
      if (at + 4 > bytes.length || top > LONGEST_SIDE) return undefined;
      // In a picture of more than 255 rows, a top that does not rise counts from the one before.
      top = bytes[at] <= top ? top + bytes[at] : bytes[at];
      for (let row = 0; row < bytes[at + 1] && top + row < height; row++)
        numbers[(top + row) * width + x] = bytes[at + 3 + row];
    }
  }
  return { width, numbers };
}

function soundIn(bytes: Uint8Array<ArrayBuffer>, view: DataView): Blob | undefined {
  const [rate, length] = [view.getUint16(2, true), view.getUint32(4, true)];
  const spare = bytes.length - 8 - length;
  if (view.getUint16(0, true) !== 3 || rate < 4000 || length === 0 || spare < 0 || spare > 32)
    return undefined;
  const [plainMono, eightBits] = [0x1_0001, 0x8_0001];
  const format = Uint32Array.of(16, plainMono, rate, rate, eightBits);
  const parts = ['RIFF', Uint32Array.of(36 + length), 'WAVEfmt ', format, 'data', Uint32Array.of(length)];
  return new Blob([...parts, bytes.subarray(8, 8 + length)], { type: 'audio/wav' });
}

function painted({ width, numbers }: Indexed, palette: Uint8Array | undefined): ImageData {
  const image = new ImageData(width, numbers.length / width);
  for (let at = 0; at < numbers.length; at++) {
    const number = numbers[at];
    if (number === CLEAR) continue;
    for (let channel = 0; channel < 3; channel++)
      image.data[4 * at + channel] = palette?.[3 * number + channel] ?? number;
    image.data[4 * at + 3] = 255;
  }
  return image;
}

export async function decodeLump(bytes: Uint8Array<ArrayBuffer>, job: ArtJob, read: Read): Promise<Decoded> {
  if (bytes.length <= 8) return { type: 'unknown' };
  if (String.fromCharCode(...bytes.subarray(0, 4)) === '\x89PNG')
    return { type: 'pixels', image: new Blob([bytes]) };
  if (job.path === job.palette && bytes.length >= PALETTE_SIZE)
    return { type: 'pixels', image: painted({ width: 16, numbers: [...Array(256).keys()] }, bytes) };
  const view = new DataView(bytes.buffer);
  const wave = soundIn(bytes, view);
  if (wave) return { type: 'sound', wave };
  const isFlat = job.mayBeFlat && bytes.length === FLAT_SIDE ** 2;
  const indexed = pictureIn(bytes, view) ?? (isFlat && { width: FLAT_SIDE, numbers: bytes });
  if (!indexed) return { type: 'unknown' };
  const palette = job.palette === undefined ? undefined : await read(job.palette);
  const note = palette ? undefined : 'There is no PLAYPAL to give it its colours, so it is shown in grey.';
  return { type: 'pixels', image: painted(indexed, palette), note };
}
