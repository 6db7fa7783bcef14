import { VfsError, messageOf, quote } from '../../lib/errors.js';

// Names lie apart from contents, so that a database is listed without being read. Both are keyed by path.
const NAMES = 'names';
const CONTENTS = 'contents';

/** How browsers say that a connection has gone: when the site's data is cleared, or in a hidden tab of Safari. */
const LOST = ['InvalidStateError', 'UnknownError', 'AbortError'];

/** What one transaction does. It may wait for nothing but its own requests. */
export type Work<T> = (names: IDBObjectStore, contents: IDBObjectStore) => Promise<T>;

const nameOf = (error: unknown): string => (error as Error | null)?.name ?? '';

export function refused(database: string, cause: unknown): VfsError {
  return new VfsError(
    'ERR_VFS_UNSUPPORTED',
    `The browser refuses the IndexedDB database ${quote(database)} (${messageOf(cause)}). Storage is often blocked ` +
      "in another site's frame, so nothing can be saved until the player allows it.",
    { cause },
  );
}

function failure(cause: unknown): VfsError {
  if (cause instanceof VfsError) return cause;
  return nameOf(cause) === 'QuotaExceededError'
    ? new VfsError('ENOSPC', "The browser's storage for this site is full. Remove some files.", { cause })
    : new VfsError('EIO', `IndexedDB failed (${messageOf(cause)}). Reload the page.`, { cause });
}

export function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function connect(database: string): Promise<IDBDatabase> {
  if (!('indexedDB' in globalThis)) {
    const advice = 'Use a HardDisk source here; in XML, mark each of the two with its Platform.';
    throw new VfsError('ERR_VFS_UNSUPPORTED', `IndexedDB exists only in browsers. ${advice}`);
  }
  let connection: IDBDatabase | undefined;
  try {
    const request = indexedDB.open(database, 1);
    request.onupgradeneeded = () => [NAMES, CONTENTS].map((store) => request.result.createObjectStore(store));
    connection = await resultOf(request);
  } catch (cause) {
    if (nameOf(cause) !== 'VersionError') throw refused(database, cause);
  }
  if (connection?.objectStoreNames.contains(CONTENTS)) {
    // Otherwise deleting the database from another tab would wait for this one.
    connection.onversionchange = () => connection.close();
    return connection;
  }
  connection?.close();
  const message = `The IndexedDB database ${quote(database)} belongs to another program. Choose another name.`;
  throw new VfsError('EINVAL', message);
}

function run<T>(connection: IDBDatabase, mode: IDBTransactionMode, work: Work<T>): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const transaction = connection.transaction([NAMES, CONTENTS], mode, { durability: 'strict' });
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
}

/** A connection that is made when it is first needed, and again whenever the browser has dropped it. */
export class Connection {
  #current: Promise<IDBDatabase> | undefined;
  /** What `#current` has resolved to. With it, a transaction begins before `transact` returns. */
  #ready: IDBDatabase | undefined;
  #isClosed = false;

  /** `onConnect` reads before any other work does, since the database may have been cleared in the meantime. */
  constructor(
    private readonly database: string,
    private readonly onConnect: Work<void>,
  ) {}

  /** Transactions begin in call order. One that a lost connection has undone is run once more. */
  async transact<T>(mode: IDBTransactionMode, work: Work<T>): Promise<T> {
    for (let isRepeat = false; ; isRepeat = true) {
      const current = (this.#current ??= this.#open());
      let connection: IDBDatabase | undefined;
      try {
        connection = this.#ready ?? (await current);
        if (this.#current === current) this.#ready = connection;
        return await run(connection, mode, work);
      } catch (error) {
        const isLost = LOST.includes(nameOf(error)) && !this.#isClosed;
        if ((isLost || !connection) && this.#current === current) {
          connection?.close();
          this.#current = this.#ready = undefined;
        }
        if (!isLost || isRepeat) throw failure(error);
      }
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    (await this.#current?.catch(() => undefined))?.close();
  }

  async #open(): Promise<IDBDatabase> {
    const connection = await connect(this.database);
    try {
      await run(connection, 'readonly', this.onConnect);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }
}
