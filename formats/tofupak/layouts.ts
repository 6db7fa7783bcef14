// Four layouts were released under one version number. Each reader here gives `undefined` for a file of another.
import { legacyCrypto } from '#legacy-crypto';
import { enforceLimit } from '../../lib/limits.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { type VirtualStream, readSoon } from '../../lib/streams/virtual-stream.js';
import { readFixedTable } from '../table/fixed-table.js';
import type { CipherName } from './ciphers.js';
import { COUNT, FOOTER, HASHED_RECORD, HEADER, INLINE_RECORD, NAMED_RECORD } from './records.js';

/** One file. `id` is its name in a layout that stores names, and else the hash of it. */
export interface Payload {
  id: Uint8Array;
  offset: number;
  size: number;
}

/** One way to lay out an archive. */
export interface Layout {
  hasNames: boolean;
  cipher: CipherName;
  keyOf(id: Uint8Array): Uint8Array;
  read(archive: VirtualStream, context: ArchiveContext): Promise<Payload[] | undefined>;
}

const AFTER_COUNT = HEADER.size + COUNT.size;

/** The payloads, if they fill the range with no gap or overlap. Nothing else tells the layouts apart. */
function covering(payloads: Payload[], start: number, end: number): Payload[] | undefined {
  let position = start;
  for (const { offset, size } of payloads.toSorted((a, b) => a.offset - b.offset || a.size - b.size)) {
    if (offset !== position) return undefined;
    position += size;
  }
  return position === end ? payloads : undefined;
}

async function readCount(archive: VirtualStream, context: ArchiveContext): Promise<number> {
  return COUNT.read(await readSoon(archive, HEADER.size, COUNT.size, context)).count;
}

/** Where the directory of a layout with a footer is, if it lies inside the file. */
async function readFooter(
  archive: VirtualStream,
  context: ArchiveContext,
): Promise<{ offset: number; count: number; length: number } | undefined> {
  const end = archive.size - FOOTER.size;
  if (end < HEADER.size) return undefined;
  const { offset, count } = FOOTER.read(await readSoon(archive, end, FOOTER.size, context));
  return offset >= HEADER.size && offset <= end ? { offset, count, length: end - offset } : undefined;
}

async function readLayoutA(archive: VirtualStream, context: ArchiveContext): Promise<Payload[] | undefined> {
  const count = await readCount(archive, context);
  const payloads: Payload[] = [];
  let at = AFTER_COUNT;
  for (let indexSize = 0; payloads.length < count;) {
    const nameAt = at + INLINE_RECORD.size;
    if (nameAt > archive.size) return undefined;
    const { marker, nameLength, size } = INLINE_RECORD.read(
      await readSoon(archive, at, INLINE_RECORD.size, context),
    );
    const offset = nameAt + nameLength;
    at = offset + size;
    if (marker !== 0xffff || at > archive.size) return undefined;
    enforceLimit(context.limits, 'indexSize', (indexSize += INLINE_RECORD.size + nameLength));
    payloads.push({ id: await readSoon(archive, nameAt, nameLength, context), offset, size });
    enforceLimit(context.limits, 'entries', payloads.length);
  }
  return at === archive.size ? payloads : undefined;
}

async function readLayoutB(archive: VirtualStream, context: ArchiveContext): Promise<Payload[] | undefined> {
  const footer = await readFooter(archive, context);
  if (!footer || footer.count * HASHED_RECORD.size !== footer.length) return undefined;
  return covering(await readFixedTable(archive, HASHED_RECORD, footer, context), HEADER.size, footer.offset);
}

async function readLayoutC(archive: VirtualStream, context: ArchiveContext): Promise<Payload[] | undefined> {
  const footer = await readFooter(archive, context);
  if (!footer || footer.count * NAMED_RECORD.size > footer.length) return undefined;
  enforceLimit(context.limits, 'entries', footer.count);
  enforceLimit(context.limits, 'indexSize', footer.length);
  const bytes = await readSoon(archive, footer.offset, footer.length, context);
  const payloads: Payload[] = [];
  let at = 0;
  while (payloads.length < footer.count) {
    const nameAt = at + NAMED_RECORD.size;
    if (nameAt > bytes.length) return undefined;
    const { offset, size, nameLength } = NAMED_RECORD.read(bytes, at);
    at = nameAt + nameLength;
    payloads.push({ id: bytes.subarray(nameAt, at), offset, size });
  }
  return at === bytes.length ? covering(payloads, HEADER.size, footer.offset) : undefined;
}

async function readLayoutD(archive: VirtualStream, context: ArchiveContext): Promise<Payload[] | undefined> {
  const count = await readCount(archive, context);
  const dataStart = AFTER_COUNT + count * HASHED_RECORD.size;
  if (count === 0 || dataStart > archive.size) return undefined;
  // In layouts B and C the count is any four bytes of a file, which must not cost a long read or pass a limit.
  const first = HASHED_RECORD.read(await readSoon(archive, AFTER_COUNT, HASHED_RECORD.size, context));
  if (first.offset < dataStart || first.offset + first.size > archive.size) return undefined;
  const payloads = await readFixedTable(archive, HASHED_RECORD, { offset: AFTER_COUNT, count }, context);
  return covering(payloads, dataStart, archive.size);
}

/** In the order in which they are tried. */
export const LAYOUTS: readonly Layout[] = [
  { read: readLayoutA, hasNames: true, cipher: 'rc4', keyOf: (name) => legacyCrypto.md5(name) },
  { read: readLayoutD, hasNames: false, cipher: 'xor', keyOf: (id) => legacyCrypto.md5(id) },
  { read: readLayoutC, hasNames: true, cipher: 'xor', keyOf: (name) => legacyCrypto.md5(name) },
  { read: readLayoutB, hasNames: false, cipher: 'xor', keyOf: (id) => id },
];
