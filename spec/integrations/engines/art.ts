// Small files of the kinds that games load, made here so that the tests hold no one else's art.
import { crc32, deflateSync } from 'node:zlib';
import { noise } from '../../support/trees.js';

export const GREEN = [0, 255, 0, 255];

/** Big-endian numbers of `size` bytes each. */
function numbers(size, ...values) {
  const bytes = Buffer.alloc(size * values.length);
  values.forEach((value, index) => bytes.writeUIntBE(value, index * size, size));
  return bytes;
}
const littleEndian = (...values) => numbers(4, ...values).swap32();

/** A PNG of noise. `kind` is its colour type, and `more` its chunks before the data. */
export function noisePng({ side = 4, kind = 6, depth = 8, more = {} } = {}) {
  const row = 1 + (side * { 0: 1, 2: 3, 3: 1, 4: 2, 6: 4 }[kind] * depth) / 8;
  const chunks = {
    IHDR: Buffer.concat([numbers(4, side, side), numbers(1, depth, kind, 0, 0, 0)]),
    ...more,
    IDAT: deflateSync(noise(row * side, 7).map((byte, at) => (at % row ? byte : 0))),
    IEND: Buffer.alloc(0),
  };
  const parts = Object.entries(chunks).flatMap(([type, data]) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return [numbers(4, data.length), body, numbers(4, crc32(body))];
  });
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...parts]);
}

/** Says that the picture lies on its side. */
const EXIF = Buffer.concat([Buffer.from('MM\0*'), numbers(2, 0, 8, 1, 0x112, 3, 0, 1, 6, 0, 0, 0)]);

/** Pictures in which a wrong flip, alpha, gamma or orientation would show. Chromium encodes what Node cannot. */
export async function pictures(page) {
  const [jpeg, webp] = await page.evaluate(
    (bytes) => {
      const canvas = Object.assign(document.createElement('canvas'), { width: 4, height: 4 });
      canvas.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(bytes), 4), 0, 0);
      return ['jpeg', 'webp'].map((type) => canvas.toDataURL(`image/${type}`).split(',')[1]);
    },
    [...noise(64)],
  );
  const photo = Buffer.from(jpeg, 'base64');
  const turn = [numbers(2, 0xffd8, 0xffe1, EXIF.length + 8), Buffer.from('Exif\0\0'), EXIF];
  return {
    'alpha.png': noisePng(),
    'large.png': noisePng({ side: 128 }),
    'grey.png': noisePng({ kind: 4 }),
    'deep.png': noisePng({ depth: 16 }),
    'palette.png': noisePng({ kind: 3, more: { PLTE: noise(768), tRNS: noise(256, 2) } }),
    'gamma.png': noisePng({ more: { gAMA: numbers(4, 100_000) } }),
    'photo.jpg': photo,
    'turned.jpg': Buffer.concat([...turn, photo.subarray(2)]),
    'lossy.webp': Buffer.from(webp, 'base64'),
    'misnamed.png': photo,
  };
}

/** A WebM element. A number is its content as one byte. */
function element(id, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(typeof part === 'number' ? [part] : part)));
  return Buffer.concat([Buffer.from(id, 'hex'), numbers(4, 0x10000000 + content.length), content]);
}

/** Two seconds of green, as WebM. A lossy WebP holds one key frame of VP8. */
export async function film(page) {
  const picture = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 16, height: 16 });
    Object.assign(canvas.getContext('2d'), { fillStyle: 'lime' }).fillRect(0, 0, 16, 16);
    return canvas.toDataURL('image/webp', 0.9).split(',')[1];
  });
  const webp = Buffer.from(picture, 'base64');
  const frame = webp.subarray(webp.indexOf('VP8 ') + 8);
  const blockAt = (time) => element('a3', 0x81, numbers(2, time), 0x80, frame);
  const size = element('e0', element('b0', 16), element('ba', 16));
  const track = element(
    'ae',
    element('d7', 1),
    element('73c5', 1),
    element('83', 1),
    element('86', 'V_VP8'),
    size,
  );
  return Buffer.concat([
    element('1a45dfa3', element('4282', 'webm')),
    element(
      '18538067',
      element('1549a966', element('2ad7b1', numbers(4, 1e6)), element('4489', numbers(4, 0x44fa0000))),
      element('1654ae6b', track),
      element(
        '1f43b675',
        element('e7', 0),
        ...Array.from({ length: 20 }, (_, index) => blockAt(index * 100)),
      ),
    ),
  ]);
}

/** One DXT1 block of 4 × 4 pixels, in a colour of 5, 6 and 5 bits. */
const block = (colour) => littleEndian(colour, 0);

export function dds(colour = 0x07e0) {
  const header = Buffer.alloc(128);
  Buffer.concat([Buffer.from('DDS '), littleEndian(124, 0x81007, 4, 4, 8, 0, 1)]).copy(header);
  Buffer.concat([littleEndian(32, 4), Buffer.from('DXT1')]).copy(header, 76);
  return Buffer.concat([header, block(colour)]);
}

/** A row of one colour, in Radiance's format. */
export function hdr([red, green, blue], width) {
  const header = `#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X ${width}\n`;
  return Buffer.concat([Buffer.from(header), Buffer.alloc(4 * width, Buffer.from([red, green, blue, 128]))]);
}

export function ktx() {
  const fields = littleEndian(0x04030201, 0, 1, 0, 0x83f1, 0x1908, 4, 4, 0, 0, 1, 1, 0, 8);
  return Buffer.concat([Buffer.from('\xabKTX 11\xbb\r\n\x1a\n', 'latin1'), fields, block(0x07e0)]);
}

/** One UASTC block of a solid colour, which the engines' transcoders must turn into a format of the GPU. */
export function ktx2([red, green, blue, alpha] = GREEN) {
  const solid = Buffer.alloc(16);
  solid.writeBigUInt64LE(0x17n | (BigInt(Buffer.from([red, green, blue, alpha]).readUInt32LE()) << 5n));
  const header = littleEndian(0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0);
  const level = littleEndian(160, 0, 16, 0, 16, 0);
  const format = littleEndian(44, 0, 0x280002, 0x0101a6, 0x0303, 16, 0, 0x7f0000, 0, 0, 0xffffffff);
  const start = Buffer.concat(
    [Buffer.from('\xabKTX 20\xbb\r\n\x1a\n', 'latin1'), header, level, format],
    160,
  );
  return Buffer.concat([start, solid]);
}

/** A TrueType font whose only letter, A, is three times as wide as the font is high. */
export function font() {
  const words = (...values) => numbers(2, ...values);
  const zeros = (count) => Array(count).fill(0);
  const tables = {
    'OS/2': words(1, 500, 400, 5, ...zeros(28), 65, 65, 800, 0, 0, 800, 200, ...zeros(4)),
    cmap: words(0, 1, 3, 1, 0, 12, 4, 32, 0, 4, 4, 1, 0, 65, 0xffff, 0, 65, 0xffff, 0x10000 - 64, 1, 0, 0),
    glyf: words(1, 0, 0, 500, 500, 2, 0, 0x0101, 0x0100, 0, 0x0001, 0xf400, 0, 0x0000, 0x0001, 0xf400),
    head: words(1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000, ...zeros(10), 500, 500, 0, 8, 2, 0, 0),
    hhea: words(1, 0, 800, 0, 0, 3000, 0, 0, 500, 1, ...zeros(7), 2),
    hmtx: words(500, 0, 3000, 0),
    loca: words(0, 0, 16),
    maxp: words(1, 0, 2, 3, 1, 0, 0, 1, ...zeros(8)),
    name: words(0, 1, 18, 3, 1, 0x409, 1, 2, 0, 65),
    post: words(3, ...zeros(15)),
  };
  const padded = Object.values(tables).map((table) => Buffer.concat([table], (table.length + 3) & ~3));
  const offsetOf = (index) => 12 + 16 * padded.length + Buffer.concat(padded.slice(0, index)).length;
  const records = Object.entries(tables).flatMap(([tag, table], index) => [
    Buffer.from(tag),
    numbers(4, 0, offsetOf(index), table.length),
  ]);
  return Buffer.concat([words(1, 0, padded.length, 128, 3, 32), ...records, ...padded]);
}

export const BITMAP_FONT = `<font><info face="Tiny" size="1"/><common lineHeight="1" base="1"/>
  <pages><page id="0" file="../sprites/sheet.png"/></pages>
  <chars><char id="65" x="1" y="0" width="1" height="1" xoffset="0" yoffset="0" xadvance="1" page="0"/></chars></font>`;

export const SVG = `<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"><path d="M0 0h4v4H0z" fill="lime"/></svg>`;

/** A sheet's JSON, from each frame's place in an image one pixel high. */
export function sheet(places, image = 'sheet.png') {
  const frame = ([name, x]) => [name, { frame: { x, y: 0, w: 1, h: 1 }, sourceSize: { w: 1, h: 1 } }];
  return JSON.stringify({
    frames: Object.fromEntries(Object.entries(places).map(frame)),
    meta: { image, scale: 1 },
  });
}
