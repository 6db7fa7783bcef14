// Keeps what was decoded as `<hash of path>-<hash of version>.jpak`. Beside it, `<hash of path>.txt` holds the path.
import { CACHE_FILE } from '../../formats/cache-names.js';
import {
  type ArchiveContext,
  type ArchiveTable,
  HardDiskSource,
  type Warning,
  openStorage,
  pack,
} from '../../index.js';

async function shortHash(text: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text));
  return Array.from(new Uint8Array(digest, 0, 12), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Reads all of it, which costs far less than decoding. Damage that showed only in a later read would never be mended. */
async function isWhole(path: string, { limits, signal }: ArchiveContext): Promise<boolean> {
  try {
    const copy = await openStorage(path, { limits, signal });
    try {
      const files = copy.readFiles('', { signal, onWarning: () => {} });
      while (!(await files.next()).done);
    } finally {
      await copy.close();
    }
    return true;
  } catch {
    // It is absent or damaged, and is made anew either way.
    return false;
  }
}

/** False for an archive with entries that are left out. Its copy would no longer warn of them. */
async function store(
  table: ArchiveTable,
  path: string,
  { limits, signal }: ArchiveContext,
): Promise<boolean> {
  let isComplete = true;
  const source = await openStorage(new Uint8Array(), {
    plugins: [{ formats: [{ id: 'decoded', label: 'Decoded', probe: async () => table }] }],
    limits,
    onWarning: () => (isComplete = false),
  });
  try {
    if (isComplete)
      await pack(source, path, { force: true, verbatim: true, limits, signal, onWarning: () => {} });
    return isComplete;
  } finally {
    await source.close();
  }
}

/** Whether nothing is at the path. A format that takes anything comes first, so none of the file is read. */
async function isGone(path: string): Promise<boolean> {
  const plugins = [{ formats: [{ id: 'any', label: 'Any', probe: async () => ({ entries: [] }) }] }];
  return openStorage(path, { plugins }).then(
    (source) => source.close().then(() => false),
    ({ code }) => code === 'ENOENT',
  );
}

/** One cache folder. Other files in it are left alone. */
export class ArchiveCache {
  #isSwept = false;

  constructor(
    private readonly folder: string,
    private readonly warn: (warning: Warning) => void,
  ) {}

  /** The table for an archive on disk, by way of its copy. If that cannot be written, it does without. */
  async open(
    context: ArchiveContext,
    decode: () => Promise<ArchiveTable | undefined>,
  ): Promise<ArchiveTable | undefined> {
    const { path, version } = context.file!;
    const key = await shortHash(path);
    const name = `${key}-${await shortHash(version)}.jpak`;
    const copy = { entries: [], standIn: `${this.folder}/${name}` };
    if (await isWhole(copy.standIn, context)) return copy;
    const table = await decode();
    if (!table) return undefined;
    try {
      await this.#prepare(key, name, path);
      return (await store(table, copy.standIn, context)) ? copy : table;
    } catch (cause) {
      context.signal?.throwIfAborted();
      const message = `An archive is not cached, so it will be decoded again. ${(cause as Error).message}`;
      this.warn({ message, path, cause });
      return table;
    }
  }

  /** Notes the path. Removes the earlier copies of this archive and, the first time, those of archives that are gone. */
  async #prepare(key: string, name: string, path: string): Promise<void> {
    const files = new HardDiskSource(this.folder, { writable: true });
    try {
      await files.writeFile(`${key}.txt`, path);
      const own = files
        .getFiles()
        .filter((file) => CACHE_FILE.test(file) && file !== name && file !== `${key}.txt`);
      const stale = new Set([key]);
      for (const note of this.#isSwept ? [] : own.filter((file) => file.endsWith('.txt')))
        if (await files.readFile(note, 'utf8').then(isGone, () => false))
          stale.add(CACHE_FILE.exec(note)![1]);
      this.#isSwept = true;
      // Another process may have removed one, or on Windows still read it.
      await Promise.allSettled(
        own.filter((file) => stale.has(CACHE_FILE.exec(file)![1])).map((file) => files.remove(file)),
      );
    } finally {
      await files.close();
    }
  }
}
