// The one place that decides how a file's bytes become text when nobody names an encoding.
import { checkOptions } from '../check-options.js';
import { VfsError } from '../errors.js';
import { decodeAs, markedForm } from './encodings.js';

/** Like `markedForm`, for a file that holds no NUL, where UTF-16 also shows by the zero half of its first character. */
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
