import { disk } from '#disk';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, explain, quote } from '../../lib/errors.js';
import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { lastPartOf } from '../../lib/paths/location.js';
import { NameTree } from '../../lib/paths/name-tree.js';
import { fold } from '../../lib/paths/fold.js';
import { nameOf, partsOf } from '../../lib/paths/path.js';
import { whyNotOnWindows } from '../../lib/paths/windows-names.js';
import type { EachWatched } from '../../lib/source-values.js';
import type { OutputStream, ReadOptions, VirtualStream } from '../../lib/streams/virtual-stream.js';
import { AtomicOutput, isTemporaryName, sweepFolder, syncFolder } from '../../io/disk/atomic-output.js';
import { DiskEntry, DiskFolder } from './disk-folder.js';
import { FolderWatch } from './folder-watch.js';
import { FileStream } from '../../io/disk/file-stream.js';
import {
  type FileSystem,
  type Fs,
  absolutePath,
  call,
  descriptorGate,
  eventualRealPath,
  isInside,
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
}

/** A folder. It sees outside changes at once, unless it is a `snapshot`. */
export class HardDiskSource extends FileSource {
  readonly #fs: Fs;
  readonly #folder: DiskFolder;
  readonly #isSnapshot: boolean;
  /** Dropped when it is stale, and taken again when next needed. */
  #snapshot: NameTree<DiskEntry> | undefined;
  readonly #streams = new Set<FileStream>();
  readonly #sweptFolders = new Set<string>();

  constructor(dir: string | URL, { name, writable = false, snapshot = false, fs }: HardDiskOptions = {}) {
    const location = absolutePath(dir);
    super({ name, defaultName: lastPartOf(location), location: String(dir), writable });
    this.#fs = (fs as Fs | undefined) ?? disk.fs;
    this.#isSnapshot = snapshot;
    try {
      const stats = unlessMissing(() => this.#fs.statSync(location));
      if (!stats && !writable) throw new VfsError('ENOENT', 'There is no such folder.');
      if (stats?.isDirectory() === false)
        throw new VfsError('ENOTDIR', 'It is a file. openStorage() opens archives.');
      this.#folder = new DiskFolder(this.#fs, location);
      this.#names();
    } catch (error) {
      throw explain(error, `Cannot open the folder ${quote(location)}`, {
        path: location,
        source: this.name,
      });
    }
  }

  /** Takes a snapshot again, and has watchers look for changes. */
  refresh(): void {
    this.#outdate('');
    this.#names();
  }

  protected override get namesAreFixed(): boolean {
    return this.#isSnapshot;
  }

  protected lookUp(path: string): Found | undefined {
    return this.#isSnapshot ? this.#names()!.get(path) : this.#folder.lookUp(path);
  }

  protected listFolder(folder: Found): Found[] {
    return this.#names()?.list(folder.path) ?? this.#folder.list(folder as DiskEntry);
  }

  protected override spellingsOf(folder: Found, name: string): readonly Found[] {
    if (this.#isSnapshot) return this.#names()!.spellings(folder.path, name);
    const key = fold(name);
    return this.#folder.list(folder as DiskEntry, (other) => fold(other) === key);
  }

  protected openFound(file: Found): VirtualStream {
    const stream = new FileStream(this.#fs, (file as DiskEntry).real, (ended) => this.#streams.delete(ended));
    this.#streams.add(stream);
    return stream;
  }

  protected override readFound(file: Found, options?: ReadOptions): Promise<Bytes> {
    return descriptorGate.run(() => super.readFound(file, options));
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

  protected override createFile(path: string): OutputStream {
    const fault = disk.isWindows ? partsOf(path).map(whyNotOnWindows).find(Boolean) : undefined;
    if (fault || isTemporaryName(nameOf(path))) {
      throw new VfsError('EINVAL', `The name cannot be used: ${fault ?? 'it is that of a temporary file'}.`);
    }
    const target = this.#confined(disk.path.join(this.#folder.location, path));
    const folder = disk.path.dirname(target);
    if (!this.#sweptFolders.has(folder)) void sweepFolder(this.#fs, folder);
    this.#sweptFolders.add(folder);
    const output = new AtomicOutput(this.#fs, target);
    return {
      write: (chunk) => output.write(chunk),
      close: () => output.close().finally(() => (this.#snapshot = undefined)),
      abort: (reason) => output.abort(reason),
    };
  }

  protected override async removeFound({ path }: Found): Promise<void> {
    const { dirname, basename, join } = disk.path;
    const full = join(this.#folder.location, path);
    // The name is what goes, so a link is removed and its target stays.
    const target = join(this.#confined(dirname(full)), basename(full));
    await call((done) =>
      this.#fs[this.#fs.lstatSync(target).isDirectory() ? 'rmdir' : 'unlink'](target, done),
    );
    this.#snapshot = undefined;
    await descriptorGate.run(() => syncFolder(this.#fs, dirname(target)));
  }

  protected override startWatching(
    onError: (error: unknown) => void,
    eachWatched?: EachWatched,
  ): () => void | Promise<void> {
    if (this.#fs !== disk.fs) return () => {};
    const watch = new FolderWatch(this.#folder, {
      onChange: (path) => this.#outdate(path),
      onError,
      remembered: (folder) => this.#snapshot?.list(folder),
    });
    if (!eachWatched) return watch.add('');
    eachWatched((path) => watch.add(path));
    return () => {};
  }

  protected override async release(): Promise<void> {
    await Promise.all([...this.#streams].map((stream) => stream.close()));
  }

  #outdate(path: string): void {
    this.#snapshot = undefined;
    this.changed(path);
  }

  #names(): NameTree<DiskEntry> | undefined {
    if (!this.#isSnapshot || this.#snapshot) return this.#snapshot;
    const root = this.#folder.root();
    // Every folder is added before its contents, so the root is the only one that the tree asks for.
    const tree = new NameTree(() => root);
    const scan = (folder: DiskEntry): void => {
      for (const entry of this.#folder.list(folder)) {
        tree.set(entry);
        if (entry.type === 'directory') scan(entry);
      }
    };
    scan(root);
    return (this.#snapshot = tree);
  }

  /** The real path of a place to write, which no link may take outside the folder. */
  #confined(path: string): string {
    const real = eventualRealPath(this.#fs, path);
    if (isInside(eventualRealPath(this.#fs, this.#folder.location), real)) return real;
    throw new VfsError('EINVAL', 'The path goes through a link that leaves the folder.');
  }
}
