// What libarchive does not check in a RAR: the CRC of a file that is stored as it is, and that the archive has its end.
// A RAR is its signature and then blocks, each a header and perhaps data. Integers are little-endian.
//
//   RAR 4  at 2 the type, at 3 flags, at 5 the header's size, and at 7 the data's if bit 15 of the flags is set.
//          A file, type 0x74, has its CRC at 16 and its method at 25. Type 0x7b ends the archive
//   RAR 5  a CRC; then variable-length numbers: the size of the rest of the header, type, flags, and by bits 0 and 1 of
//          those the sizes of an extra area and of the data. A file, type 2, goes on with flags, size and attributes,
//          by bits 1 and 2 four bytes each of time and CRC, and a number with the method in bits 7 to 9. Type 5 ends
//
// Specified in RARLAB's "RAR 5.0 archive format", and in TechNote.txt of RAR 4.
import { runtime } from '#runtime';
import { viewOf } from '../lib/bytes/bytes.js';
import { corrupt } from '../lib/errors.js';

interface Block {
  dataStart: number;
  dataSize: number;
  isLast: boolean;
  /** For a file that is stored as it is. */
  checksum?: number | undefined;
}

function rar4Block(view: DataView, at: number): Block {
  const type = view.getUint8(at + 2);
  const isFile = type === 0x74;
  const hasData = isFile || view.getUint16(at + 3, true) >= 0x8000;
  return {
    dataStart: at + Math.max(7, view.getUint16(at + 5, true)),
    dataSize: hasData ? view.getUint32(at + 7, true) : 0,
    isLast: type === 0x7b,
    checksum: isFile && view.getUint8(at + 25) === 0x30 ? view.getUint32(at + 16, true) : undefined,
  };
}

function rar5Block(view: DataView, start: number): Block {
  let at = start + 4;
  const number = (): number => {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80)
      value += ((byte = view.getUint8(at++)) & 0x7f) * scale;
    return value;
  };
  const dataStart = number() + at;
  const [type, flags] = [number(), number()];
  if (flags & 1) number();
  const block = { dataStart, dataSize: flags & 2 ? number() : 0, isLast: type === 5 };
  if (type !== 2) return block;
  const [fileFlags] = [number(), number(), number()];
  if (fileFlags & 2) at += 4;
  if (!(fileFlags & 4)) return block;
  const checksum = view.getUint32(at, true);
  at += 4;
  return (number() >> 7) & 7 ? block : { ...block, checksum };
}

/** Throws for damage. False for a RAR 4 with no end mark: early programs wrote none, so it may yet be whole. */
export function checkRar(bytes: Uint8Array): boolean {
  const isRar5 = bytes[6] === 1;
  const cutShort = (): Error => corrupt('It is a RAR archive that is cut short');
  for (let at = isRar5 ? 8 : 7; at < bytes.length;) {
    let block: Block;
    try {
      block = (isRar5 ? rar5Block : rar4Block)(viewOf(bytes), at);
    } catch {
      throw cutShort();
    }
    if (block.isLast) return true;
    at = block.dataStart + block.dataSize;
    if (!(at <= bytes.length)) throw cutShort();
    const data = bytes.subarray(block.dataStart, at);
    if (data.length > 0 && block.checksum !== undefined && runtime.crc32(data) !== block.checksum)
      throw corrupt('A file in it fails its CRC check');
  }
  if (isRar5) throw cutShort();
  return false;
}
