import { corrupt } from '../../lib/errors.js';
import { enforceLimit } from '../../lib/limits.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { type VirtualStream, readSoon } from '../../lib/streams/virtual-stream.js';

/** Reads `count` records of one size at `offset`, once it is certain that they fit the archive and the limits. */
export async function readFixedTable<Row>(
  archive: VirtualStream,
  layout: { size: number; read(bytes: Uint8Array, start: number): Row },
  { offset, count }: { offset: number; count: number },
  context: ArchiveContext,
): Promise<Row[]> {
  const length = count * layout.size;
  if (count > 0 && offset + length > archive.size)
    throw corrupt('Its directory lies past the end of the file');
  enforceLimit(context.limits, 'entries', count);
  enforceLimit(context.limits, 'indexSize', length);
  const bytes = await readSoon(archive, offset, length, context);
  return Array.from({ length: count }, (_, index) => layout.read(bytes, index * layout.size));
}
