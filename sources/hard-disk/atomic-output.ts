import { digest } from '#digest';
import { disk } from '#disk';
import { type Bytes, allocate, toHex } from '../../lib/bytes.js';
import { VfsError, codeOf, quote } from '../../lib/errors.js';
import { SerialOutput } from '../../lib/streams/serial-output.js';
import { type Fs, call, descriptorGate, unlessMissing } from './file-system.js';

const BUFFER_SIZE = 2 ** 20;
const FLUSHES_PER_SYNC = 16;
const TEMPORARY_NAME = /^\.[0-9a-f]{16}\.jade-tmp$/;
/** No write pauses this long, so an older temporary file was left by a process that was killed. */
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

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

/** @internal Makes a rename or a removal in the folder survive a power cut. */
export async function syncFolder(fs: Fs, folder: string): Promise<void> {
  // Windows cannot sync a folder, and neither can some network and FAT mounts.
  if (disk.isWindows) return;
  try {
    const descriptor = await call<number>((done) => fs.open(folder, 'r', done));
    await call((done) => fs.fsync(descriptor, done)).finally(() =>
      call((done) => fs.close(descriptor, done)),
    );
  } catch (error) {
    if (!['EINVAL', 'ENOTSUP', 'EISDIR', 'EACCES'].includes(codeOf(error) ?? '')) throw error;
  }
}

/**
 * @internal Replaces a file all at once: temporary file, fsync, rename, fsync of the folder.
 * Without `durable` the two syncs are left out, for files that can be made again.
 */
export class AtomicOutput extends SerialOutput {
  readonly #folder: string;
  readonly #temporary: string;
  private descriptor: number | undefined;
  #created = false;
  #buffer: Bytes = allocate(0);
  #filled = 0;
  /** The previous buffer, on its way to the disk while this one fills. */
  #spare: Bytes | undefined;
  #flushing: Promise<void> = Promise.resolve();
  #flushes = 0;
  #syncing: Promise<void> = Promise.resolve();

  constructor(
    private readonly fs: Fs,
    private readonly target: string,
    private readonly durable = true,
  ) {
    super();
    this.#folder = disk.path.dirname(target);
    this.#temporary = disk.path.join(this.#folder, `.${toHex(digest.random(8))}.jade-tmp`);
  }

  protected async append(chunk: Uint8Array): Promise<void> {
    for (let offset = 0; offset < chunk.length;) {
      if (this.#filled === BUFFER_SIZE) await this.#startFlush();
      const part = chunk.subarray(offset, offset + BUFFER_SIZE - this.#filled);
      this.#reserve(this.#filled + part.length);
      this.#buffer.set(part, this.#filled);
      this.#filled += part.length;
      offset += part.length;
    }
  }

  /** A small file takes its descriptor only here, so that any number of saves may be pending. */
  protected commit(): Promise<void> {
    const { fs } = this;
    return descriptorGate.run(async () => {
      await this.#flushing;
      await this.#writeOut(this.#buffer.subarray(0, this.#filled));
      await this.#syncing;
      if (this.durable) await call((done) => fs.fsync(this.descriptor!, done));
      await this.#closeDescriptor();
      await this.#rename();
      if (this.durable) await syncFolder(fs, this.#folder);
    });
  }

  protected async discard(): Promise<void> {
    const ignore = (): void => {};
    await Promise.allSettled([this.#flushing, this.#syncing]);
    await this.#closeDescriptor().catch(ignore);
    if (this.#created) await call((done) => this.fs.unlink(this.#temporary, done)).catch(ignore);
  }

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
    this.#flushing.catch(() => {});
    [this.#buffer, this.#spare] = [this.#spare ?? allocate(BUFFER_SIZE), this.#buffer];
    this.#filled = 0;
    if (this.durable && ++this.#flushes % FLUSHES_PER_SYNC === 0) this.#startSync();
  }

  /** Has the disk work while the rest is written, so that the last sync has little left to wait for. */
  #startSync(): void {
    const sync = (): Promise<void> => call((done) => this.fs.fsync(this.descriptor!, done));
    this.#syncing = this.#syncing.then(sync);
    // The system reports a lost write only once, so the commit must see this failure.
    this.#syncing.catch(() => {});
  }

  async #writeOut(bytes: Bytes): Promise<void> {
    const descriptor = this.descriptor ?? (await this.#create());
    for (let offset = 0; offset < bytes.length;) {
      offset += await call<number>((done) =>
        this.fs.write(descriptor, bytes, offset, bytes.length - offset, null, done),
      );
    }
  }

  async #create(): Promise<number> {
    const { fs } = this;
    await this.#makeFolder(this.#folder);
    const descriptor = await call<number>((done) => fs.open(this.#temporary, 'wx', done));
    this.descriptor = descriptor;
    this.#created = true;
    const old = unlessMissing(() => fs.statSync(this.target, { throwIfNoEntry: false }));
    // Some file systems have no modes, and that is no reason to lose the write.
    if (old?.isFile()) await call((done) => fs.fchmod(descriptor, old.mode & 0o777, done)).catch(() => {});
    return descriptor;
  }

  async #makeFolder(folder: string): Promise<void> {
    const { fs } = this;
    const parent = disk.path.dirname(folder);
    const stats = unlessMissing(() => fs.statSync(folder, { throwIfNoEntry: false }));
    if (stats?.isDirectory() === false)
      throw new VfsError('ENOTDIR', `${quote(folder)} is a file, not a folder.`);
    if (stats || parent === folder) return;
    await this.#makeFolder(parent);
    await call((done) => fs.mkdir(folder, done)).catch(
      (error) => codeOf(error) === 'EEXIST' || Promise.reject(error),
    );
    if (this.durable) await syncFolder(fs, parent);
  }

  async #closeDescriptor(): Promise<void> {
    const { descriptor } = this;
    this.descriptor = undefined;
    if (descriptor !== undefined) await call((done) => this.fs.close(descriptor, done));
  }

  /** On Windows a virus scanner or an indexer often holds a new file for a moment. */
  async #rename(pause = 10): Promise<void> {
    try {
      await call((done) => this.fs.rename(this.#temporary, this.target, done));
    } catch (error) {
      const isHeld = disk.isWindows && ['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '');
      if (!isHeld || pause > 2000) throw error;
      await new Promise((resolve) => setTimeout(resolve, pause));
      await this.#rename(pause * 2);
    }
  }
}
