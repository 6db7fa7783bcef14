import { type JpakEntry, JpakIndex } from '../../formats/jpak/jpak-index.js';
import { type Answer, HttpClient } from '../../io/http/http-client.js';
import { HttpStream } from '../../io/http/http-stream.js';
import { RemoteFile, collect } from '../../io/http/remote-file.js';
import { type Bytes, concat, equalBytes } from '../../lib/bytes/bytes.js';
import { merged, spanOf, totalOf } from '../../lib/bytes/spans.js';
import { VfsError, corrupt, explain, quote } from '../../lib/errors.js';
import { displayUrl, isRemote, lastPartOf } from '../../lib/paths/location.js';
import { allEntriesOf } from '../../lib/services/stored-entry.js';
import type { ByteRange } from '../../lib/streams/virtual-stream.js';
import { type OpenStorageOptions, openStorage } from '../../sources/storage/open-storage.js';
import type { StorageSource } from '../../sources/storage/storage-source.js';
import { IDENTITY, identityOf } from './identity.js';
import { openStash } from './stash.js';

/** Whether a URL still has the build with this identity. It takes one request, for the file's last bytes. */
export async function isStill(
  from: string | URL,
  identity: Uint8Array,
  options: OpenStorageOptions,
): Promise<boolean> {
  if (!isRemote(from) || identity.length !== IDENTITY.size) return false;
  const { size, trailer } = IDENTITY.read(identity);
  const consume = async (answer: Answer): Promise<boolean> =>
    answer.status === 206 && equalBytes(await collect(answer), trailer);
  // The range asks for one byte too many, which only a longer file has.
  const range = (): string => `${size - trailer.length}-${size}`;
  return new HttpClient(from, options).get({ range, signal: options.signal, consume });
}

function identityOfRemote(remote: RemoteFile, signal = new AbortController().signal): Promise<Bytes> {
  const read = async (offset = 0): Promise<Bytes> => {
    const chunks: Uint8Array[] = [];
    await remote.download(offset, remote.end, (chunk) => chunks.push(chunk), signal);
    return concat(chunks);
  };
  return identityOf({ size: remote.end, read }, { signal });
}

/** The archive that a pull comes from, at a URL or on a disk. */
export class Published {
  private constructor(
    private readonly source: StorageSource,
    readonly index: JpakIndex,
    readonly identity: Bytes,
    private readonly options: OpenStorageOptions,
    /** For a URL. `failure` is aborted when the stash cannot be written. */
    private readonly remote: { stream: HttpStream; failure: AbortSignal } | undefined,
  ) {}

  /** What is fetched is stashed beside `installPath`, if that is given. */
  static async open(
    from: string | URL,
    installPath: string | undefined,
    options: OpenStorageOptions,
  ): Promise<Published> {
    const quiet = { ...options, onProgress: undefined };
    let remote: Published['remote'];
    if (isRemote(from)) {
      const client = new HttpClient(from, quiet);
      const file = await RemoteFile.open(client);
      const failure = new AbortController();
      const identity = await identityOfRemote(file, options.signal);
      const isStashed = installPath !== undefined && file.version.isJpak;
      const stash = isStashed
        ? await openStash(installPath, identity, (error) => failure.abort(error))
        : undefined;
      const stream = HttpStream.open(client, file, { cached: stash, isFrugal: true, wanted: () => [] });
      remote = { stream, failure: failure.signal };
    }
    const name = remote && lastPartOf(displayUrl(from));
    const source = await openStorage(remote?.stream ?? from, { ...quiet, name });
    try {
      const { index, host } = source.archive;
      if (!(index instanceof JpakIndex) || source.info.format !== 'jpak')
        throw new VfsError(
          'ERR_VFS_UNSUPPORTED',
          `Only a .jpak can be pulled, and this is a ${source.info.format}.`,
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

  /** How many bytes `fetch` would take. */
  async costOf(ranges: readonly ByteRange[]): Promise<number> {
    return this.remote?.stream.downloadSize(ranges) ?? totalOf(merged(ranges.map(spanOf)));
  }

  /** Gets these ranges into the stash. A disk needs none. */
  async fetch(ranges: readonly ByteRange[]): Promise<void> {
    const { remote, options } = this;
    if (!remote) return options.onBytes?.(await this.costOf(ranges));
    const signal = AbortSignal.any([remote.failure, options.signal ?? []].flat());
    await remote.stream.prefetch(ranges, { signal, onProgress: options.onProgress });
    signal.throwIfAborted();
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
