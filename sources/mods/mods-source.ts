import { disk } from '#disk';
import { checkOptions } from '../../lib/check-options.js';
import { VfsError, codeOf, messageOf, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { resolveLimits } from '../../lib/limits.js';
import { restack } from '../../lib/services/restack.js';
import { assertOpen, familyOf } from '../../lib/services/source-facts.js';
import { Debounce } from '../../lib/tasks/debounce.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { lineageOf } from '../patches/lineage.js';
import { settleAround } from '../../lib/services/stacks.js';
import { lastPartOf } from '../../lib/paths/location.js';
import { suggestNames } from '../../lib/paths/nearest-name.js';
import type { Warning } from '../../lib/source-values.js';
import type { Stacking, Standing } from '../../lib/stacking.js';
import { Vfs } from '../../lib/vfs.js';
import { checkLayers } from '../patches/check-patches.js';
import { absolutePath } from '../../io/disk/file-system.js';
import { watchPath } from '../../io/disk/watching/watch-path.js';
import { StorageSource } from '../storage/storage-source.js';
import { MemoryBudget, heldBy } from './held-mods.js';
import { writeLoadOrder } from './load-order.js';
import type { Mod } from './mod.js';
import { type Fault, filesOf, mountOptionsOf } from './mod-contents.js';
import { ModList } from './mod-list.js';
import { indexByName } from './mod-names.js';
import type { ModInfo, ModsOptions } from './mod-types.js';
import { saveFoldersAround } from './save-folders.js';
import { NO_SCAN, type Scan, type ScanOptions, closeUnused, scanMods } from './scan-mods.js';

/** A mod that is being copied in arrives in pieces, so a rescan waits for this much quiet. */
const QUIET_MS = 150;
const LOAD_ORDER_FILE = 'load-order.txt';

/** A `Vfs` with one layer for each mod. `openMods` makes one. While it is watched, it rescans by itself. */
export class ModsSource extends Vfs {
  readonly #folders: string[];
  readonly #options: ModsOptions;
  readonly #loadOrder: string | undefined;
  #scan = NO_SCAN;
  #list = new ModList([], new Set(), () => undefined);
  /** What `enable` and `disable` have said, which outlasts a rescan. */
  readonly #choices = new Map<string, boolean>();
  /** The same for `setOrder`. */
  #order: string[] = [];
  /** The patches that a check has ruled out. */
  readonly #misfits = new WeakMap<FileSource, Fault>();
  /** Every source of a mod that is open. One that is gone or replaced stays open while a stream still reads it. */
  readonly #open = new Set<FileSource>();
  #warned = new Set<string>();
  /** Scans and saves take turns. */
  readonly #queue = new SerialQueue();

  /** @internal */
  constructor(folders: string[], options: ModsOptions) {
    super({ name: options.name, defaultName: folders.length > 0 ? lastPartOf(folders[0]) : 'Mods' });
    this.#folders = folders;
    this.#options = { ...options, signal: undefined };
    const usual = folders.length > 0 ? disk.path.join(folders[0], LOAD_ORDER_FILE) : undefined;
    this.#loadOrder = options.loadOrder === undefined ? usual : absolutePath(options.loadOrder);
  }

  /** Every installed mod in load order, so the last wins. Those that are not loaded are included. */
  get mods(): ModInfo[] {
    settleAround(this);
    return this.#list.all.map((mod) => {
      const { name, path, wrappedIn, manifest } = mod;
      const [reason, error] = [this.#list.reasonOf(mod), this.#list.errorOf(mod)];
      const extras = Object.entries({ reason, error, wrappedIn, manifest }).filter(([, value]) => value);
      const info = { name, path, enabled: !reason, ...Object.fromEntries(extras) };
      return Object.defineProperty(info, 'files', { get: () => mod.source && filesOf(mod.source, mod) });
    });
  }

  /** Puts a mod back in its place, where its dependencies allow. Throws the mod's own error if it is broken. */
  enable(name: string): void {
    const [mod] = this.#named([name]);
    const fault = this.#faultOf(mod);
    if (fault && fault.code !== 'included') throw fault.error;
    this.#choices.set(mod.name, true);
    this.#applyChoices();
  }

  /** Takes a mod out until `enable`, and with it those that need it. Only `saveOrder` changes the load-order file. */
  disable(name: string): void {
    this.#choices.set(this.#named([name])[0].name, false);
    this.#applyChoices();
  }

  /** Sets the player's order: the last wins, and mods that it omits follow. A mod still lies above what it needs. */
  setOrder(names: readonly string[]): void {
    if (!Array.isArray(names)) throw new VfsError('EINVAL', 'An order is a list of the names of mods.');
    const order = new Set<string>();
    for (const { name } of this.#named(names)) {
      if (order.has(name)) throw new VfsError('EINVAL', `The order names ${quote(name)} twice.`);
      order.add(name);
    }
    this.#order = [...order, ...this.#order.filter((name) => !order.has(name))];
    this.#applyChoices();
  }

  /** Writes the player's order, and which mods are disabled, to the load-order file. Its comments stay. */
  async saveOrder(): Promise<void> {
    assertOpen(this);
    const path = this.#loadOrder;
    if (path === undefined)
      throw new VfsError(
        'EINVAL',
        'There is no mods folder to save the order in. Give the "loadOrder" option.',
      );
    return this.#queue.run(async () => {
      const { chosen, disabled } = this.#list;
      const [order, names] = [this.#order, chosen.map(({ name }) => name)];
      await writeLoadOrder(path, chosen, disabled, resolveLimits(this.#options.limits));
      // The file now says it all, so an edit of it counts again. What was chosen during the write stays chosen.
      this.#scan = { ...this.#scan, order: names, disabled };
      if (this.#order === order) this.#order = [];
      for (const name of names)
        if (this.#choices.get(name) !== disabled.has(name)) this.#choices.delete(name);
    });
  }

  /** Picks up mods that were added, removed or replaced, and the load order. If it fails, the layers stay as they were. */
  async rescan(options: { signal?: AbortSignal } = {}): Promise<void> {
    checkOptions(options, 'rescan');
    const { signal } = options;
    return this.#queue.run(() => this.#rescan({ signal }));
  }

  protected override standingIn(stacking: Stacking): Standing | undefined {
    const keepsOutOf = this.#open.has(stacking.source) ? saveFoldersAround(stacking) : [];
    return keepsOutOf.length > 0 ? { keepsOutOf } : undefined;
  }

  protected override startWatching(onError: (error: unknown) => void): () => Promise<void> {
    // Mods may have come since the last scan. What changed inside them, their own watchers find.
    let trustsWatchers = true;
    const rescan = (): Promise<void> => this.#queue.run(() => this.#rescan({ trustsWatchers }));
    const rescanSoon = new Debounce(() => rescan().catch(onError), QUIET_MS);
    rescanSoon.schedule();
    const onChange = (): void => {
      trustsWatchers = false;
      rescanSoon.schedule();
    };
    const paths = [...this.#folders, ...(this.#options.loadOrder === undefined ? [] : [this.#loadOrder!])];
    const stops = paths.map((path) =>
      watchPath(path, onChange, onError, { looksInside: path !== this.#loadOrder }),
    );
    return async () => {
      rescanSoon.cancel();
      stops.forEach((stop) => stop());
    };
  }

  protected override async release(): Promise<void> {
    await this.#queue.idle;
    await super.release();
    await Promise.all([...this.#open].map((source) => source.close()));
  }

  async #rescan(how: Pick<ScanOptions, 'signal' | 'trustsWatchers'>): Promise<void> {
    assertOpen(this);
    const reusable = this.#scan.mods.filter(({ source }) => source && !this.#misfits.has(source));
    const scan = await scanMods(this.#folders, this.#loadOrder, reusable, { ...this.#options, ...how });
    try {
      for (const { source } of scan.mods) if (source) this.#excuse(source);
      await this.#checkBases(scan, how.signal);
      if (this.#options.strict) this.#listOf(scan).assertFaultless();
      assertOpen(this);
    } catch (error) {
      await closeUnused(scan.mods, reusable);
      throw error;
    }
    for (const { source } of scan.mods) if (source) this.#open.add(source);
    this.#scan = scan;
    this.#arrange();
    await this.#closeRetired();
  }

  #listOf({ mods, order, disabled }: Scan): ModList {
    const byName = new Map(mods.map((mod) => [mod.name, mod]));
    const names = [...new Set([...this.#order, ...order, ...byName.keys()])];
    return new ModList(
      names.flatMap((name) => byName.get(name) ?? []),
      new Set(names.filter((name) => !(this.#choices.get(name) ?? !disabled.has(name)))),
      (mod) => this.#faultOf(mod),
      new MemoryBudget(resolveLimits(this.#options.limits)),
    );
  }

  #faultOf({ fault, source }: Mod): Fault | undefined {
    return fault ?? this.#misfits.get(source!);
  }

  /** Any check that meets this patch, a configuration's too, has it left out. */
  #excuse(source: FileSource): void {
    lineageOf(source).optional = {
      isRequired: this.#options.strict === true,
      isBeside: (other) => this.#open.has(other),
      onMisfit: (error, isIncluded) => {
        this.#misfits.set(source, { code: isIncluded ? 'included' : 'wrong-base', error });
        if (this.#list.loaded.some((mod) => mod.source === source)) this.#arrange();
      },
    };
  }

  /** A patch for another version of the game must never get to delete its files. */
  async #checkBases(scan: Scan, signal?: AbortSignal): Promise<void> {
    if (!this.#checksBases(scan)) return;
    const game = this.#options.game!;
    const sources = this.#listOf(scan).loaded.map((mod) => mod.source!);
    await checkLayers([...sources.reverse(), game], { except: familyOf(game), signal });
  }

  #checksBases({ mods }: Scan): boolean {
    const { game, checkBase = true } = this.#options;
    return Boolean(game) && checkBase && mods.some(({ source }) => source && lineageOf(source).baseId);
  }

  /** Whether a patch fits depends on what lies below it, so each is judged again. */
  #applyChoices(): void {
    for (const { source } of this.#scan.mods) this.#misfits.delete(source!);
    if (this.#checksBases(this.#scan)) void this.#checkInBackground();
    this.#arrange();
  }

  /** With `strict`, a check ends at the first patch that it leaves out. Nobody waits for this one, so it goes on. */
  async #checkInBackground(): Promise<void> {
    try {
      await this.#checkBases(this.#scan);
    } catch (cause) {
      if (this.#scan.mods.some((mod) => this.#faultOf(mod)?.error === cause))
        return this.#checkInBackground();
      if (codeOf(cause) !== 'ERR_VFS_CLOSED')
        this.#warn({ message: messageOf(cause), source: this.name, cause });
    }
  }

  /** The mods that stay keep their mounts, and so their watchers. */
  #arrange(): void {
    this.#list = this.#listOf(this.#scan);
    for (const mod of this.#list.all) heldBy(mod)?.hold(!this.#list.reasonOf(mod));
    const wanted = this.#list.loaded.map((mod) => ({
      source: mod.source!,
      options: mountOptionsOf(mod, this.#options),
    }));
    restack(this, wanted.reverse(), (source) => this.#open.has(source));
    const own = this.#scan.warnings.map((warning) => ({ ...warning, source: this.name }));
    const warnings = [...this.#list.warnings(), ...own];
    // A warning is given once, for as long as its cause lasts.
    const fresh = warnings.filter(({ message }) => !this.#warned.has(message));
    this.#warned = new Set(warnings.map(({ message }) => message));
    for (const warning of fresh) this.#warn(warning);
  }

  #warn(warning: Warning): void {
    const { onWarning = ({ message }) => console.warn(message) } = this.#options;
    onWarning(warning);
  }

  async #closeRetired(): Promise<void> {
    const current = new Set(this.#scan.mods.map(({ source }) => source));
    for (const source of this.#open) {
      if (current.has(source) || (source instanceof StorageSource && source.archive.hasOpenStreams)) continue;
      this.#open.delete(source);
      await source.close();
    }
  }

  #named(names: readonly string[]): Mod[] {
    assertOpen(this);
    const { mods } = this.#scan;
    const find = indexByName(mods);
    return names.map((name) => {
      if (typeof name !== 'string') throw new VfsError('EINVAL', 'A mod is asked for by its name.');
      const mod = find(name);
      if (mod) return mod;
      const known = suggestNames(
        name,
        mods.map((one) => one.name),
      );
      throw new VfsError('ENOENT', `No mod is named ${quote(name)}. ${known}`, { source: this.name });
    });
  }
}
