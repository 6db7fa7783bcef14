// Tells by their first bytes the kinds of archive that need a plugin. It imports nothing, so that the plugin can share it.
//
//   7z     six bytes of signature; at 12 the offset, from 32, of the header that ends the file; at 20 its size
//   RAR 4  seven bytes of signature; at 10 the archive's flags
//   RAR 5  eight bytes of signature and a CRC; then variable-length numbers: size, type, header flags, the size of an
//          extra area if bit 0 of those is set, and the archive's flags. In both, bit 0 of the last marks a volume
//   tar    at 148 the sum of the 512 bytes of the header, in octal; at 257 a mark, except in its oldest form
//
// Specified in 7-Zip's 7zFormat.txt, RARLAB's "RAR 5.0 archive format", and POSIX's page on pax.

/** How many first bytes `identify` needs. */
export const HEAD_SIZE = 512;

/** `isPartial` marks one volume of several, or a file that shows that it is cut short. */
export interface Identity {
  kind: '7z' | 'rar' | 'tar' | 'gzip' | 'xz' | 'bzip2' | 'zstandard';
  isPartial?: boolean;
}

function isTar(head: Uint8Array, text: string): boolean {
  if (head.length < HEAD_SIZE) return false;
  const sum = head.reduce((total, byte, at) => total + (at >= 148 && at < 156 ? 0x20 : byte), 0);
  const isMarked = ['ustar\x0000', 'ustar  \0'].some((mark) => text.startsWith(mark, 257));
  return isMarked || parseInt(text.slice(148, 156), 8) === sum;
}

function isRar5Volume(head: Uint8Array): boolean {
  let at = 12;
  const lowestBit = (): number => {
    const bit = head[at] & 1;
    while (head[at++] >= 0x80);
    return bit;
  };
  const [, type, hasExtra] = [lowestBit(), lowestBit(), lowestBit()];
  // An archive whose headers are encrypted begins with another type, 4.
  if (type !== 1) return false;
  if (hasExtra) lowestBit();
  return lowestBit() === 1;
}

function isShort7z(head: Uint8Array, size: number): boolean {
  if (head.length < 32) return true;
  const view = new DataView(head.buffer, head.byteOffset);
  return 32n + view.getBigUint64(12, true) + view.getBigUint64(20, true) > size;
}

/** What a file of `size` bytes is, if it is one of these kinds. */
export function identify(head: Uint8Array, size: number): Identity | undefined {
  const text = String.fromCharCode(...head);
  if (text.startsWith("7z\xbc\xaf'\x1c")) return { kind: '7z', isPartial: isShort7z(head, size) };
  if (text.startsWith('Rar!\x1a\x07\0')) return { kind: 'rar', isPartial: (head[10] & 1) === 1 };
  if (text.startsWith('Rar!\x1a\x07\x01\0')) return { kind: 'rar', isPartial: isRar5Volume(head) };
  if (text.startsWith('\x1f\x8b\x08')) return { kind: 'gzip' };
  if (text.startsWith('\xfd7zXZ\0')) return { kind: 'xz' };
  if (/^BZh[1-9]1AY&SY/.test(text)) return { kind: 'bzip2' };
  if (text.startsWith('(\xb5/\xfd')) return { kind: 'zstandard' };
  // The name of a ZIP's first entry may put any bytes where a tar has its mark.
  return !text.startsWith('PK\x03\x04') && isTar(head, text) ? { kind: 'tar' } : undefined;
}
