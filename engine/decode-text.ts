import { toText } from '../index.js';

/** The same text however an editor saved it. Lines end with `\n`. */
export function decodeText(bytes: Uint8Array): string {
  return toText(bytes).replace(/\r\n?/g, '\n');
}
