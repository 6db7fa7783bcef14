import { type Bytes, type FileSource, writeAtOnce } from '../index.js';
import { equalBytes } from '../lib/bytes/bytes.js';
import { catchUpWith } from '../lib/services/shared-files.js';
import { modifiedOf, namesIn } from '../lib/services/sizeless-entries.js';

/** A number that counts up, whatever the clock does; the time of the slot's file; and whether it could be read. */
const OWN_NAME = /^(\d{1,15})-(\d{1,15})\.(save|unread)$/;

/** An earlier version of a slot. */
export interface Backup {
  /** For `restore`. */
  id: string;
  savedAt: Date | undefined;
  /** It could not be read when it was replaced, or a sync service left it. No later save removes it. */
  setAside: boolean;
}

interface Kept extends Backup {
  path: string;
  /** Absent in a name that is not ours. */
  own?: { number: number; time: number };
}

/** The folder with the earlier versions of one slot. */
export class Backups {
  constructor(
    private readonly source: FileSource,
    private readonly folder: string,
  ) {}

  async catchUp(): Promise<this> {
    await catchUpWith(this.source, this.folder);
    return this;
  }

  /** The newest first, and last those that are not ours. */
  list(): Kept[] {
    return namesIn(this.source, this.folder)
      .filter(({ name, type }) => type === 'file' && /^[^.].*\.(save|unread)$/.test(name))
      .map(({ name: id, path, modified }): Kept => {
        const [, number, time, kind] = OWN_NAME.exec(id) ?? [];
        if (!kind) return { id, path, savedAt: modified(), setAside: true };
        const own = { number: Number(number), time: Number(time) };
        return {
          id,
          path,
          own,
          savedAt: own.time ? new Date(own.time) : undefined,
          setAside: kind === 'unread',
        };
      })
      .sort((a, b) => (b.own?.number ?? 0) - (a.own?.number ?? 0) || (b.own?.time ?? 0) - (a.own?.time ?? 0));
  }

  /** Those beyond the newest `count`. */
  surplus(count: number): Kept[] {
    return this.list()
      .filter(({ setAside }) => !setAside)
      .slice(count);
  }

  /** Keeps the slot's file, and gives the new path. `undefined` if a save that was cut short has kept it already. */
  async add(file: string, isWhole: boolean): Promise<string | undefined> {
    const { path, twin } = this.#next(modifiedOf(this.source, file), isWhole);
    if (twin && (await this.#areEqual(twin, file))) return undefined;
    await this.source.copy(file, path, { link: true });
    return path;
  }

  /** The same without waiting, for bytes that the slot's file had. */
  async addAtOnce(bytes: Bytes, modified: Date | undefined, isWhole: boolean): Promise<string | undefined> {
    const { path, twin } = this.#next(modified, isWhole);
    if (twin && equalBytes(this.source.readFileSync(twin), bytes)) return undefined;
    await writeAtOnce(this.source, path, bytes);
    return path;
  }

  async prune(count: number): Promise<void> {
    for (const { path } of this.surplus(count)) await this.source.remove(path);
  }

  /** Removes all that is ours, the oldest first. */
  async clear(): Promise<void> {
    for (const { path, own } of this.list().reverse()) if (own) await this.source.remove(path);
    await this.#removeIfEmpty();
  }

  /** They come after any that a slot of that name has left there. */
  async moveTo(other: Backups): Promise<void> {
    for (const { id, path, own, savedAt, setAside } of this.list().reverse()) {
      const target = own ? other.#next(savedAt, !setAside).path : `${other.folder}/${id}`;
      if (!this.source.exists(target)) await this.source.rename(path, target);
    }
    await this.#removeIfEmpty();
  }

  /** `twin` is the newest, if that may be the same version. */
  #next(modified: Date | undefined, isWhole: boolean): { path: string; twin: string | undefined } {
    const time = Math.max(0, modified?.getTime() ?? 0);
    const [newest] = this.list();
    const path = `${this.folder}/${(newest?.own?.number ?? 0) + 1}-${time}.${isWhole ? 'save' : 'unread'}`;
    return {
      path,
      twin: newest?.own?.time === time && newest.setAside !== isWhole ? newest.path : undefined,
    };
  }

  #areEqual(a: string, b: string): Promise<boolean> {
    return Promise.all([a, b].map((path) => this.source.readFile(path))).then(
      ([first, second]) => equalBytes(first, second),
      () => false,
    );
  }

  async #removeIfEmpty(): Promise<void> {
    if (this.source.exists(this.folder) && namesIn(this.source, this.folder).length === 0)
      await this.source.remove(this.folder);
  }
}
