import type { ArchiveIndex } from '../../formats/archive-index.js';
import { VfsError, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { familyOf, labelOf } from '../../lib/services/source-facts.js';
import { lineageOf } from '../../sources/patches/lineage.js';
import { type StoredEntry, topEntriesOf } from '../../lib/services/stored-entry.js';
import type { Limits } from '../../lib/limits.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { joinPath } from '../../lib/paths/path.js';
import type { Warning } from '../../lib/source-values.js';
import { type ReadOptions, type VirtualStream, closeQuietly } from '../../lib/streams/virtual-stream.js';
import type { PlainFile } from '../../lib/plugins/archive-format.js';
import type { DiskInput } from '../../lib/plugins/disk-input.js';
import type { StorageSource } from '../../sources/storage/storage-source.js';
import type { CachedFile } from './hash-cache.js';

/** One file, folder or deletion mark of a source. */
export class Item {
  readonly type: 'file' | 'directory' | 'deleted';
  /** With a cache, its look at the file takes the place of the source's own. */
  cached: CachedFile | undefined;

  constructor(
    readonly stored: StoredEntry,
    readonly path = stored.path,
  ) {
    this.type = stored.type as Item['type'];
  }

  get size(): number {
    return this.type === 'file' ? ((this.cached ?? this.stored.found!).size ?? 0) : 0;
  }

  get plainFile(): PlainFile | undefined {
    return this.stored.canReadInto ? this.stored : undefined;
  }

  get diskPath(): string | undefined {
    return this.stored.isOverheard ? undefined : this.stored.bytesPath;
  }

  get diskInput(): DiskInput | undefined {
    const { diskPath: path, cached } = this;
    return path === undefined ? undefined : { path, cached };
  }

  /** Whether it has been written to since its size was taken. */
  hasChanged(): boolean {
    return (this.cached ?? this.stored).hasChanged();
  }

  /** Fails if the file no longer has the size that was seen. */
  open(): VirtualStream {
    const { size, path } = this;
    const stream = this.stored.open();
    if (stream.size === size) return stream;
    closeQuietly(stream);
    throw new VfsError(
      'ERR_VFS_CHANGED',
      `${quote(path)} changed while it was being read. Try again when nothing writes to it.`,
      { path },
    );
  }

  /** Its SHA-256, if the cache or its source has that without reading it. */
  async knownHash(options: ReadOptions): Promise<string | undefined> {
    return this.cached?.hash ?? this.stored.recordedHash(options);
  }
}

/** By its shape, since `import` and `require` may each load the class. A plugin's source may have an `archive` too. */
export function isArchive(source: FileSource): source is StorageSource {
  return typeof (source as Partial<StorageSource>).archive?.index?.findProblems === 'function';
}

/** The archives that a source is made of. */
export function archivesIn(
  source: FileSource,
): { source: StorageSource; index: ArchiveIndex; host: VirtualStream }[] {
  return familyOf(source)
    .filter(isArchive)
    .map((storage) => ({ source: storage, index: storage.archive.index, host: storage.archive.host }));
}

/** For `takeInventory`. */
export interface InventoryOptions {
  /** Globs. A folder that matches is left out whole. */
  exclude?: string | readonly string[];
  withMarks?: boolean;
  /** The folder of the hash cache, which is no part of the game. */
  cacheFolder?: string | URL | undefined;
  limits?: Partial<Limits>;
  /** Leaves out more: whole sources, and names that are not excluded. */
  shipment?: { shipsLayer(holder: FileSource): boolean; shipsName(entry: StoredEntry): boolean } | undefined;
  warn(warning: Warning): void;
}

/**
 * A folder that layers spell differently becomes one folder, spelled as it is listed. Within one source, and under a
 * patch, whose content id depends on them, the stored spellings stay.
 */
function pathUnder(parent: Item | undefined, entry: StoredEntry): string {
  if (!parent) return entry.path;
  const { stored } = parent;
  const isOneSource = stored.sharesLayerWith(entry) || lineageOf(stored.holder).baseId !== undefined;
  return isOneSource && stored.path === parent.path ? entry.path : joinPath(parent.path, entry.name);
}

/** Everything that a reader of the source sees: in name order, each folder before its contents. */
export function takeInventory(
  source: FileSource,
  { exclude = [], withMarks = false, limits, shipment, warn }: InventoryOptions,
): Item[] {
  const excluded = new Glob(exclude, { limits });
  const items: Item[] = [];

  const skip = ({ path, found, holder }: StoredEntry): void => {
    const place = { path, source: holder.name };
    if (found!.type === 'skipped')
      return warn({ message: `${quote(path)} is left out: ${found!.reason}.`, ...place });
    const advice = 'Rename it: a name cannot hold a backslash, and must be valid Unicode.';
    throw new VfsError('EINVAL', `No path can reach ${quote(path)} in ${labelOf(holder)}. ${advice}`, place);
  };
  const visit = (entries: readonly StoredEntry[], parent?: Item): void => {
    const spellings = new Map<string, string>();
    for (const entry of entries) {
      if (excluded.matches(entry.path) || (entry.type === 'deleted' && !withMarks)) continue;
      if (shipment && !shipment.shipsName(entry)) continue;
      if (entry.type === 'skipped') {
        skip(entry);
        continue;
      }
      const key = fold(entry.name);
      const twin = spellings.get(key);
      spellings.set(key, entry.path);
      if (twin !== undefined) {
        const message = `${quote(twin)} and ${quote(entry.path)} differ only in case or normalisation, so each must be asked for exactly.`;
        warn({ message, path: entry.path, source: entry.holder.name });
      }
      const item = new Item(entry, twin === undefined ? pathUnder(parent, entry) : entry.path);
      items.push(item);
      if (entry.type === 'directory') visit(entry.children(), item);
    }
  };

  visit(topEntriesOf(source, shipment?.shipsLayer));
  for (const { source: archive, index } of archivesIn(source)) {
    for (const message of index.leftOut) warn({ message, source: archive.name });
  }
  return items;
}
