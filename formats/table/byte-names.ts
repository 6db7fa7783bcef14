import { decodeText, encodeText, equalBytes } from '../../lib/bytes/bytes.js';

/** The text, or `undefined` if the bytes are not valid UTF-8. */
export function asUtf8(bytes: Uint8Array): string | undefined {
  const text = decodeText(bytes);
  return !text.includes('\ufffd') || equalBytes(encodeText(text), bytes) ? text : undefined;
}

/** A name in no declared encoding: UTF-8 if it is valid, else Latin-1, which loses no byte. */
export function decodeName(bytes: Uint8Array): string {
  return asUtf8(bytes) ?? Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
}

/** The name in a field of fixed width. It ends at the first NUL, and tools leave rubbish after that. */
export function paddedName(field: Uint8Array): string {
  const end = field.indexOf(0);
  return decodeName(end < 0 ? field : field.subarray(0, end));
}
