// A filtered file that is appended to: a head, and then entries, each a header and a whole filtered file.
// docs/format.md is the specification.
import { runtime } from '#runtime';
import { type Bytes, concat, equalBytes } from '../../lib/bytes/bytes.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';
import { corrupt } from '../../lib/errors.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import { CHUNK_SIZE, type VirtualStream, lengthOfRead, readNow } from '../../lib/streams/virtual-stream.js';
import { headOf } from './envelope.js';

export const LOG_HEAD = /* @__PURE__ */ headOf(3);
const HEADER = /* @__PURE__ */ new RecordLayout({ storedSize: 'u64', size: 'u64', checksum: 'u32' });

/** A log has no more, which bounds what opening it costs. The next append joins them into one. */
export const MOST_ENTRIES = 512;

/** One append. `start` is where its bytes begin in the file that readers see. */
export interface LogEntry {
  stored: VirtualStream;
  start: number;
  size: number;
}

/** `isTorn` says that a crash has left a part of one more entry. */
export interface Log {
  entries: LogEntry[];
  size: number;
  isTorn: boolean;
}

export const isLog = (stored: VirtualStream): boolean =>
  equalBytes(readNow(stored, 0, LOG_HEAD.length), LOG_HEAD);

const checksumOf = (header: Uint8Array): number => runtime.crc32(header.subarray(0, -4));

/** What goes before a filtered file that holds `size` bytes. */
export function entryHeader(storedSize: number, size: number): Bytes {
  const checksum = checksumOf(HEADER.write({ storedSize, size, checksum: 0 }));
  return HEADER.write({ storedSize, size, checksum });
}

/** After a power cut some disks have a file's new length, and zeros for its new bytes. */
function isZerosFrom(stored: VirtualStream, offset: number): boolean {
  for (let at = offset; at < stored.size; at += CHUNK_SIZE)
    if (readNow(stored, at, CHUNK_SIZE).some(Boolean)) return false;
  return true;
}

export function readLog(stored: VirtualStream): Log {
  const entries: LogEntry[] = [];
  let [offset, start] = [LOG_HEAD.length, 0];
  while (offset + HEADER.size <= stored.size) {
    const header = readNow(stored, offset, HEADER.size);
    const { storedSize, size, checksum } = HEADER.read(header);
    if (checksum !== checksumOf(header)) {
      if (isZerosFrom(stored, offset)) break;
      throw corrupt(`The header of append ${entries.length} fails its checksum`);
    }
    if (offset + HEADER.size + storedSize > stored.size) break;
    if (entries.length === MOST_ENTRIES) throw corrupt('The file has too many appends');
    entries.push({ stored: new SliceStream(stored, offset + HEADER.size, storedSize), start, size });
    offset += HEADER.size + storedSize;
    start += size;
  }
  // The first is written atomically, so no crash explains its absence.
  if (entries.length === 0) throw corrupt('The file is cut short');
  return { entries, size: start, isTorn: offset < stored.size };
}

/** The entries' bytes, end to end. `decode` is asked for each when it is first read. */
export function joinEntries({ entries, size }: Log, decode: (index: number) => VirtualStream): VirtualStream {
  const opened: VirtualStream[] = [];
  function piecesOf(offset: number, length?: number): [VirtualStream, number, number][] {
    const end = offset + lengthOfRead(size, offset, length);
    return entries.flatMap(({ start, size }, index) => {
      if (start > end || start + size < offset) return [];
      const from = Math.max(0, offset - start);
      return [[(opened[index] ??= decode(index)), from, Math.min(size, end - start) - from]];
    });
  }
  return {
    size,
    async read(offset = 0, length, options) {
      const parts = [];
      for (const [entry, from, count] of piecesOf(offset, length))
        parts.push(await entry.read(from, count, options));
      return concat(parts);
    },
    readSync: (offset = 0, length) =>
      concat(piecesOf(offset, length).map(([entry, from, count]) => readNow(entry, from, count))),
    close: async () => void (await Promise.all(opened.map((entry) => entry.close()))),
  };
}
