// Reads the files of a build before anything is written. It is a pass of its own, so it serves every format, and a
// patch too. The hash cache remembers what has passed, so a file is read for it only once.
import { runtime } from '#runtime';
import { allocate, encodeText } from '../../lib/bytes/bytes.js';
import { VfsError, quote } from '../../lib/errors.js';
import { StoredEntry } from '../../lib/services/stored-entry.js';
import { CHUNK_SIZE, type ReadOptions, withStream } from '../../lib/streams/virtual-stream.js';
import { batchSlice } from '../../lib/tasks/time-slice.js';
import { publicKeyOf } from '../../formats/jpak/signing/keys.js';
import type { Item } from '../input/inventory.js';
import { KeySearch, keyWouldShip } from './key-search.js';
import { type PrivateFiles, SMALL_FILE, asciiOf } from './private-files.js';
import type { Objection } from './withheld.js';

/** For an `Inspection`. */
export interface InspectionOptions extends ReadOptions {
  signingKey?: string | undefined;
  /** @internal Fails for every signing key in a file that is not allowed, and not only for the one that signs. */
  refusesAnyKey?: boolean | undefined;
}

const LARGEST_LFS_POINTER = 1024;
/** As `CachedFile.passed`, for an inspection that looked for no key. Any other is stricter, and has a higher number. */
const WITHOUT_KEY = 1;

const isLfsPointer = (bytes: Uint8Array): boolean =>
  bytes.length < LARGEST_LFS_POINTER &&
  bytes[0] === 0x76 &&
  /^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1\s[^]*\boid sha256:/.test(asciiOf(bytes));

/** What the contents of one version's files say against shipping them. */
export class Inspection {
  /** The files to leave out. */
  readonly objections = new Map<Item, Objection>();
  readonly #withKey = new Set<Item>();
  readonly #pointers = new Set<Item>();
  readonly #searches: { usual: KeySearch; allowed: KeySearch } | undefined;
  readonly #level: number = WITHOUT_KEY;

  private constructor(
    private readonly files: readonly Item[],
    private readonly rule: PrivateFiles,
    { signingKey, refusesAnyKey = false }: InspectionOptions,
  ) {
    if (signingKey === undefined && !refusesAnyKey) return;
    this.#searches = {
      usual: new KeySearch(signingKey, refusesAnyKey),
      allowed: new KeySearch(signingKey, false),
    };
    const sought = `${signingKey && publicKeyOf(signingKey)} ${refusesAnyKey}`;
    this.#level += 1 + runtime.crc32(encodeText(sought));
  }

  static async of(
    items: readonly Item[],
    rule: PrivateFiles,
    options: InspectionOptions,
  ): Promise<Inspection> {
    const inspection = new Inspection(items, rule, options);
    await inspection.#readAll(options);
    return inspection;
  }

  /** Fails if a file that ships holds the signing key, or is a Git LFS pointer. */
  assertFit(): void {
    const leak = this.files.find((file) => this.#withKey.has(file));
    if (leak) throw keyWouldShip(`${quote(leak.path)} in ${quote(leak.stored.holder.name)}`, leak.path);
    const [pointer, ...others] = this.files.filter((file) => this.#pointers.has(file));
    if (!pointer) return;
    const more = others.length > 0 ? ` There are ${others.length + 1} such files.` : '';
    const message = `${quote(pointer.path)} is a Git LFS pointer, and not the file itself.${more} Run "git lfs pull".`;
    throw new VfsError('EINVAL', message, { path: pointer.path });
  }

  #mustRead({ type, path, size, cached }: Item): boolean {
    if (type !== 'file') return false;
    const passed = cached?.passed ?? 0;
    if (this.#searches) return passed !== this.#level || this.rule.mayBeSecret(size);
    return passed ? this.rule.mayBeSecret(size) : this.rule.mustRead(path, size);
  }

  async #readAll(options: ReadOptions): Promise<void> {
    const memory = allocate(this.#searches ? CHUNK_SIZE : SMALL_FILE);
    const streamed: Item[] = [];
    for (const file of this.files.filter((item) => this.#mustRead(item))) {
      while (batchSlice.isSpent()) await batchSlice.renewal;
      options.signal?.throwIfAborted();
      const bytes = memory.subarray(0, file.size);
      if (bytes.length === file.size && file.plainFile?.readInto(bytes))
        this.#judge(file, bytes, this.#searchFor(file)?.isIn(bytes));
      else streamed.push(file);
    }
    const read = async (file: Item, reading: ReadOptions): Promise<void> => {
      const start = await withStream(file.open(), (stream) => stream.read(0, SMALL_FILE, reading));
      const search = this.#searchFor(file);
      const isWhole = start.length === file.size;
      this.#judge(
        file,
        start,
        isWhole ? search?.isIn(start) : await search?.isInStream(file.open(), reading),
      );
    };
    await StoredEntry.visitAll(streamed, (file) => file.stored, read, options);
  }

  #searchFor({ path }: Item): KeySearch | undefined {
    return this.#searches?.[this.rule.isAllowed(path) ? 'allowed' : 'usual'];
  }

  #judge(file: Item, start: Uint8Array, holdsKey: boolean | undefined): void {
    const { path, size, cached } = file;
    const objection = this.rule.mustRead(path, size) ? this.rule.byContents(path, start) : undefined;
    if (objection && !this.rule.isAllowed(path)) this.objections.set(file, objection);
    else if (holdsKey) this.#withKey.add(file);
    else if (isLfsPointer(start)) this.#pointers.add(file);
    // The next build may not allow the file.
    else if (cached && !this.rule.isAllowed(path) && (this.#searches || !cached.passed))
      cached.passed = this.#level;
  }
}
