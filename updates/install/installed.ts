import { disk } from '#disk';
import type { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { HEADER } from '../../formats/jpak/layout.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { VfsError, codeOf, messageOf } from '../../lib/errors.js';
import { resolveLimits } from '../../lib/limits.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { actualContents } from '../contents.js';
import { blobsOf } from '../blobs.js';
import { type Replaced, lossesOfReplacing, refuseLosses } from '../release-rules.js';
import { outsideOf, releaseOf } from '../replaced-file.js';
import { Copy, unlessUnreadable } from './copy.js';
import { type Form, formFor } from './form.js';
import type { InstallPlace, Slot } from './install-place.js';
import type { PullOptions } from './pull-options.js';
import { mendedBySpare } from './spare.js';
import { Stock } from './stock.js';

/** All that a player has of an archive: the copy in use, and those beside it. Opening it reads only that one's head. */
export class Installed {
  /** Absent if there is no archive, or its index cannot be opened. */
  current: Copy | undefined;
  /** Who may sign it and its updates: the caller's keys, or else, unless that is forced, its own signer. */
  publicKey: PullOptions['publicKey'];
  /** For the release rules. Absent if there is no file. */
  #replaced: Replaced | undefined;
  #file: FileStream | undefined;
  /** Stands in for a `current` that does not open. */
  #spare: Copy | undefined;
  readonly #beside = new Map<Slot, Promise<Copy | undefined>>();
  readonly #toClose: Pick<VirtualStream, 'close'>[] = [];

  private constructor(
    readonly place: InstallPlace,
    private readonly options: PullOptions,
  ) {
    this.publicKey = options.publicKey;
  }

  /** It is closed when `use` is done. */
  static async using<T>(
    place: InstallPlace,
    options: PullOptions,
    use: (installed: Installed) => Promise<T>,
  ): Promise<T> {
    if (unlessMissing(() => disk.fs.statSync(place.path))?.isFile() === false)
      throw new VfsError('EISDIR', 'The output is a folder or a device. Name the archive to write.');
    const installed = new Installed(place, options);
    try {
      await installed.#inspect();
      return await use(installed);
    } finally {
      await installed.close();
    }
  }

  /** The form that the next install is to have. */
  get form(): Form {
    return formFor(this.options, (this.current ?? (this.#file && this.#spare))?.form);
  }

  /** The copy in a slot, if it is there and opens. */
  beside(slot: Slot): Promise<Copy | undefined> {
    if (!this.#beside.has(slot))
      this.#beside.set(slot, this.openAt(this.place.pathOf(slot)).catch(unlessUnreadable));
    return this.#beside.get(slot)!;
  }

  /** The release that was rolled back from, unless it is forced on the install. */
  async declined(): Promise<Copy | undefined> {
    return this.current && !this.options.force && this.place.hasDeclined
      ? this.beside('declined')
      : undefined;
  }

  /** Opens a head whose parts lie with the install's, until this is closed. */
  async openAt(path: string): Promise<Copy | undefined> {
    const file = this.#openFile(path);
    return file && this.#openCopy(file);
  }

  /** All that may have files of another release, the likeliest first. */
  async copies(): Promise<Copy[]> {
    const beside = (['next', 'previous', 'declined'] as const).map((slot) => this.beside(slot));
    return [this.current, this.#spare, ...(await Promise.all(beside))].flatMap((copy) => copy ?? []);
  }

  /**
   * An archive that has lost its index, and has no spare one, is most often the published one, cut short or damaged. So
   * its files are looked for where that has them.
   */
  async salvage(published: JpakIndex): Promise<Stock[]> {
    const file = this.#file;
    if (this.current || this.#spare || !file || this.#replaced?.kind === 'other') return [];
    const shift = published.parts ? HEADER.size - published.blobs.start : 0;
    const guess = published.withBlobs({ data: new SliceStream(file, shift, file.size - shift) });
    return [new Stock(await actualContents(guess, blobsOf(guess), this.options))];
  }

  /** Fails unless the release rules let this index take the place of what is installed. */
  assertReplaceableBy(index: JpakIndex): void {
    const { force, allowOlder = false, publicKey } = this.options;
    if (!this.#replaced || force) return;
    const permissions = { allowOlder, isSignerTrusted: publicKey !== undefined };
    refuseLosses(lossesOfReplacing('The installed file', this.#replaced, releaseOf(index), permissions));
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#beside.values());
    await Promise.all(this.#toClose.splice(0).map((stream) => stream.close()));
  }

  #openFile(path: string): FileStream | undefined {
    const file = unlessMissing(() => new FileStream(disk.fs, path));
    if (file) this.#toClose.push(file);
    return file;
  }

  async #openCopy(head: VirtualStream): Promise<Copy | undefined> {
    const copy = await Copy.open(head, this.place.folder, { ...this.options, publicKey: this.publicKey });
    if (copy) this.#toClose.push(copy);
    return copy;
  }

  async #inspect(): Promise<void> {
    const file = (this.#file = this.#openFile(this.place.path));
    if (file) await this.#inspectFile(file);
    if (this.current) return;
    const mended = await mendedBySpare(this.place.pathOf('spare'), file);
    this.#spare = await (mended && this.#openCopy(mended).catch(unlessUnreadable));
    // It may be older than the bytes that it describes.
    await this.#spare?.scan(this.options);
  }

  async #inspectFile(file: FileStream): Promise<void> {
    const { force, limits, onWarning } = this.options;
    const outside = (this.#replaced = await outsideOf(file, resolveLimits(limits)));
    if (outside.kind === 'other') return;
    if (!force) this.publicKey ??= outside.signer;
    this.current = await this.#openCopy(file).catch(async (cause) => {
      await unlessUnreadable(cause);
      if (codeOf(cause) === 'ERR_VFS_SECRET') outside.kind = 'locked';
      onWarning?.({ message: `The installed archive does not open. ${messageOf(cause)}`, cause });
      return undefined;
    });
    if (!this.current) return;
    const { index } = this.current;
    // Under a public key only a signed number and id count, or false ones could stop all updates.
    const isBelieved = this.publicKey === undefined || index.isVerified;
    this.#replaced = {
      ...outside,
      ...(isBelieved ? releaseOf(index) : { isPatch: index.baseId !== undefined }),
    };
  }
}
