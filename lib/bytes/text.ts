// The one place that decides how a file's bytes become text. `TextDecoder` does all the decoding, and drops the mark.
import { runtime } from '#runtime';
import { checkOptions } from '../check-options.js';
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
function markedForm(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 'utf-8' : undefined;
}

/** The same for a file that holds no NUL, where UTF-16 also shows by the zero half of its first character. */
export function unicodeFormOf(bytes: Uint8Array): string | undefined {
  return markedForm(bytes) ?? (bytes[1] === 0 ? 'utf-16le' : bytes[0] === 0 ? 'utf-16be' : undefined);
}

/**
 * The text of a file as an editor saved it, without a byte-order mark: UTF-8, UTF-16 with a mark, or else Windows-1252.
 *
 * `strict` is for text that a guess would spoil, such as a password. It takes only valid UTF-8 and UTF-16, the latter
 * also without a mark. Anything else is `EINVAL`. `partial` says that the bytes are only the start of a file, so
 * that a character which is cut off at their end is left out.
 */
export function toText(bytes: Uint8Array, options: { strict?: boolean; partial?: boolean } = {}): string {
  checkOptions(options, 'toText', ['encoding']);
  const { strict = false, partial = false } = options;
  const form = (strict ? unicodeFormOf(bytes) : markedForm(bytes)) ?? 'utf-8';
  try {
    return new TextDecoder(form, { fatal: strict || form === 'utf-8' }).decode(bytes, { stream: partial });
  } catch (cause) {
    if (!strict) return decodeAs('windows-1252', bytes);
    throw new VfsError('EINVAL', 'It is not text in UTF-8 or UTF-16. Save it as UTF-8.', { cause });
  }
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
