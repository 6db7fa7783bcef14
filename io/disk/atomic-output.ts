import type { Stats } from 'node:fs';
import { digest } from '#digest';
import { disk } from '#disk';
import { type Bytes, allocate, toHex } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import { SerialOutput } from '../../lib/streams/serial-output.js';
import { type Fs, call, descriptorGate, unlessMissing } from './file-system.js';
import { NewFolders } from './new-folders.js';
import { replaceFile } from './replace-file.js';
import { writeFailure } from './write-failure.js';

const BUFFER_SIZE = 2 ** 20;
const FLUSHES_PER_SYNC = 16;
const TEMPORARY_NAME = /^\.[0-9a-f]{16}\.jade-tmp$/;
/** No write pauses this long, so an older temporary file was left by a process that was killed. */
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

/** How a disk that cannot sync says so, as some network and FUSE mounts do. */
const CANNOT_SYNC = ['EINVAL', 'ENOTSUP', 'ENOSYS'];

const ignore = (): void => {};

function temporaryPathIn(folder: string): string {
  return disk.path.join(folder, `.${toHex(digest.random(8))}.jade-tmp`);
}

/** Whether a file is one that a write has not yet renamed. */
export function isTemporaryName(name: string): boolean {
  return TEMPORARY_NAME.test(name);
}

/** @internal Removes the temporary files that killed processes left in a folder. It is housekeeping, and never fails. */
export async function sweepFolder(fs: Fs, folder: string): Promise<void> {
  try {
    for (const name of fs.readdirSync(folder).filter(isTemporaryName)) {
      const path = disk.path.join(folder, name);
      if (Date.now() - fs.lstatSync(path).mtimeMs > ABANDONED_AFTER_MS)
        await call((done) => fs.unlink(path, done));
    }
  } catch {
    // The write that follows reports a folder that cannot be used.
  }
}

/** On macOS libuv turns this into `F_FULLFSYNC`, so it flushes the drive's own cache on every system. */
async function sync(fs: Fs, descriptor: number): Promise<void> {
  try {
    await call((done) => fs.fsync(descriptor, done));
  } catch (error) {
    if (!CANNOT_SYNC.includes(codeOf(error) ?? '')) throw error;
  }
}

/** @internal Makes a rename or a removal in the folder survive a power cut. */
export async function syncFolder(fs: Fs, folder: string): Promise<void> {
  // Windows cannot sync a folder.
  if (disk.isWindows) return;
  try {
    const descriptor = await call<number>((done) => fs.open(folder, 'r', done));
    await sync(fs, descriptor).finally(() => call((done) => fs.close(descriptor, done)));
  } catch (error) {
    // A folder may allow writing but not opening, and some systems sync only what was opened for writing.
    if (!['EISDIR', 'EACCES', 'EPERM', 'EBADF'].includes(codeOf(error) ?? '')) throw error;
  }
}

/**
 * @internal What is being written:
 *
 * - A `save` cannot be made again. It is synced, and its name never stops existing.
 * - An `archive` is synced, and on Windows may replace one that is mounted.
 * - A `copy` is not synced, may do that too, and replaces even a file that is marked read-only.
 */
export type OutputKind = 'save' | 'archive' | 'copy';

/** @internal Replaces a file all at once: temporary file, fsync, rename, fsync of the folder. */
export class AtomicOutput extends SerialOutput {
  readonly #folder: string;
  readonly #temporary: string;
  readonly #newFolders: NewFolders;
  readonly #isDurable: boolean;
  #descriptor: number | undefined;
  #created = false;
  #buffer: Bytes = allocate(0);
  #filled = 0;
  /** The previous buffer, on its way to the disk while this one fills. */
  #spare: Bytes | undefined;
  #flushing: Promise<void> = Promise.resolve();
  #flushes = 0;
  #syncing: Promise<void> = Promise.resolve();
  #staging: Promise<void> | undefined;

  constructor(
    private readonly fs: Fs,
    private readonly target: string,
    private readonly kind: OutputKind = 'save',
  ) {
    super();
    this.#folder = disk.path.dirname(target);
    this.#temporary = temporaryPathIn(this.#folder);
    this.#newFolders = new NewFolders(fs);
    this.#isDurable = kind !== 'copy';
  }

  /**
   * Finishes the temporary file once every write has settled, which leaves `close()` only the rename. A small file
   * takes its descriptor only here, so that any number of saves may be pending.
   */
  stage(): Promise<void> {
    return (this.#staging ??= descriptorGate
      .run(async () => {
        await this.#flushing;
        await this.#writeOut(this.#buffer.subarray(0, this.#filled));
        [this.#buffer, this.#spare] = [allocate(0), undefined];
        await this.#syncing;
        if (this.#isDurable) await sync(this.fs, this.#descriptor!);
        await this.#closeDescriptor();
      })
      .catch(this.#fail));
  }

  protected async append(chunk: Uint8Array): Promise<void> {
    for (let offset = 0; offset < chunk.length;) {
      if (this.#filled === BUFFER_SIZE) await this.#startFlush().catch(this.#fail);
      const part = chunk.subarray(offset, offset + BUFFER_SIZE - this.#filled);
      this.#reserve(this.#filled + part.length);
      this.#buffer.set(part, this.#filled);
      this.#filled += part.length;
      offset += part.length;
    }
  }

  protected async commit(): Promise<void> {
    const { fs } = this;
    await this.stage();
    const aside = this.kind === 'save' ? undefined : temporaryPathIn(this.#folder);
    await replaceFile(fs, this.#temporary, this.target, aside).catch(this.#fail);
    if (this.#isDurable) await descriptorGate.run(() => syncFolder(fs, this.#folder));
  }

  protected async discard(): Promise<void> {
    await Promise.allSettled([this.#flushing, this.#syncing, this.#staging]);
    await this.#closeDescriptor().catch(ignore);
    if (this.#created) await call((done) => this.fs.unlink(this.#temporary, done)).catch(ignore);
    await this.#newFolders.undo();
  }

  readonly #fail = (error: unknown): never => {
    throw writeFailure(error, this.#folder);
  };

  #reserve(length: number): void {
    if (length <= this.#buffer.length) return;
    const larger = allocate(Math.min(BUFFER_SIZE, Math.max(length, this.#buffer.length * 2)));
    larger.set(this.#buffer.subarray(0, this.#filled));
    this.#buffer = larger;
  }

  async #startFlush(): Promise<void> {
    await this.#flushing;
    this.#flushing = this.#writeOut(this.#buffer);
    // The next flush or the commit reports its failure.
    this.#flushing.catch(ignore);
    [this.#buffer, this.#spare] = [this.#spare ?? allocate(BUFFER_SIZE), this.#buffer];
    this.#filled = 0;
    if (this.#isDurable && ++this.#flushes % FLUSHES_PER_SYNC === 0) this.#startSync();
  }

  /** Has the disk work while the rest is written, so that the last sync has little left to wait for. */
  #startSync(): void {
    this.#syncing = this.#syncing.then(() => sync(this.fs, this.#descriptor!));
    // The system reports a lost write only once, so the commit must see this failure.
    this.#syncing.catch(ignore);
  }

  async #writeOut(bytes: Bytes): Promise<void> {
    const descriptor = this.#descriptor ?? (await this.#create());
    for (let offset = 0; offset < bytes.length;) {
      const count = await call<number>((done) =>
        this.fs.write(descriptor, bytes, offset, bytes.length - offset, null, done),
      );
      if (count === 0) throw new VfsError('EIO', 'The disk takes no more bytes.');
      offset += count;
    }
  }

  async #create(): Promise<number> {
    const stats = unlessMissing(() => this.fs.lstatSync(this.target, { throwIfNoEntry: false }));
    const old = stats?.isFile() ? stats : undefined;
    // Windows would refuse the rename. Elsewhere it would succeed, against the will of whoever marked the file.
    if (old && (old.mode & 0o222) === 0 && this.kind !== 'copy')
      throw new VfsError('EACCES', 'The file is marked read-only.');
    // With the old mode from the start, nobody else gets to open the successor of a private file.
    const descriptor = await this.#open(old ? old.mode & 0o777 : 0o666);
    this.#descriptor = descriptor;
    this.#created = true;
    if (old) await this.#inherit(descriptor, old);
    return descriptor;
  }

  /** A write that fails takes its new folders away, perhaps just as this one has found them there. */
  async #open(mode: number, retries = 3): Promise<number> {
    try {
      await this.#newFolders.make(this.#folder);
      // At once, because another save may finish in these folders before this one does.
      for (const made of this.#isDurable ? this.#newFolders.made : []) {
        await syncFolder(this.fs, disk.path.dirname(made));
      }
      return await call<number>((done) => this.fs.open(this.#temporary, 'wx', mode, done));
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' || retries === 0) throw error;
      return this.#open(mode, retries - 1);
    }
  }

  /** Some disks have no owners or modes, and only root may give a file away. Neither is a reason to lose the write. */
  async #inherit(descriptor: number, { uid, gid, mode }: Stats): Promise<void> {
    await call((done) => this.fs.fchown(descriptor, uid, gid, done)).catch(ignore);
    await call((done) => this.fs.fchmod(descriptor, mode & 0o777, done)).catch(ignore);
  }

  async #closeDescriptor(): Promise<void> {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    if (descriptor !== undefined) await call((done) => this.fs.close(descriptor, done));
  }
}
