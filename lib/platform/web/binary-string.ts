// node-forge takes and gives bytes as strings, one character each.
import type { Bytes } from '../../bytes/bytes.js';

/** Each byte of a piece is an argument of one call, and the stack has room for only so many. */
const PIECE_SIZE = 8192;

/** Bytes as node-forge takes them. */
export function toBinaryString(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += PIECE_SIZE)
    text += String.fromCharCode.apply(null, bytes.subarray(at, at + PIECE_SIZE) as unknown as number[]);
  return text;
}

/** The reverse of `toBinaryString`. */
export function fromBinaryString(text: string): Bytes {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
