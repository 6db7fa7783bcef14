// libarchive calls a sound 7z damaged if its files went through a filter, such as BCJ, and then PPMd. Only the
// archive's header tells that case apart. The layout is that of 7-Zip's 7zFormat.txt.
import { concat, toHex, viewOf } from '../../lib/bytes/bytes.js';
import type { Library } from './library.js';
import { METHODS, decodeMethod } from './zip-methods.js';

const START_HEADER = 32;
const LARGEST_HEADER = 2 ** 26;
const NUMBER = '([0-7].|[89ab].{3}|[cd].{5}|e.{7})';
/** In hex, as 7-Zip writes a header that is itself compressed: its place, size, LZMA settings, plain size and CRC. */
const PACKED_HEADER = new RegExp(
  `^1706${NUMBER}0109${NUMBER}00070b0100012303010105(.{10})0c${NUMBER}0a01(.{8})`,
);
/** In hex, the coder PPMd with its five bytes of settings, and beside it a branch filter. */
const PPMD_WITH_FILTER = /2303040105.{10}040303|040303.{4}2303040105/;

const bytesOf = (hex: string): Uint8Array => Uint8Array.from(hex.match(/../g)!, (pair) => parseInt(pair, 16));

/** The leading ones of the first byte count the bytes that follow, lowest first. Its other bits are the highest. */
function numberOf(hex: string): number {
  const [first, ...rest] = bytesOf(hex);
  return rest.reduceRight((value, byte) => value * 256 + byte, first & (0x7f >> rest.length));
}

function headerOf(bytes: Uint8Array, library: Library): Uint8Array {
  const stored = bytes.subarray(START_HEADER + Number(viewOf(bytes).getBigUint64(12, true)));
  const [, place, length, settings, size, crc] = PACKED_HEADER.exec(toHex(stored.subarray(0, 64))) ?? [];
  if (!place || numberOf(size) > LARGEST_HEADER) return stored;
  const packed = bytes.subarray(START_HEADER + numberOf(place)).subarray(0, numberOf(length));
  return decodeMethod(library, METHODS.lzma, {
    // In a ZIP, the version of LZMA and the length of its settings come first.
    bytes: concat([Uint8Array.of(9, 20, 5, 0), bytesOf(settings), packed]),
    size: numberOf(size),
    flags: 0,
    checksum: viewOf(bytesOf(crc)).getUint32(0, true),
  });
}

/** False also where the header cannot be read. */
export function hasFilteredPpmd(bytes: Uint8Array, library: Library): boolean {
  try {
    return PPMD_WITH_FILTER.test(toHex(headerOf(bytes, library).subarray(0, 2 ** 16)));
  } catch {
    return false;
  }
}
