import { runtime } from '#runtime';
import { yauzl } from '#yauzl';
import type { Entry } from 'yauzl';
import { VfsError, quote } from '../../lib/errors.js';
import { decodeWith } from '../../lib/bytes/encodings.js';
import { asUtf8 } from '../table/byte-names.js';
import { EXTRA, FLAG } from './records.js';

const UNICODE_PATH = { version: 0, crc: 1, name: 5 };

/** What a header, local or central, has to say on its entry's name. */
type Naming = Pick<Entry, 'generalPurposeBitFlag' | 'fileNameRaw' | 'extraFields'>;

const asCp437 = (bytes: Buffer): string => yauzl.getFileNameLowLevel(0, bytes, [], true);

/** The CRC tells a field that is out of date, because a tool renamed the entry without knowing of it. */
function unicodePath({ extraFields, fileNameRaw }: Naming): string | undefined {
  const data = extraFields.find(({ id }) => id === EXTRA.unicodePath)?.data;
  if (!data || data.length < UNICODE_PATH.name || data[UNICODE_PATH.version] !== 1) return undefined;
  const isCurrent = data.readUInt32LE(UNICODE_PATH.crc) === runtime.crc32(fileNameRaw);
  // A field without a name says that the header's own is UTF-8.
  const name = data.length > UNICODE_PATH.name ? data.subarray(UNICODE_PATH.name) : fileNameRaw;
  return isCurrent ? asUtf8(name) : undefined;
}

/** The name, if the header gives it in Unicode. */
export function unicodeName(header: Naming): string | undefined {
  const flagged = header.generalPurposeBitFlag & FLAG.utf8 ? asUtf8(header.fileNameRaw) : undefined;
  return flagged ?? unicodePath(header);
}

function legacyDecoder(label: string | undefined): (bytes: Buffer) => string {
  if (label === undefined) return (bytes) => asUtf8(bytes) ?? asCp437(bytes);
  // TextDecoder does not know the one code page that the format itself names.
  if (/^(cp|ibm)-?437$/i.test(label)) return asCp437;
  try {
    const decoder = new TextDecoder(label);
    return (bytes) => decodeWith(decoder, bytes);
  } catch {
    throw new VfsError(
      'EINVAL',
      `The name encoding ${quote(label)} is not known. Use a label such as "shift_jis", "gbk" or "ibm866".`,
    );
  }
}

/** What gives an entry's name as text. `label` is for names of which the archive does not say that they are Unicode. */
export function nameDecoder(label: string | undefined): (entry: Entry) => string {
  const legacy = legacyDecoder(label);
  return (entry) => unicodeName(entry) ?? legacy(entry.fileNameRaw);
}
