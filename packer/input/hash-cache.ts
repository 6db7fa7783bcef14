// The hashes of files on disk, kept between packs as Git's index keeps them. A hash counts only while the file's size,
// inode, and times of modification and change are as they were. No program can set the last of these.
import { disk } from '#disk';
import { messageOf, quote } from '../../lib/errors.js';
import type { Warning } from '../../lib/source-values.js';
import { absolutePath } from '../../io/disk/file-system.js';
import { type HashRow, hashFileIn, readHashFile, writeHashFile } from './hash-cache-file.js';

/** Rows of files that this pack leaves out are kept for other packs of the same folder, the latest first. */
const MOST_UNUSED_ROWS = 65_536;

/** Well over one tick of the clocks that file systems use. FAT's, which gives whole seconds, ticks every two. */
const TICK_MS = { fine: 50, coarse: 2000 };

/** A second write within one tick would leave the file's times as they are. */
const isSettled = (time: number, now: number): boolean =>
  time + (time % 1000 === 0 ? TICK_MS.coarse : TICK_MS.fine) < now;

type Stamp = Omit<HashRow, 'name' | 'hash' | 'passed'>;

const isSame = (a: Stamp, b: Stamp | undefined): boolean =>
  a.size === b?.size && a.ino === b.ino && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs;

function stampAt(path: string): Stamp | undefined {
  try {
    return disk.fs.statSync(path);
  } catch {
    // Reading the file says what is wrong with it.
    return undefined;
  }
}

/** One file, as it was before anything of it was read. */
export class CachedFile implements Stamp {
  readonly size: number;
  readonly ino: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  /** From an earlier pack, until whoever reads the file sets it. */
  hash: string | undefined;
  /** Names the inspection that found these contents fit to ship, or is 0. */
  passed = 0;

  constructor(
    private readonly path: string,
    readonly name: string,
    { size, ino, mtimeMs, ctimeMs }: Stamp,
  ) {
    this.size = size;
    this.ino = ino;
    this.mtimeMs = mtimeMs;
    this.ctimeMs = ctimeMs;
  }

  hasChanged(): boolean {
    return !isSame(this, stampAt(this.path));
  }
}

/** The innermost folder that holds all the files, with a separator at its end. */
function commonFolder(paths: readonly string[]): string {
  const parentOf = (path: string): string => path.slice(0, path.slice(0, -1).lastIndexOf(disk.path.sep) + 1);
  let folder = parentOf(paths[0]);
  for (const path of paths) while (!path.startsWith(folder)) folder = parentOf(folder);
  return folder;
}

/** The cache for the files of one input. Each input has a file of its own in the cache's folder. */
class HashCache {
  readonly #openedAt = Date.now();
  readonly #seen = new Map<string, CachedFile>();

  constructor(
    private readonly file: string,
    private readonly root: string,
    private readonly earlier: ReadonlyMap<string, HashRow>,
  ) {}

  /** It asks the disk, since what a source knows of a file may be old. */
  look(path: string): CachedFile | undefined {
    const stamp = stampAt(path);
    if (!stamp) return undefined;
    const file = new CachedFile(path, path.slice(this.root.length), stamp);
    const row = this.#earlierRowOf(file);
    file.hash = row?.hash;
    file.passed = row?.passed ?? 0;
    this.#seen.set(file.name, file);
    return file;
  }

  /** Writes the cache if there is anything new. A failure only costs time, and so is a warning. */
  async save(warn: (warning: Warning) => void): Promise<void> {
    const rows = [...this.#seen.values()].filter(
      (file): file is CachedFile & HashRow =>
        file.hash !== undefined &&
        isSettled(file.mtimeMs, this.#openedAt) &&
        isSettled(file.ctimeMs, this.#openedAt),
    );
    const isKnown = (file: CachedFile, row = this.#earlierRowOf(file)): boolean =>
      file.hash === row?.hash && file.passed === row?.passed;
    if (rows.every((file) => isKnown(file))) return;
    const unused = [...this.earlier.values()].filter(({ name }) => !this.#seen.has(name));
    try {
      await writeHashFile(this.file, [...rows, ...unused.slice(0, MOST_UNUSED_ROWS)]);
    } catch (cause) {
      const folder = quote(disk.path.dirname(this.file));
      const message = `The cache in ${folder} cannot be written, so files will be read again: ${messageOf(cause)}`;
      warn({ message, cause });
    }
  }

  #earlierRowOf(file: CachedFile): HashRow | undefined {
    const row = this.earlier.get(file.name);
    return isSame(file, row) ? row : undefined;
  }
}

/** What a cache needs of the packer's items. */
interface Cacheable {
  readonly diskPath: string | undefined;
  cached: CachedFile | undefined;
}

/** Gives the items what the cache in `folder` knows, runs `use`, and keeps the hashes that it found, even if it fails. */
export async function withHashCache<T>(
  items: readonly Cacheable[],
  folder: string | URL | undefined,
  warn: (warning: Warning) => void,
  use: () => Promise<T>,
): Promise<T> {
  const paths = folder === undefined ? [] : items.map(({ diskPath }) => diskPath);
  const onDisk = paths.filter((path) => path !== undefined);
  if (onDisk.length === 0) return use();
  const root = commonFolder(onDisk);
  const file = await hashFileIn(absolutePath(folder!), root);
  const cache = new HashCache(file, root, await readHashFile(file));
  paths.forEach((path, index) => path === undefined || (items[index].cached = cache.look(path)));
  try {
    return await use();
  } finally {
    await cache.save(warn);
  }
}
