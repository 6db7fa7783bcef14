// Where an installed archive keeps its releases, and the renames that switch between them. See docs/format.md.
import { disk } from '#disk';
import { runtime } from '#runtime';
import { stemOf } from '../../formats/jpak/parts/part-list.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { withLock } from '../../io/disk/process-lock.js';
import { sweepFolder } from '../../io/disk/temporary-files.js';
import { encodeText } from '../../lib/bytes/bytes.js';
import { VfsError, messageOf, quote } from '../../lib/errors.js';
import { resolveLimits } from '../../lib/limits.js';
import type { Part } from '../../lib/plugins/publishing.js';
import { NO_HEAD, factsAt } from '../head-facts.js';
import { isAtHand } from './copy.js';
import { duplicate, move, remove } from './moving.js';
import type { PullOptions } from './pull-options.js';

/**
 * The files in an install's hidden folder. All but `spare` are heads, or whole archives.
 *
 * - `next` is downloaded, and waits to be applied.
 * - `outgoing` becomes `previous` once `next` is gone.
 * - `previous` is what `rollBack` returns to.
 * - `declined` is what it returned from. It counts only while there is no `previous`.
 */
export type Slot = (typeof HEADS)[number] | 'spare';
const HEADS = ['next', 'outgoing', 'previous', 'declined'] as const;

/** What becomes of the installed copy when the next is applied. */
export type Succession = 'kept for a rollback' | 'same release' | 'lost';

/** A wait for another launcher is explained after this long. */
const SILENT_WAIT_MS = 2000;

export class InstallPlace {
  /** Parts lie here, beside the head in use, and the other heads name them too. */
  readonly folder: string;
  /** What the names of its parts begin with. No other archive's do, even where letter case does not count. */
  readonly stem: string;
  readonly #hidden: string;

  constructor(
    readonly path: string,
    private readonly options: Pick<PullOptions, 'signal' | 'onWarning' | 'limits'>,
  ) {
    const name = disk.path.basename(path);
    const mark = runtime.crc32(encodeText(name)).toString(16).padStart(8, '0');
    this.folder = disk.path.dirname(path);
    this.stem = `${name.replace(/[^\w.-]+|^\./g, '_').slice(0, 60)}.${mark}`;
    this.#hidden = disk.path.join(this.folder, `.${name}.releases`);
  }

  get hasDeclined(): boolean {
    return this.has('declined') && !this.has('previous') && !this.#isHalfApplied;
  }

  pathOf(slot: Slot): string {
    return disk.path.join(this.#hidden, slot);
  }

  has(slot: Slot): boolean {
    return disk.fs.existsSync(this.pathOf(slot));
  }

  /** Runs `change` when no other process changes this install. What no release needs is deleted before and after it. */
  async changing<T>(change: () => Promise<T>): Promise<T> {
    const { signal, onWarning = ({ message }) => console.warn(message) } = this.options;
    const message = `Waiting for another update of ${quote(this.path)}. One that was killed is given up within two minutes.`;
    const notice = setTimeout(() => onWarning({ message }), SILENT_WAIT_MS);
    const alone = async (): Promise<T> => {
      clearTimeout(notice);
      if (this.#isHalfApplied) await this.#move('outgoing', 'previous');
      // What a killed update left may take the room that this one needs.
      const named = await this.#tidy(new Set());
      return change().finally(() => this.#tidy(named));
    };
    return withLock(this.path, signal, alone).finally(() => clearTimeout(notice));
  }

  /** Puts `next` in use. One rename does that, and a kill before or after it loses nothing. */
  async applyNext(succession: Succession): Promise<void> {
    if (succession === 'kept for a rollback')
      await duplicate(this.path, this.pathOf('outgoing'), this.options.signal);
    if (succession === 'lost') await this.#remove('outgoing');
    await move(this.pathOf('next'), this.path, this.options.signal);
    await this.housekeeping(async () => {
      if (this.has('outgoing')) await this.#move('outgoing', 'previous');
      if (succession === 'lost') await this.#remove('declined', 'previous');
    });
  }

  /** For when `next` is about to be replaced. */
  dropOutgoing(): Promise<void> {
    return this.#remove('outgoing');
  }

  async discardNext(): Promise<void> {
    await this.#remove('outgoing', 'next');
  }

  async rollBack(): Promise<void> {
    const { signal } = this.options;
    if (!this.has('previous')) throw new VfsError('ENOENT', 'No earlier release is kept.');
    const parts = await this.#partsOf(this.pathOf('previous'));
    if (!parts?.every((part) => isAtHand(this.folder, part)))
      throw new VfsError(
        'ERR_VFS_CORRUPT',
        'The earlier release is damaged, or one of its parts is missing.',
      );
    await this.#remove('outgoing', 'spare');
    if (disk.fs.existsSync(this.path)) await duplicate(this.path, this.pathOf('declined'), signal);
    await move(this.pathOf('previous'), this.path, signal);
  }

  /** For work whose failure harms no release, and is tried again by the next call. */
  async housekeeping(work: () => Promise<void>): Promise<void> {
    await work().catch((cause) =>
      this.options.onWarning?.({
        message: `The files beside ${quote(this.path)} cannot be tidied: ${messageOf(cause)}`,
        cause,
      }),
    );
  }

  get #isHalfApplied(): boolean {
    return this.has('outgoing') && !this.has('next');
  }

  #move(from: Slot, to: Slot): Promise<void> {
    return move(this.pathOf(from), this.pathOf(to), undefined);
  }

  async #remove(...slots: Slot[]): Promise<void> {
    for (const slot of slots) await remove(this.pathOf(slot));
  }

  /** `undefined` if there is no sound head at the path. */
  async #partsOf(head: string): Promise<Part[] | undefined> {
    if (!unlessMissing(() => disk.fs.statSync(head))?.isFile()) return undefined;
    const facts = await factsAt(head, resolveLimits(this.options.limits));
    return facts === NO_HEAD ? undefined : [...(facts.history[0] ?? [])];
  }

  async #partsNamedBy(heads: readonly string[]): Promise<Set<string>> {
    const names = new Set<string>();
    for (const head of heads) for (const { name } of (await this.#partsOf(head)) ?? []) names.add(name);
    return names;
  }

  /**
   * Deletes the parts that no head names: its own, and those that its heads named `earlier`, as one does that was copied
   * from a site. Returns those that they name now.
   */
  async #tidy(earlier: ReadonlySet<string>): Promise<Set<string>> {
    const { fs, path } = disk;
    let named = new Set<string>();
    await this.housekeeping(async () => {
      for (const folder of [this.folder, this.#hidden]) await sweepFolder(fs, folder);
      if (this.has('previous')) await this.#remove('declined');
      if (unlessMissing(() => fs.readdirSync(this.#hidden))?.length === 0) fs.rmdirSync(this.#hidden);
      named = await this.#partsNamedBy([this.path, ...HEADS.map((slot) => this.pathOf(slot))]);
      // A head that is damaged or gone names nothing, but its spare still knows the parts.
      if (this.has('spare') && !(await this.#partsOf(this.path))) return;
      const names = fs.readdirSync(this.folder);
      const unused = names.filter(
        (name) => !named.has(name) && (stemOf(name) === this.stem || earlier.has(name)),
      );
      if (unused.length === 0) return;
      const neighbours = names.filter(
        (name) => !stemOf(name) && path.extname(name) === path.extname(this.path),
      );
      const shared = await this.#partsNamedBy(neighbours.map((name) => path.join(this.folder, name)));
      for (const name of unused) if (!shared.has(name)) await remove(path.join(this.folder, name));
    });
    return named;
  }
}
