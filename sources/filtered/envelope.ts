// The container of one filtered file: a head, the stored blob, and a footer that says how to read it.
// docs/format.md is the specification.
import { runtime } from '#runtime';
import { type BlobRecord, storedLength } from '../../filters/blob/stored-blob.js';
import { type Bytes, concat, decodeText, encodeText, equalBytes } from '../../lib/bytes/bytes.js';
import { VfsError, corrupt } from '../../lib/errors.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';
import { type VirtualStream, readNow } from '../../lib/streams/virtual-stream.js';

const SIGNATURE = Uint8Array.of(0x89, 0x4a, 0x46, 0x4c, 0x54, 0x0d, 0x0a, 0x1a);
/** The second is for a file whose footer begins with a salt. */
const VERSIONS = { plain: 1, salted: 2 };

const HEAD_LAYOUT = new RecordLayout({ signature: 8, version: 'u32' });
/** For each filter; its id follows. */
const STAGE = new RecordLayout({ size: 'u64', idLength: 'u16' });
const END = new RecordLayout({
  binding: 16,
  storedSize: 'u64',
  checksum: 'u32',
  stagesLength: 'u16',
  ownChecksum: 'u32',
});

export const HEAD_SIZE = HEAD_LAYOUT.size;
export const SALT_SIZE = 16;
export const BINDING_SIZE = 16;
/** The footer lies within this many bytes of the end. */
const LONGEST_FOOTER = 4096;

export const headOf = (version: number): Bytes => HEAD_LAYOUT.write({ signature: SIGNATURE, version });

export const headFor = (salt: Uint8Array | undefined): Bytes =>
  headOf(salt ? VERSIONS.salted : VERSIONS.plain);

/** Whether the file begins as those do that went through filters. */
export const isFiltered = (stored: VirtualStream): boolean =>
  equalBytes(readNow(stored, 0, SIGNATURE.length), SIGNATURE);

/** What a footer says. */
export interface Envelope {
  /** In the order of writing. */
  ids: string[];
  record: BlobRecord;
  /** What a password was stretched with, if not the fixed one. */
  salt: Uint8Array | undefined;
}

/** It covers the head too, so that a damaged version number reads as damage. */
const checksumOf = (head: Uint8Array, footer: Uint8Array): number =>
  runtime.crc32(footer.subarray(0, -4), runtime.crc32(head));

export function encodeFooter({ ids, record, salt }: Envelope): Bytes {
  const stages = concat([
    ...(salt ? [salt] : []),
    ...ids
      .map(encodeText)
      .flatMap((id, stage) => [STAGE.write({ size: record.sizes[stage], idLength: id.length }), id]),
  ]);
  if (stages.length + END.size > LONGEST_FOOTER)
    throw new VfsError('ERR_VFS_LIMIT', 'The chain of filters is too long.');
  const end = {
    binding: record.binding,
    storedSize: record.sizes[ids.length],
    checksum: record.checksum!,
    stagesLength: stages.length,
  };
  const ownChecksum = checksumOf(headFor(salt), concat([stages, END.write({ ...end, ownChecksum: 0 })]));
  return concat([stages, END.write({ ...end, ownChecksum })]);
}

export function readEnvelope(stored: VirtualStream): Envelope {
  const head = readNow(stored, 0, HEAD_SIZE);
  const tail = readNow(stored, Math.max(0, stored.size - LONGEST_FOOTER));
  if (!equalBytes(head.subarray(0, SIGNATURE.length), SIGNATURE)) {
    throw new VfsError(
      'ERR_VFS_CORRUPT',
      'It is damaged, or was not written through filters. A plain file needs a source without them.',
    );
  }
  const end = END.read(tail, tail.length - END.size);
  const footer = tail.subarray(Math.max(0, tail.length - END.size - end.stagesLength));
  if (end.ownChecksum !== checksumOf(head, footer))
    throw corrupt('The file is cut short, or its footer fails its checksum');
  const { version } = HEAD_LAYOUT.read(head);
  if (!Object.values(VERSIONS).includes(version)) {
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      `It is a filtered file of version ${version}, which needs a newer jade-vfs.`,
    );
  }

  const salt = version === VERSIONS.salted ? footer.slice(0, SALT_SIZE) : undefined;
  const ids: string[] = [];
  const sizes: number[] = [];
  for (let offset = salt?.length ?? 0; offset < end.stagesLength;) {
    const { size, idLength } = STAGE.read(footer, offset);
    offset += STAGE.size + idLength;
    ids.push(decodeText(footer.subarray(offset - idLength, offset)));
    sizes.push(size);
  }
  const record = { sizes: [...sizes, end.storedSize], checksum: end.checksum, binding: end.binding.slice() };
  if (HEAD_SIZE + storedLength(record) + footer.length !== stored.size)
    throw corrupt('The file is not as long as its footer says');
  return { ids, record, salt };
}
