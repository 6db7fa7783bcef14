// Text in an encoding that a caller or a byte-order mark names. `TextDecoder` does all the decoding, and drops the mark.
import { runtime } from '#runtime';
import { VfsError, quote } from '../errors.js';

/** Decodes in an encoding that is already decided. */
export function decodeAs(encoding: string, bytes: Uint8Array): string {
  return decodeWith(new TextDecoder(encoding), bytes);
}

/** Without `stream`, Node 20 takes Windows-1252 for Latin-1, and loses the euro sign and curly quotes. */
export function decodeWith(decoder: TextDecoder, bytes: Uint8Array): string {
  return decoder.decode(bytes, { stream: decoder.encoding === 'windows-1252' });
}

/** The encoding that a byte-order mark names. `TextDecoder` never changes its encoding for one. */
export function markedForm(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 'utf-8' : undefined;
}

/**
 * Decodes a file in the encoding that a caller names: one of Node's, or a `TextDecoder` label. A byte-order mark is
 * dropped, and decides between UTF-8 and UTF-16.
 */
export function decodeFile(bytes: Uint8Array, encoding: string): string {
  if (/^utf-?8$/i.test(encoding)) return decodeAs(markedForm(bytes) ?? 'utf-8', bytes);
  if (/^(utf-?16le|ucs-?2)$/i.test(encoding)) return decodeAs('utf-16le', bytes);
  const text = runtime.decodeAsNode(bytes, encoding);
  if (text !== undefined) return text;
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(encoding);
  } catch {
    throw new VfsError('EINVAL', `The text encoding ${quote(encoding)} is not known. Try "utf8".`);
  }
  return decodeWith(decoder, bytes);
}
