import { runtime } from '#runtime';
import { VfsError, quote } from '../errors.js';

/** Without `stream`, Node 20 takes Windows-1252 for Latin-1, and loses the euro sign and curly quotes. */
export function decodeWith(decoder: TextDecoder, bytes: Uint8Array): string {
  return decoder.decode(bytes, { stream: decoder.encoding === 'windows-1252' });
}

/**
 * Decodes a file as people save it. A byte-order mark is dropped, and decides between UTF-8 and UTF-16.
 * `encoding` is one of Node's, or a `TextDecoder` label.
 */
export function decodeFile(bytes: Uint8Array, encoding: string): string {
  let label = encoding;
  if (/^utf-?8$/i.test(encoding)) {
    if (bytes[0] === 0xff && bytes[1] === 0xfe) label = 'utf-16le';
    if (bytes[0] === 0xfe && bytes[1] === 0xff) label = 'utf-16be';
  } else if (/^(utf-?16le|ucs-?2)$/i.test(encoding)) {
    label = 'utf-16le';
  } else {
    const text = runtime.decodeAsNode(bytes, encoding);
    if (text !== undefined) return text;
  }
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(label);
  } catch {
    throw new VfsError('EINVAL', `The text encoding ${quote(encoding)} is not known. Try "utf8".`);
  }
  return decodeWith(decoder, bytes);
}
