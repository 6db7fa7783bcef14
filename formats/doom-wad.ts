// Doom's WAD. Integers are little-endian, and offsets count from the start of the file. It has no folders.
//
//   header     "IWAD" or "PWAD", u32 number of lumps, u32 offset of the directory
//   directory  16 bytes for each lump: u32 offset, u32 size, its name in 8 bytes padded with zeros
//
// Defined by `wadinfo_t` and `filelump_t` in linuxdoom-1.10/w_wad.h of github.com/id-Software/DOOM.
import type { ArchiveContext, ArchiveEntry, ArchiveTable } from '../lib/plugins/archive-format.js';
import { RecordLayout } from '../lib/bytes/record-layout.js';
import { type VirtualStream, readSoon } from '../lib/streams/virtual-stream.js';
import { paddedName } from './table/byte-names.js';
import { readFixedTable } from './table/fixed-table.js';

const HEADER = new RecordLayout({ signature: 4, count: 'u32', offset: 'u32' });
const LUMP = new RecordLayout({ offset: 'u32', size: 'u32', name: 8 });

/** The lumps of a binary map in Doom, Hexen and Doom 64. */
const MAP_LUMP =
  /^(THINGS|LINEDEFS|SIDEDEFS|VERTEXES|SEGS|SSECTORS|NODES|SECTORS|REJECT|BLOCKMAP|BEHAVIOR|SCRIPTS|LEAFS|LIGHTS|MACROS)$/;
/** Node builders put these after a marker of their own, such as `GL_MAP01`. */
const GL_LUMP = /^GL_(VERT|SEGS|SSECT|NODES|PVS)$/;

/** A map is told by what follows its marker, which can have any name. Returns the index after its last lump. */
function endOfMap(names: readonly string[], marker: number, lastEndMap: number): number | undefined {
  const first = marker + 1;
  if (names[first] === 'TEXTMAP' && first < lastEndMap) return names.indexOf('ENDMAP', first) + 1;
  const members = names[first] === 'THINGS' ? MAP_LUMP : names[first] === 'GL_VERT' ? GL_LUMP : undefined;
  if (!members) return undefined;
  let end = first;
  while (end < names.length && members.test(names[end])) end++;
  return end;
}

/** Puts each map's lumps in a folder. As in the game, the last of a name wins, and a map replaces another whole. */
function arrange(lumps: readonly ArchiveEntry[]): ArchiveEntry[] {
  const names = lumps.map(({ path }) => path.toUpperCase());
  const lastEndMap = names.lastIndexOf('ENDMAP');
  const byName = new Map<string, ArchiveEntry[]>();
  for (let at = 0; at < lumps.length;) {
    const lump = lumps[at];
    const end = endOfMap(names, at, lastEndMap);
    // A marker is usually empty, but some ports keep scripts in it.
    const members = end === undefined ? undefined : lumps.slice(lump.size ? at : at + 1, end);
    byName.set(
      names[at],
      members?.map((member) => ({ ...member, path: `${lump.path}/${member.path}` })) ?? [lump],
    );
    at = end ?? at + 1;
  }
  return [...byName.values()].flat();
}

/** Reads an archive that begins with `IWAD` or `PWAD`. */
export async function readWadTable(archive: VirtualStream, context: ArchiveContext): Promise<ArchiveTable> {
  const header = HEADER.read(await readSoon(archive, 0, HEADER.size, context));
  const lumps = (await readFixedTable(archive, LUMP, header, context)).map(({ offset, size, name }) => ({
    // Sprite frames are lettered past Z, up to a backslash. Other tools write that as `^` too.
    path: paddedName(name).replace(/[/\\]/g, '^'),
    // The offset of an empty lump means nothing, and is often rubbish.
    offset: size === 0 ? 0 : offset,
    size,
  }));
  return { entries: arrange(lumps.filter(({ path, size }) => path !== '' || size > 0)) };
}
