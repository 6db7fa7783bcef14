// Checks a file's own bytes against SHA-256 hashes: in a signed archive, and after a delta. A file of one block has
// its entry's hash. A longer one is followed by a table of its blocks' hashes, and the index has the hash of that.
import { digest } from '#digest';
import { BLOCK_SIZE, BlockStream } from '../../../filters/block/block-stream.js';
import { type Bytes, copy, toHex } from '../../../lib/bytes/bytes.js';
import { hexAt } from '../../../lib/bytes/hex.js';
import { corrupt } from '../../../lib/errors.js';
import type { ReadOptions, VirtualStream } from '../../../lib/streams/virtual-stream.js';
import type { JpakEntry, JpakIndex } from '../jpak-index.js';
import { HASH_SIZE, hashTableSize } from '../layout.js';
import { tableRootsOf } from './table-roots.js';

type Sha256 = (bytes: Uint8Array) => string;

/** The `cause` of the error for bytes that passed every other check. */
export const WRONG_HASH = { code: 'ERR_WRONG_HASH' };

const hashAt = (hashes: Uint8Array, number: number): string => hexAt(hashes, number * HASH_SIZE, HASH_SIZE);

function matching(block: Bytes, hash: string, expected: string, index: number): Bytes {
  if (hash !== expected)
    throw corrupt(`Block ${index} does not have the SHA-256 that the archive records`, WRONG_HASH);
  return block;
}

class HashedStream extends BlockStream {
  #hashes: Uint8Array | undefined;

  /** `root` is the hash of the table, or of the only block. */
  constructor(
    input: VirtualStream,
    size: number,
    private readonly root: string,
    private readonly sha256: Sha256,
  ) {
    super(input, size, 'checks');
    if (this.count > 1) this.table = { offset: size, length: hashTableSize(size) };
  }

  protected loadTable(bytes: Uint8Array): void {
    if (this.sha256(bytes) !== this.root)
      throw corrupt('The table of block hashes fails its own', WRONG_HASH);
    this.#hashes = copy(bytes);
  }

  protected startOf(index: number): number {
    return Math.min(this.size, index * BLOCK_SIZE);
  }

  protected decode(block: Bytes, index: number): Bytes {
    return matching(block, this.sha256(block), this.#expected(index), index);
  }

  protected async decodeAsync(block: Bytes, index: number): Promise<Bytes> {
    return matching(block, await digest.sha256(block), this.#expected(index), index);
  }

  #expected(index: number): string {
    return this.#hashes ? hashAt(this.#hashes, index) : this.root;
  }
}

/** An archive's hashes, in memory, and the checks that they allow. */
export class HashedFiles {
  private constructor(
    readonly hashes: Bytes,
    private readonly roots: ReadonlyMap<number, string>,
    private readonly sha256: Sha256,
  ) {}

  static async load(index: JpakIndex, isSigned: boolean, options: ReadOptions): Promise<HashedFiles> {
    const hashes = await index.openHashes().read(0, undefined, options);
    const sum = index.sections.get('hsum')?.[0];
    if ((sum || isSigned) && (await digest.sha256(hashes)) !== toHex(sum ?? new Uint8Array()))
      throw corrupt('The hashes of the files are not those that the index names');
    return new HashedFiles(hashes, tableRootsOf(index), await digest.loadSha256Sync());
  }

  hashOf(file: JpakEntry): string {
    return hashAt(this.hashes, file.number);
  }

  /** The file, given its bytes and any table. */
  open(file: JpakEntry, input: VirtualStream): VirtualStream {
    const root = file.size > BLOCK_SIZE ? this.roots.get(file.number) : this.hashOf(file);
    if (root === undefined) throw corrupt('It has no table of block hashes');
    return new HashedStream(input, file.size, root, this.sha256);
  }

  /** For a file of one block. */
  checkSync(file: JpakEntry, bytes: Bytes): Bytes {
    return matching(bytes, this.sha256(bytes), this.hashOf(file), 0);
  }

  async check(file: JpakEntry, reading: Promise<Bytes>): Promise<Bytes> {
    const bytes = await reading;
    return matching(bytes, await digest.sha256(bytes), this.hashOf(file), 0);
  }
}
