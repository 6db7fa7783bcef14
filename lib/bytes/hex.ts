// Hexadecimal for keys and lists of hashes. Mounting an archive needs only `toHex`, which is in bytes.ts.
import { type Bytes, decodeText, encodeText } from './bytes.js';

/** The caller has checked that `hex` holds pairs of digits. */
export function fromHex(hex: string): Bytes {
  // A digit's low four bits are its value, and a letter's, in either case, are nine less.
  const digit = (at: number): number => (hex.charCodeAt(at) & 15) + (hex.charCodeAt(at) > 64 ? 9 : 0);
  const bytes = new Uint8Array(hex.length / 2);
  for (let at = 0; at < bytes.length; at++) bytes[at] = digit(2 * at) * 16 + digit(2 * at + 1);
  return bytes;
}

const DIGITS = /* @__PURE__ */ encodeText('0123456789abcdef');
const digits = /* @__PURE__ */ new Uint8Array(64);

/** Up to 32 bytes in hexadecimal. `toHex` joins pairs, and such a string is slow to compare or to use as a key. */
export function hexAt(bytes: Uint8Array, start: number, length: number): string {
  for (let at = 0; at < length; at++) {
    digits[2 * at] = DIGITS[bytes[start + at] >> 4];
    digits[2 * at + 1] = DIGITS[bytes[start + at] & 15];
  }
  return decodeText(length === 32 ? digits : digits.subarray(0, 2 * length));
}
