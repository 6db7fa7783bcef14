import { disk } from '#disk';
import { VfsError, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { excuseMisfit } from '../../lib/services/patch-bases.js';
import { assertOpen, familyOf, isWatched } from '../../lib/services/source-facts.js';
import { lastPartOf } from '../../lib/paths/location.js';
import { suggestNames } from '../../lib/paths/nearest-name.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import type { Warning } from '../../lib/source-values.js';
import { Vfs } from '../../lib/vfs.js';
import { checkLayers } from '../patches/check-patches.js';
import { absolutePath, unlessMissing } from '../../io/disk/file-system.js';
import { watchPath } from '../../io/disk/watching/watch-path.js';
import { HardDiskSource } from '../hard-disk/hard-disk-source.js';
import { StorageSource } from '../storage/storage-source.js';
import { applyLoadOrder, stemOf } from './load-order.js';
import { type Candidate, findCandidates } from './mod-candidates.js';
import { type Mod, type ModInfo, type ModsOptions, openMod, warningFor } from './mod.js';
import { wrapperFolderOf } from './wrapper-folder.js';

/** A mod that is being copied in arrives in pieces, so a rescan waits for this much quiet. */
const QUIET_MS = 150;
const LOAD_ORDER_FILE = 'load-order.txt';

/** A `Vfs` with one layer for each mod. `openMods` makes one. While it is watched, it rescans by itself. */
export class ModsSource extends Vfs {
  readonly #folders: string[];
  readonly #options: ModsOptions;
  readonly #loadOrder: string | undefined;
  /** In load order: the last wins. */
  #mods: Mod[] = [];
  #disabledByFile = new Set<string>();
  /** What `enable` and `disable` have said, which outlasts a rescan. */
  readonly #choices = new Map<string, boolean>();
  /** Gone or replaced, but open while a stream still reads them. */
  readonly #retired = new Set<FileSource>();
  #warned = new Set<string>();
  #scanning: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(folders: string[], options: ModsOptions) {
    super({ name: options.name, defaultName: folders.length > 0 ? lastPartOf(folders[0]) : 'Mods' });
    this.#folders = folders;
    this.#options = { ...options, signal: undefined };
    const usual = folders.length > 0 ? disk.path.join(folders[0], LOAD_ORDER_FILE) : undefined;
    this.#loadOrder = options.loadOrder === undefined ? usual : absolutePath(options.loadOrder);
  }

  /** Every installed mod in load order, so the last wins. Disabled and broken ones are included. */
  get mods(): ModInfo[] {
    return this.#mods.map((mod) => {
      const { name, path, error, wrappedIn } = mod;
      return {
        name,
        path,
        enabled: this.#isEnabled(mod),
        ...(error && { error }),
        ...(wrappedIn && { wrappedIn }),
      };
    });
  }

  /** Puts a mod back in its place. Throws the mod's own error if it is broken. */
  enable(name: string): void {
    const mod = this.#named(name);
    if (mod.error) throw mod.error;
    this.#choices.set(mod.name, true);
    this.#arrange();
  }

  /** Takes a mod out until `enable`. The load-order file is not changed. */
  disable(name: string): void {
    this.#choices.set(this.#named(name).name, false);
    this.#arrange();
  }

  /** Picks up mods that were added, removed or replaced, and the load order. If it fails, the layers stay as they were. */
  rescan({ signal }: { signal?: AbortSignal } = {}): Promise<void> {
    return this.#scanNext(signal, true);
  }

  protected override startWatching(onError: (error: unknown) => void): () => Promise<void> {
    // Mods may have come since the last scan. What changed inside them, their own watchers find.
    let timer = setTimeout(() => this.#scanNext(undefined, false).catch(onError), QUIET_MS);
    const onChange = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => this.rescan().catch(onError), QUIET_MS);
    };
    const paths = [...this.#folders, ...(this.#options.loadOrder === undefined ? [] : [this.#loadOrder!])];
    const stops = paths.map((path) =>
      watchPath(path, onChange, onError, { looksInside: path !== this.#loadOrder }),
    );
    return async () => {
      clearTimeout(timer);
      stops.forEach((stop) => stop());
    };
  }

  protected override async release(): Promise<void> {
    await this.#scanning;
    await super.release();
    await Promise.all(
      [...this.#retired, ...this.#mods.map((mod) => mod.source)].map((source) => source?.close()),
    );
  }

  #scanNext(signal: AbortSignal | undefined, looksInside: boolean): Promise<void> {
    const scan = this.#scanning.then(async () => {
      assertOpen(this);
      for (const { source } of looksInside ? this.#mods : []) {
        if (source instanceof HardDiskSource) source.refresh();
        if (source instanceof StorageSource) await source.catchUp();
      }
      await this.#scan(signal);
    });
    this.#scanning = scan.catch(() => {});
    return scan;
  }

  async #scan(signal: AbortSignal | undefined): Promise<void> {
    const { items = [], pattern } = this.#options;
    const candidates = findCandidates(
      this.#folders,
      [items].flat().map(absolutePath),
      pattern === undefined ? undefined : new Glob(pattern, this.#options),
    );
    const mods = new Map<string, Mod>();
    const warnings: Warning[] = [];
    let loadOrder: ReturnType<typeof applyLoadOrder>;
    try {
      for (const candidate of candidates.filter(({ path }) => path !== this.#loadOrder)) {
        const mod = this.#unchanged(candidate) ?? (await this.#open(candidate, signal));
        if (mod) mods.set(mod.name, mod);
      }
      const file = this.#loadOrder && unlessMissing(() => disk.fs.readFileSync(this.#loadOrder!));
      const warn = (message: string): unknown =>
        warnings.push({ message, path: this.#loadOrder, source: this.name });
      loadOrder = applyLoadOrder([...mods.keys()], file || new Uint8Array(), warn);
      const ordered = loadOrder.order.map((name) => mods.get(name)!);
      await this.#checkBases(
        ordered.filter((mod) => this.#isEnabled(mod, loadOrder.disabled)),
        signal,
      );
      assertOpen(this);
    } catch (error) {
      const opened = [...mods.values()].filter((mod) => !this.#mods.includes(mod));
      await Promise.all(opened.map((mod) => mod.source?.close()));
      throw error;
    }

    for (const mod of this.#mods) if (mod.source && mods.get(mod.name) !== mod) this.#retired.add(mod.source);
    this.#mods = loadOrder.order.map((name) => mods.get(name)!);
    this.#disabledByFile = loadOrder.disabled;
    this.#arrange();
    this.#report([...this.#mods.flatMap((mod) => warningFor(mod, this.#options) ?? []), ...warnings]);
    await this.#closeRetired();
  }

  /** A patch for another version of the game must never get to delete its files. */
  async #checkBases(enabled: Mod[], signal: AbortSignal | undefined): Promise<void> {
    const { game, checkBase = true } = this.#options;
    if (!game || !checkBase) return;
    const mods = enabled.map((mod) => mod.source!).reverse();
    await checkLayers([...mods, game], { except: familyOf(game), signal });
  }

  /** The open mod, if the candidate is still that. An archive that is watched has followed its own rebuilds. */
  #unchanged({ name, path, isFolder, stamp }: Candidate): Mod | undefined {
    const mod = this.#mods.find((old) => old.name === name && old.path === path && old.isFolder === isFolder);
    if (!mod?.source || mod.error || (mod.stamp !== stamp && !isWatched(mod.source))) return undefined;
    // A folder that is still being copied in may look wrapped at first, or not yet.
    const wrappedIn = isFolder ? wrapperFolderOf(mod.source, this.#options.game) : mod.wrappedIn;
    return wrappedIn === mod.wrappedIn ? mod : undefined;
  }

  async #open(candidate: Candidate, signal: AbortSignal | undefined): Promise<Mod | undefined> {
    const mod = await openMod(candidate, { ...this.#options, signal });
    if (mod?.source && !this.#options.strict) excuseMisfit(mod.source, (error) => this.#leaveOut(mod, error));
    return mod;
  }

  #leaveOut(mod: Mod, error: VfsError): void {
    mod.error = error;
    this.#arrange();
    this.#report([warningFor(mod, this.#options)!], this.#warned);
  }

  /** A warning is given once, for as long as its cause lasts. */
  #report(warnings: Warning[], stillValid = new Set<string>()): void {
    const { onWarning = ({ message }) => console.warn(message) } = this.#options;
    const fresh = warnings.filter(({ message }) => !this.#warned.has(message));
    this.#warned = new Set([...stillValid, ...warnings.map(({ message }) => message)]);
    fresh.forEach((warning) => onWarning(warning));
  }

  /** Mounts and unmounts as little as it takes, so that the mods that stay keep their watchers. */
  #arrange(): void {
    const wanted = this.#mods.filter((mod) => this.#isEnabled(mod));
    for (const source of this.sources) {
      const isOurs = this.#retired.has(source) || this.#mods.some((mod) => mod.source === source);
      if (isOurs && !wanted.some((mod) => mod.source === source)) this.unmount(source.name);
    }
    wanted.forEach(({ name, source, wrappedIn }, position) => {
      const mounted = this.sources.reverse();
      if (mounted[position] === source) return;
      if (mounted.includes(source!)) this.unmount(name);
      const from = this.#options.unwrap ? wrappedIn : undefined;
      this.mount(source!, { above: wanted[position - 1]?.name, from, exclude: LITTER });
    });
  }

  async #closeRetired(): Promise<void> {
    for (const source of this.#retired) {
      if (source instanceof StorageSource && source.archive.hasOpenStreams) continue;
      this.#retired.delete(source);
      await source.close();
    }
  }

  #isEnabled({ name, error }: Mod, disabledByFile = this.#disabledByFile): boolean {
    return !error && (this.#choices.get(name) ?? !disabledByFile.has(name));
  }

  #named(name: string): Mod {
    if (typeof name !== 'string') throw new VfsError('EINVAL', 'A mod is asked for by its name.');
    const key = fold(name);
    const mod =
      this.#mods.find((one) => fold(one.name) === key) ??
      this.#mods.find((one) => fold(stemOf(one.name)) === key);
    if (mod) return mod;
    const names = suggestNames(
      name,
      this.#mods.map((one) => one.name),
    );
    throw new VfsError('ENOENT', `No mod is named ${quote(name)}. ${names}`, { source: this.name });
  }
}

/** Mounts every archive and subfolder of the folders as a layer of its own. Each folder must exist. */
export async function openMods(
  from: string | URL | readonly (string | URL)[],
  options: ModsOptions,
): Promise<ModsSource> {
  const folders = [from].flat().map(absolutePath);
  for (const path of folders) {
    const stats = unlessMissing(() => disk.fs.statSync(path));
    if (stats?.isDirectory()) continue;
    const [code, reason] = stats ? ['ENOTDIR', 'it is a file'] : ['ENOENT', 'there is no such folder'];
    throw new VfsError(code, `Cannot look for mods in ${quote(path)}: ${reason}.`, {
      path,
      source: options.name,
    });
  }
  const mods = new ModsSource(folders, options);
  await mods.rescan(options);
  return mods;
}
