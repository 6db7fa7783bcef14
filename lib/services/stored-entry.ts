import type { FileSource } from '../file-source.js';
import type { Found } from '../found.js';
import { shortcutOf } from '../layers/shortcuts.js';
import { selectFiles } from '../layers/file-selection.js';
import { listFolders } from '../layers/layer-stack.js';
import { type Place, readerOf } from '../layers/layer.js';
import { coreOf } from '../layers/core-of.js';
import { OpenFile } from '../layers/reading.js';
import { Request } from '../layers/request.js';
import { visitFiles } from '../layers/visit-files.js';
import { formatPath, joinPath, nameOf } from '../paths/path.js';
import type { BatchOptions } from '../source-values.js';
import type { ReadOptions, VirtualStream } from '../streams/virtual-stream.js';
import { atOnce } from '../tasks/pausable.js';

/**
 * A name of a source, held on to for a long job such as a pack. Unlike an `Entry` it may be a deletion mark or a
 * skipped name, it is read without another look-up, and it gives what its holder's capabilities tell.
 */
export class StoredEntry {
  readonly #source: FileSource;
  readonly #place: Place;
  readonly #parts: readonly Place[];

  /** `parts` are every layer's part of a folder. */
  constructor(source: FileSource, place: Place, parts: readonly Place[] = []) {
    this.#source = source;
    this.#place = place;
    this.#parts = parts;
  }

  /**
   * What `readFiles` is built on, for a job that reads each file itself, as a stream if it may be large. `visit` is
   * called for several at a time, in the fastest order, while their stored bytes are at hand. After a failure no more
   * are started, and those under way are aborted and waited for.
   */
  static visitAll<File>(
    files: readonly File[],
    entryOf: (file: File) => StoredEntry,
    visit: (file: File, options: ReadOptions) => Promise<unknown>,
    options: ReadOptions,
  ): Promise<void> {
    return visitFiles(files, (file) => entryOf(file).#place, visit, options);
  }

  /** The plain path in the source that was asked. */
  get path(): string {
    return this.#place.path;
  }

  get name(): string {
    return nameOf(this.#place.path);
  }

  /** Also `skipped` for a name that no path can reach. */
  get type(): Found['type'] {
    return this.#place.type;
  }

  /** The innermost source that has it. */
  get holder(): FileSource {
    return this.#place.layer.core.source;
  }

  /** What the holder says of it. Absent for a folder that only leads to a mount point. */
  get found(): Found | undefined {
    return this.#place.found;
  }

  /** Where it lies on disk, if its holder says so. */
  get realPath(): string | undefined {
    const { layer, found } = this.#place;
    return found && layer.core.driver.locateFound?.(found);
  }

  /** A file on disk that holds just these bytes, if its holder says so. */
  get bytesPath(): string | undefined {
    const { type, layer, found } = this.#place;
    return type === 'file' && !layer.refusal
      ? shortcutOf(layer.core, 'locateBytes')?.locateBytes(found!)
      : undefined;
  }

  /** Whether someone listens to the source's reads. They must hear of each, so a shortcut is then ruled out. */
  get isOverheard(): boolean {
    return coreOf(this.#source).readListeners.size > 0;
  }

  /** Whether `readInto` may succeed. */
  get canReadInto(): boolean {
    const { type, layer } = this.#place;
    return type === 'file' && shortcutOf(layer.core, 'readFoundInto') !== undefined && !this.isOverheard;
  }

  /** Fills `target` with the whole file. After false, `open` gives the bytes or the reason. */
  readInto(target: Uint8Array): boolean {
    const { layer, found } = this.#place;
    try {
      return shortcutOf(layer.core, 'readFoundInto')?.readFoundInto(found!, target) === true;
    } catch {
      return false;
    }
  }

  /** The SHA-256 that its holder records, if there is one. */
  recordedHash(options?: ReadOptions): Promise<string> | undefined {
    const { layer, found } = this.#place;
    return shortcutOf(layer.core, 'hashFound')?.hashFound(found!, options);
  }

  open(): VirtualStream {
    return new OpenFile(new Request(coreOf(this.#source), formatPath(this.path)), this.#place);
  }

  /** Like `open`, but errors name the holder's own path, and those who listen to the holder hear of the reads. */
  openInHolder(): VirtualStream {
    const { layer, found } = this.#place;
    return new OpenFile(new Request(layer.core, formatPath(found!.path)), this.#place);
  }

  /** Whether the holder now has another version of the file. */
  hasChanged(): boolean {
    const { version, path } = this.found!;
    return version !== undefined && version !== this.#place.layer.core.stack.resolve(path)?.found?.version;
  }

  /** Whether both come from one mount of one source. */
  sharesLayerWith(other: StoredEntry): boolean {
    return this.#place.layer === other.#place.layer;
  }

  /** What lies directly in a folder, in name order. */
  children(): StoredEntry[] {
    return entriesIn(this.#source, this.#parts);
  }
}

function entriesIn(source: FileSource, parts: readonly Place[]): StoredEntry[] {
  return listFolders(parts, true).map(({ place, folders }) => new StoredEntry(source, place, folders));
}

/**
 * What lies directly in the root, in name order. With `takes`, as if only some of the innermost sources were there.
 * A job on the whole source must not build on a layer that is refused.
 */
export function topEntriesOf(
  source: FileSource,
  takes: (holder: FileSource) => boolean = () => true,
): StoredEntry[] {
  coreOf(source)
    .stack.layers.filter(({ core }) => takes(core.source))
    .forEach(readerOf);
  const parts = new Request(coreOf(source), '').folder();
  return entriesIn(
    source,
    parts.filter(({ layer }) => takes(layer.core.source)),
  );
}

/** Every entry at any depth: in name order, and each folder before its contents. */
export function allEntriesOf(source: FileSource): StoredEntry[] {
  const all: StoredEntry[] = [];
  const visit = (entry: StoredEntry): void => {
    all.push(entry);
    if (entry.type === 'directory') entry.children().forEach(visit);
  };
  topEntriesOf(source).forEach(visit);
  return all;
}

function plainEntry(source: FileSource, place: Place): StoredEntry {
  return new StoredEntry(source, { ...place, path: joinPath(place.layer.origin, place.path) });
}

/** The file at a caller's path, or the error that reading it would give. */
export function fileAt(source: FileSource, path: string): StoredEntry {
  const place = new Request(coreOf(source), path).current();
  return plainEntry(source, place?.type === 'file' ? place : new Request(coreOf(source), path).file('read'));
}

/** The files that a file's path, a folder or a glob names. Fails if there are none. */
export function filesAt(source: FileSource, path: string): StoredEntry[] {
  const files = selectedAt(source, path, { onWarning: () => {} });
  if (files.length === 0) throw new Request(coreOf(source), path).missing('read');
  return files.map(([, file]) => file);
}

/** The files that a path, folder or glob names for `readFiles`, each with the path that it would have there. */
export function selectedAt(source: FileSource, path: string, options: BatchOptions): [string, StoredEntry][] {
  return atOnce(selectFiles(coreOf(source), [path], options)).map(({ request, place }) => [
    request.format(place.path),
    plainEntry(source, place),
  ]);
}

/** Words a failure as one of reading `path` from the source. */
export function readFailure(source: FileSource, path: string, error: unknown, signal?: AbortSignal): unknown {
  const core = coreOf(source);
  return core.closing ? error : new Request(core, path).failure('read', error, core, signal);
}
