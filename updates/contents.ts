// What the blobs of an archive hold: as it records that, or as reading them shows.
import { digest } from '#digest';
import { hexAt } from '../lib/bytes/hex.js';
import { drain } from '../lib/streams/drain.js';
import type { ByteRange, ReadOptions } from '../lib/streams/virtual-stream.js';
import type { JpakEntry, JpakIndex } from '../formats/jpak/jpak-index.js';
import { type Chain, FIRST_CHAIN, HASH_SIZE } from '../formats/jpak/layout.js';
import { tableRootsOf } from '../formats/jpak/signing/table-roots.js';

const READS_AT_ONCE = 4;
/** A file up to this size is hashed in one call, which in a page is the only native way. */
const LARGEST_IN_MEMORY = 8 * 2 ** 20;

/** What a blob gives. `root` is the SHA-256 of its table of block hashes, if it has one. */
interface Content {
  readonly hash: string;
  readonly root: string | undefined;
}

/** One blob of an archive, with the files that share it. */
export interface StoredContent extends Content {
  readonly index: JpakIndex;
  readonly files: JpakEntry[];
}

/** What an archive says that these blobs hold. `hashes` is its table of them. */
export function recordedContents(
  index: JpakIndex,
  blobs: readonly JpakEntry[][],
  hashes: Uint8Array,
): StoredContent[] {
  const roots = tableRootsOf(index);
  return blobs.flatMap((files) => {
    const contentOf = (file: JpakEntry): StoredContent => {
      const hash = hexAt(hashes, file.number * HASH_SIZE, HASH_SIZE);
      return { index, files: [file], hash, root: roots.get(file.number) };
    };
    if (files.length === 1) return contentOf(files[0]);
    const byHash = new Map<string, StoredContent>();
    // Files that share a blob have one hash, unless the archive is false. Then each is checked for itself.
    for (const content of files.map(contentOf))
      if (!byHash.get(content.hash)?.files.push(content.files[0])) byHash.set(content.hash, content);
    return [...byHash.values()];
  });
}

/** For `actualContents`. */
export interface HashingOptions extends ReadOptions {
  /** Is told of each run of bytes that has been hashed. */
  onHashed?: (length: number) => void;
}

/** Decodes a blob. For a patch's delta that only runs its checks, and the hashes are not the file's. */
async function hashBlob(index: JpakIndex, file: JpakEntry, options: HashingOptions): Promise<Content> {
  if (file.size <= LARGEST_IN_MEMORY && !isDelta({ index, files: [file] })) {
    const bytes = await (index.readSmall(file, options) ?? index.openBlob(file).read(0, undefined, options));
    options.onHashed?.(file.size);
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
    options.onHashed?.(Math.min(cut, chunk.length));
  });
  return { hash: own.finish(), root: seen > file.size ? table.finish() : undefined };
}

/** What these blobs really hold. Those that cannot be read are left out. */
export async function actualContents(
  index: JpakIndex,
  blobs: readonly JpakEntry[][],
  options: HashingOptions,
): Promise<StoredContent[]> {
  const read = async (files: JpakEntry[]): Promise<StoredContent | never[]> => {
    try {
      options.signal?.throwIfAborted();
      return { index, files, ...(await hashBlob(index, files[0], options)) };
    } catch {
      return [];
    }
  };
  const contents = new Array<StoredContent | never[]>(blobs.length);
  const queue = blobs.entries();
  const readAll = async (): Promise<void> => {
    for (const [at, files] of queue) contents[at] = await read(files);
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, readAll));
  options.signal?.throwIfAborted();
  return contents.flat();
}

export const isDelta = ({ index, files }: Pick<StoredContent, 'index' | 'files'>): boolean =>
  index.chains[files[0].kind - FIRST_CHAIN]?.delta === true;

export const rangeOf = ({ index, files }: StoredContent): ByteRange => index.rangeOf(files[0]);

const chainKeys = new WeakMap<Chain, string>();

/** Is equal for blobs that went through the same filters, in whichever archive. */
export function chainKeyOf({ index, files }: StoredContent): string {
  const chain = index.chains[files[0].kind - FIRST_CHAIN];
  if (!chain) return '';
  if (!chainKeys.has(chain)) chainKeys.set(chain, JSON.stringify(chain));
  return chainKeys.get(chain)!;
}
