import type { Found } from '../found.js';
import { fold } from './fold.js';
import { folderOf, nameOf } from './path.js';

/** The names of a source that holds them all in memory. It gives that source its look-up and its listings. */
export class NameTree<F extends Found> {
  readonly #byPath = new Map<string, F>();
  /** Folder path, then folded name, to every spelling of that name. */
  readonly #folders = new Map<string, Map<string, F[]>>();

  /** `makeFolder` describes the root, and folders that are only implied by what lies in them. */
  constructor(private readonly makeFolder: (path: string) => F) {
    this.#byPath.set('', makeFolder(''));
  }

  get(path: string): F | undefined {
    return this.#byPath.get(path);
  }

  /** Adds or replaces. Its parents become folders, whatever they were. */
  set(found: F): void {
    if (found.path === '') return void this.#byPath.set('', found);
    const parent = folderOf(found.path);
    if (this.#byPath.get(parent)?.type !== 'directory') this.set(this.makeFolder(parent));
    if (found.type !== 'directory') this.#emptyFolder(found.path);
    this.#byPath.set(found.path, found);
    this.#respell(found.path, [found]);
  }

  /** Removes a name and all that lies in it. */
  delete(path: string): void {
    if (!this.#byPath.delete(path)) return;
    this.#emptyFolder(path);
    this.#respell(path, []);
  }

  /** What is at a path and all that lies in it, each folder before its contents. */
  subtree(path: string): F[] {
    const all = this.#byPath.has(path) ? [this.#byPath.get(path)!] : [];
    for (const found of all) for (const child of this.list(found.path)) all.push(child);
    return all;
  }

  list(folder: string): F[] {
    const all: F[] = [];
    this.#folders.get(folder)?.forEach((spellings) => all.push(...spellings));
    return all;
  }

  /** The folder's entries that equal `name` but for letter case and normalisation. */
  spellings(folder: string, name: string): readonly F[] {
    return this.#folders.get(folder)?.get(fold(name)) ?? [];
  }

  #emptyFolder(path: string): void {
    if (!this.#folders.has(path)) return;
    for (const child of this.list(path)) this.delete(child.path);
    this.#folders.delete(path);
  }

  #respell(path: string, replacement: F[]): void {
    const parent = folderOf(path);
    const key = fold(nameOf(path));
    let names = this.#folders.get(parent);
    if (!names) this.#folders.set(parent, (names = new Map()));
    const others = names.get(key)?.filter((other) => other.path !== path);
    const spellings = others ? [...others, ...replacement] : replacement;
    if (spellings.length > 0) names.set(key, spellings);
    else names.delete(key);
  }
}
