import { VfsError, corrupt, quote } from '../../lib/errors.js';
import type { Found } from '../../lib/found.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { NameTree } from '../../lib/paths/name-tree.js';
import { cleanPath, folderOf, nameOf, partsOf } from '../../lib/paths/path.js';
import type { ArchiveEntry, ArchiveTable, HeldContents } from '../../lib/plugins/archive-format.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import type { ByteRange, VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { ArchiveIndex } from '../archive-index.js';
import { followLinks } from './archive-links.js';
import { IndexedEntry } from './indexed-entry.js';

/** Adding one takes time for each that is there. Real folders have two or three. */
const MOST_SPELLINGS = 256;

/** One path can imply hundreds of folders, so once this many are made, all are counted before the rest. */
const MANY_FOLDERS = 2 ** 15;

class TableEntry extends IndexedEntry {
  constructor(
    index: ArchiveIndex,
    path: string,
    readonly entry: ArchiveEntry,
  ) {
    super(index, path, entry.type ?? 'file', entry.size ?? 0);
  }

  get modified(): Date | undefined {
    return this.entry.modified;
  }
}

/** The clean path, or `undefined` for a name that would lead out of the archive on some system. */
function pathInside(name: string): string | undefined {
  try {
    return /^[a-z]:[/\\]/i.test(name) ? undefined : cleanPath(name);
  } catch {
    return undefined;
  }
}

/** How many folders the paths lie in. Sorting brings the paths in a folder together, so none need be remembered. */
function countFolders(entries: readonly ArchiveEntry[]): number {
  let count = 0;
  let previous: string[] = [];
  for (const path of entries.map((entry) => pathInside(entry.path) ?? '').sort()) {
    const folders = partsOf(folderOf(path));
    const firstNew = folders.findIndex((name, depth) => name !== previous[depth]);
    if (firstNew >= 0) count += folders.length - firstNew;
    previous = folders;
  }
  return count;
}

/** Does for every format what is the same in all: the tree, implied folders, unsafe names, limits and ranges. */
export class TableIndex implements ArchiveIndex<TableEntry> {
  readonly encrypted: boolean;
  readonly listable: boolean;
  readonly held: HeldContents | undefined;
  readonly #names: NameTree<TableEntry>;
  /** The root is made like an implied folder, and does not count. */
  #count = -1;
  #impliedFolders = 0;
  readonly leftOut: string[] = [];

  constructor(
    private readonly table: ArchiveTable,
    private readonly archive: VirtualStream,
    private readonly limits: Limits,
  ) {
    this.encrypted = table.encrypted ?? false;
    this.listable = !table.find;
    this.held = table.held;
    this.#names = new NameTree((path) => this.#imply(path));
    const { links = [], problems = [] } = table;
    const entries = links.length > 0 ? [...table.entries] : undefined;
    const linked = followLinks(entries ?? [], links, limits);
    for (const entry of entries ?? table.entries) this.#add(entry);
    for (const entry of linked.entries) this.#add(entry);
    for (const problem of [...problems, ...linked.problems]) this.leftOut.push(problem);
  }

  lookUp(path: string): TableEntry | undefined {
    const entry = path === '' ? undefined : this.table.find?.(path);
    return entry ? new TableEntry(this, path, entry) : this.#names.get(path);
  }

  listFolder(folder: Found): TableEntry[] {
    if (this.listable) return this.#names.list(folder.path);
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      'The archive stores no names, so it cannot be listed. Its files can be read by name only.',
    );
  }

  spellingsOf(folder: Found, name: string): readonly TableEntry[] {
    return this.#names.spellings(folder.path, name);
  }

  open(file: TableEntry): VirtualStream {
    const { entry, size } = file;
    enforceLimit(this.limits, 'fileSize', size);
    if (entry.open) return entry.open(this.archive);
    const { offset = 0 } = entry;
    if (!(offset >= 0 && size >= 0 && offset + size <= this.archive.size))
      throw corrupt('Its bytes lie outside the archive');
    return new SliceStream(this.archive, offset, size);
  }

  rangeOf({ entry, size }: TableEntry): ByteRange | undefined {
    return entry.offset === undefined
      ? undefined
      : { offset: entry.offset, length: (entry.headerSize ?? 0) + (entry.storedSize ?? size) };
  }

  describe({ entry, size }: TableEntry): ReturnType<ArchiveIndex['describe']> {
    return {
      size,
      storedSize: entry.storedSize ?? size,
      filters: [...(entry.filters ?? [])],
      checksum: entry.checksum,
    };
  }

  async findProblems(signal?: AbortSignal): Promise<readonly string[]> {
    return [...this.leftOut, ...((await this.table.findProblems?.(signal)) ?? [])];
  }

  #add(entry: ArchiveEntry): void {
    enforceLimit(this.limits, 'pathLength', entry.path.length);
    const path = pathInside(entry.path);
    if (path === undefined) return this.#leaveOut(entry.path, 'its name would leave the root');
    if (path.length > this.limits.folderDepth)
      enforceLimit(this.limits, 'folderDepth', partsOf(path).length - 1);
    const isFolder = entry.type === 'directory';
    if (this.#names.get(path)?.type === 'directory') {
      return isFolder ? undefined : this.#leaveOut(entry.path, 'a folder has the same name');
    }
    let parent = isFolder ? path : folderOf(path);
    while (!this.#names.get(parent)) parent = folderOf(parent);
    if (this.#names.get(parent)!.type === 'file') this.#leaveOut(parent, 'a folder has the same name');
    this.#names.set(this.#admit(path, entry));
  }

  #imply(path: string): TableEntry {
    const { entries } = this.table;
    // Another iterable may not allow a second pass.
    if (++this.#impliedFolders === MANY_FOLDERS && Array.isArray(entries))
      enforceLimit(this.limits, 'entries', countFolders(entries));
    return this.#admit(path, { path, type: 'directory' });
  }

  #admit(path: string, entry: ArchiveEntry): TableEntry {
    enforceLimit(this.limits, 'entries', ++this.#count);
    if (path !== '' && this.#names.spellings(folderOf(path), nameOf(path)).length >= MOST_SPELLINGS) {
      throw new VfsError(
        'ERR_VFS_LIMIT',
        `More than ${MOST_SPELLINGS} names differ from ${quote(path)} only in letter case.`,
      );
    }
    return new TableEntry(this, path, entry);
  }

  #leaveOut(name: string, reason: string): void {
    enforceLimit(this.limits, 'entries', this.leftOut.length + 1);
    this.leftOut.push(`${quote(name)} is not mounted: ${reason}.`);
  }
}
