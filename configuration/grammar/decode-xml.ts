import { quote } from '../../lib/errors.js';
import type { Warning } from '../../lib/source-values.js';
import { toText, unicodeFormOf } from '../../lib/bytes/text.js';
import { decodeAs } from '../../lib/bytes/encodings.js';
import { describePosition, mistake } from './position.js';

const WESTERN = 'windows-1252';

/** A declaration that can be read as ASCII is not in UTF-16, whatever it says: .NET writes such files. */
function declaredEncodingOf(bytes: Uint8Array, file: string): string {
  const head = decodeAs('utf-8', bytes.subarray(0, 512));
  const label = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)["']/i.exec(head)?.[1];
  if (label === undefined || /^(utf-?(8|16)|unicode|(us-)?ascii$)/i.test(label)) return 'utf-8';
  try {
    return new TextDecoder(label.replace(/^latin-/i, 'latin')).encoding;
  } catch {
    throw mistake({ file, line: 1 }, `The encoding ${quote(label)} is not known. Save the file as UTF-8.`);
  }
}

function decodeEightBit(bytes: Uint8Array, file: string, warn: (warning: Warning) => void): string {
  const declared = declaredEncodingOf(bytes, file);
  if (declared !== 'utf-8' && declared !== WESTERN) return decodeAs(declared, bytes);
  // Western text is never valid UTF-8 by chance: such a file was saved again under its old declaration.
  const text = toText(bytes);
  const asUtf8 = declared === 'utf-8' ? decodeAs(declared, bytes) : text;
  if (text !== asUtf8) {
    const line = asUtf8.split('\ufffd')[0].split(/\r\n?|\n/).length;
    const advice = 'Save it as UTF-8, or declare its encoding.';
    const message = `${describePosition({ file, line })}: the file is not UTF-8, and is read as Windows-1252. ${advice}`;
    warn({ message, path: file });
  }
  return text;
}

/** The text of an XML file in whatever encoding it was saved, with `\n` for every line end. */
export function decodeXml(bytes: Uint8Array, file: string, warn: (warning: Warning) => void): string {
  const form = unicodeFormOf(bytes);
  const text = form ? decodeAs(form, bytes) : decodeEightBit(bytes, file, warn);
  if (text.includes('\0')) {
    throw mistake(
      { file, line: 1 },
      'This is not XML text in UTF-8, UTF-16 or an encoding that it declares.',
    );
  }
  return text.replace(/^\ufeff+/, '').replace(/\r\n?/g, '\n');
}
