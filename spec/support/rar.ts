// Writes RAR archives whose files are stored as they are. No free program writes RAR.
import { crc32 } from 'node:zlib';

function littleEndian(value, length) {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntLE(value, 0, length);
  return bytes;
}

const vint = (value) => (value < 128 ? [value] : [128 | (value & 127), ...vint(value >>> 7)]);
const join = (parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export function rar5(files, { isVolume = false } = {}) {
  const block = (...fields) => {
    const header = join([vint(join(fields).length), ...fields]);
    return join([littleEndian(crc32(header), 4), header]);
  };
  const entries = Object.entries(files).flatMap(([name, text]) => {
    const data = Buffer.from(text);
    const [size, checksum] = [vint(data.length), littleEndian(crc32(data), 4)];
    return [
      block([2, 2], size, [4], size, vint(0o100644), checksum, [0, 1], vint(Buffer.byteLength(name)), name),
      data,
    ];
  });
  return join(['Rar!\x1a\x07\x01\0', block([1, 0, Number(isVolume)]), ...entries, block([5, 4, 0])]);
}

export function rar4(files, { isVolume = false } = {}) {
  const block = (type, flags, ...fields) => {
    const header = join([
      [type],
      littleEndian(flags, 2),
      littleEndian(join(fields).length + 7, 2),
      ...fields,
    ]);
    return join([littleEndian(crc32(header) & 0xffff, 2), header]);
  };
  const entries = Object.entries(files).flatMap(([name, text]) => {
    const data = Buffer.from(text);
    const [size, checksum, time, mode] = [data.length, crc32(data), 0x50210000, 0o100644].map((value) =>
      littleEndian(value, 4),
    );
    const nameLength = littleEndian(Buffer.byteLength(name), 2);
    return [block(0x74, 0x8000, size, size, [3], checksum, time, [20, 0x30], nameLength, mode, name), data];
  });
  return join([
    'Rar!\x1a\x07\0',
    block(0x73, Number(isVolume), Buffer.alloc(6)),
    ...entries,
    block(0x7b, 0x4000),
  ]);
}
