// Installs and removes mods. All that can refuse a mod comes before the first change to the folder.
import { disk } from '#disk';
import { FileStream } from '../../io/disk/file-stream.js';
import { VfsError, explain, messageOf, quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { StoredEntry, allEntriesOf } from '../../lib/services/stored-entry.js';
import { drain } from '../../lib/streams/drain.js';
import { toReadableStream } from '../../lib/streams/readable-stream.js';
import { withStream } from '../../lib/streams/virtual-stream.js';
import { HardDiskSource } from '../hard-disk/hard-disk-source.js';
import { lineageOf } from '../patches/lineage.js';
import { StorageSource } from '../storage/storage-source.js';
import { type Choice, arrange, choicesOf } from './choices/arrangement.js';
import { ModIndex, keyOf } from './choices/mod-index.js';
import type { ModFolder } from './folders/mod-folder.js';
import { changeFolder, replaceMods } from './folders/replacing.js';
import { type Mod, openMod } from './mod.js';
import { describeItem, isLookedAt } from './mod-candidates.js';
import { bareNameOf, sortNaturally } from './mod-names.js';
import { partsOf } from './mod-parts.js';
import type { ModsOptions } from './mod-types.js';
import { type ModPlaces, type Scan, patternOf } from './scan-mods.js';

/** What the installer asks of the source whose mods it changes. */
export interface InstalledMods {
  /** Takes up the folders as they are now. Not even with `strict` does a mod's fault fail it. */
  rescan(): Promise<Scan>;
  /** Throws if the mods must not become these. */
  judge(mods: readonly Mod[], added?: Mod): Promise<void>;
  warn(message: string): void;
}

const isSame = (a: string, b: string): boolean => fold(a) === fold(b);

/** Reads all of an archive, since opening one checks only its index. A patch's files may need its base. */
async function assertWhole({ source }: Mod, signal: AbortSignal | undefined): Promise<void> {
  if (!(source instanceof StorageSource) || !source.info.listable || lineageOf(source).baseId) return;
  const files = allEntriesOf(source).filter(({ type }) => type === 'file');
  await StoredEntry.visitAll(
    files,
    (file) => file,
    (file, options) => drain(file.open(), options),
    { signal },
  );
}

async function copyTo(
  folder: ModFolder,
  name: string,
  mod: Mod,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (mod.openFile) return folder.write(name, mod.openFile() as File);
  if (!mod.isFolder)
    return withStream(new FileStream(disk.fs, mod.path), (file) =>
      folder.write(name, toReadableStream(file)),
    );
  const source = new HardDiskSource(mod.path);
  try {
    const files = allEntriesOf(source).filter(({ type }) => type === 'file');
    if (files.length === 0) throw new VfsError('EINVAL', 'It has no files.');
    for (const file of files) {
      signal?.throwIfAborted();
      await withStream(file.open(), (stream) =>
        folder.write(`${name}/${file.path}`, toReadableStream(stream)),
      );
    }
  } finally {
    await source.close();
  }
}

/** Its own name, or with a number where another mod has that. */
function freeNameFor(mod: Mod, folder: ModFolder, retired: readonly Mod[]): string {
  const taken = new Set(
    folder
      .names()
      .filter((name) => !retired.some(({ fileName }) => fileName === name))
      .map(fold),
  );
  const stem = bareNameOf(mod);
  let name = mod.fileName;
  for (let number = 2; taken.has(fold(name)); number++)
    name = `${stem} (${number})${mod.fileName.slice(stem.length)}`;
  return name;
}

/** Changes the mods of one `ModsSource`. Its calls must take turns with that source's scans. */
export class Installer {
  constructor(
    private readonly places: ModPlaces,
    private readonly options: ModsOptions,
    private readonly mods: InstalledMods,
  ) {}

  /** Gives the mod with the name and path that it now has. */
  async install(file: string | URL | File, signal?: AbortSignal): Promise<Mod> {
    const candidate = { ...describeItem(file), item: undefined };
    const [folder] = this.places.folders;
    let mod: Mod | undefined;
    try {
      if (!folder)
        throw new VfsError('EINVAL', 'There is no mods folder. Give openMods() a folder or a source.');
      this.#assertName(candidate.name);
      const added = (mod = (await openMod(candidate, { ...this.options, signal }))!);
      if (added.fault) throw added.fault.error;
      if (partsOf(added.source).length > 0)
        throw new VfsError('ERR_VFS_UNSUPPORTED', 'It is in parts. Copy those into the mods folder with it.');
      await assertWhole(added, signal);
      return await changeFolder(folder, () => this.#put(added, folder, signal));
    } catch (error) {
      throw explain(error, `Cannot install ${quote(candidate.name)}`, { path: candidate.path }, signal);
    } finally {
      await mod?.source?.close();
    }
  }

  /** Removes those of the named mods that lie in a mods folder, and gives them. */
  async uninstall(name: string): Promise<Mod[]> {
    const { index } = await this.mods.rescan();
    const { mod, target } = index.named(name);
    const gone = (mod.name === name ? [mod] : index.modsOf(target)).filter(({ folder }) => folder);
    const isGone = (other: Mod): boolean =>
      gone.some(({ folder, fileName }) => folder === other.folder && fileName === other.fileName);
    try {
      const advice = 'It is not in a mods folder. Disable it, or unsubscribe from it where it came from.';
      if (gone.length === 0) throw new VfsError('EPERM', advice);
      for (const folder of new Set(gone.map((one) => one.folder!)))
        await changeFolder(folder, () => this.#remove(folder, isGone));
      return gone;
    } catch (error) {
      throw explain(error, `Cannot uninstall ${quote(name)}`);
    }
  }

  #assertName(name: string): void {
    const isPlain = name !== '' && !/[/\\\0\r\n]/.test(name) && !isSame(name, this.places.orderFile!.name);
    if (!isPlain || !isLookedAt(name, patternOf(this.options)))
      throw new VfsError('EINVAL', 'What has that name is not loaded from a mods folder. Rename it.');
  }

  async #put(given: Mod, folder: ModFolder, signal: AbortSignal | undefined): Promise<Mod> {
    const { index, saved } = await this.mods.rescan();
    const key = keyOf(given);
    const versions = index.modsOf({ key }).filter((mod) => mod.folder === folder);
    // A download that failed has no id, and is what a second try is meant to replace.
    const isFailedTry = (mod: Mod): boolean =>
      mod.folder === folder && mod.fileName === given.fileName && !!mod.fault && mod.ownId === undefined;
    const retired = [...new Set([...versions, ...index.mods.filter(isFailedTry)])];
    const name = freeNameFor(given, folder, retired);
    const added = { ...given, name, fileName: name, path: folder.pathOf(name), folder };
    const mods = sortNaturally([...index.mods.filter((mod) => !retired.includes(mod)), added]);
    await this.mods.judge(mods, added);

    // Before the change, so that the old mod's place and choice hold for whichever a kill leaves.
    if (versions.some(({ fileName }) => fileName !== name) && (index.mods.length > 1 || saved.length > 0))
      await this.places.orderFile!.edit(index, (now) => joined(index, now, key));
    const aside = retired.filter((old) => old.fileName !== name || old.isFolder || added.isFolder);
    await replaceMods(
      folder,
      name,
      aside.map(({ fileName }) => fileName),
      async (staged) => {
        await copyTo(folder, staged, given, signal);
        signal?.throwIfAborted();
      },
    );
    await this.#tidy(async () => {
      await removeParts(folder, retired, index.mods);
      if (retired.length === 0) await this.#placeLast(added, new ModIndex(mods));
    });
    return { ...added, source: undefined };
  }

  /** Mods that the order omits come last by name, so a new one may need a line to win. One that has a line keeps it. */
  async #placeLast(added: Mod, index: ModIndex): Promise<void> {
    const file = this.places.orderFile!;
    const saved = await file.choices(index);
    if (namesAny(index, saved, [added]) || arrange(index, saved).order.at(-1) === added) return;
    await file.edit(index, (now) => {
      const { order, disabled } = arrange(index, now);
      return choicesOf(index, { order: [...order.filter((mod) => mod !== added), added], disabled });
    });
  }

  async #remove(folder: ModFolder, isGone: (mod: Mod) => boolean): Promise<void> {
    const { index, saved } = await this.mods.rescan();
    const gone = index.mods.filter((mod) => mod.folder === folder && isGone(mod));
    await this.mods.judge(index.mods.filter((mod) => !gone.includes(mod)));
    for (const { fileName } of gone) await folder.remove(fileName);
    await this.#tidy(async () => {
      await removeParts(folder, gone, index.mods);
      if (!namesAny(index, saved, gone)) return;
      // A mod that was off keeps its line, and so stays off if it comes back.
      await this.places.orderFile!.edit(index, (now) => {
        const { order, disabled } = arrange(index, now);
        const isAllOff = (mod: Mod): boolean =>
          index.modsOf({ key: keyOf(mod) }).every((one) => disabled.has(one));
        return choicesOf(index, {
          order: order.filter((mod) => !gone.includes(mod) || isAllOff(mod)),
          disabled,
        });
      });
    });
  }

  /** What follows a change that is done cannot fail it. */
  async #tidy(task: () => Promise<void>): Promise<void> {
    await task().catch((error) => this.mods.warn(messageOf(error)));
  }
}

const namesAny = (index: ModIndex, saved: readonly Choice[], mods: readonly Mod[]): boolean =>
  saved.some((choice) => index.modsOf(choice).some((mod) => mods.includes(mod)));

/** The saved choices, with a single one for all the mods of a key. It is on if any of them is. */
function joined(index: ModIndex, saved: readonly Choice[], key: string): Choice[] {
  const choices = choicesOf(index, arrange(index, saved));
  const own = choices.filter((choice) => isSame(choice.key, key));
  const kept = own.findLast(({ enabled }) => enabled) ?? own.at(-1);
  return choices.flatMap((choice) =>
    choice === kept ? { key, enabled: kept.enabled } : own.includes(choice) ? [] : choice,
  );
}

/** Removes the parts of heads that have gone. Two heads may share some. */
async function removeParts(folder: ModFolder, gone: readonly Mod[], all: readonly Mod[]): Promise<void> {
  const namesIn = (mods: readonly Mod[]): Set<string> =>
    new Set(mods.flatMap(({ source }) => partsOf(source).map(({ name }) => name)));
  const [parts, needed] = [namesIn(gone), namesIn(all.filter((mod) => !gone.includes(mod)))];
  for (const name of folder.names()) if (parts.has(name) && !needed.has(name)) await folder.remove(name);
}
