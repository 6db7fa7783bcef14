// A slot's name is any text. Its stem is what stands for it in file names, on any system. docs/format.md has the rule.
import { runtime } from '#runtime';
import { encodeText } from '../lib/bytes/bytes.js';
import { VfsError } from '../index.js';

const LONGEST_NAME = 4096;
/** Leaves room for the words that a sync service adds. */
const LONGEST_READABLE = 120;

/** One form for all the ways to type the same text. Half of a cut emoji becomes U+FFFD. */
export function checkName(name: string): string {
  if (typeof name !== 'string')
    throw new VfsError('EINVAL', `A slot's name must be text, not ${typeof name}.`);
  if (name.length > LONGEST_NAME)
    throw new VfsError(
      'ERR_VFS_LIMIT',
      `A slot's name may have ${LONGEST_NAME} characters, and this has ${name.length}.`,
    );
  return name.replace(/\p{Surrogate}/gu, '\ufffd').normalize('NFC');
}

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');

/** The checksum keeps `Castle` from `castle` and `aux` from a device, and tells our files from copies of them. */
export function stemOf(name: string): string {
  const readable = name.replace(/^[ -]|[^\w -]+/g, (run) =>
    Array.from(encodeText(run), (byte) => `%${hex(byte, 2)}`).join(''),
  );
  const start = readable.length > LONGEST_READABLE ? `${readable.slice(0, LONGEST_READABLE)}+` : readable;
  return `${start}-${hex(runtime.crc32(encodeText(name)), 8)}`;
}

/** Whether the stem has only the start of its name. A file beside the slot then has all of it. */
export const isCut = (stem: string): boolean => stem.at(-10) === '+';

/** The name that gives this stem, if the stem spells one. */
export function nameIn(stem: string): string | undefined {
  try {
    const name = checkName(decodeURIComponent(stem.slice(0, -9)));
    return stemOf(name) === stem ? name : undefined;
  } catch {
    return undefined;
  }
}
