// The sections `part` and `past`: which files beside a head hold its contents.
import { type Bytes, concat, decodeText, encodeText, toHex } from '../../../lib/bytes/bytes.js';
import { fromHex } from '../../../lib/bytes/hex.js';
import { RecordLayout } from '../../../lib/bytes/record-layout.js';
import { VfsError, corrupt } from '../../../lib/errors.js';
import { isReachableName } from '../../../lib/paths/path.js';
import type { Part } from '../../../lib/plugins/publishing.js';

export const MOST_PARTS = 65_536;

const LIST = new RecordLayout({ count: 'u32' });
const PART = new RecordLayout({ size: 'u64', hash: 16 });
const ENDING = /-([0-9a-f]{32})\.bin$/;

/** The name of a part whose whole file has this SHA-256. */
export const partName = (stem: string, hash: string): string => `${stem}-${hash.slice(0, 32)}.bin`;

/** What stands before the hash in a part's name, or `undefined` for another file's name. */
export const stemOf = (name: string): string | undefined =>
  ENDING.test(name) ? name.replace(ENDING, '') : undefined;

export function decodeParts(section: Uint8Array = new Uint8Array()): Part[] {
  const { count } = LIST.read(section);
  const end = LIST.size + count * PART.size;
  if (count > MOST_PARTS || end > section.length) throw corrupt('The list of parts is cut short or too long');
  const stem = decodeText(section.subarray(end));
  // The name is joined to a folder and to a URL, and must lead out of neither.
  if (section.length - end > 255 || /[/:]/.test(stem) || !isReachableName(partName(stem, '')))
    throw corrupt('The parts have a name that no file can have');
  return Array.from({ length: count }, (_, number) => {
    const { size, hash } = PART.read(section, LIST.size + number * PART.size);
    if (size === 0 || size > 2 ** 36) throw corrupt('A part has a size that none can have');
    return { name: partName(stem, toHex(hash)), size };
  });
}

export function checkPartCount(count: number): void {
  if (count > MOST_PARTS)
    throw new VfsError('ERR_VFS_LIMIT', `An archive has at most ${MOST_PARTS} parts. Raise "partSize".`);
}

/** The parts all have one stem. */
export function encodeParts(parts: readonly Part[]): Bytes {
  checkPartCount(parts.length);
  return concat([
    LIST.write({ count: parts.length }),
    ...parts.map(({ name, size }) => PART.write({ size, hash: fromHex(ENDING.exec(name)![1]) })),
    encodeText(parts.length > 0 ? stemOf(parts[0].name)! : ''),
  ]);
}
