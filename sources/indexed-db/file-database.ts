import { digest } from '#digest';
import { type Bytes, concat, toHex } from '../../lib/bytes/bytes.js';
import { VfsError, quote } from '../../lib/errors.js';
import { folderOf } from '../../lib/paths/path.js';
import { Connection, resultOf } from './connection.js';

/** A record of the store `names`. */
export interface StoredName {
  path: string;
  type: 'file' | 'directory';
  size?: number;
  modified?: Date;
  /** Random, and new with each write. */
  version?: string;
}

/** A name, and for a file perhaps its contents. */
export interface StoredEntry extends StoredName {
  bytes?: Bytes;
}

/** The path and the folders that it lies in, outermost first. */
const lineOf = (path: string): string[] => (path === '' ? [] : [...lineOf(folderOf(path)), path]);

/** The keys of all that lies in a folder. "0" is the character after "/". */
const inside = (path: string): IDBKeyRange => IDBKeyRange.bound(`${path}/`, `${path}0`, false, true);

const nameAt = (names: IDBObjectStore, path: string): Promise<StoredName | undefined> =>
  resultOf(names.get(path));

/** Without `contents`, the names alone. */
function complete(
  found: (StoredName | undefined)[],
  contents: IDBObjectStore | false,
): Promise<StoredEntry[]> {
  const withBytes = async (name: StoredName): Promise<StoredEntry> =>
    contents && name.type === 'file' ? { ...name, bytes: await resultOf(contents.get(name.path)) } : name;
  return Promise.all(found.filter((name) => name !== undefined).map(withBytes));
}

/** Makes the path's folders, and gives the file that is there. Another tab may have put something in the way. */
async function prepare(names: IDBObjectStore, path: string): Promise<StoredName | undefined> {
  for (const folder of lineOf(folderOf(path))) {
    const found = await nameAt(names, folder);
    if (found?.type === 'file') throw new VfsError('ENOTDIR', `${quote(folder)} is a file.`, { path });
    if (!found) names.put({ path: folder, type: 'directory' }, folder);
  }
  const there = await nameAt(names, path);
  if (there?.type === 'directory') throw new VfsError('EISDIR', `${quote(path)} is a folder.`, { path });
  return there;
}

/**
 * Files in one IndexedDB database. Each call is one transaction, so it happens whole or not at all. A connection can be
 * lost between a commit and the news of it, so a transaction that is repeated first looks whether it has landed.
 */
export class FileDatabase {
  readonly #connection: Connection;

  /** With `withBytes`, entries come with their contents. `onConnect` gets all of them, for each new connection. */
  constructor(
    database: string,
    private readonly withBytes: boolean,
    onConnect: (entries: StoredEntry[]) => void,
  ) {
    this.#connection = new Connection(database, async (names, contents) =>
      onConnect(await complete(await resultOf(names.getAll()), withBytes && contents)),
    );
  }

  connect(): Promise<void> {
    return this.#connection.transact('readonly', async () => {});
  }

  /** What there is of a path, of its folders, and in it. */
  read(path: string, withBytes = this.withBytes): Promise<StoredEntry[]> {
    return this.#connection.transact('readonly', async (names, contents) => {
      const line = await Promise.all(lineOf(path).map((part) => nameAt(names, part)));
      return complete([...line, ...(await resultOf(names.getAll(inside(path))))], withBytes && contents);
    });
  }

  /** The flag means what it does for `writeFile`. */
  write(path: string, data: Bytes, flag: 'w' | 'wx' | 'a'): Promise<StoredEntry> {
    const version = toHex(digest.random(8));
    return this.#connection.transact('readwrite', async (names, contents) => {
      const there = await prepare(names, path);
      if (there?.version === version) return (await complete([there], this.withBytes && contents))[0];
      if (there && flag === 'wx') throw new VfsError('EEXIST', 'It has appeared in the meantime.', { path });
      const bytes = there && flag === 'a' ? concat([await resultOf(contents.get(path)), data]) : data;
      const file = { path, type: 'file', size: bytes.length, modified: new Date(), version } as const;
      names.put(file, path);
      contents.put(bytes, path);
      return this.withBytes ? { ...file, bytes } : file;
    });
  }

  /** Gives what has moved, under its new paths. */
  rename(from: string, to: string): Promise<StoredEntry[]> {
    let moved: StoredEntry[] = [];
    return this.#connection.transact('readwrite', async (names, contents) => {
      const top = await nameAt(names, from);
      if (!top && moved.length > 0 && (await nameAt(names, to))) return moved;
      if (!top) throw new VfsError('ENOENT', 'It has been removed in the meantime.', { path: from });
      if ((await prepare(names, to)) && top.type === 'directory')
        throw new VfsError('ENOTDIR', `${quote(to)} is a file.`, { path: to });
      moved = [];
      for (const old of [top, ...(await resultOf<StoredName[]>(names.getAll(inside(from))))]) {
        const name = { ...old, path: to + old.path.slice(from.length) };
        const bytes: Bytes | undefined = await resultOf(contents.get(old.path));
        names.put(name, name.path);
        if (bytes) contents.put(bytes, name.path);
        [names, contents].forEach((store) => store.delete(old.path));
        moved.push(this.withBytes && bytes ? { ...name, bytes } : name);
      }
      return moved;
    });
  }

  remove(path: string, recursive: boolean): Promise<void> {
    return this.#connection.transact('readwrite', async (names, contents) => {
      if (!recursive && (await resultOf(names.count(inside(path)))) > 0)
        throw new VfsError('EISDIR', `${quote(path)} is a folder that is not empty.`, { path });
      for (const store of [names, contents]) [path, inside(path)].forEach((keys) => store.delete(keys));
    });
  }

  close(): Promise<void> {
    return this.#connection.close();
  }
}
