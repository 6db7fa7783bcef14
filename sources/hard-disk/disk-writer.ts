import { digest } from '#digest';
import { disk } from '#disk';
import { toHex } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { partsOf } from '../../lib/paths/path.js';
import { whyNotOnWindows } from '../../lib/paths/windows-names.js';
import type { OutputStream } from '../../lib/streams/virtual-stream.js';
import { appendFile } from '../../io/disk/append-file.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';
import {
  type Fs,
  call,
  descriptorGate,
  eventualRealPath,
  isInside,
  realPath,
  unlessMissing,
} from '../../io/disk/file-system.js';
import { NewFolders } from '../../io/disk/new-folders.js';
import { withLockFolder } from '../../io/disk/process-lock.js';
import { replaceAtOnce } from '../../io/disk/replace-at-once.js';
import { removeFile, removeHeldFiles, replaceFile } from '../../io/disk/replace-file.js';
import { syncFolder } from '../../io/disk/syncing.js';
import {
  hiddenLockOf,
  isTemporaryName,
  removeTemporary,
  sweepFolder,
  temporaryPathIn,
} from '../../io/disk/temporary-files.js';
import { assertNotReadOnly, writeFailure } from '../../io/disk/write-failure.js';
import type { DiskFolder } from './disk-folder.js';

/** @internal The source's side of a `DiskWriter`. */
export interface WriterListener {
  /** These paths may have changed. */
  onWritten(...paths: string[]): void;
  onWarning(message: string, path: string): void;
}

/** @internal Changes a folder's files, durably and never outside it. Paths are the source's own. */
export class DiskWriter {
  readonly #fs: Fs;
  readonly #outputs = new Set<AtomicOutput>();
  /** Those that are on their way over a file, with its real path. */
  readonly #landing = new Map<AtomicOutput, string>();
  readonly #sweptFolders = new Set<string>();
  readonly #warnedNames = new Set<string>();

  constructor(
    private readonly folder: DiskFolder,
    private readonly listener: WriterListener,
  ) {
    this.#fs = folder.index.tracking();
  }

  create(path: string, exclusive: boolean): OutputStream {
    this.#checkName(path);
    const target = this.#swept(this.#fileAt(path));
    const output = new AtomicOutput(this.#fs, target, 'save', exclusive, this.#spare);
    this.#outputs.add(output);
    const end = (): void => {
      this.#landing.delete(output);
      if (this.#outputs.delete(output)) this.listener.onWritten(path);
    };
    return {
      write: (chunk) => output.write(chunk),
      close: () => {
        if (!exclusive) this.#landing.set(output, target);
        return output.close().finally(end);
      },
      abort: (reason) => output.abort(reason).finally(end),
    };
  }

  replaceAtOnce(path: string, bytes: Uint8Array): void {
    this.#checkName(path);
    const target = this.#fileAt(path);
    try {
      replaceAtOnce(this.folder.fs, target, bytes, () => {
        for (const [output, other] of this.#landing) if (other === target) output.giveWay();
      });
    } finally {
      this.listener.onWritten(path);
    }
  }

  /** Only the real disk is shared with other processes. */
  lock<T>(path: string, task: () => Promise<T>): Promise<T> {
    if (this.folder.fs !== disk.fs) return task();
    return withLockFolder(hiddenLockOf(this.#fileAt(path)), undefined, task);
  }

  /** False where the disk has no hard links, as with FAT. */
  async link(real: string, path: string): Promise<boolean> {
    this.#checkName(path);
    const fs = this.#fs;
    const target = this.#fileAt(path);
    const folder = disk.path.dirname(target);
    const newFolders = new NewFolders(fs);
    try {
      await descriptorGate.run(() =>
        newFolders.use(folder, () => call((done) => fs.link(real, target, done))),
      );
    } catch {
      // The copy that follows meets any fault that is not the link's own.
      await newFolders.undo();
      return false;
    }
    this.listener.onWritten(path);
    await this.#sync(folder);
    return true;
  }

  async append(path: string, bytes: Uint8Array): Promise<void> {
    this.#checkName(path);
    const target = this.#swept(this.#fileAt(path));
    await appendFile(this.#fs, target, bytes).finally(() => this.listener.onWritten(path));
  }

  async rename(from: string, to: string): Promise<void> {
    this.#checkName(to);
    const fs = this.#fs;
    const [source, target] = [this.#nameAt(from), this.#swept(this.#nameAt(to))];
    const [oldFolder, newFolder] = [source, target].map((path) => disk.path.dirname(path));
    if (fs.lstatSync(source).isSymbolicLink()) {
      const real = realPath(this.folder.fs, source);
      // A link that replaced its own target would lead to itself, and the file would be gone.
      if (real === target) return this.remove(from);
      if (newFolder !== oldFolder && this.#followFrom(newFolder, source) !== real)
        throw new VfsError(
          'EXDEV',
          'It is a link that would lead elsewhere from there. Copy it, then remove it.',
        );
    }
    const newFolders = new NewFolders(fs);
    try {
      const isRespelling = fold(source) === fold(target);
      if (!isRespelling)
        assertNotReadOnly(unlessMissing(() => fs.lstatSync(target, { throwIfNoEntry: false })));
      await this.#clearOutputsFrom(source);
      await descriptorGate.run(() => newFolders.use(newFolder, () => this.#move(source, target)));
      if (isRespelling) await this.#finishRespelling(source, target);
    } catch (error) {
      await newFolders.undo();
      throw writeFailure(error, newFolder);
    } finally {
      this.listener.onWritten(from, to);
    }
    // The new name is made certain first, so that no power cut finds neither.
    for (const folder of new Set([newFolder, oldFolder])) await this.#sync(folder);
  }

  /** A file, a link, or a folder that lists as empty. */
  async remove(path: string): Promise<void> {
    const fs = this.#fs;
    const target = this.#nameAt(path);
    try {
      if (fs.lstatSync(target).isDirectory()) await this.#removeEmptyFolder(target);
      else await removeFile(fs, target, this.#spare);
    } finally {
      this.listener.onWritten(path);
    }
    await this.#sync(disk.path.dirname(target));
  }

  /** The folder first gets a temporary name, so that a crash leaves all of it or none. */
  async removeTree(path: string): Promise<void> {
    const fs = this.#fs;
    const target = this.#nameAt(path);
    if (!fs.lstatSync(target).isDirectory()) return this.remove(path);
    if (!fs.rm) throw new VfsError('ERR_VFS_UNSUPPORTED', 'The "fs" that the source was given has no rm().');
    const parent = disk.path.dirname(this.#swept(target));
    const leaving = temporaryPathIn(parent);
    try {
      await this.#clearOutputsFrom(target);
      await this.#move(target, leaving).finally(() => this.listener.onWritten(path));
      await this.#sync(parent);
    } catch (error) {
      throw writeFailure(error, parent);
    }
    await removeHeldFiles(fs, leaving, this.#spare)
      .then(() => removeTemporary(fs, leaving))
      .catch((cause) => {
        const reason = `The folder is gone, but some of its files are left in ${quote(leaving)} (${codeOf(cause)}).`;
        this.listener.onWarning(reason, path);
      });
  }

  /** Where Windows keeps what is still being read: the root, which no call moves. */
  get #spare(): string {
    const { location } = this.folder;
    if (disk.isWindows) this.#sweep(location);
    return location;
  }

  #move(from: string, to: string): Promise<void> {
    return replaceFile(this.#fs, from, to, { spare: this.#spare });
  }

  /**
   * Under Wine, and on Linux disks that ignore case, a rename to another spelling does nothing. It takes two there. The
   * name between them is a visible one, which nothing sweeps away after a crash.
   */
  async #finishRespelling(source: string, target: string): Promise<void> {
    const fs = this.#fs;
    const { basename, dirname } = disk.path;
    if (!fs.lstatSync(source, { throwIfNoEntry: false })) return;
    if (fs.readdirSync(dirname(target)).includes(basename(target))) return;
    const between = `${target}.renaming-${toHex(digest.random(4))}`;
    await this.#move(source, between);
    await this.#move(between, target).catch(async (error) => {
      await this.#move(between, source);
      throw error;
    });
  }

  async #removeEmptyFolder(folder: string): Promise<void> {
    const fs = this.#fs;
    await this.#clearOutputsFrom(folder);
    const names = fs.readdirSync(folder);
    if (names.every(isTemporaryName))
      await Promise.allSettled(names.map((name) => removeTemporary(fs, disk.path.join(folder, name))));
    await call((done) => fs.rmdir(folder, done));
  }

  /** An output lands when it is closed, so its unfinished file must not go with a folder before that. */
  async #clearOutputsFrom(path: string): Promise<void> {
    if (this.#fs.lstatSync(path).isDirectory())
      await Promise.all([...this.#outputs].map((output) => output.stepOutOf(path)));
  }

  #sync(folder: string): Promise<void> {
    return descriptorGate.run(() => syncFolder(this.#fs, folder));
  }

  #checkName(path: string): void {
    for (const name of partsOf(path)) {
      const fault = isTemporaryName(name) ? 'it is that of a temporary file' : whyNotOnWindows(name);
      if (!fault) continue;
      if (disk.isWindows || isTemporaryName(name))
        throw new VfsError('EINVAL', `The name cannot be used: ${fault}.`);
      if (this.#warnedNames.has(name)) continue;
      this.#warnedNames.add(name);
      this.listener.onWarning(`Writing ${quote(path)} will fail for players on Windows: ${fault}.`, path);
    }
  }

  /** The same path, once the sweeping of its folder has begun. */
  #swept(target: string): string {
    this.#sweep(disk.path.dirname(target));
    return target;
  }

  #sweep(folder: string): void {
    if (!this.#sweptFolders.has(folder)) void sweepFolder(this.#fs, folder);
    this.#sweptFolders.add(folder);
  }

  /** The real path of the file that a path leads to. */
  #fileAt(path: string): string {
    return this.#confined(disk.path.join(this.folder.location, path));
  }

  /** The real path of a name itself, which for a link is not its target. */
  #nameAt(path: string): string {
    const { dirname, basename, join } = disk.path;
    const full = join(this.folder.location, path);
    return join(this.#confined(dirname(full)), basename(full));
  }

  /** Where a link would lead if it lay in another real folder. */
  #followFrom(folder: string, link: string): string | undefined {
    const { fs } = this.folder;
    return fs.readlinkSync && realPath(fs, disk.path.resolve(folder, fs.readlinkSync(link)));
  }

  #confined(path: string): string {
    const { fs, location } = this.folder;
    const real = eventualRealPath(fs, path);
    if (isInside(eventualRealPath(fs, location), real)) return real;
    throw new VfsError('EINVAL', 'The path goes through a link that leaves the folder.');
  }
}
