import { type JpakEntry, JpakIndex } from '../../formats/jpak/jpak-index.js';
import { HttpStream } from '../../io/http/http-stream.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { merged, spanOf, totalOf } from '../../lib/bytes/spans.js';
import { VfsError, corrupt, explain, quote } from '../../lib/errors.js';
import { displayUrl, lastPartOf } from '../../lib/paths/location.js';
import { allEntriesOf } from '../../lib/services/stored-entry.js';
import type { ByteRange, Progress } from '../../lib/streams/virtual-stream.js';
import { type OpenStorageOptions, openStorage } from '../../sources/storage/open-storage.js';
import type { StorageSource } from '../../sources/storage/storage-source.js';
import { identityOf } from './identity.js';
import type { RemoteHead } from './remote-head.js';
import type { Stash } from './stash.js';

/** From a host without ranges, more than this is most likely no head but a whole archive. */
const LARGEST_HEAD = 16 * 2 ** 20;

/** The archive that an update comes from, at a URL or on a disk. */
export class Published {
  private constructor(
    private readonly source: StorageSource,
    readonly index: JpakIndex,
    readonly identity: Bytes,
    private readonly options: OpenStorageOptions,
    /** For a URL. `failure` is aborted when the stash cannot be written. */
    private readonly remote: { stream: HttpStream; failure: AbortSignal } | undefined,
  ) {}

  /** `from` is a path, or the head at a URL. What is fetched from that goes into the stash. */
  static async open(
    from: string | URL | RemoteHead,
    stash: Stash,
    options: OpenStorageOptions,
  ): Promise<Published> {
    const quiet = { ...options, onProgress: undefined };
    let remote: Published['remote'];
    let source: StorageSource;
    if (typeof from === 'object' && 'client' in from) {
      const { file, identity } = await from.open(options.signal);
      const failure = new AbortController();
      const cached = file.version.isJpak
        ? await stash.open(identity, (error) => failure.abort(error))
        : undefined;
      // With its start, a paused download can be opened when the host has another release.
      if (file.head.length <= LARGEST_HEAD) cached?.add(0, file.head);
      const stream = HttpStream.open(from.client, file, { cached, isFrugal: true, wanted: () => [] });
      remote = { stream, failure: failure.signal };
      source = await openStorage(stream, { ...quiet, name: lastPartOf(displayUrl(from.client.url)) });
    } else source = await openStorage(from, quiet);
    try {
      const { index, host } = source.archive;
      if (!(index instanceof JpakIndex) || source.info.format !== 'jpak')
        throw new VfsError(
          'ERR_VFS_UNSUPPORTED',
          `Only a .jpak can be pulled, and this is a ${source.info.format}.`,
        );
      if (index.partial)
        throw new VfsError(
          'ERR_VFS_UNSUPPORTED',
          'It is a partial copy. Pull from the published archive, which has all files.',
        );
      index.table.assertTree();
      if (!remote) options.onBytes?.(host.size - (index.parts ? 0 : index.container.trailer.indexOffset));
      // During a deploy, another mirror may have answered for the index than for the stash's name.
      return new Published(source, index, await identityOf(host, options), options, remote);
    } catch (error) {
      await source.close();
      throw error;
    }
  }

  /** Whether what is fetched takes room in the stash. */
  get isRemote(): boolean {
    return this.remote !== undefined;
  }

  /** How many bytes `fetch` would take. */
  async costOf(ranges: readonly ByteRange[]): Promise<number> {
    return this.remote?.stream.downloadSize(ranges) ?? totalOf(merged(ranges.map(spanOf)));
  }

  /** Gets these ranges into the stash. A disk needs none. */
  async fetch(ranges: readonly ByteRange[], onShare?: (share: number) => void): Promise<void> {
    const { remote, options } = this;
    if (!remote) return options.onBytes?.(await this.costOf(ranges));
    const signal = AbortSignal.any([remote.failure, options.signal ?? []].flat());
    const onProgress = ({ loaded, total }: Progress): void => onShare?.(loaded / total);
    await remote.stream.prefetch(ranges, { signal, onProgress });
    signal.throwIfAborted();
  }

  /** Frees the memory of what has been read from the stash. An install reads each byte once. */
  freeMemory(): void {
    this.remote?.stream.downloader.pieces.clear((piece) => piece.users > 0);
  }

  /** Drops the bytes of these entries from the stash, and returns the error for the first. */
  reject(entries: readonly number[]): unknown {
    const { index, source } = this;
    const fault = corrupt('They do not have the SHA-256 that the archive records');
    const files = entries.map((number) => index.entry('', number));
    for (const file of files) source.archive.forget(fault, source.archive.batches.rangeOf(file));
    const error = files[0] && source.archive.blame(fault, files[0]);
    const path = allEntriesOf(source).find(({ found }) => (found as JpakEntry).number === entries[0])?.path;
    return error
      ? explain(error, `Cannot read ${quote(path ?? '')}`, { path })
      : corrupt('Its index is false');
  }

  /** Throws the error of reading the hashes or the list of deltas. Wrong bytes must not wait in the stash for the next try. */
  forgetTables(error: unknown): never {
    this.source.archive.forget(error, { offset: 0, length: this.index.archive.size });
    throw error;
  }

  close(): Promise<void> {
    return this.source.close();
  }
}
