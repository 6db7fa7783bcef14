// Builds other programs' archives byte by byte, sharing no code with the readers, so that tests can bend any field.
import { createCipheriv, createHash, createHmac, pbkdf2Sync } from 'node:crypto';
import { crc32, deflateRawSync } from 'node:zlib';
import { noise } from './trees.js';

function littleEndian(width) {
  return (...values) =>
    Buffer.from(
      values.flatMap((value) =>
        Array.from({ length: width }, (_, at) => Math.floor(value / 256 ** at) % 256),
      ),
    );
}
export const u16 = littleEndian(2);
export const u32 = littleEndian(4);
export const u64 = littleEndian(8);
export const joined = (...parts) => Buffer.concat(parts.flat().map((part) => Buffer.from(part)));
export const extraField = (id, ...parts) => joined(u16(id, joined(...parts).length), ...parts);

function zipCrypto(data, password, checkByte) {
  const { imul } = Math;
  const table = Array.from({ length: 256 }, (_, byte) => ~crc32(Buffer.of(byte), 0xffffffff));
  const step = (key, byte) => table[(key ^ byte) & 255] ^ (key >>> 8);
  let [a, b, c] = [0x12345678, 0x23456789, 0x34567890];
  const stir = (byte) => {
    a = step(a, byte);
    b = (imul(b + (a & 255), 134775813) + 1) >>> 0;
    c = step(c, b >>> 24);
  };
  Buffer.from(password).forEach(stir);
  return joined(noise(11), Buffer.of(checkByte), data).map((byte) => {
    const seed = (c & 0xffff) | 2;
    stir(byte);
    return byte ^ ((seed * (seed ^ 1)) >> 8);
  });
}

function winZipAes(data, password, bits) {
  const salt = noise(bits / 16);
  const keys = pbkdf2Sync(password, salt, 1000, bits / 4 + 2, 'sha1');
  const counters = Buffer.alloc(Math.ceil(data.length / 16) * 16);
  for (let at = 0; at < counters.length; at += 16) counters.writeUInt32LE(at / 16 + 1, at);
  const keyStream = createCipheriv(`aes-${bits}-ecb`, keys.subarray(0, bits / 8), null).update(counters);
  const sealed = data.map((byte, at) => byte ^ keyStream[at]);
  const tag = createHmac('sha1', keys.subarray(bits / 8, bits / 4))
    .update(sealed)
    .digest();
  return joined(salt, keys.subarray(-2), sealed, tag.subarray(0, 10));
}

/** The fields of one ZIP entry. `stored` stands in for the encoded data, and any other field can be given too. */
function zipEntry({
  data = '',
  method = 8,
  password = undefined,
  aes = undefined,
  stored = undefined,
  ...given
}) {
  const bytes = Buffer.from(data);
  const entry = {
    method,
    flags: 0,
    crc: crc32(bytes),
    size: bytes.length,
    extra: '',
    localExtra: '',
    mode: 0o100644,
  };
  let body = stored ?? (method === 0 ? bytes : deflateRawSync(bytes));
  if (aes) {
    body = winZipAes(body, password, aes);
    const extra = extraField(0x9901, u16(2), 'AE', Buffer.of(aes / 64 - 1), u16(method));
    Object.assign(entry, { method: 99, flags: 1, crc: 0, extra });
  } else if (password) {
    body = zipCrypto(body, password, entry.crc >>> 24);
    entry.flags = 1;
  }
  return { ...entry, body, storedSize: body.length, ...given };
}

/**
 * A ZIP as pieces and their positions. `at` on an entry leaves a hole before it, and `storedSize` one after it.
 * Without `zip64`, numbers that do not fit wrap.
 */
export function zipPieces(descriptions, { zip64 = false, comment = '' } = {}) {
  const pieces = [];
  const directory = [];
  let position = 0;
  for (const entry of descriptions.map(zipEntry)) {
    const { name, localName = name, at = position, offset = at, size, storedSize } = entry;
    const sizes = zip64 ? [0xffffffff, 0xffffffff] : [storedSize, size];
    const fields = joined(u16(20, entry.flags, entry.method, 0x6000, 0x5021), u32(entry.crc, ...sizes));
    const lengths = (...parts) => u16(...parts.map((part) => Buffer.byteLength(part)));
    const header = joined(
      'PK\x03\x04',
      fields,
      lengths(localName, entry.localExtra),
      localName,
      entry.localExtra,
    );
    pieces.push({ at, bytes: joined(header, entry.body) });
    position = at + header.length + storedSize;
    const extra = joined(zip64 ? extraField(1, u64(size, storedSize, offset)) : '', entry.extra);
    const place = u32(entry.mode * 2 ** 16, zip64 ? 0xffffffff : offset);
    directory.push(
      joined('PK\x01\x02', u16(0x314), fields, lengths(name, extra), u16(0, 0, 0), place, name, extra),
    );
  }
  const { length: count } = directory;
  const { length } = joined(directory);
  const end64 = [
    joined('PK\x06\x06', u64(44), u16(45, 45), u32(0, 0), u64(count, count, length, position)),
    joined('PK\x06\x07', u32(0), u64(position + length), u32(1)),
  ];
  const end = joined('PK\x05\x06', u16(0, 0, count, count), u32(length, zip64 ? 0xffffffff : position));
  return [
    ...pieces,
    { at: position, bytes: joined(directory, zip64 ? end64 : [], end, u16(comment.length), comment) },
  ];
}

export const zipOf = (descriptions, options = {}) =>
  joined(zipPieces(descriptions, options).map(({ bytes }) => bytes));

/** A stream of zeros with the pieces laid over them. It counts the reads and the bytes that it serves. */
export function sparseStream(pieces, size = pieces.at(-1).at + pieces.at(-1).bytes.length) {
  const stream = {
    size,
    reads: 0,
    served: 0,
    readSync(offset = 0, length = size) {
      const result = new Uint8Array(Math.max(0, Math.min(length, size - offset)));
      for (const { at, bytes } of pieces) {
        if (at >= offset + result.length || at + bytes.length <= offset) continue;
        result.set(
          bytes.subarray(Math.max(0, offset - at), offset + result.length - at),
          Math.max(0, at - offset),
        );
      }
      stream.reads++;
      stream.served += result.length;
      return result;
    },
    read: async (offset, length) => stream.readSync(offset, length),
    close: async () => {},
  };
  return stream;
}

export const countingStream = (bytes) => sparseStream([{ at: 0, bytes }]);

/** Pairs of name and data, with their records after them. */
function withTrailingTable(files, record) {
  let offset = 12;
  const records = files.map(([name, data = '']) => {
    const size = Buffer.byteLength(data);
    return record(name, u32((offset += size) - size, size));
  });
  return {
    offset,
    body: joined(
      files.map(([, data = '']) => data),
      records,
    ),
  };
}

const padded = (name, width) => Buffer.concat([Buffer.from(name, 'latin1')], width);

export function wadOf(lumps, signature = 'PWAD') {
  const { offset, body } = withTrailingTable(lumps, (name, range) => joined(range, padded(name, 8)));
  return joined(signature, u32(lumps.length, offset), body);
}

export function pakOf(files) {
  const { offset, body } = withTrailingTable(files, (name, range) => joined(padded(name, 56), range));
  return joined('PACK', u32(offset, files.length * 64), body);
}

/** From a tree whose text and bytes are files, and whose other objects are the directory's own records. */
export function asarOf(tree, { blockSize = 4 * 2 ** 20, integrity = true } = {}) {
  const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
  const bodies = [];
  const describe = (node) => {
    if (node.files)
      return {
        files: Object.fromEntries(Object.entries(node.files).map(([name, child]) => [name, describe(child)])),
      };
    if (typeof node !== 'string' && !ArrayBuffer.isView(node)) return node;
    const bytes = joined(node);
    const record = { size: bytes.length, offset: String(joined(bodies).length) };
    bodies.push(bytes);
    const blocks = Array.from({ length: Math.floor(bytes.length / blockSize) + 1 }, (_, index) =>
      sha256(bytes.subarray(index * blockSize, (index + 1) * blockSize)),
    );
    return integrity
      ? { ...record, integrity: { algorithm: 'SHA256', hash: sha256(bytes), blockSize, blocks } }
      : record;
  };
  const json = joined(JSON.stringify(describe({ files: tree })));
  const room = Math.ceil(json.length / 4) * 4;
  return joined(u32(4, room + 8, room + 4, json.length), Buffer.concat([json], room), bodies);
}

/** A copy with one bit turned in the first byte of `text`, or at a position. */
export function flipped(bytes, where) {
  const copy = Buffer.from(bytes);
  copy[typeof where === 'number' ? where : copy.indexOf(where)] ^= 1;
  return copy;
}
