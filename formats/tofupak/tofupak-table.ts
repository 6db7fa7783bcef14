// The Tofu engine's PAK. Integers are little-endian. A 12-byte header ("TOFUPAK!", version 0, flags) is followed by
// one of four layouts:
//
//   A  u32 count; for each file FF FF, u16 name length, u32 size, name, payload
//   B  payloads; for each file a 16-byte id, u32 offset, u32 size; u32 offset of those records, u32 count
//   C  payloads; for each file u32 offset, u32 size, u16 name length, name; u32 offset of those records, u32 count
//   D  u32 count; for each file a 16-byte id, u32 offset, u32 size; payloads
//
// An id is the MD5 of a name. The layouts are those that each release's packer writes, and the letters are ours.
// docs/archive-formats.md says which release has which.
import { toHex } from '../../lib/bytes/bytes.js';
import { VfsError, corrupt } from '../../lib/errors.js';
import type { ArchiveContext, ArchiveEntry, ArchiveTable } from '../../lib/plugins/archive-format.js';
import { type VirtualStream, readSoon } from '../../lib/streams/virtual-stream.js';
import { decodeName } from '../table/byte-names.js';
import { CipherStream } from './ciphers.js';
import { LAYOUTS, type Layout, type Payload } from './layouts.js';
import { FLAG, HEADER, idOf, lowerCase } from './records.js';

/** The engine hashes a name in lower case, and its last packer as it is. The disk may have normalised it either way. */
function spellingsOf(path: string): Set<string> {
  const forms = [path, path.normalize('NFC'), path.normalize('NFD')];
  return new Set(forms.flatMap((form) => [lowerCase(form), form, form.toLowerCase()]));
}

function tableOf(payloads: readonly Payload[], layout: Layout, isEncrypted: boolean): ArchiveTable {
  const entryOf = (path: string, payload: Payload): ArchiveEntry => {
    const { id, offset, size } = payload;
    if (!isEncrypted) return { path, offset, size };
    const open = (archive: VirtualStream): VirtualStream =>
      new CipherStream(archive, payload, layout.cipher, layout.keyOf(id));
    return { path, offset, size, filters: [layout.cipher], open };
  };
  if (layout.hasNames)
    return { entries: payloads.map((payload) => entryOf(decodeName(payload.id), payload)) };

  const byId = new Map(payloads.map((payload) => [toHex(payload.id), payload]));
  const find = (path: string): ArchiveEntry | undefined => {
    for (const spelling of spellingsOf(path)) {
      const payload = byId.get(toHex(idOf(spelling)));
      if (payload) return entryOf(path, payload);
    }
    return undefined;
  };
  return { entries: [], find };
}

/** Reads an archive that begins with `TOFUPAK!`. Its ciphers need no secret, so it never counts as encrypted. */
export async function readTofupakTable(
  archive: VirtualStream,
  context: ArchiveContext,
): Promise<ArchiveTable> {
  const { version, flags, second, third } = HEADER.read(await readSoon(archive, 0, HEADER.size, context));
  if (version !== 0) {
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      `It is a TOFUPAK of version ${version}, and only version 0 is known.`,
    );
  }
  const isEncrypted = ((third === 0 && second !== 0xff ? second : flags) & FLAG.encrypted) !== 0;
  for (const layout of LAYOUTS) {
    const payloads = await layout.read(archive, context);
    if (payloads) return tableOf(payloads, layout, isEncrypted);
  }
  throw corrupt('It begins as a TOFUPAK, but fits none of its four layouts');
}
