import { TRAILER } from '../../formats/jpak/layout.js';
import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';
import type { ReadOptions, VirtualStream } from '../../lib/streams/virtual-stream.js';

/** What tells one build of a .jpak from all others. The section `from` of a pulled archive has its origin's. */
export const IDENTITY = new RecordLayout({ size: 'u64', trailer: 56 });

export async function identityOf(
  archive: Pick<VirtualStream, 'size' | 'read'>,
  options: ReadOptions,
): Promise<Bytes> {
  const end = await archive.read(Math.max(0, archive.size - TRAILER.size), TRAILER.size, options);
  return IDENTITY.write({
    size: archive.size,
    trailer: concat([end, new Uint8Array(TRAILER.size - end.length)]),
  });
}
