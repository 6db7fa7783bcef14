// An archive that is at hand, as a stock of contents for another.
import { digest } from '#digest';
import { hexAt } from '../lib/bytes/bytes.js';
import { drain } from '../lib/streams/drain.js';
import type { ReadOptions } from '../lib/streams/virtual-stream.js';
import { Gate } from '../lib/tasks/gate.js';
import type { JpakEntry, JpakIndex } from '../formats/jpak/jpak-index.js';
import { FIRST_CHAIN, HASH_SIZE } from '../formats/jpak/layout.js';
import { tableRootsOf } from '../formats/jpak/signing/table-roots.js';

const READS_AT_ONCE = 4;
/** A file up to this size is hashed in one call, which in a page is the only native way. */
const LARGEST_IN_MEMORY = 8 * 2 ** 20;

/** What a blob gives. `root` is the SHA-256 of its table of block hashes, if it has one. */
export interface Content {
  readonly hash: string;
  readonly root: string | undefined;
}

/** One blob of an archive, with the files that share it. */
export interface StoredContent extends Content {
  readonly index: JpakIndex;
  readonly files: JpakEntry[];
}

/** The files of each blob, in storage order. A file whose place is damaged comes alone, and first. */
export function blobsOf(index: JpakIndex): JpakEntry[][] {
  const blobs = new Map<string, { offset: number; files: JpakEntry[] }>();
  for (let number = 1; number < index.table.count; number++) {
    const file = index.entry('', number);
    if (file.kind < FIRST_CHAIN) continue;
    let offset = -number;
    try {
      ({ offset } = index.rangeOf(file));
    } catch {
      // Reading it says what is wrong.
    }
    const key = `${offset} ${file.size} ${file.kind}`;
    if (!blobs.get(key)?.files.push(file)) blobs.set(key, { offset, files: [file] });
  }
  return [...blobs.values()].sort((a, b) => a.offset - b.offset).map(({ files }) => files);
}

/** What an archive says that these blobs hold. `hashes` is its table of them. */
export function recordedContents(
  index: JpakIndex,
  blobs: readonly JpakEntry[][],
  hashes: Uint8Array,
): StoredContent[] {
  const roots = tableRootsOf(index);
  return blobs.flatMap((files) => {
    const byHash = new Map<string, StoredContent>();
    // Files that share a blob have one hash, unless the archive is false. Then each is checked for itself.
    for (const file of files) {
      const hash = hexAt(hashes, file.number * HASH_SIZE, HASH_SIZE);
      if (!byHash.get(hash)?.files.push(file))
        byHash.set(hash, { index, files: [file], hash, root: roots.get(file.number) });
    }
    return [...byHash.values()];
  });
}

/** Decodes a blob. For a patch's delta that only runs its checks, and the hashes are not the file's. */
export async function hashBlob(index: JpakIndex, file: JpakEntry, options: ReadOptions): Promise<Content> {
  if (file.size <= LARGEST_IN_MEMORY && !isDelta({ index, files: [file] })) {
    const bytes = await (index.readSmall(file, options) ?? index.openBlob(file).read(0, undefined, options));
    const root = bytes.length > file.size ? await digest.sha256(bytes.subarray(file.size)) : undefined;
    return { hash: await digest.sha256(bytes.subarray(0, file.size)), root };
  }
  const [own, table] = await Promise.all([digest.createSha256(), digest.createSha256()]);
  let seen = 0;
  await drain(index.openBlob(file), options, (chunk) => {
    const cut = Math.max(0, file.size - seen);
    own.update(chunk.subarray(0, cut));
    if (cut < chunk.length) table.update(chunk.subarray(cut));
    seen += chunk.length;
  });
  return { hash: own.finish(), root: seen > file.size ? table.finish() : undefined };
}

/** What these blobs really hold. Those that cannot be read are left out. */
export async function actualContents(
  index: JpakIndex,
  blobs: readonly JpakEntry[][],
  options: ReadOptions,
): Promise<StoredContent[]> {
  const gate = new Gate(READS_AT_ONCE);
  const read = async (files: JpakEntry[]): Promise<StoredContent | never[]> => {
    try {
      options.signal?.throwIfAborted();
      return { index, files, ...(await hashBlob(index, files[0], options)) };
    } catch {
      return [];
    }
  };
  const contents = await Promise.all(blobs.map((files) => gate.run(() => read(files))));
  options.signal?.throwIfAborted();
  return contents.flat();
}

export const isDelta = ({ index, files }: Pick<StoredContent, 'index' | 'files'>): boolean =>
  index.chains[files[0].kind - FIRST_CHAIN]?.delta === true;
