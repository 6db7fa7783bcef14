import { checkOptions } from '../../lib/check-options.js';
import { VfsError, codeOf, messageOf, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { resolveLimits } from '../../lib/limits.js';
import { fold } from '../../lib/paths/fold.js';
import { lastPartOf } from '../../lib/paths/location.js';
import { restack } from '../../lib/services/restack.js';
import { assertOpen } from '../../lib/services/source-facts.js';
import { settleAround } from '../../lib/services/stacks.js';
import type { Warning } from '../../lib/source-values.js';
import type { Stacking, Standing } from '../../lib/stacking.js';
import { Debounce } from '../../lib/tasks/debounce.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { Vfs } from '../../lib/vfs.js';
import { StorageSource } from '../storage/storage-source.js';
import {
  NOTHING_UNSAVED,
  type Unsaved,
  arrange,
  choicesOf,
  lastOfEach,
  targetsOf,
} from './choices/arrangement.js';
import { ModIndex, type Target, keyOf } from './choices/mod-index.js';
import { profileOf, readProfile } from './choices/profile.js';
import { SourceModFolder } from './folders/source-mod-folder.js';
import { MemoryBudget, heldBy } from './held-mods.js';
import { Installer } from './installer.js';
import type { Mod } from './mod.js';
import { type Fault, mountOptionsOf } from './mod-contents.js';
import { ModList } from './mod-list.js';
import type { ModInfo, ModProfile, ModsOptions } from './mod-types.js';
import { PatchFits } from './patch-fits.js';
import { saveFoldersAround } from './save-folders.js';
import { type ModPlaces, NO_SCAN, type Scan, type ScanOptions, closeUnused, scanMods } from './scan-mods.js';

/** A mod that is being copied in arrives in pieces, so a rescan waits for this much quiet. */
const QUIET_MS = 150;

/** A `Vfs` with one layer for each mod. `openMods` makes one. While it is watched, it rescans by itself. */
export class ModsSource extends Vfs {
  readonly #places: ModPlaces;
  readonly #options: ModsOptions;
  readonly #patches: PatchFits;
  readonly #installer: Installer;
  #scan = NO_SCAN;
  #unsaved = NOTHING_UNSAVED;
  #list: ModList;
  /** Every source of a mod that is open. One that is gone or replaced stays open while a stream still reads it. */
  readonly #open = new Set<FileSource>();
  #warned = new Set<string>();
  readonly #listeners = new Set<() => void>();
  /** Scans, saves and installs take turns. */
  readonly #queue = new SerialQueue();

  /** @internal */
  constructor(places: ModPlaces, options: ModsOptions) {
    const [first] = places.folders;
    super({ name: options.name, defaultName: first ? lastPartOf(first.location) : 'Mods' });
    this.#places = places;
    this.#options = { ...options, signal: undefined };
    this.#patches = new PatchFits(options, {
      has: (source) => this.#open.has(source),
      onMisfit: (source) => this.#list.loaded.some((mod) => mod.source === source) && this.#arrange(),
    });
    this.#installer = new Installer(places, this.#options, {
      rescan: () => this.#rescan({ strict: false }),
      judge: (mods, added) => this.#judge(mods, added),
      warn: (message) => this.#warn({ message, source: this.name }),
    });
    this.#list = this.#listOf(NO_SCAN);
  }

  /** Every installed mod in load order, so the last wins. Those that are not loaded are included. */
  get mods(): ModInfo[] {
    settleAround(this);
    return this.#list.all.map((mod) => this.#list.infoOf(mod));
  }

  /** The player's order and choices, as plain data for `applyProfile`. */
  get profile(): ModProfile {
    return profileOf(this.#scan.index, this.#list.arrangement);
  }

  /** Puts a mod back in its place, where its dependencies allow. Throws the mod's own error if it is broken. */
  enable(name: string): void {
    const fault = this.#faultOf(this.#index.named(name).mod);
    if (fault && fault.code !== 'included') throw fault.error;
    this.#switch(name, true);
  }

  /** Takes every version of a mod out until `enable`, and with it those that need it. `saveOrder` makes that last. */
  disable(name: string): void {
    this.#switch(name, false);
  }

  /** Sets the player's order: the last wins, and mods that it omits follow. A mod still lies above what it needs. */
  setOrder(names: readonly string[]): void {
    if (!Array.isArray(names)) throw new VfsError('EINVAL', 'An order is a list of the names of mods.');
    const index = this.#index;
    const mods = new Set<Mod>();
    for (const { mod } of names.map((name) => index.named(name))) {
      if (mods.has(mod)) throw new VfsError('EINVAL', `The order names ${quote(mod.name)} twice.`);
      mods.add(mod);
    }
    const order = [...targetsOf(index, [...mods]).map(({ target }) => target), ...this.#unsaved.order];
    this.#choose({ ...this.#unsaved, order: lastOfEach(order.reverse()).reverse() });
  }

  /** Takes up a profile's order and choices, and disables the mods that it omits. Gives its ids that are not installed. */
  applyProfile(profile: Readonly<ModProfile>): { missing: string[] } {
    const { unsaved, missing } = readProfile(this.#index, profile);
    this.#choose({ ...unsaved, switches: lastOfEach([...this.#unsaved.switches, ...unsaved.switches]) });
    return { missing };
  }

  /** Writes the player's order, and which mods are disabled, to the load-order file. Its comments stay. */
  async saveOrder(): Promise<void> {
    assertOpen(this);
    const { orderFile } = this.#places;
    if (!orderFile)
      throw new VfsError(
        'EINVAL',
        'There is no mods folder to save the order in. Give the "loadOrder" option.',
      );
    return this.#queue.run(async () => {
      const [{ index }, unsaved] = [this.#scan, this.#unsaved];
      const absent = unsaved.switches.filter((choice) => index.modsOf(choice).length === 0);
      const saved = await orderFile.edit(index, (now) => [
        ...choicesOf(index, arrange(index, now, unsaved)),
        ...absent,
      ]);
      // The file now says it all, so an edit of it counts again. What was chosen during the write stays chosen.
      const [{ order, switches }, written] = [this.#unsaved, new Set(unsaved.switches)];
      this.#scan = { ...this.#scan, saved };
      this.#choose({
        order: order === unsaved.order ? [] : order,
        switches: switches.filter((choice) => !written.has(choice)),
      });
    });
  }

  /**
   * Checks an archive or a folder, and copies it into the first mods folder, in one step. It takes the place and the
   * choice of the mod with its id, or else comes last.
   */
  async install(file: string | URL | File, options: { signal?: AbortSignal } = {}): Promise<ModInfo> {
    checkOptions(options, 'install');
    const added = await this.#change(() => this.#installer.install(file, options.signal));
    return this.#list.infoOf(this.#list.all.find(({ path }) => path === added.path) ?? added);
  }

  /** Deletes a mod's file or folder or, given an id, those of all its versions. What `items` names is never touched. */
  async uninstall(name: string): Promise<void> {
    const gone = new Set((await this.#change(() => this.#installer.uninstall(name))).map(keyOf).map(fold));
    const isKept = (target: Target): boolean =>
      !gone.has(fold(target.key)) || this.#scan.index.modsOf(target).length > 0;
    this.#unsaved = { ...this.#unsaved, order: this.#unsaved.order.filter(isKept) };
  }

  /** Picks up mods that were added, removed or replaced, and the load order. If it fails, the layers stay as they were. */
  async rescan(options: { signal?: AbortSignal } = {}): Promise<void> {
    checkOptions(options, 'rescan');
    const { signal } = options;
    await this.#queue.run(() => this.#rescan({ signal }));
  }

  /** Calls the listener when `mods` may have changed, whoever changed it. Returns a function that stops it. */
  onChange(listener: () => void): () => void {
    const own = (): void => listener();
    this.#listeners.add(own);
    return () => void this.#listeners.delete(own);
  }

  protected override standingIn(stacking: Stacking): Standing | undefined {
    const keepsOutOf = this.#open.has(stacking.source) ? saveFoldersAround(stacking) : [];
    return keepsOutOf.length > 0 ? { keepsOutOf } : undefined;
  }

  protected override startWatching(onError: (error: unknown) => void): () => Promise<void> {
    // Mods may have come since the last scan. What changed inside them, their own watchers find.
    let trustsWatchers = true;
    const rescan = (): Promise<Scan> => this.#queue.run(() => this.#rescan({ trustsWatchers }));
    const rescanSoon = new Debounce(() => rescan().catch(onError), QUIET_MS);
    rescanSoon.schedule();
    const onChange = (): void => {
      trustsWatchers = false;
      rescanSoon.schedule();
    };
    const { folders, orderFile } = this.#places;
    const stops = folders.map((folder) => folder.watch(onChange, onError));
    if (this.#options.loadOrder !== undefined)
      stops.push(orderFile!.folder.watch(onChange, onError, orderFile!.name));
    return async () => {
      rescanSoon.cancel();
      stops.forEach((stop) => stop());
    };
  }

  protected override async release(): Promise<void> {
    await this.#queue.idle;
    await super.release();
    await Promise.all([...this.#open].map((source) => source.close()));
    for (const folder of this.#options.keepOpen === false ? this.#places.folders : [])
      if (folder instanceof SourceModFolder) await folder.source.close();
  }

  get #index(): ModIndex {
    assertOpen(this);
    return this.#scan.index;
  }

  async #rescan(how: Pick<ScanOptions, 'signal' | 'trustsWatchers' | 'strict'>): Promise<Scan> {
    const options = { ...this.#options, ...how };
    const reusable = this.#index.mods.filter((mod) => mod.source && !this.#patches.faultOf(mod));
    const scan = await scanMods(this.#places, reusable, options);
    try {
      await this.#checkPatches(scan, how.signal);
      const fault = options.strict && this.#listOf(scan).firstFault();
      if (fault) throw fault;
      assertOpen(this);
    } catch (error) {
      await closeUnused(scan.index.mods, reusable);
      throw error;
    }
    for (const { source } of scan.index.mods) if (source) this.#open.add(source);
    this.#scan = scan;
    this.#arrange();
    await this.#closeRetired();
    return scan;
  }

  /** Once the folder has changed the call has succeeded, even if the source is closed before it can show that. */
  #change<T>(change: () => Promise<T>): Promise<T> {
    assertOpen(this);
    return this.#queue.run(async () => {
      const result = await change();
      await this.#rescan({ strict: false }).catch((cause) => this.#report(cause));
      return result;
    });
  }

  /** Refuses a patch that does not fit and, with `strict`, whatever would keep the game from starting again. */
  async #judge(mods: readonly Mod[], added?: Mod): Promise<void> {
    const scan = { ...this.#scan, index: new ModIndex(mods) };
    if (added && this.#patches.needsCheck([added]))
      await this.#checkPatches(scan).finally(() => this.#choose(this.#unsaved));
    const misfit = added && this.#patches.faultOf(added);
    if (misfit?.code === 'wrong-base') throw misfit.error;
    const fault = this.#options.strict && !this.#list.firstFault() && this.#listOf(scan).firstFault();
    if (fault) throw fault;
  }

  #listOf({ index, saved, provided }: Scan): ModList {
    const budget = new MemoryBudget(resolveLimits(this.#options.limits));
    return new ModList(arrange(index, saved, this.#unsaved), provided, (mod) => this.#faultOf(mod), budget);
  }

  #faultOf(mod: Mod): Fault | undefined {
    return mod.fault ?? this.#patches.faultOf(mod);
  }

  async #checkPatches(scan: Scan, signal?: AbortSignal): Promise<void> {
    this.#patches.excuse(scan.index.mods);
    if (this.#patches.needsCheck(scan.index.mods))
      await this.#patches.check(this.#listOf(scan).loaded, signal);
  }

  /** With `strict`, a check ends at the first patch that it leaves out. Nobody waits for this one, so it goes on. */
  async #checkInBackground(): Promise<void> {
    try {
      await this.#checkPatches(this.#scan);
    } catch (cause) {
      if (this.#scan.index.mods.some((mod) => this.#faultOf(mod)?.error === cause))
        return this.#checkInBackground();
      this.#report(cause);
    }
  }

  #switch(name: string, enabled: boolean): void {
    const choice = { ...this.#index.chosenBy(name), enabled };
    this.#choose({ ...this.#unsaved, switches: lastOfEach([...this.#unsaved.switches, choice]) });
  }

  /** Whether a patch fits depends on what lies below it, so each is judged again. */
  #choose(unsaved: Unsaved): void {
    this.#unsaved = unsaved;
    const { mods } = this.#scan.index;
    this.#patches.forget(mods);
    if (this.#patches.needsCheck(mods)) void this.#checkInBackground();
    this.#arrange();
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
    // Not at once, since a listener may well choose again.
    for (const listener of this.#listeners) queueMicrotask(listener);
  }

  /** Warns of a failure that no call can be given. */
  #report(cause: unknown): void {
    if (codeOf(cause) !== 'ERR_VFS_CLOSED')
      this.#warn({ message: messageOf(cause), source: this.name, cause });
  }

  #warn(warning: Warning): void {
    const { onWarning = ({ message }) => console.warn(message) } = this.#options;
    onWarning(warning);
  }

  async #closeRetired(): Promise<void> {
    const current = new Set(this.#scan.index.mods.map(({ source }) => source));
    for (const source of this.#open) {
      if (current.has(source) || (source instanceof StorageSource && source.archive.hasOpenStreams)) continue;
      this.#open.delete(source);
      await source.close();
    }
  }
}
