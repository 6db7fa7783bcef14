import type { Dirent, Stats } from 'node:fs';
import { disk } from '#disk';
import type { Found } from '../../lib/found.js';
import { joinPath, nameOf } from '../../lib/paths/path.js';
import { isTemporaryName } from '../../io/disk/temporary-files.js';
import { stampOf } from '../../io/disk/file-stream.js';
import { type Fs, isInside, realPath, unlessMissing } from '../../io/disk/file-system.js';
import { leadsTo } from '../../io/disk/leads-to.js';
import { NameIndex } from './name-index.js';

/** What is kept of a `stat`. A pack holds one for every file, and the whole is ten times as large. */
type Facts = Required<Parameters<typeof stampOf>[0]> & { ctimeMs: number };

/** `path.join` for a path that is clean already, at a tenth of the cost. */
function pathBelow(folder: string, path: string): string {
  const { sep } = disk.path;
  return (folder.endsWith(sep) ? folder : folder + sep) + (sep === '/' ? path : path.replaceAll('/', sep));
}

/** @internal A name on disk. It is `stat`ed only if its size or time is asked for. */
export class DiskEntry implements Found {
  constructor(
    private readonly folder: DiskFolder,
    readonly path: string,
    readonly type: Found['type'],
    /** Absolute, with links resolved. */
    readonly real: string,
    /** The real folders that held the links followed on the way here. */
    readonly linkedFrom: readonly string[] = [],
    private stats?: Facts,
    readonly reason?: string,
  ) {}

  get size(): number {
    return this.#stat()?.size ?? 0;
  }

  get modified(): Date | undefined {
    const time = this.#stat()?.mtimeMs;
    return time === undefined ? undefined : new Date(time);
  }

  get version(): string {
    const stats = this.#stat();
    // An edit can keep the size and the time, as `cp -p` does, but no program can set the change time back.
    return stats ? `${stampOf(stats)}:${stats.ctimeMs}` : '';
  }

  /** Whether the file has changed since it told its size or time. */
  get isOutdated(): boolean {
    if (!this.stats || this.type !== 'file') return false;
    return this.version !== new DiskEntry(this.folder, this.path, this.type, this.real).version;
  }

  /** Whether the file is still there, and as it has told. */
  get isCurrent(): boolean {
    return !this.isOutdated && this.#stat() !== undefined;
  }

  #stat(): Facts | undefined {
    if (this.stats) return this.stats;
    const stats = unlessMissing(() => this.folder.fs.statSync(this.real, { throwIfNoEntry: false }));
    return (this.stats = stats && this.folder.factsOf(stats));
  }
}

/** @internal A folder on disk as it is now: its names, and the links that stay inside it. */
export class DiskFolder {
  readonly index: NameIndex;
  #realRoot: string;
  readonly #hasInodes: boolean;

  constructor(
    readonly fs: Fs,
    readonly location: string,
  ) {
    this.#realRoot = location;
    this.root();
    this.index = new NameIndex(fs);
    // Electron's asar and some network disks make up a new inode at every look.
    const inode = (): number | undefined => unlessMissing(() => fs.statSync(location))?.ino;
    this.#hasInodes = inode() === inode();
  }

  factsOf({ dev, ino, size, mtimeMs, ctimeMs, blksize }: Stats): Facts {
    return { dev, ino: this.#hasInodes ? ino : 0, size, mtimeMs, ctimeMs, blksize };
  }

  root(): DiskEntry {
    this.#realRoot = realPath(this.fs, this.location) ?? this.location;
    return new DiskEntry(this, '', 'directory', this.#realRoot);
  }

  /** Only plain hits: what goes through a link, or is spelled otherwise on disk, is left to the listings. */
  lookUp(path: string): DiskEntry | undefined {
    if (path === '') return this.root();
    const { fs } = this;
    const full = pathBelow(this.location, path);
    const stats = unlessMissing(() => fs.lstatSync(full, { throwIfNoEntry: false }));
    if (!stats || !(stats.isFile() || stats.isDirectory()) || isTemporaryName(nameOf(path))) return undefined;
    const real = pathBelow(this.#realRoot, path);
    if (!leadsTo(fs, full, real)) return undefined;
    return new DiskEntry(this, path, stats.isFile() ? 'file' : 'directory', real, [], this.factsOf(stats));
  }

  list(folder: DiskEntry): DiskEntry[] {
    const dirents = unlessMissing(() => this.fs.readdirSync(folder.real, { withFileTypes: true })) ?? [];
    return dirents
      .filter(({ name }) => !isTemporaryName(name))
      .map((dirent) => this.#child(folder, dirent.name, dirent));
  }

  /** The folder's entries that equal `name` but for case. */
  spellings(folder: DiskEntry, name: string): DiskEntry[] {
    return this.index.spellings(folder.real, name).flatMap((spelled) => this.child(folder, spelled) ?? []);
  }

  /** What `list` would give for one name. */
  child(folder: DiskEntry, name: string): DiskEntry | undefined {
    const full = pathBelow(folder.real, name);
    const stats = unlessMissing(() => this.fs.lstatSync(full, { throwIfNoEntry: false }));
    return stats && this.#child(folder, name, stats);
  }

  #child(folder: DiskEntry, name: string, dirent: Dirent | Stats): DiskEntry {
    const { fs } = this;
    const path = joinPath(folder.path, name);
    const full = pathBelow(folder.real, name);
    const skipped = (reason: string): DiskEntry =>
      new DiskEntry(this, path, 'skipped', full, [], undefined, reason);
    const entry = (
      kind: Dirent | Stats | undefined,
      real: string,
      linkedFrom: readonly string[],
    ): DiskEntry =>
      kind?.isFile() || kind?.isDirectory()
        ? new DiskEntry(this, path, kind.isFile() ? 'file' : 'directory', real, linkedFrom)
        : skipped('it is neither a file nor a folder');

    if (name.includes('\ufffd') && !unlessMissing(() => fs.lstatSync(full))) {
      return skipped('its name is not valid UTF-8');
    }
    if (!dirent.isSymbolicLink()) return entry(dirent, full, folder.linkedFrom);
    const real = realPath(fs, full);
    if (real === undefined) return skipped('it is a link that leads nowhere');
    if (!isInside(this.#realRoot, real)) return skipped('it is a link that leaves the folder');
    const linkedFrom = [...folder.linkedFrom, folder.real];
    if (linkedFrom.some((visited) => isInside(real, visited)))
      return skipped('it is a link that leads in a circle');
    return entry(
      unlessMissing(() => fs.statSync(real)),
      real,
      linkedFrom,
    );
  }
}
