import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, messageOf, quote } from '../../lib/errors.js';
import { folderOf } from '../../lib/paths/path.js';

// Names lie apart from contents, so that a database is listed without being read. Both are keyed by path.
const NAMES = 'names';
const CONTENTS = 'contents';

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

function refused(database: string, cause: unknown): VfsError {
  return new VfsError(
    'ERR_VFS_UNSUPPORTED',
    `The browser refuses the IndexedDB database ${quote(database)} (${messageOf(cause)}). Storage is often blocked ` +
      "in another site's frame: ask the player to allow it, or fall back on a MemorySource.",
    { cause },
  );
}

function failure(cause: unknown): VfsError {
  if (cause instanceof VfsError) return cause;
  return (cause as Error | null)?.name === 'QuotaExceededError'
    ? new VfsError('ENOSPC', "The browser's storage for this site is full. Remove some files.", { cause })
    : new VfsError('EIO', `IndexedDB failed (${messageOf(cause)}). Reload the page.`, { cause });
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** The path and the folders that it lies in, outermost first. */
const lineOf = (path: string): string[] => (path === '' ? [] : [...lineOf(folderOf(path)), path]);

/** Files in one IndexedDB database. Each call is one transaction, so it happens whole or not at all. */
export class FileDatabase {
  private constructor(private readonly connection: IDBDatabase) {
    // Otherwise deleting the database from another tab would wait for this one.
    connection.onversionchange = () => connection.close();
  }

  static async open(database: string): Promise<FileDatabase> {
    if (!('indexedDB' in globalThis)) {
      const advice = 'Use a HardDisk source here; in XML, mark each of the two with its Platform.';
      throw new VfsError('ERR_VFS_UNSUPPORTED', `IndexedDB exists only in browsers. ${advice}`);
    }
    let connection: IDBDatabase | undefined;
    try {
      const request = indexedDB.open(database, 1);
      request.onupgradeneeded = () =>
        [NAMES, CONTENTS].map((store) => request.result.createObjectStore(store));
      connection = await resultOf(request);
    } catch (cause) {
      if ((cause as Error | null)?.name !== 'VersionError') throw refused(database, cause);
    }
    if (connection?.objectStoreNames.contains(CONTENTS)) return new FileDatabase(connection);
    connection?.close();
    const message = `The IndexedDB database ${quote(database)} belongs to another program. Choose another name.`;
    throw new VfsError('EINVAL', message);
  }

  /** Everything, or with a path what there is of it and its folders. */
  read(path: string | undefined, withBytes: boolean): Promise<StoredEntry[]> {
    return this.transact('readonly', async (names, contents) => {
      const found: (StoredName | undefined)[] =
        path === undefined
          ? await resultOf(names.getAll())
          : await Promise.all(lineOf(path).map((part) => resultOf(names.get(part))));
      const complete = async (name: StoredName): Promise<StoredEntry> =>
        withBytes && name.type === 'file'
          ? { ...name, bytes: await resultOf(contents.get(name.path)) }
          : name;
      return Promise.all(found.filter((name) => name !== undefined).map(complete));
    });
  }

  /** Checks inside the transaction what is in the way, since another tab may have put it there. */
  write(file: StoredName, bytes: Bytes): Promise<void> {
    return this.transact('readwrite', async (names, contents) => {
      const { path } = file;
      for (const folder of lineOf(folderOf(path))) {
        const found: StoredName | undefined = await resultOf(names.get(folder));
        if (found?.type === 'file') throw new VfsError('ENOTDIR', `${quote(folder)} is a file.`, { path });
        if (!found) names.put({ path: folder, type: 'directory' }, folder);
      }
      if ((await resultOf(names.get(path)))?.type === 'directory')
        throw new VfsError('EISDIR', `${quote(path)} is a folder.`, { path });
      names.put(file, path);
      contents.put(bytes, path);
    });
  }

  remove(path: string): Promise<void> {
    return this.transact('readwrite', async (names, contents) => {
      // "0" is the character after "/".
      if ((await resultOf(names.count(IDBKeyRange.bound(`${path}/`, `${path}0`, false, true)))) > 0)
        throw new VfsError('EISDIR', `${quote(path)} is a folder that is not empty.`, { path });
      names.delete(path);
      contents.delete(path);
    });
  }

  close(): void {
    this.connection.close();
  }

  private async transact<T>(
    mode: IDBTransactionMode,
    work: (names: IDBObjectStore, contents: IDBObjectStore) => Promise<T>,
  ): Promise<T> {
    try {
      const transaction = this.connection.transaction([NAMES, CONTENTS], mode, { durability: 'strict' });
      return await new Promise<T>((resolve, reject) => {
        const working = work(transaction.objectStore(NAMES), transaction.objectStore(CONTENTS));
        transaction.oncomplete = () => resolve(working);
        transaction.onabort = () => reject(transaction.error);
        working
          .catch((error) => {
            reject(transaction.error ?? error);
            transaction.abort();
          })
          // Aborting throws if the transaction has already failed by itself.
          .catch(() => {});
      });
    } catch (error) {
      throw failure(error);
    }
  }
}
