// Quake's PAK. Integers are little-endian, and offsets count from the start of the file.
//
//   header     "PACK", u32 offset of the directory, u32 its length in bytes
//   directory  64 bytes for each file: its path in 56 bytes padded with zeros, u32 offset, u32 size
//
// Described in "Quake PAK" on fileformats.archiveteam.org. The engine's names are `dpackheader_t` and `dpackfile_t`.
import { corrupt } from '../lib/errors.js';
import type { ArchiveContext, ArchiveTable } from '../lib/plugins/archive-format.js';
import { RecordLayout } from '../lib/bytes/record-layout.js';
import { type VirtualStream, readSoon } from '../lib/streams/virtual-stream.js';
import { paddedName } from './table/byte-names.js';
import { readFixedTable } from './table/fixed-table.js';

const HEADER = new RecordLayout({ signature: 4, offset: 'u32', length: 'u32' });
const FILE = new RecordLayout({ name: 56, offset: 'u32', size: 'u32' });

/** Reads an archive that begins with `PACK`. */
export async function readPakTable(archive: VirtualStream, context: ArchiveContext): Promise<ArchiveTable> {
  const { offset, length } = HEADER.read(await readSoon(archive, 0, HEADER.size, context));
  if (length % FILE.size !== 0)
    throw corrupt('It begins as a Quake PAK, but its directory has another layout');
  const files = await readFixedTable(archive, FILE, { offset, count: length / FILE.size }, context);
  // Of a repeated name Quake takes the first, and a table the last.
  return { entries: files.reverse().map(({ name, ...range }) => ({ path: paddedName(name), ...range })) };
}
