// Small files in the formats that the Packager previews, laid out as their specifications say.
const u16 = (...numbers) => Buffer.from(Uint16Array.from(numbers).buffer);
const u32 = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export function wadOf(lumps) {
  let offset = 12;
  const directory = Object.entries(lumps).map(([name, { length }]) =>
    join(u32((offset += length) - length, length), name.padEnd(8, '\0')),
  );
  return join('IWAD', u32(directory.length, offset), ...Object.values(lumps), ...directory);
}

/** `pixels` are BGR or BGRA from the bottom row up, or with type 10 their packets. */
export const tgaOf = (type, width, height, bits, pixels, alphaBits = 0) =>
  join([0, 0, type], Buffer.alloc(9), u16(width, height), [bits, alphaBits], pixels);

export const ddsOf = (code, width, height, blocks) =>
  join('DDS ', u32(124, 0x1007, height, width), Buffer.alloc(56), u32(32, 4), code, Buffer.alloc(40), blocks);

/** One row of 32-bit pixels. `masks` are those of red, green, blue and any alpha. */
export const plainDdsOf = ([red, green, blue, alpha = 0], pixels) =>
  join(
    'DDS ',
    u32(124, 0x1007, 1, pixels.length / 4),
    Buffer.alloc(56),
    u32(32, alpha ? 0x41 : 0x40, 0, 32, red, green, blue, alpha),
    Buffer.alloc(20),
    pixels,
  );

/** One post for each column: its top, and then its colour numbers. */
export function doomPictureOf(height, columns) {
  const posts = columns.map(([top, ...numbers]) => [top, numbers.length, 0, ...numbers, 0, 255]);
  let offset = 8 + 4 * columns.length;
  return join(
    u16(columns.length, height, 0, 0),
    u32(...posts.map(({ length }) => (offset += length) - length)),
    ...posts,
  );
}

export const doomSoundOf = (rate, length) => join(u16(3, rate), u32(length), Buffer.alloc(length, 128));
