// A slot is a ZIP of stored files, in one fixed layout, so that every byte of it is checked. docs/format.md has the
// layout. The general reader would load a library, which a game without a network cannot, and checks no names.
import { runtime } from '#runtime';
import { type WrittenEntry, centralRecord, localRecord } from '../formats/zip/entry-records.js';
import { CENTRAL_HEADER, END, LOCAL_HEADER, METHOD, SIGNATURE, endRecords } from '../formats/zip/records.js';
import { type Bytes, VfsError, type VirtualStream } from '../index.js';
import { concat, decodeText, encodeText, equalBytes, viewOf } from '../lib/bytes/bytes.js';
import { quote } from '../lib/errors.js';
import { checkFileName } from './slot-files.js';

const COMMENT = /^jade-vfs save (\d) (\S{24}) ([0-9a-f]{8})$/;
const COMMENT_SIZE = 49;

/** What a slot's ending says. */
export interface Directory {
  savedAt: Date;
  entries: Map<string, WrittenEntry>;
}

const damaged = (what: string): VfsError => new VfsError('ERR_VFS_CORRUPT', `${what}.`);

const checksumOf = (ending: Uint8Array): string => runtime.crc32(ending).toString(16).padStart(8, '0');

function entryOf(name: Uint8Array, size: number, crc: number, offset: number): WrittenEntry {
  return {
    name,
    size,
    crc,
    offset,
    storedSize: size,
    method: METHOD.stored,
    isFolder: false,
    isStreamed: false,
  };
}

export function encodeSlot(files: readonly (readonly [string, Uint8Array])[], savedAt: Date): Bytes {
  const [body, records]: Uint8Array[][] = [[], []];
  let offset = 0;
  for (const [name, bytes] of files) {
    const entry = entryOf(encodeText(name), bytes.length, runtime.crc32(bytes), offset);
    body.push(localRecord(entry), bytes);
    records.push(centralRecord(entry));
    offset += LOCAL_HEADER.size + entry.name.length + bytes.length;
  }
  const directory = concat(records);
  const end = endRecords(files.length, directory.length, offset);
  viewOf(end).setUint16(END.size - 2, COMMENT_SIZE, true);
  const ending = concat([directory, end, encodeText(`jade-vfs save 1 ${savedAt.toISOString()} `)]);
  return concat([...body, ending, encodeText(checksumOf(ending))]);
}

function parseEntries(directory: Uint8Array, count: number, bodySize: number): Directory['entries'] {
  const entries: Directory['entries'] = new Map();
  let [at, offset] = [0, 0];
  while (entries.size < count) {
    const { nameLength, size, crc } = CENTRAL_HEADER.read(directory, at);
    const record = directory.subarray(at, (at += CENTRAL_HEADER.size + nameLength));
    const entry = entryOf(record.subarray(CENTRAL_HEADER.size), size, crc, offset);
    const name = checkFileName(decodeText(entry.name), 'ERR_VFS_CORRUPT');
    if (entries.has(name) || !equalBytes(record, centralRecord(entry)))
      throw damaged('Its list of files is not valid');
    entries.set(name, entry);
    offset += LOCAL_HEADER.size + nameLength + size;
  }
  if (offset !== bodySize || at !== directory.length)
    throw damaged('It is not as long as its list of files says');
  return entries;
}

export function readDirectory(slot: VirtualStream): Directory {
  const endAt = slot.size - COMMENT_SIZE - END.size;
  const tail = slot.readSync!(Math.max(0, endAt));
  const [, version, time, checksum] = COMMENT.exec(decodeText(tail.subarray(END.size))) ?? [];
  if (!checksum) throw damaged('It is no save, or its end is missing or damaged');
  const { signature, count, size, offset } = END.read(tail);
  const ending = signature === SIGNATURE.end && offset + size === endAt && slot.readSync!(offset);
  if (!ending || checksumOf(ending.subarray(0, -8)) !== checksum)
    throw damaged('Its list of files fails its checksum');
  if (version !== '1')
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      `It is a save of version ${version}, which needs a newer jade-vfs.`,
    );
  if (Number.isNaN(Date.parse(time))) throw damaged('Its time is not valid');
  return { savedAt: new Date(time), entries: parseEntries(ending.subarray(0, size), count, offset) };
}

export function readEntry(slot: VirtualStream, entry: WrittenEntry): Bytes {
  const header = localRecord(entry);
  const bytes = slot.readSync!(entry.offset + header.length, entry.size);
  if (equalBytes(header, slot.readSync!(entry.offset, header.length)) && runtime.crc32(bytes) === entry.crc)
    return bytes;
  throw damaged(`Its file ${quote(decodeText(entry.name))} fails its checksum`);
}

export function decodeSlot(slot: VirtualStream): { files: Record<string, Bytes>; savedAt: Date } {
  const { entries, savedAt } = readDirectory(slot);
  return {
    files: Object.fromEntries([...entries].map(([name, entry]) => [name, readEntry(slot, entry)])),
    savedAt,
  };
}
