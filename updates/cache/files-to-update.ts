// Which files of a new release a player needs, to have what they had of the old one.
import type { JpakEntry, JpakIndex } from '../../formats/jpak/jpak-index.js';
import { folderOf } from '../../lib/paths/path.js';

/** Every file of an archive, with its path. */
export function pathedFiles(index: JpakIndex, folder = index.lookUp('')!): JpakEntry[] {
  return index
    .listFolder(folder)
    .flatMap((entry) =>
      entry.type === 'directory' ? pathedFiles(index, entry) : entry.type === 'file' ? entry : [],
    );
}

/** What a player has of one archive. Files that nobody can read, as under a patch, count neither way. */
export class Holdings {
  readonly #files = new Map<string, boolean>();
  /** By folder: whether all the files directly in it are held. */
  readonly #folders = new Map<string, boolean>();
  /** By folder: whether all the files at any depth in it are held. */
  readonly #trees = new Map<string, boolean>();

  constructor(files: Iterable<readonly [path: string, isHeld: boolean]>) {
    const note = (map: Map<string, boolean>, folder: string, isHeld: boolean): unknown =>
      map.set(folder, isHeld && (map.get(folder) ?? true));
    for (const [path, isHeld] of files) {
      this.#files.set(path, isHeld);
      note(this.#folders, folderOf(path), isHeld);
      for (let rest = path; rest !== '';) note(this.#trees, (rest = folderOf(rest)), isHeld);
    }
  }

  get isWhole(): boolean {
    return this.#trees.get('') ?? true;
  }

  /** A file that is held, and a new one where all its neighbours are. */
  needs(path: string): boolean {
    let folder = folderOf(path);
    const known = this.#files.get(path) ?? this.#folders.get(folder);
    if (known !== undefined) return known;
    while (folder !== '' && !this.#trees.has(folder)) folder = folderOf(folder);
    return this.#trees.get(folder) ?? false;
  }
}
