import { digest } from '#digest';
import { type Bytes, concat, toHex } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, quote } from '../../lib/errors.js';
import { folderOf } from '../../lib/paths/path.js';
import { Connection, resultOf } from './connection.js';
import { type Note, PartingNotes } from './parting-notes.js';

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

function complete(
  found: (StoredName | undefined)[],
  contents: IDBObjectStore,
  wanted: (name: StoredName) => boolean,
): Promise<StoredEntry[]> {
  const withBytes = async (name: StoredName): Promise<StoredEntry> =>
    name.type === 'file' && wanted(name) ? { ...name, bytes: await resultOf(contents.get(name.path)) } : name;
  return Promise.all(found.filter((name) => name !== undefined).map(withBytes));
}

function newFile(path: string, bytes: Bytes, version: string, time = Date.now()): StoredName {
  return { path, type: 'file', size: bytes.length, modified: new Date(time), version };
}

function inTheWay(obstacle: StoredName, path: string): VfsError {
  return obstacle.type === 'file'
    ? new VfsError('ENOTDIR', `${quote(obstacle.path)} is a file.`, { path })
    : new VfsError('EISDIR', `${quote(path)} is a folder.`, { path });
}

/** Makes the path's folders, and gives the file that is there. Another tab may have put something in the way. */
async function prepare(names: IDBObjectStore, path: string): Promise<StoredName | undefined> {
  for (const folder of lineOf(folderOf(path))) {
    const found = await nameAt(names, folder);
    if (found?.type === 'file') throw inTheWay(found, path);
    if (!found) names.put({ path: folder, type: 'directory' }, folder);
  }
  const there = await nameAt(names, path);
  if (there?.type === 'directory') throw inTheWay(there, path);
  return there;
}

/**
 * Files in one IndexedDB database. Each call is one transaction, so it happens whole or not at all. A connection can be
 * lost between a commit and the news of it, so a transaction that is repeated first looks whether it has landed.
 */
export class FileDatabase {
  readonly #connection: Connection;
  readonly #notes: PartingNotes;

  /** With `withBytes`, entries come with their contents. `onConnect` gets all of them, for each new connection. */
  constructor(
    database: string,
    private readonly withBytes: boolean,
    onConnect: (entries: StoredEntry[]) => void,
  ) {
    this.#notes = new PartingNotes(database);
    this.#connection = new Connection(database, async (names, contents) =>
      onConnect(await complete(await resultOf(names.getAll()), contents, () => withBytes)),
    );
  }

  connect(): Promise<void> {
    return this.#connection.transact('readonly', async () => {});
  }

  /** What there is of a path, of its folders, and in it. The files that are `wanted` come with their contents. */
  read(path: string, wanted: (name: StoredName) => boolean): Promise<StoredEntry[]> {
    return this.#connection.transact('readonly', async (names, contents) => {
      const [line, below] = await Promise.all([
        Promise.all(lineOf(path).map((part) => nameAt(names, part))),
        resultOf<StoredName[]>(names.getAll(path === '' ? undefined : inside(path))),
      ]);
      return complete([...line, ...below], contents, wanted);
    });
  }

  /** One file as it is now, with its contents. */
  readFile(path: string): Promise<StoredEntry | undefined> {
    return this.#connection.transact('readonly', async (names, contents) => {
      const [name, bytes] = await Promise.all([nameAt(names, path), resultOf(contents.get(path))]);
      return name?.type === 'file' ? { ...name, bytes } : undefined;
    });
  }

  /** A write for a page that may be closing. `isNew` says that it knows of no file at the path. */
  async writeAtOnce(path: string, bytes: Bytes, isNew: boolean): Promise<StoredEntry> {
    const note = { path, bytes, isNew, version: toHex(digest.random(8)), time: Date.now() };
    const writing = this.#writeBlindly(note);
    this.#notes.leave(note);
    // A closing page may yet be told that its transaction was aborted. The note is for just that.
    const file = await writing.catch((error) => {
      setTimeout(() => this.#notes.drop(note));
      throw error;
    });
    this.#notes.drop(note);
    return file;
  }

  /** Finishes the writes that closed pages have noted, unless the file has changed since. Gives their paths. */
  async finishNoted(): Promise<string[]> {
    const finished: string[] = [];
    for (const note of this.#notes.all()) {
      const { path, bytes, version, time, isNew } = note;
      const isDue = await this.#connection
        .transact('readwrite', async (names, contents) => {
          const there = await nameAt(names, path);
          if (there ? there.version === version || Number(there.modified) > time : !isNew) return false;
          await prepare(names, path);
          names.put(newFile(path, bytes, version, time), path);
          contents.put(bytes, path);
          return true;
        })
        // With the quota full, the note waits for a later visit.
        .catch((error) => (['EISDIR', 'ENOTDIR'].includes(codeOf(error)!) ? false : undefined));
      if (isDue !== undefined) this.#notes.drop(note);
      if (isDue) finished.push(path);
    }
    return finished;
  }

  /**
   * Asks for all of a write, and for its commit, without waiting for any answer: a page that is closing gets none. If
   * the answers then show that another tab had just put something in the way, the write is taken back.
   */
  async #writeBlindly({ path, bytes, version, time }: Note): Promise<StoredEntry> {
    const file = newFile(path, bytes, version, time);
    const before = await this.#connection.transact('readwrite', (names, contents) => {
      const looks = lineOf(path).map((part) => nameAt(names, part));
      for (const folder of lineOf(folderOf(path))) names.put({ path: folder, type: 'directory' }, folder);
      names.put(file, path);
      contents.put(bytes, path);
      names.transaction.commit();
      return Promise.all(looks);
    });
    const obstacle = before.find((name) => name?.type === (name?.path === path ? 'directory' : 'file'));
    if (!obstacle) return this.withBytes ? { ...file, bytes } : file;
    await this.#connection.transact('readwrite', async (names, contents) => {
      if (obstacle.type === 'file') names.delete(inside(obstacle.path));
      names.put(obstacle, obstacle.path);
      contents.delete(path);
    });
    throw inTheWay(obstacle, path);
  }

  /** The flag means what it does for `writeFile`. */
  write(path: string, data: Bytes, flag: 'w' | 'wx' | 'a'): Promise<StoredEntry> {
    const version = toHex(digest.random(8));
    return this.#connection.transact('readwrite', async (names, contents) => {
      const there = await prepare(names, path);
      if (there?.version === version) return (await complete([there], contents, () => this.withBytes))[0];
      if (there && flag === 'wx') throw new VfsError('EEXIST', 'It has appeared in the meantime.', { path });
      const bytes = there && flag === 'a' ? concat([await resultOf(contents.get(path)), data]) : data;
      const file = newFile(path, bytes, version);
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
