import type { Stats } from 'node:fs';
import { disk } from '#disk';
import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { SerialOutput } from '../../lib/streams/serial-output.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { type Fs, call, descriptorGate, isInside, unlessMissing } from './file-system.js';
import { NewFolders } from './new-folders.js';
import { placeFile, replaceFile } from './replace-file.js';
import { syncFile, syncFolder, writeAll } from './syncing.js';
import { temporaryPathIn } from './temporary-files.js';
import { assertNotReadOnly, writeFailure } from './write-failure.js';

export { syncFolder } from './syncing.js';
export { isTemporaryName, sweepFolder } from './temporary-files.js';

const BUFFER_SIZE = 2 ** 20;
const FLUSHES_PER_SYNC = 16;

const ignore = (): void => {};

/**
 * @internal What is being written:
 *
 * - A `save` cannot be made again. It is synced, and its name never stops existing.
 * - An `archive` is synced, and on Windows may replace one that another program has mounted.
 * - A `copy` may do that too, and replaces even a file that is marked read-only. Its bytes are synced, and its folder is
 *   left to the caller, who may write many files there.
 */
export type OutputKind = 'save' | 'archive' | 'copy';

/** @internal Replaces a file all at once: temporary file, fsync, rename, fsync of the folder. */
export class AtomicOutput extends SerialOutput {
  readonly #folder: string;
  #temporary: string;
  /** Making and moving the temporary file, which take turns. */
  readonly #placing = new SerialQueue();
  readonly #newFolders: NewFolders;
  readonly #syncsFolders: boolean;
  #descriptor: number | undefined;
  #created = false;
  #isOvertaken = false;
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
    private target: string,
    private readonly kind: OutputKind = 'save',
    /** Fails with `EEXIST` in place of replacing. */
    private readonly exclusive = false,
    /** As for `replaceFile`. */
    private readonly spareFolder?: string,
  ) {
    super();
    this.#folder = disk.path.dirname(target);
    this.#temporary = temporaryPathIn(this.#folder);
    this.#newFolders = new NewFolders(fs);
    this.#syncsFolders = kind !== 'copy';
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
        await syncFile(this.fs, this.#descriptor!);
        await this.#closeDescriptor();
      })
      .catch(this.#fail));
  }

  /** For a file that is named by its contents: the path that it gets, in the same folder. */
  renameTo(target: string): void {
    this.target = target;
  }

  /** Once staged: where the file can be read. */
  get stagedPath(): string {
    return this.#temporary;
  }

  /** Once staged: the inode that the file will have. */
  get inode(): bigint | undefined {
    return this.fs.lstatSync(this.#temporary, { bigint: true, throwIfNoEntry: false })?.ino;
  }

  /** Keeps it from landing on newer contents, even if its rename already waits in the thread pool. */
  giveWay(): void {
    this.#isOvertaken = true;
    try {
      this.fs.unlinkSync(this.#temporary);
    } catch {
      // It is not made yet, or has landed.
    }
  }

  /** Takes the temporary file out of a folder that is about to be renamed or removed. */
  stepOutOf(folder: string): Promise<void> {
    return this.#placing.run(async () => {
      if (!isInside(folder, this.#temporary)) return;
      const outside = temporaryPathIn(disk.path.dirname(folder));
      if (this.#created) await replaceFile(this.fs, this.#temporary, outside);
      this.#temporary = outside;
    });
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
    if (this.#isOvertaken) return this.discard();
    const options = { spare: this.spareFolder, maySwap: this.kind !== 'save' };
    const land = (): Promise<void> =>
      this.exclusive
        ? placeFile(fs, this.#temporary, this.target)
        : replaceFile(fs, this.#temporary, this.target, options);
    const hasSteppedOut = disk.path.dirname(this.#temporary) !== this.#folder;
    await this.#placing
      .run(hasSteppedOut ? () => this.#newFolders.use(this.#folder, land) : land)
      .catch((error) => this.#isOvertaken || this.#fail(error));
    this.#created = false;
    if (this.#syncsFolders) await descriptorGate.run(() => syncFolder(fs, this.#folder));
  }

  protected async discard(): Promise<void> {
    await Promise.allSettled([this.#flushing, this.#syncing, this.#staging]);
    await this.#closeDescriptor().catch(ignore);
    await this.#placing.run(async () => {
      if (this.#created) await call((done) => this.fs.unlink(this.#temporary, done)).catch(ignore);
      this.#created = false;
    });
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
    if (++this.#flushes % FLUSHES_PER_SYNC === 0) this.#startSync();
  }

  /** Has the disk work while the rest is written, so that the last sync has little left to wait for. */
  #startSync(): void {
    this.#syncing = this.#syncing.then(() => syncFile(this.fs, this.#descriptor!));
    // The system reports a lost write only once, so the commit must see this failure.
    this.#syncing.catch(ignore);
  }

  async #writeOut(bytes: Bytes): Promise<void> {
    await writeAll(this.fs, this.#descriptor ?? (await this.#placing.run(() => this.#create())), bytes);
  }

  async #create(): Promise<number> {
    const stats = unlessMissing(() => this.fs.lstatSync(this.target, { throwIfNoEntry: false }));
    const old = stats?.isFile() ? stats : undefined;
    if (this.kind !== 'copy') assertNotReadOnly(old);
    // With the old mode from the start, nobody else gets to open the successor of a private file.
    const mode = old ? old.mode & 0o777 : 0o666;
    const open = (): Promise<number> => call((done) => this.fs.open(this.#temporary, 'wx', mode, done));
    const descriptor = await this.#newFolders.use(
      disk.path.dirname(this.#temporary),
      open,
      this.#syncsFolders,
    );
    this.#descriptor = descriptor;
    this.#created = true;
    if (old) await this.#inherit(descriptor, old);
    return descriptor;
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
