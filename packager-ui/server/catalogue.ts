import { statSync } from 'node:fs';
import { type Entry, type FileSource, type OpenProject, type PackRule, StorageSource } from '../../index.js';
import { batchSlice } from '../../lib/tasks/time-slice.js';
import type { Objection } from '../../packer/shipping/withheld.js';
import { ruleChooser } from './chains.js';
import { groupsOf } from './import-groups.js';
import { folderOf, inFolder, isWithin, keyOf } from './listed-paths.js';
import type { Chain, FileRow, ImportGroup, LeftOutRow, Listing } from './protocol.js';
import { type Stored, storedIn } from './stored-sizes.js';
import type { Withholding } from './withholding.js';

/** Past this many paths, listing everything is quicker than looking for each in the catalogue. */
const MOST_PATHS = 50;

interface Name {
  path: string;
  key: string;
}

interface FileRecord extends Name {
  size: number;
  origin: string;
  /** Differs whenever the contents may. */
  identity: string;
  /** In the archive that the file comes from. */
  stored: Stored | undefined;
  row?: FileRow;
}

/** The names at and below some paths of a project, or without `keys`, all of them. */
export interface Survey {
  keys: string[] | undefined;
  folders: Name[];
  files: FileRecord[];
  leftOut: LeftOutRow[];
  /** All of them, since a project with imports is always surveyed whole. */
  imports: ImportGroup[];
  /** Stands for the rule that its files have passed. */
  rule: string | undefined;
}

interface Surveying {
  /** All that can differ from the catalogue. Default: anything. */
  paths: string[] | undefined;
  /** Absent where nothing is built. */
  withholding: Withholding | undefined;
  signal: AbortSignal | undefined;
}

/** What decides how a file will be stored. */
export interface Chains {
  filters: Chain;
  /** Whether the user chose `filters`. */
  isChosen: boolean;
  rules: readonly PackRule[];
}

let versions = 0;

/** An archive's entries may have no times, so the archive's own stands for them. */
function stampOf(source: FileSource): string {
  const { location = source.name } = source;
  if (!(source instanceof StorageSource)) return location;
  const stats = statSync(location, { throwIfNoEntry: false });
  return `${location} ${source.info.contentId ?? stats?.mtimeMs}`;
}

/** Every name of the work. An edit lists only what it touches, and a page is sent only what has changed. */
export class Catalogue {
  readonly files = new Map<string, FileRecord>();
  readonly folders = new Map<string, Name>();
  leftOut: LeftOutRow[] = [];
  imports: ImportGroup[] = [];
  /** The files that importers have replaced. They can be edited like any other, but the archive will not have them. */
  sources = new Map<string, Name>();
  /** Rises with each change, also from one catalogue to the next. */
  version = ++versions;
  #lastChange: Listing | undefined;
  #built = new Map<string, { identity: string; stored: Stored | undefined }>();
  #chains = '';
  #rule: string | undefined;

  /** Looks at a project without changing the catalogue. */
  async survey(open: OpenProject, { paths, withholding, signal }: Surveying): Promise<Survey> {
    const rule = withholding?.stamp;
    const isSameRule = rule === this.#rule;
    const roots = paths && isSameRule && paths.length <= MOST_PATHS ? this.#rootsOf(open, paths) : undefined;
    const leftOut: LeftOutRow[] = (roots ?? [''])
      .flatMap((path) => open.leftOut(path))
      .filter(({ kind }) => kind !== 'imported');
    const survey: Survey = { keys: roots?.map(keyOf), folders: [], files: [], leftOut, imports: [], rule };
    const withholds = (path: string, objection: Objection | undefined): boolean =>
      !!objection && leftOut.push({ path, kind: 'private', reason: objection.reason }) > 0;
    const holders = new Map<FileSource, { stamp: string; stored?: Map<string, Stored> }>();

    const visit = async (entries: Entry[], folder: string): Promise<void> => {
      for (const { name, type, size, modified } of entries) {
        while (batchSlice.isSpent()) await batchSlice.renewal;
        signal?.throwIfAborted();
        const path = inFolder(folder, name);
        const key = keyOf(path);
        if (withholds(path, withholding?.byName(path))) continue;
        if (type === 'directory') {
          survey.folders.push({ path, key });
          await visit(open.source.list(`/${path}`), path);
          continue;
        }
        const { source, path: original } = open.originOf(path)!;
        if (!holders.has(source)) {
          const stored = source instanceof StorageSource ? await storedIn(source) : undefined;
          holders.set(source, { stamp: stampOf(source), stored });
        }
        const { stamp, stored } = holders.get(source)!;
        const identity = `${stamp} ${original} ${size} ${modified?.getTime()}`;
        const hasPassed = isSameRule && this.files.get(path)?.identity === identity;
        if (!hasPassed && withholds(path, withholding?.byContents(path, size))) continue;
        survey.files.push({
          path,
          key,
          size,
          origin: source.name,
          identity,
          stored: stored?.get(original),
        });
      }
    };

    if (!roots) await visit(open.source.list(), '');
    for (const entry of this.#entriesAt(open, roots ?? [])) {
      await visit([entry], folderOf(entry.path.replace(/^\//, '')));
    }
    return { ...survey, imports: groupsOf(open.imported, survey.files, survey.folders) };
  }

  /** Takes a survey in place of what was known of its paths. */
  adopt({ keys, folders, files, leftOut, imports, rule }: Survey, chains: Chains): void {
    this.#rule = rule;
    const isSurveyed = (key: string): boolean => !keys || keys.some((root) => isWithin(root, key));
    const removed: string[] = [];
    const dropAllBut = (known: Map<string, Name>, found: Name[]): void => {
      const kept = new Set(found.map(({ path }) => path));
      for (const { path, key } of known.values()) {
        if (isSurveyed(key) && !kept.has(path) && known.delete(path)) removed.push(path);
      }
    };
    dropAllBut(this.folders, folders);
    dropAllBut(this.files, files);
    const newFolders = folders.filter(({ path }) => !this.folders.has(path));
    for (const folder of newFolders) this.folders.set(folder.path, folder);
    for (const file of files) {
      const known = this.files.get(file.path);
      this.files.set(file.path, known?.identity === file.identity ? { ...file, row: known.row } : file);
    }
    this.leftOut = [...this.leftOut.filter(({ path }) => !isSurveyed(keyOf(path))), ...leftOut];
    const haveImportsChanged = this.#adoptImports(imports);

    const text = JSON.stringify(chains);
    const stale =
      text === this.#chains ? files.map(({ path }) => this.files.get(path)!) : this.files.values();
    const rows = this.#renewRows(stale, chains);
    this.#chains = text;
    if (removed.length + newFolders.length + rows.length === 0 && !haveImportsChanged) return;
    const base = this.version;
    this.version = ++versions;
    const added = newFolders.map(({ path }) => path);
    this.#lastChange = { version: this.version, base, removed, folders: added, files: rows, imports };
  }

  /** Takes note of the archive that was just built from these files. It shows after the next survey. */
  async learn(archive: StorageSource): Promise<void> {
    const stored = await storedIn(archive);
    const storedAt = (path: string): Stored | undefined => stored.get(path) ?? stored.get(`/${path}`);
    this.#built = new Map(
      [...this.files].map(([path, { identity }]) => [path, { identity, stored: storedAt(path) }]),
    );
  }

  /** What a page that has the version `base` lacks. */
  listingSince(base: number | undefined): Listing {
    const { version } = this;
    if (base === version) return { version, base, removed: [], folders: [], files: [] };
    if (base !== undefined && base === this.#lastChange?.base) return this.#lastChange;
    const files = [...this.files.values()].map(({ row }) => row!);
    return { version, removed: [], folders: [...this.folders.keys()], files, imports: this.imports };
  }

  /** The paths that equal this one but for case. */
  spellingsOf(path: string): string[] {
    const wanted = keyOf(path);
    const spellings: string[] = [];
    for (const names of [this.folders, this.files, this.sources]) {
      for (const { path, key } of names.values()) if (key === wanted) spellings.push(path);
    }
    return spellings;
  }

  /** Tells whether they differ from the last. */
  #adoptImports(imports: ImportGroup[]): boolean {
    const last = JSON.stringify(this.imports);
    const replaced = imports.flatMap(({ from }) => from).filter(({ path }) => !this.files.has(path));
    this.imports = imports;
    this.sources = new Map(replaced.map(({ path }) => [path, { path, key: keyOf(path) }]));
    return JSON.stringify(imports) !== last;
  }

  /** A path can bring or take the folders around it, so each is widened to a folder that was there and still is. */
  #rootsOf(open: OpenProject, paths: string[]): string[] | undefined {
    const stays = (folder: string): boolean => {
      const entry = open.source.stat(`/${folder}`);
      return entry?.type === 'directory' && this.folders.has(entry.path.replace(/^\//, ''));
    };
    const widened = (path: string): string =>
      folderOf(path) === '' || stays(folderOf(path)) ? path : widened(folderOf(path));
    const roots = [...new Set(paths.map(widened))];
    if (roots.includes('')) return undefined;
    const isInner = (key: string): boolean => roots.some((root) => key.startsWith(`${keyOf(root)}/`));
    return roots.filter((root) => !isInner(keyOf(root)));
  }

  #entriesAt(open: OpenProject, roots: string[]): Entry[] {
    const entries = roots
      .flatMap((root) => [root, ...this.spellingsOf(root)])
      .flatMap((path) => open.source.stat(`/${path}`) ?? []);
    return [...new Map(entries.map((entry) => [entry.path, entry])).values()];
  }

  /** Returns the rows that are not as they were. */
  #renewRows(files: Iterable<FileRecord>, { filters, isChosen, rules }: Chains): FileRow[] {
    const ruleFor = ruleChooser(rules);
    const chains = [filters, ...rules.map((rule) => rule.filters)].map((chain) => JSON.stringify(chain));
    // A stored size lapses when the user chooses other filters for the file.
    const holds = (stored: Stored | undefined, rule: number): stored is Stored =>
      !!stored && (stored.chain === undefined ? rule < 0 && !isChosen : stored.chain === chains[rule + 1]);
    const rows: FileRow[] = [];
    for (const file of files) {
      const built = this.#built.get(file.path);
      const stored = (built?.identity === file.identity && built.stored) || file.stored;
      const rule = ruleFor(file);
      const row: FileRow = [file.path, file.size, rule, file.origin];
      if (holds(stored, rule)) row.push(stored.storedSize, stored.method ?? '', stored.share ?? '');
      if (file.row?.length === row.length && file.row.every((value, index) => value === row[index])) continue;
      rows.push((file.row = row));
    }
    return rows;
  }
}
