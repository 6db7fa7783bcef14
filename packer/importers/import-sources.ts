// The files that importers are given, and what becomes known of each.
import { digest } from '#digest';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import type { ImportFile } from '../../lib/plugins/importer.js';
import { fileAt } from '../../lib/services/stored-entry.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { Gate } from '../../lib/tasks/gate.js';
import { type CachedFile, withHashCache } from '../input/hash-cache.js';

const reads = new Gate(16);

/** A file of the project that some rule matches. */
export class SourceFile {
  readonly size: number;
  readonly diskPath: string | undefined;
  cached: CachedFile | undefined;
  #hash = '';
  /** Set once it has failed. */
  fault: { reason: unknown } | undefined;

  constructor(
    private readonly source: FileSource,
    readonly path: string,
    private readonly signal: AbortSignal | undefined,
  ) {
    const entry = fileAt(source, `/${path}`);
    this.size = entry.found?.size ?? 0;
    this.diskPath = entry.bytesPath;
  }

  readonly fail = (reason: unknown): void => void (this.fault ??= { reason });

  async findHash(limits: Limits): Promise<void> {
    const { source, path, signal, cached } = this;
    try {
      enforceLimit(limits, 'importSize', this.size);
      this.#hash = cached?.hash ?? (await reads.run(() => hashStream(source.open(`/${path}`), { signal })));
      if (cached) cached.hash = this.#hash;
    } catch (error) {
      this.fail(error);
    }
  }

  /** As an importer sees it. */
  given(name: string): ImportFile {
    const { path, size, fail } = this;
    return { path, name, size, hash: this.#hash, fail, read: () => reads.run(() => this.#read()) };
  }

  /** A result is kept under its input's hash, so it must not be made of other bytes. */
  async #read(): Promise<Bytes> {
    try {
      const bytes = await this.source.readFile(`/${this.path}`, { signal: this.signal });
      if ((await digest.sha256(bytes)) === this.#hash) return bytes;
      throw new VfsError('ERR_VFS_CHANGED', 'It was written to in the meantime. Try again.');
    } catch (error) {
      this.fail(error);
      throw error;
    }
  }
}

/** Only files that have changed since the last time are read. `folder` keeps the hashes. */
export async function findHashes(
  files: readonly SourceFile[],
  folder: string | undefined,
  limits: Limits,
): Promise<void> {
  // The cache of results warns of a folder that cannot be written.
  const ignore = (): void => {};
  await withHashCache(files, folder, ignore, () => Promise.all(files.map((file) => file.findHash(limits))));
}
