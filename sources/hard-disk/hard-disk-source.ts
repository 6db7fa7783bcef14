import { disk } from '#disk';
import { checkOptions, PROTECTIONS } from '../../lib/check-options.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, explain, quote } from '../../lib/errors.js';
import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { lastPartOf } from '../../lib/paths/location.js';
import { hurryWhenLeaving } from '../../lib/services/shared-files.js';
import type { EachWatched, Warning } from '../../lib/source-values.js';
import type { OutputStream, ReadOptions, VirtualStream } from '../../lib/streams/virtual-stream.js';
import { DiskEntry, DiskFolder } from './disk-folder.js';
import { DiskSnapshot } from './disk-snapshot.js';
import { DiskWriter } from './disk-writer.js';
import { FolderWatch } from './folder-watch.js';
import { FileStream } from '../../io/disk/file-stream.js';
import {
  type FileSystem,
  type Fs,
  absolutePath,
  descriptorGate,
  unlessMissing,
} from '../../io/disk/file-system.js';
import { readInto } from '../../io/disk/read-into.js';

/** For `HardDiskSource`. */
export interface HardDiskOptions {
  /** Default: the folder's name. */
  name?: string;
  /** A writable folder need not exist. It is made on the first write. */
  writable?: boolean;
  /** Answers names from memory, which `watch`, `refresh` and the source's own writes bring up to date. */
  snapshot?: boolean;
  /** Used in place of `node:fs`, such as memfs. `watch` then sees the source's own writes only. */
  fs?: FileSystem;
  /** Told when a file gets a name that Windows refuses. Default: `console.warn`. */
  onWarning?: (warning: Warning) => void;
}

/** A folder. It sees outside changes at once, unless it is a `snapshot`. */
export class HardDiskSource extends FileSource {
  readonly #fs: Fs;
  readonly #folder: DiskFolder;
  readonly #snapshot: DiskSnapshot | undefined;
  readonly #writer: DiskWriter;
  readonly #streams = new Set<FileStream>();

  constructor(dir: string | URL, options: HardDiskOptions = {}) {
    checkOptions(options, 'new HardDiskSource', [...PROTECTIONS, 'filters']);
    const { name, writable = false, snapshot = false, fs, onWarning } = options;
    const location = absolutePath(dir);
    super({ name, defaultName: lastPartOf(location), location: String(dir), writable });
    // Electron's windows close as pages do.
    hurryWhenLeaving(this);
    this.#fs = (fs as Fs | undefined) ?? disk.fs;
    try {
      const stats = unlessMissing(() => this.#fs.statSync(location));
      if (!stats && !writable) throw new VfsError('ENOENT', 'There is no such folder.');
      if (stats?.isDirectory() === false)
        throw new VfsError('ENOTDIR', 'It is a file. openStorage() opens archives.');
      this.#folder = new DiskFolder(this.#fs, location);
      this.#snapshot = snapshot ? new DiskSnapshot(this.#folder) : undefined;
      this.#snapshot?.take();
    } catch (error) {
      throw explain(error, `Cannot open the folder ${quote(location)}`, {
        path: location,
        source: this.name,
      });
    }
    this.#writer = new DiskWriter(this.#folder, {
      onWritten: (...paths) => this.#snapshot?.update(...paths),
      onWarning: (message, path) =>
        onWarning ? onWarning({ message, path, source: this.name }) : console.warn(message),
    });
  }

  /** Takes a snapshot again, and has watchers look for changes. */
  refresh(): void {
    this.#outdate('');
    this.#snapshot?.take();
  }

  protected override get namesAreFixed(): boolean {
    return this.#snapshot !== undefined;
  }

  protected lookUp(path: string): Found | undefined {
    return this.#snapshot ? this.#snapshot.take().get(path) : this.#folder.lookUp(path);
  }

  protected listFolder(folder: Found): Found[] {
    return this.#snapshot?.take().list(folder.path) ?? this.#folder.list(folder as DiskEntry);
  }

  protected override spellingsOf(folder: Found, name: string): readonly Found[] {
    return (
      this.#snapshot?.take().spellings(folder.path, name) ?? this.#folder.spellings(folder as DiskEntry, name)
    );
  }

  protected openFound(file: Found): VirtualStream {
    const stream = new FileStream(this.#fs, (file as DiskEntry).real, (ended) => this.#streams.delete(ended));
    this.#streams.add(stream);
    return stream;
  }

  protected override readFound(file: Found, options?: ReadOptions): Promise<Bytes> {
    return descriptorGate.run(() => super.readFound(file, options));
  }

  protected override recheckFound(file: Found): boolean {
    if (!this.#snapshot || !(file instanceof DiskEntry) || file.isCurrent) return false;
    this.#outdate(file.path);
    return true;
  }

  protected override readFoundInto(file: Found, target: Uint8Array): boolean {
    return readInto(this.#fs, (file as DiskEntry).real, target);
  }

  protected override locateFound(found: Found): string | undefined {
    // A subclass may list entries of its own.
    return found instanceof DiskEntry ? found.real : undefined;
  }

  protected override locateBytes(file: Found): string | undefined {
    return this.#fs === disk.fs && file instanceof DiskEntry ? file.real : undefined;
  }

  protected override createFile(path: string, options?: { exclusive: boolean }): OutputStream {
    return this.#writer.create(path, options?.exclusive ?? false);
  }

  protected override extendFile(path: string, bytes: Bytes): Promise<void> {
    return this.#writer.append(path, bytes);
  }

  protected override replaceAtOnce(path: string, bytes: Bytes): void {
    this.#writer.replaceAtOnce(path, bytes);
  }

  protected override lockPath<T>(path: string, task: () => Promise<T>): Promise<T> {
    return this.#writer.lock(path, () => {
      if (this.#snapshot) this.#outdate(path);
      return task();
    });
  }

  protected override async linkFound(file: Found, path: string): Promise<boolean> {
    return file instanceof DiskEntry && this.#writer.link(file.real, path);
  }

  protected override renameFound(found: Found, path: string): Promise<void> {
    return this.#writer.rename(found.path, path);
  }

  protected override removeFound({ path }: Found): Promise<void> {
    return this.#writer.remove(path);
  }

  protected override removeTree({ path }: Found): Promise<void> {
    return this.#writer.removeTree(path);
  }

  protected override startWatching(
    onError: (error: unknown) => void,
    eachWatched?: EachWatched,
  ): () => void | Promise<void> {
    if (this.#fs !== disk.fs) return () => {};
    const watch = new FolderWatch(this.#folder, {
      onChange: (path) => this.#outdate(path),
      onError,
      remembered: (folder) => this.#snapshot?.kept?.list(folder),
    });
    if (!eachWatched) return watch.add('');
    eachWatched((path) => watch.add(path));
    return () => {};
  }

  protected override async release(): Promise<void> {
    await Promise.all([...this.#streams].map((stream) => stream.close()));
  }

  #outdate(path: string): void {
    this.#snapshot?.update(path);
    this.changed(path);
  }
}
