// Where a mod's root is, when a player has zipped the folder and not its contents.
import { VfsError, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { joinPath } from '../../lib/paths/path.js';
import type { Entry } from '../../lib/source-values.js';
import { stemOf } from './mod-names.js';

const MOST_WRAPPERS = 4;

const PAPERWORK = new Glob([
  ...LITTER,
  '{readme,read me,license,licence,changelog,credits}*',
  'install*.txt',
  '*.{md,url,pdf}',
]);

/** What mod sites and mod managers put beside a mod's folder. */
const PACKAGING = new Glob([
  '{preview,thumb,icon,screenshot,cover,logo,banner}*.{png,jpg,jpeg,gif,webp}',
  '{mod,modinfo,manifest,info,meta,metadata,package}.{json,xml,ini,toml,yml,yaml,txt,conf}',
]);

/** Folders that many games have at their root. They are the evidence when the game itself cannot be asked. */
const USUAL_FOLDER =
  /^(assets|audio|base|config|content|data|fonts|gfx|graphics|images|levels|locales?|lua|maps|materials|media|meshes|models|music|res|resources|scenes|scripts|sfx|shaders|sounds?|sprites|textures|ui)$/;

const isFolder = ({ type }: Entry): boolean => type === 'directory';

/** The folders of one mod, held against the game's. */
export class ModLayout {
  constructor(
    private readonly mod: FileSource,
    private readonly game: FileSource | undefined,
  ) {}

  /** What a folder holds besides paperwork and packaging. */
  contentsOf(folder: string): Entry[] {
    return this.#list(folder).filter(({ name }) => !PACKAGING.matches(name) || this.#belongsAtRoot(name));
  }

  /** The nearest folder that holds the manifest. What lies beside the game's own folders is no wrapper. */
  folderWith(manifest: string): string | undefined {
    let level = [''];
    for (let depth = 0; depth <= MOST_WRAPPERS; depth++) {
      const roots = level.filter(
        (folder) => this.mod.stat(`/${joinPath(folder, manifest)}`)?.type === 'file',
      );
      if (roots.length === 1) return roots[0];
      if (roots.length > 1) {
        const some = roots.slice(0, 5).map(quote).join(', ');
        const advice = 'Put each one that you want into the mods folder by itself.';
        throw new VfsError('ERR_VFS_CONFIG', `It holds ${roots.length} mods, such as ${some}. ${advice}`);
      }
      level = level.flatMap((folder) => {
        const names = this.#list(folder).flatMap((entry) => (isFolder(entry) ? entry.name : []));
        return names.some((name) => this.#belongsAtRoot(name))
          ? []
          : names.map((name) => joinPath(folder, name));
      });
    }
    return undefined;
  }

  /**
   * A guess at the wrapper, from `root` down. A mod that holds only `textures/` is not wrapped: the folder must be
   * foreign to the game, and either lead to what belongs at the root or be named after the mod.
   */
  guessWrapper(root: string): string | undefined {
    let folder = root;
    for (let depth = 0; depth < MOST_WRAPPERS; depth++) {
      const [only, ...others] = this.contentsOf(folder);
      if (!only || others.length > 0 || !this.#isForeign(only)) break;
      folder = joinPath(folder, only.name);
      if (this.#holdsRootNames(folder)) return folder;
    }
    const [top, ...others] = this.#list(root);
    const isNamed = top && others.length === 0 && this.#isForeign(top) && this.#isNamedAfterMod(top.name);
    return isNamed ? joinPath(root, top.name) : undefined;
  }

  /** A folder that looks like a wrapper, but lies beside files that unwrapping would lose. */
  suspectIn(root: string): string | undefined {
    const contents = this.contentsOf(root);
    if (contents.some(({ name }) => this.#belongsAtRoot(name))) return undefined;
    return contents
      .filter((entry) => isFolder(entry) && this.#isNamedAfterMod(entry.name))
      .map(({ name }) => joinPath(root, name))
      .find((folder) => this.#holdsRootNames(folder));
  }

  /** Its files besides paperwork and packaging, at any depth. Each says whether it lies where the game looks. */
  *filesIn(folder: string, isExpected = false): Generator<{ path: string; isExpected: boolean }> {
    for (const entry of this.contentsOf(folder)) {
      const path = joinPath(folder, entry.name);
      const belongs = isExpected || this.#belongsAtRoot(entry.name);
      if (isFolder(entry)) yield* this.filesIn(path, belongs);
      else yield { path, isExpected: belongs };
    }
  }

  #list(folder: string): Entry[] {
    return this.mod.list(`/${folder}`).filter(({ name }) => !PAPERWORK.matches(name));
  }

  #belongsAtRoot(name: string): boolean {
    return USUAL_FOLDER.test(fold(name)) || (this.game?.exists(`/${name}`) ?? false);
  }

  #isForeign(entry: Entry): boolean {
    return isFolder(entry) && !this.#belongsAtRoot(entry.name);
  }

  #holdsRootNames(folder: string): boolean {
    return this.#list(folder).some(({ name }) => this.#belongsAtRoot(name));
  }

  #isNamedAfterMod(name: string): boolean {
    const letters = (text: string): string => fold(text).replace(/[^\p{L}]/gu, '');
    const [short, long] = [letters(name), letters(stemOf(this.mod.name))].sort((a, b) => a.length - b.length);
    return short === long || (short.length > 2 && long.startsWith(short));
  }
}
