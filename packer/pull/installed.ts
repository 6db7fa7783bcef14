import { disk } from '#disk';
import { isJpak, readExtension } from '../../formats/jpak/container.js';
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { HEADER, TRAILER, ownChecksum } from '../../formats/jpak/layout.js';
import {
  type StoredContent,
  actualContents,
  blobsOf,
  isDelta,
  recordedContents,
} from '../../formats/jpak/reuse/stock.js';
import { splitSections } from '../../formats/jpak/sections.js';
import { DiskParts } from '../../io/disk/disk-parts.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { VfsError, codeOf, messageOf } from '../../lib/errors.js';
import { resolveLimits } from '../../lib/limits.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import { CHUNK_SIZE, type VirtualStream } from '../../lib/streams/virtual-stream.js';
import { identityOf } from './identity.js';
import type { Published } from './published.js';
import type { PullOptions } from './pull.js';

/** As a crash can leave a file. Disc images only begin so. */
function isAllZeros(file: FileStream): boolean {
  for (let offset = 0; offset < file.size; offset += CHUNK_SIZE)
    if (file.readSync(offset, CHUNK_SIZE).some((byte) => byte !== 0)) return false;
  return true;
}

/** Whether a file is a .jpak, or what damage has left of one. Anything else is somebody's, and is never replaced. */
function isReplaceable(file: FileStream): boolean {
  const head = file.readSync(0, HEADER.size);
  const end = file.readSync(Math.max(0, file.size - TRAILER.size));
  const hasTrailer = end.length === TRAILER.size && TRAILER.read(end).checksum === ownChecksum(end);
  return isJpak(head) || hasTrailer || isAllZeros(file);
}

/** An archive on disk, of which every file has been read and hashed. */
export class Installed {
  /** Absent if there is no archive, or its index cannot be opened. */
  index: JpakIndex | undefined;
  /** What its files really hold. */
  contents: StoredContent[] = [];
  /** Those that do not hold what it records. */
  damaged: StoredContent[] = [];
  /** Whether it passes every check that a reader with these options would make. */
  isWhole = false;
  /** The identity of the build that it was pulled from, or else its own. */
  origin: Uint8Array | undefined;
  readonly #context: ArchiveContext;
  readonly #streams: VirtualStream[];

  private constructor(
    private readonly file: FileStream | undefined,
    path: string,
    private readonly options: PullOptions,
  ) {
    this.#streams = file ? [file] : [];
    this.#context = {
      secret: options.secret,
      nameEncoding: undefined,
      signal: options.signal,
      limits: resolveLimits(options.limits),
      plugins: new PluginSet(options.plugins),
      joinParts: async (parts) => {
        this.#streams.push(new DiskParts(file!, disk.path.dirname(path), parts));
        return this.#streams.at(-1)!;
      },
    };
  }

  static async open(path: string, options: PullOptions): Promise<Installed> {
    const stats = unlessMissing(() => disk.fs.statSync(path));
    if (stats?.isFile() === false)
      throw new VfsError('EISDIR', 'The output is a folder or a device. Name the archive to write.');
    const installed = new Installed(
      stats && unlessMissing(() => new FileStream(disk.fs, path)),
      path,
      options,
    );
    try {
      if (installed.file) await installed.#inspect(installed.file);
      return installed;
    } catch (error) {
      await installed.close();
      throw error;
    }
  }

  /** Under a public key only a signed number counts, or a false one could stop all updates. */
  get release(): number {
    const { index, options } = this;
    return ((options.publicKey === undefined || index?.isVerified) && index?.release) || 0;
  }

  /**
   * What can be reused. An archive that has lost its index is most often the published one, cut short or damaged, so
   * its files are looked for where that has them.
   */
  async stockFor({ index }: Published): Promise<StoredContent[]> {
    const { file } = this;
    if (this.index || !file) return this.contents;
    const shift = index.parts ? HEADER.size - index.blobs.start : 0;
    const data = new SliceStream(file, shift, file.size - shift);
    const guess = (await JpakIndex.open(index.archive, { ...this.#context, joinParts: async () => data }))!;
    guess.data = data;
    return actualContents(guess, blobsOf(guess), this.options);
  }

  async close(): Promise<void> {
    await Promise.all(this.#streams.map((stream) => stream.close()));
  }

  async #inspect(file: FileStream): Promise<void> {
    const { options } = this;
    if (!isReplaceable(file))
      throw new VfsError(
        'EEXIST',
        'The output is a file of another kind than .jpak. Move it, or choose another path.',
      );
    const index = (this.index = await this.#openIndex(file));
    if (!index) return;
    const blobs = blobsOf(index);
    this.contents = await actualContents(index, blobs, options);
    try {
      const actual = new Map(
        this.contents.flatMap((content) => content.files.map(({ number }) => [number, content])),
      );
      this.damaged = recordedContents(index, blobs, await index.openHashes().read()).filter((content) => {
        const found = actual.get(content.files[0].number);
        return !found || !(isDelta(content) || (found.hash === content.hash && found.root === content.root));
      });
      this.origin =
        splitSections(await readExtension(file, index.container.trailer, this.#context)).get('from')?.[0] ??
        (await identityOf(file, options));
      this.isWhole = this.damaged.length === 0 && index.isVerified === (options.publicKey !== undefined);
    } catch (error) {
      if (codeOf(error) !== 'ERR_VFS_CORRUPT') throw error;
    }
  }

  /** One that the keys have not signed is still a stock, since its files are used only where they have a signed hash. */
  async #openIndex(file: FileStream): Promise<JpakIndex | undefined> {
    const { publicKey, signal, onWarning } = this.options;
    try {
      return await JpakIndex.open(file, { ...this.#context, publicKey }).catch((error) =>
        codeOf(error) === 'ERR_VFS_SIGNATURE' ? JpakIndex.open(file, this.#context) : Promise.reject(error),
      );
    } catch (cause) {
      signal?.throwIfAborted();
      if (!['ERR_VFS_CORRUPT', 'ERR_VFS_SECRET'].includes(codeOf(cause) ?? '')) throw cause;
      onWarning?.({ message: `The installed archive does not open. ${messageOf(cause)}`, cause });
      return undefined;
    }
  }
}
