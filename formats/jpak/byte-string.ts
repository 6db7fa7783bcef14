import { encodeText } from '../../lib/bytes/bytes.js';
import { isAscii } from '../../lib/paths/fold.js';

/** The UTF-8 of a text with one character for each byte, so that strings compare as the stored bytes do. */
export function byteString(text: string): string {
  return isAscii(text) ? text : Array.from(encodeText(text), (byte) => String.fromCharCode(byte)).join('');
}
