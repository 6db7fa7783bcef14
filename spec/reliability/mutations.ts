// Seeded damage, and repairs of the checksums that would keep it from reaching a parser.
import { crc32, deflateRawSync, inflateRawSync } from 'node:zlib';

/** Gives a function that returns whole numbers below its argument. */
export function randomFrom(seed) {
  let state = seed;
  return (bound) => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) % Math.max(1, bound);
  };
}

const EDGES = [
  [0],
  [1],
  [0x7f],
  [0x80],
  [0xff],
  [0xff, 0xff],
  [0xff, 0xff, 0xff, 0x7f],
  [0xff, 0xff, 0xff, 0xff],
  [0, 0, 0, 0],
];
const WORDS = [
  '../',
  '\\',
  ':',
  '"',
  '<',
  '&',
  '{',
  '}',
  '[',
  ']',
  ',',
  '**',
  '${',
  '-1',
  '1e999',
  'null',
  '__proto__',
  '\u0000',
  '\ufeff',
];

export function mutate(original, random) {
  let bytes = Buffer.from(original);
  for (let count = 1 + random(3); count > 0; count--) {
    const [at, from, length] = [random(bytes.length), random(bytes.length), 1 + random(24)];
    const splice = (removed, added) =>
      Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
    const edge = EDGES[random(EDGES.length)];
    const changes = [
      () => splice(1, [bytes[at] ^ (1 << random(8))]),
      () => splice(1, [bytes[at] + random(5) - 2]),
      () => splice(edge.length, edge),
      () => splice(edge.length, edge),
      () => splice(length, bytes.subarray(from, from + length)),
      () => splice(length, []),
      () => splice(random(2), WORDS[random(WORDS.length)]),
      () => splice(0, bytes.subarray(from, from + length)),
    ];
    bytes = changes[random(changes.length)]();
  }
  return bytes;
}

const VALUES = [null, true, 0, -1, 1e21, '', [], {}, [[]], ...WORDS];

/** JSON that is still well formed, with one value changed: `JSON.parse` would refuse nearly all other damage. */
export function mutateJson(bytes, random) {
  let count = 0;
  JSON.parse(bytes, (_, value) => (count++, value));
  let left = random(count - 1);
  const change = (value) =>
    typeof value === 'string' && random(2)
      ? String(mutate(value, random))
      : VALUES[random(VALUES.length + 1)];
  return Buffer.from(JSON.stringify(JSON.parse(bytes, (_, value) => (left-- === 0 ? change(value) : value))));
}

/** Puts the CRC of a record in its last four bytes. */
export function seal(record, previous = 0) {
  record.writeUInt32LE(crc32(record.subarray(0, -4), previous), record.length - 4);
  return record;
}

const sameLength = (bytes, random) => Buffer.concat([mutate(bytes, random), bytes], bytes.length);

/** A plain .jpak with another decoded index, and every checksum right. The hooks may change the records first. */
export function withIndex(
  archive,
  changeIndex,
  changeHeader = (bytes) => bytes,
  changeTrailer = (bytes) => bytes,
) {
  let trailer = Buffer.from(archive.subarray(-56));
  const start = Number(trailer.readBigUInt64LE(0));
  const index = changeIndex(inflateRawSync(archive.subarray(start, -56)));
  const stored = deflateRawSync(index);
  [stored.length, stored.length, index.length].forEach((size, field) =>
    trailer.writeBigUInt64LE(BigInt(size), 8 + 8 * field),
  );
  trailer.writeUInt32LE(crc32(stored), 40);
  const header = seal(changeHeader(Buffer.from(archive.subarray(0, 56))));
  trailer = changeTrailer(trailer);
  header.copy(trailer, 48, 52);
  return Buffer.concat([header, archive.subarray(56, start), stored, seal(trailer)]);
}

/** A plain .jpak with its decoded index, its header or its trailer mutated, and every checksum of those right. */
export function mutateJpak(archive, random) {
  const part = random(8);
  const changeIf = (isChosen) => (bytes) => (isChosen ? sameLength(bytes, random) : bytes);
  const changeIndex = part === 2 ? (index) => mutate(index, random) : changeIf(part > 2);
  return withIndex(archive, changeIndex, changeIf(part === 0), changeIf(part === 1));
}

/** A filtered file of one stored block, with its blob or footer mutated and both checksums right. */
export function mutateFiltered(file, random) {
  const footerLength = 34 + file.readUInt16LE(file.length - 6);
  const parts = [file.subarray(12, -footerLength), file.subarray(-footerLength)].map((part) =>
    Buffer.from(part),
  );
  const chosen = random(2);
  parts[chosen] = sameLength(parts[chosen], random);
  const [blob, footer] = parts;
  footer.writeUInt32LE(crc32(blob), footer.length - 10);
  return Buffer.concat([file.subarray(0, 12), blob, seal(footer, crc32(file.subarray(0, 12)))]);
}
