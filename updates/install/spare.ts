// Only its index says what an installed copy's bytes are. With a spare one, damage there costs no new download.
import { disk } from '#disk';
import type { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { HEADER, INDEX_HEAD, OWN_BLOB } from '../../formats/jpak/layout.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import {
  type VirtualStream,
  lengthOfRead,
  withOutput,
  withStream,
} from '../../lib/streams/virtual-stream.js';

/** A spare is this, and then the archive from `end` on. Before `end` lie the files of an archive that is one file. */
const SPARE = new RecordLayout({ end: 'u64', header: 56 });

export async function writeSpare(path: string, { archive, container, sections }: JpakIndex): Promise<void> {
  const end = OWN_BLOB.read(sections.get('head')![0], INDEX_HEAD.size).offset;
  const bytes = concat([SPARE.write({ end, header: container.header }), await archive.read(end)]);
  const output = new AtomicOutput(disk.fs, path, 'copy');
  await withOutput(output, () => output.write(bytes));
}

/** The archive with the spare's header and ending, and between them whatever `damaged` has there. It leaves that open. */
export async function mendedBySpare(
  path: string,
  damaged: VirtualStream = new BytesStream(new Uint8Array()),
): Promise<VirtualStream | undefined> {
  const file = unlessMissing(() => new FileStream(disk.fs, path));
  const spare = file && (await withStream(file, () => file.read()));
  if (!spare || spare.length < SPARE.size) return undefined;
  const { end, header } = SPARE.read(spare);
  const ending = spare.subarray(SPARE.size);
  const size = end + ending.length;
  // No read of an archive crosses from one of the three into the next.
  const read = async (offset = 0, length?: number): Promise<Bytes> => {
    const count = lengthOfRead(size, offset, length);
    if (offset < HEADER.size) return header.slice(offset, offset + count);
    return offset < end ? damaged.read(offset, count) : ending.slice(offset - end, offset - end + count);
  };
  return Number.isSafeInteger(size) ? { size, read, close: async () => {} } : undefined;
}
