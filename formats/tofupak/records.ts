import { legacyCrypto } from '#legacy-crypto';
import { encodeText } from '../../lib/bytes/bytes.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';

/** Release 0.6.0 has its flags in `second`, and zero on either side. */
export const HEADER = new RecordLayout({
  signature: 8,
  version: 'u8',
  flags: 'u8',
  second: 'u8',
  third: 'u8',
});

/** Bits of the header's flags. */
export const FLAG = { encrypted: 1, sorted: 2 } as const;

/** After the header in layouts A and D. */
export const COUNT = new RecordLayout({ count: 'u32' });

/** The end of layouts B and C. */
export const FOOTER = new RecordLayout({ offset: 'u32', count: 'u32' });

/** Layout A: the name and the payload follow. `marker` has all its bits set. */
export const INLINE_RECORD = new RecordLayout({ marker: 'u16', nameLength: 'u16', size: 'u32' });

/** Layout C: the name follows. */
export const NAMED_RECORD = new RecordLayout({ offset: 'u32', size: 'u32', nameLength: 'u16' });

/** Layouts B and D. */
export const HASHED_RECORD = new RecordLayout({ id: 16, offset: 'u32', size: 'u32' });

/** Tofu lowers A to Z only. */
export function lowerCase(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** What stands for a name in layouts B and D. */
export function idOf(name: string): Uint8Array {
  return legacyCrypto.md5(encodeText(name));
}
