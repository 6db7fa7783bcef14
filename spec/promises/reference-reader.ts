// A .jpak reader that follows docs/format.md and uses nothing of the library, to show that the page is enough.
import assert from 'node:assert';
import { createDecipheriv, createHash, createHmac, createPublicKey, pbkdf2Sync, verify } from 'node:crypto';
import { crc32, inflateRawSync } from 'node:zlib';

const BLOCK = 65_536;
const blocksIn = (size) => Math.max(1, Math.ceil(size / BLOCK));
const u64 = (bytes, at) => Number(bytes.readBigUInt64LE(at));
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

function unframe(encoded, plain, decode) {
  const n = blocksIn(plain);
  const growth = (encoded.length - plain) / n;
  const isEven = n === 1 || (growth >= 0 && Number.isInteger(growth));
  let at = 0;
  const blocks = Array.from({ length: n }, (_, index) => {
    const length = Math.min(BLOCK, plain - index * BLOCK);
    const stored = isEven ? length + growth : encoded.readUInt32LE(encoded.length - 4 * (n - index));
    return decode(encoded.subarray(at, (at += stored)), { index, length, last: index === n - 1 });
  });
  return Buffer.concat(blocks);
}

const inflating = (block, { length }) => (block.length === length ? block : inflateRawSync(block));

const decrypting =
  (key, binding) =>
  (block, { index, last }) => {
    const position = Buffer.alloc(9);
    position.writeBigUInt64LE(BigInt(index));
    position[8] = Number(last);
    const decipher = createDecipheriv('aes-256-gcm', key, block.subarray(0, 12));
    decipher.setAAD(Buffer.concat([position, binding])).setAuthTag(block.subarray(-16));
    return Buffer.concat([decipher.update(block.subarray(12, -16)), decipher.final()]);
  };

function checked(archive, offset, size, checksum) {
  const [bytes, n] = [archive.subarray(offset, offset + size), blocksIn(size)];
  const table = archive.subarray(offset + size, offset + size + 4 * n);
  assert.equal(crc32(n === 1 ? bytes : table), checksum);
  for (let block = 0; n > 1 && block < n; block++) {
    assert.equal(crc32(bytes.subarray(block * BLOCK, (block + 1) * BLOCK)), table.readUInt32LE(4 * block));
  }
  return bytes;
}

function keysOf(header, secret) {
  const [kind, salt] = [header.readUInt16LE(10), header.subarray(20, 36)];
  if (kind === 0) return undefined;
  const master =
    kind === 1
      ? Buffer.from(secret.slice(4), 'hex')
      : pbkdf2Sync(secret.normalize('NFC'), salt, header.readUInt32LE(16), 32, 'sha256');
  const key = (purpose) => createHmac('sha256', master).update(salt).update(purpose).digest();
  assert(key('check').subarray(0, 16).equals(header.subarray(36, 52)));
  return key;
}

function sectionsOf(archive, key) {
  const [header, trailer] = [archive.subarray(0, 56), archive.subarray(-56)];
  for (const record of [header, trailer])
    assert.equal(crc32(record.subarray(0, 52)), record.readUInt32LE(52));
  let stored = archive.subarray(u64(trailer, 0), u64(trailer, 0) + u64(trailer, 8));
  assert.equal(crc32(stored), trailer.readUInt32LE(40));
  if (key)
    stored = unframe(
      stored,
      u64(trailer, 16),
      decrypting(key('index'), Buffer.concat([header, trailer.subarray(32, 40)])),
    );
  const extension = archive.subarray(u64(trailer, 0) + u64(trailer, 8), -56);
  assert.equal(crc32(extension), trailer.readUInt32LE(44));
  return { ...split(inflateRawSync(stored)), ...split(extension) };
}

function split(index) {
  const sections = {};
  for (let at = 0; at < index.length; at += 8 + index.readUInt32LE(at + 4)) {
    (sections[index.toString('ascii', at, at + 4)] ??= []).push(
      index.subarray(at + 8, at + 8 + index.readUInt32LE(at + 4)),
    );
  }
  return sections;
}

function joinParts(list, readPart) {
  const count = list.readUInt32LE(0);
  const parts = Array.from({ length: count }, (_, number) => {
    const record = list.subarray(4 + 24 * number, 28 + 24 * number);
    const part = readPart(`${list.subarray(4 + 24 * count)}-${record.toString('hex', 8)}.bin`);
    assert.equal(part.toString('hex', 0, 8), '894a5052540d0a1a');
    assert.deepEqual(
      [part.length - 8, sha256(part).slice(0, 32)],
      [u64(record, 0), record.toString('hex', 8)],
    );
    return part.subarray(8);
  });
  return Buffer.concat(parts);
}

/** Returns the key that has signed it. */
function checkSignature(sections, hashes) {
  const signed = ['head', 'base', 'rels', 'chns', 'name', 'nend', 'kind', 'size', 'hsum', 'tabl']
    .filter((tag) => sections[tag])
    .flatMap((tag) => {
      const body = tag === 'head' ? sections.head[0].subarray(0, 36) : sections[tag][0];
      return [Buffer.from(tag), Buffer.from(Uint32Array.of(body.length).buffer), body];
    });
  const message = Buffer.concat([
    Buffer.from('jade-vfs signature 1\0'),
    Buffer.from(sha256(Buffer.concat(signed)), 'hex'),
  ]);
  const [sign] = sections.sign;
  const key = createPublicKey({
    format: 'jwk',
    key: { kty: 'OKP', crv: 'Ed25519', x: sign.toString('base64url', 0, 32) },
  });
  assert(verify(null, message, key, sign.subarray(32)));
  assert.equal(sections.hsum[0].toString('hex'), sha256(hashes));
  return sign.toString('hex', 0, 32);
}

function applyDelta(delta, base) {
  assert.equal(u64(delta, 0), base.length);
  const stepsEnd = 12 + delta.readUInt32LE(8);
  let [at, literals, copied] = [12, stepsEnd, 0];
  const next = () => (delta[at] < 128 ? delta[at++] : delta[at++] - 128 + 128 * next());
  const pieces = [];
  while (at < stepsEnd) {
    const [literal, copy, jump] = [next(), next(), next()];
    copied += jump % 2 === 0 ? jump / 2 : -(jump + 1) / 2;
    pieces.push(delta.subarray(literals, (literals += literal)), base.subarray(copied, (copied += copy)));
  }
  assert.equal(literals, delta.length);
  return Buffer.concat(pieces);
}

function columnsOf(sections, count) {
  const planes = (tag, row, repeat = 0) =>
    Buffer.from(Array.from({ length: 8 }, (_, plane) => sections[tag]?.[repeat]?.[plane * count + row] ?? 0));
  return { planes, value: (...cell) => u64(planes(...cell), 0) };
}

/**
 * The files and deletion marks, the recorded content id, and the one that follows from the files. `readPart` gives a
 * file beside the archive, and `older` has the files that deltas start from, by path.
 */
export function readJpak(archive, secret, { readPart, older } = {}) {
  const key = keysOf(archive, secret);
  const sections = sectionsOf(archive, key);
  const [head] = sections.head;
  const count = head.readUInt32LE(0);
  const features = archive.readUInt32LE(12);
  const data = features & 4 ? joinParts(sections.part[0], readPart) : archive;
  const index = columnsOf(sections, count);
  const { value } = index;
  const ownBlob = (place, size) =>
    key
      ? unframe(
          archive.subarray(u64(place, 0), u64(place, 0) + u64(place, 8)),
          size,
          decrypting(key('index'), place.subarray(20, 28)),
        )
      : checked(archive, u64(place, 0), size, place.readUInt32LE(16));
  const hashes = ownBlob(head.subarray(36), 32 * count);
  const hashOf = (entry) => hashes.toString('hex', 32 * entry, 32 * entry + 32);
  const chainOf = (entry) => JSON.parse(sections.chns[0])[value('kind', entry) - 2];
  const tableSizeOf = (entry) =>
    chainOf(entry)?.hashed && value('size', entry) > BLOCK ? 32 * blocksIn(value('size', entry)) : 0;
  const withTables = [...Array(count).keys()].filter(tableSizeOf);

  function readBlob({ value, planes }, row, { filters, checksummed }, plainSize) {
    const sizeAt = (stage) => (stage === 0 ? plainSize : value('size', row, stage));
    const [offset, size] = [value('strt', row), sizeAt(filters.length)];
    const stored = checksummed
      ? checked(data, offset, size, value('csum', row))
      : data.subarray(offset, offset + size);
    const decoder = ({ type }) =>
      type === 'aes' ? decrypting(key('filter:aes'), planes('bind', row)) : inflating;
    return filters.reduceRight(
      (encoded, filter, stage) => unframe(encoded, sizeAt(stage), decoder(filter)),
      stored,
    );
  }

  function readFile(entry, path) {
    const [chain, size] = [chainOf(entry), value('size', entry)];
    const blob = readBlob(
      index,
      entry,
      chain,
      chain.delta ? value('dlen', entry) : size + tableSizeOf(entry),
    );
    const whole = chain.delta ? applyDelta(blob, older[path]) : blob;
    const [bytes, table] = [whole.subarray(0, size), whole.subarray(size)];
    assert.deepEqual([sha256(bytes), table.length], [hashOf(entry), tableSizeOf(entry)]);
    for (let block = 0; block < table.length / 32; block++)
      assert.equal(
        sha256(bytes.subarray(block * BLOCK, (block + 1) * BLOCK)),
        table.toString('hex', 32 * block, 32 * block + 32),
      );
    const root = 32 * withTables.indexOf(entry);
    if (root >= 0) assert.equal(sha256(table), sections.tabl[0].toString('hex', root, root + 32));
    return bytes;
  }

  /** How many there are. Each must give its file. */
  function checkListedDeltas([dlst]) {
    const rows = dlst.readUInt32LE(0);
    const list = columnsOf(split(ownBlob(dlst.subarray(12), u64(dlst, 4))), rows);
    for (let row = 0; row < rows; row++) {
      const entry = list.value('entr', row);
      const base = Object.values(older).find((bytes) =>
        sha256(bytes).startsWith(list.planes('from', row).toString('hex')),
      );
      assert.equal(
        sha256(applyDelta(readBlob(list, row, chainOf(entry), list.value('size', row)), base)),
        hashOf(entry),
      );
    }
    return rows;
  }

  const [files, deleted, records, hollow, filled] = [{}, [], [], [], new Set()];
  const loosely = (path) => path.toUpperCase().toLowerCase().normalize();
  (function visit(folder, prefix) {
    for (let step = 0; step < value('size', folder); step++) {
      const entry = value('strt', folder) + step;
      const path = prefix + sections.name[0].toString('utf8', value('nend', entry - 1), value('nend', entry));
      if (features & 8 && value('omit', entry)) continue;
      if (value('kind', entry) === 1) deleted.push(path);
      else if (value('kind', entry) > 1)
        records.push(`${path}\0${sha256((files[path] = readFile(entry, path)))}\0`);
      else if (value('size', entry) === 0) hollow.push(path);
      else {
        filled.add(loosely(path));
        visit(entry, `${path}/`);
      }
    }
  })(0, '');
  for (const path of hollow) if (!filled.has(loosely(path))) records.push(`${path}\0\0`);
  const computedId = sha256(Buffer.concat(records.map((record) => Buffer.from(record)).sort(Buffer.compare)));
  return {
    files,
    deleted,
    computedId,
    contentId: head.toString('hex', 4, 36),
    form: sections.inst && JSON.parse(sections.inst[0]),
    base: sections.base?.[0].toString('hex'),
    release: sections.rels && u64(sections.rels[0], 0),
    id:
      sections.rels?.[0].length > 8
        ? sections.rels[0].toString('utf8', 10, 10 + sections.rels[0].readUInt16LE(8))
        : undefined,
    signedBy: features & 1 ? checkSignature(sections, hashes) : undefined,
    listedDeltas: sections.dlst && checkListedDeltas(sections.dlst),
  };
}
