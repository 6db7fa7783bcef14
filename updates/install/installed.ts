import { disk } from '#disk';
import { readExtension } from '../../formats/jpak/container.js';
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { HEADER } from '../../formats/jpak/layout.js';
import { type StoredContent, actualContents, blobsOf, isDelta, recordedContents } from '../contents.js';
import { splitSections } from '../../formats/jpak/sections.js';
import { DiskParts } from '../../io/disk/disk-parts.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { VfsError, codeOf, messageOf } from '../../lib/errors.js';
import { resolveLimits } from '../../lib/limits.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import { type VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { Replaced } from '../release-rules.js';
import { outsideOf, releaseOf } from '../replaced-file.js';
import { ArchiveStore, type ContentStore } from '../content-store.js';
import { identityOf } from './identity.js';
import type { Published } from './published.js';
import type { PullOptions } from './pull.js';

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
  /** For the release rules. Absent if there is no file. */
  replaced: Replaced | undefined;
  /** Who may sign it and its updates: the caller's keys, or else, unless that is forced, its own signer. */
  publicKey: PullOptions['publicKey'];
  readonly #context: ArchiveContext;
  readonly #streams: VirtualStream[];

  private constructor(
    private readonly file: FileStream | undefined,
    path: string,
    private readonly options: PullOptions,
  ) {
    this.publicKey = options.publicKey;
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

  /** What can be reused. */
  async storesFor(published: Published): Promise<ContentStore[]> {
    const contents = await this.#contentsFor(published);
    return contents.length > 0 ? [new ArchiveStore(contents)] : [];
  }

  /**
   * An archive that has lost its index is most often the published one, cut short or damaged, so its files are looked
   * for where that has them.
   */
  async #contentsFor({ index }: Published): Promise<StoredContent[]> {
    const { file } = this;
    if (this.index || !file || this.replaced?.kind === 'other') return this.contents;
    const shift = index.parts ? HEADER.size - index.blobs.start : 0;
    const guess = index.withBlobs({ data: new SliceStream(file, shift, file.size - shift) });
    return actualContents(guess, blobsOf(guess), this.options);
  }

  async close(): Promise<void> {
    await Promise.all(this.#streams.map((stream) => stream.close()));
  }

  async #inspect(file: FileStream): Promise<void> {
    const { options } = this;
    const outside = (this.replaced = await outsideOf(file, this.#context.limits));
    if (outside.kind === 'other') return;
    if (!options.force) this.publicKey ??= outside.signer;
    const index = (this.index = await this.#openIndex(file));
    if (!index) return;
    // Under a public key only a signed number and id count, or false ones could stop all updates.
    const isBelieved = this.publicKey === undefined || index.isVerified;
    this.replaced = {
      ...outside,
      ...(isBelieved ? releaseOf(index) : { isPatch: index.baseId !== undefined }),
    };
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
      this.isWhole = this.damaged.length === 0 && index.isVerified === (this.publicKey !== undefined);
    } catch (error) {
      if (codeOf(error) !== 'ERR_VFS_CORRUPT') throw error;
    }
  }

  /** One that the keys have not signed is still a stock, since its files are used only where they have a signed hash. */
  async #openIndex(file: FileStream): Promise<JpakIndex | undefined> {
    const { publicKey } = this;
    const { signal, onWarning } = this.options;
    try {
      return await JpakIndex.open(file, { ...this.#context, publicKey }).catch((error) =>
        codeOf(error) === 'ERR_VFS_SIGNATURE' ? JpakIndex.open(file, this.#context) : Promise.reject(error),
      );
    } catch (cause) {
      signal?.throwIfAborted();
      if (!['ERR_VFS_CORRUPT', 'ERR_VFS_SECRET'].includes(codeOf(cause) ?? '')) throw cause;
      if (codeOf(cause) === 'ERR_VFS_SECRET') this.replaced!.kind = 'locked';
      onWarning?.({ message: `The installed archive does not open. ${messageOf(cause)}`, cause });
      return undefined;
    }
  }
}
