import { HardDiskSource } from '#hard-disk';
import { VfsError, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { listFolders } from '../../lib/layers/layer-stack.js';
import { Layer, type Place } from '../../lib/layers/layer.js';
import { OpenFile } from '../../lib/layers/reading.js';
import { Request } from '../../lib/layers/request.js';
import { coreOf } from '../../lib/layers/source-core.js';
import type { Limits } from '../../lib/limits.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { formatPath, joinPath } from '../../lib/paths/path.js';
import type { Warning } from '../../lib/source-values.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { type ReadOptions, type VirtualStream, closeQuietly } from '../../lib/streams/virtual-stream.js';
import type { ArchiveIndex, PlainFile } from '../../lib/plugins/archive-format.js';
import type { DiskEntry } from '../../sources/hard-disk/disk-folder.js';
import type { IndexedEntry } from '../../formats/table/indexed-entry.js';
import type { StorageSource } from '../../sources/storage/storage-source.js';

/** One file, folder or deletion mark of a source. */
export class Item {
  readonly type: 'file' | 'directory' | 'deleted';

  constructor(
    private readonly source: FileSource,
    readonly place: Place,
    readonly path = place.path,
  ) {
    this.type = place.type as Item['type'];
  }

  get size(): number {
    return this.type === 'file' ? (this.place.found!.size ?? 0) : 0;
  }

  /** Absent where anyone could tell that no stream was opened: a subclass, or who listens to reads. */
  get plainFile(): PlainFile | undefined {
    // A project's files say where they come from. Any other source may use the same name for a field of its own.
    const origin = (this.place.found as { origin?: Place } | undefined)?.origin;
    const { found, layer } = origin?.layer instanceof Layer ? origin : this.place;
    const isPlain = this.type === 'file' && layer.core.source.constructor === HardDiskSource;
    return isPlain && coreOf(this.source).readListeners.size === 0 ? (found as DiskEntry) : undefined;
  }

  /** Fails if the file no longer has the size that was seen. */
  open(): VirtualStream {
    const { size, path } = this;
    const stream = new OpenFile(new Request(coreOf(this.source), formatPath(path)), this.place);
    if (stream.size === size) return stream;
    closeQuietly(stream);
    throw new VfsError(
      'ERR_VFS_CHANGED',
      `${quote(path)} changed while it was being read. Try again when nothing writes to it.`,
      { path },
    );
  }

  /** The SHA-256 that its archive records, if there is one. */
  recordedHash(options: ReadOptions): Promise<string> | undefined {
    const found = this.place.found as Partial<IndexedEntry>;
    return found.index?.hashOf?.(this.place.found!, options);
  }

  async hash(options: ReadOptions): Promise<string> {
    return (await this.recordedHash(options)) ?? hashStream(this.open(), options);
  }
}

/** By its shape, since it may come from another copy of the package. A plugin's source may have an `archive` too. */
export function isArchive(source: FileSource): source is StorageSource {
  return typeof (source as Partial<StorageSource>).archive?.index?.findProblems === 'function';
}

/** The archives that a source is made of. */
export function archivesIn(
  source: FileSource,
): { source: StorageSource; index: ArchiveIndex; host: VirtualStream }[] {
  return coreOf(source)
    .family()
    .map((core) => core.source)
    .filter(isArchive)
    .map((storage) => ({ source: storage, index: storage.archive.index, host: storage.archive.host }));
}

/** For `takeInventory`. */
export interface InventoryOptions {
  /** Globs. A folder that matches is left out whole. */
  exclude?: string | readonly string[];
  withMarks?: boolean;
  limits?: Partial<Limits>;
  warn(warning: Warning): void;
}

/**
 * A folder that layers spell differently becomes one folder, spelled as it is listed. Within one source, and under a
 * patch, whose content id depends on them, the stored spellings stay.
 */
function pathUnder(parent: Item | undefined, place: Place, name: string): string {
  if (!parent) return place.path;
  const { layer, path } = parent.place;
  const isOneSource = layer === place.layer || layer.core.lineage.from !== undefined;
  return isOneSource && path === parent.path ? place.path : joinPath(parent.path, name);
}

/** Everything that a reader of the source sees: in name order, each folder before its contents. */
export function takeInventory(
  source: FileSource,
  { exclude = [], withMarks = false, limits, warn }: InventoryOptions,
): Item[] {
  const request = new Request(coreOf(source), '');
  const excluded = new Glob(exclude, { limits });
  const items: Item[] = [];

  const skip = ({ path, found, layer }: Place): void => {
    const place = { path, source: layer.core.name };
    if (found!.type === 'skipped')
      return warn({ message: `${quote(path)} is left out: ${found!.reason}.`, ...place });
    const advice = 'Rename it: a name cannot hold a backslash, and must be valid Unicode.';
    throw new VfsError('EINVAL', `No path can reach ${quote(path)} in ${layer.core.label}. ${advice}`, place);
  };
  const visit = (folders: readonly Place[], parent?: Item): void => {
    const spellings = new Map<string, string>();
    for (const { place, name, folders: parts } of listFolders(folders, true)) {
      if (excluded.matches(place.path) || (place.type === 'deleted' && !withMarks)) continue;
      if (place.type === 'skipped') {
        skip(place);
        continue;
      }
      const twin = spellings.get(fold(name));
      spellings.set(fold(name), place.path);
      if (twin !== undefined) {
        const message = `${quote(twin)} and ${quote(place.path)} differ only in case or normalisation, so each must be asked for exactly.`;
        warn({ message, path: place.path, source: place.layer.core.name });
      }
      const item = new Item(source, place, twin === undefined ? pathUnder(parent, place, name) : place.path);
      items.push(item);
      if (place.type === 'directory') visit(parts, item);
    }
  };

  visit(request.folder());
  for (const { source: archive, index } of archivesIn(source)) {
    for (const message of index.leftOut) warn({ message, source: archive.name });
  }
  return items;
}
