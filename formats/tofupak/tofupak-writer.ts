import { concat, encodeText, toHex } from '../../lib/bytes/bytes.js';
import { VfsError, quote } from '../../lib/errors.js';
import { compareText, folderOf } from '../../lib/paths/path.js';
import type { PackItem, WriteJob } from '../../lib/plugins/archive-format.js';
import { chunksOf, withStream } from '../../lib/streams/virtual-stream.js';
import { COUNT, FLAG, HASHED_RECORD, HEADER, idOf, lowerCase } from './records.js';

const LARGEST_ARCHIVE = 2 ** 32 - 1;

/** The records, sorted by id, for payloads that follow them in the order of `files`. */
function directoryOf(files: readonly PackItem[]): Uint8Array[] {
  const byId = new Map<string, { path: string; record: Uint8Array }>();
  let offset = HEADER.size + COUNT.size + files.length * HASHED_RECORD.size;
  for (const { path, size } of files) {
    const id = idOf(lowerCase(path));
    const twin = byId.get(toHex(id))?.path;
    if (twin !== undefined) {
      const message = `${quote(twin)} and ${quote(path)} are one name to TOFUPAK, which ignores case. Rename one.`;
      throw new VfsError('EINVAL', message, { path });
    }
    byId.set(toHex(id), { path, record: HASHED_RECORD.write({ id, offset, size }) });
    offset += size;
  }
  if (offset > LARGEST_ARCHIVE) {
    throw new VfsError(
      'ERR_VFS_LIMIT',
      `A TOFUPAK holds under 4 GiB, and this needs ${offset} bytes. Use jpak or zip.`,
    );
  }
  return [...byId].sort(([a], [b]) => compareText(a, b)).map(([, { record }]) => record);
}

function warnOfEmptyFolders({ items, warn }: WriteJob): void {
  const parents = new Set(items.map(({ path }) => folderOf(path)));
  for (const { path, type } of items) {
    if (type !== 'directory' || parents.has(path)) continue;
    warn({ message: `The empty folder ${quote(path)} is left out: TOFUPAK holds files only.`, path });
  }
}

/** Writes layout D, sorted and not encrypted. */
export async function writeTofupak(job: WriteJob): Promise<void> {
  const files = job.items.filter(({ type }) => type === 'file');
  const records = directoryOf(files);
  warnOfEmptyFolders(job);
  const signature = encodeText('TOFUPAK!');
  const header = HEADER.write({ signature, version: 0, flags: FLAG.sorted, second: 0xff, third: 0xff });
  await job.output.write(concat([header, COUNT.write({ count: files.length }), ...records]));
  for (const file of files) {
    await withStream(file.open(), async (stream) => {
      for await (const chunk of chunksOf(stream, job)) {
        await job.output.write(chunk);
        job.advance(file, chunk.length);
      }
    });
  }
}
