import { type Bytes, type FileSource, type Warning, versionOf, writeAtOnce } from '../index.js';
import { codeOf, messageOf, quote } from '../lib/errors.js';
import { modifiedOf } from '../lib/services/sizeless-entries.js';
import { Backups } from './backups.js';
import type { Contents, SlotCodec } from './slot-codec.js';
import type { SlotPlace } from './slot-folder.js';

/** A slot as it was read. With `recovered`, the bytes are a backup's. */
export interface ReadSlot extends Contents {
  stored: Bytes;
  recovered: boolean;
}

export const isDamage = (error: unknown): boolean => codeOf(error) === 'ERR_VFS_CORRUPT';

export const isFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '');

/** The bytes are there, and mean nothing to this game as it is set up. */
const isUnreadable = (error: unknown): boolean =>
  ['ERR_VFS_CORRUPT', 'ERR_VFS_SECRET', 'ERR_VFS_UNSUPPORTED', 'ERR_VFS_LIMIT'].includes(codeOf(error) ?? '');

/** Reads and replaces slots' files, and keeps what it replaces. The caller holds any lock. */
export class SlotStore {
  /** By path, the version that was last read whole or written. It need not be checked before it becomes a backup. */
  readonly #whole = new Map<string, unknown>();

  constructor(
    private readonly source: FileSource,
    private readonly codec: SlotCodec,
    readonly backupCount: number,
    private readonly onWarning: (warning: Warning) => void,
  ) {}

  backupsOf({ backups }: SlotPlace): Backups {
    return new Backups(this.source, backups);
  }

  async readFile(path: string): Promise<ReadSlot> {
    const stored = await this.source.readFile(path);
    return { ...(await this.codec.decode(stored)), stored, recovered: false };
  }

  /** The slot, or if that is damaged its newest whole backup. It changes nothing. */
  async read(place: SlotPlace): Promise<ReadSlot | undefined> {
    const version = this.#versionOf(place.file);
    try {
      const slot = await this.readFile(place.file);
      this.#whole.set(place.file, version);
      return slot;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      if (!isDamage(error)) throw error;
      this.#whole.delete(place.file);
      for (const { path, setAside } of (await this.backupsOf(place).catchUp()).list()) {
        const backup = !setAside && (await this.readFile(path).catch((fault) => this.#passOver(fault)));
        if (backup) return { ...backup, recovered: true };
      }
      throw error;
    }
  }

  /**
   * The old file gets its second name before the new one takes its place, and the oldest backup goes last. So no crash
   * finds less than there was. `isOvertaken` says that `replaceAtOnce` has written something newer.
   */
  async replace(place: SlotPlace, bytes: Bytes, isOvertaken: () => boolean): Promise<void> {
    const backups = await this.backupsOf(place).catchUp();
    const write = async (): Promise<void> => {
      if (isOvertaken()) return;
      await this.source.writeFile(place.file, bytes);
      this.#whole.set(place.file, this.#versionOf(place.file));
    };
    await this.#writeName(place);
    const isThere = this.source.exists(place.file);
    const isWhole = isThere && (await this.#isWhole(place));
    let added: { path: string; version: unknown } | undefined;
    try {
      const path = isThere && (!isWhole || this.backupCount > 0) && (await backups.add(place.file, isWhole));
      if (path) added = { path, version: this.#versionOf(place.file) };
      await write();
    } catch (error) {
      // The last step of a write, a sync, can fail when the new file is in place.
      if (added && (added.version === undefined || added.version !== this.#versionOf(place.file)))
        throw error;
      if (added) await this.source.remove(added.path).catch(() => {});
      if (!isFull(error) || !isWhole || this.backupCount === 0) throw error;
      await write();
      this.warn(place, 'is saved, but there is no room to keep the version before it', error);
    }
    await this.prune(place);
  }

  /** The slot goes first, since the program may end at any moment. What fails later goes to `onWarning`. */
  replaceAtOnce(place: SlotPlace, bytes: Bytes): Promise<void> {
    const { source } = this;
    const old = this.#readOld(place.file);
    const named =
      place.nameFile && !source.exists(place.nameFile) && writeAtOnce(source, place.nameFile, place.name);
    const saved = writeAtOnce(source, place.file, bytes);
    const keep = async (): Promise<string | undefined> => {
      const isWhole = !!old && (old.isKnown || this.#decodes(old.bytes));
      if (!old || (isWhole && this.backupCount === 0)) return undefined;
      return this.backupsOf(place).addAtOnce(old.bytes, old.modified, isWhole);
    };
    return Promise.allSettled([Promise.all([named, saved]), keep()]).then(async ([slot, backup]) => {
      if (slot.status === 'rejected') {
        if (backup.status === 'fulfilled' && backup.value) await source.remove(backup.value).catch(() => {});
        return this.warn(place, 'is not saved', slot.reason);
      }
      if (backup.status === 'rejected')
        this.warn(place, 'has no backup of the version before it', backup.reason);
      await this.prune(place, 'quietly');
    });
  }

  /** A clean-up, which never fails. Without the lock it goes `quietly`, since another may be doing the same. */
  async prune(place: SlotPlace, how?: 'quietly'): Promise<void> {
    try {
      await this.backupsOf(place).prune(this.backupCount);
    } catch (error) {
      if (!how) this.warn(place, 'has an old backup that cannot be removed', error);
    }
  }

  /** The slot is under one name or the other at every moment. */
  async move(from: SlotPlace, to: SlotPlace): Promise<void> {
    await this.#writeName(to);
    await this.source.rename(from.file, to.file);
    await (await this.backupsOf(from).catchUp()).moveTo(await this.backupsOf(to).catchUp());
    await this.#removeName(from);
  }

  /** The backups go first, so that a later slot of that name is never recovered from this one's. */
  async remove(place: SlotPlace, isOvertaken: () => boolean): Promise<void> {
    await (await this.backupsOf(place).catchUp()).clear();
    if (!isOvertaken() && this.source.exists(place.file)) await this.source.remove(place.file);
    if (!isOvertaken()) await this.#removeName(place);
  }

  warn({ name, file }: SlotPlace, what: string, cause: unknown): void {
    this.onWarning({ message: `The slot ${quote(name)} ${what}. ${messageOf(cause)}`, path: file, cause });
  }

  async #writeName({ name, nameFile }: SlotPlace): Promise<void> {
    if (nameFile && !this.source.exists(nameFile)) await this.source.writeFile(nameFile, name);
  }

  async #removeName({ nameFile }: SlotPlace): Promise<void> {
    if (nameFile && this.source.exists(nameFile)) await this.source.remove(nameFile);
  }

  #versionOf(path: string): unknown {
    try {
      return versionOf(this.source, path);
    } catch {
      return undefined;
    }
  }

  #isKnown(path: string): boolean {
    return this.#whole.get(path) !== undefined && this.#whole.get(path) === this.#versionOf(path);
  }

  async #isWhole({ file }: SlotPlace): Promise<boolean> {
    return this.#isKnown(file) || !!(await this.readFile(file).catch((error) => this.#passOver(error)));
  }

  #passOver(error: unknown): undefined {
    if (!isUnreadable(error) && codeOf(error) !== 'ENOENT') throw error;
    return undefined;
  }

  #decodes(bytes: Bytes): boolean {
    try {
      return !!this.codec.decodeAtOnce(bytes);
    } catch {
      return false;
    }
  }

  /** A source that refuses the file for its secret cannot keep it aside, so that failure stops the save. */
  #readOld(path: string): { bytes: Bytes; modified: Date | undefined; isKnown: boolean } | undefined {
    try {
      const bytes = this.source.readFileSync(path);
      return { bytes, modified: modifiedOf(this.source, path), isKnown: this.#isKnown(path) };
    } catch (error) {
      if (codeOf(error) === 'ERR_VFS_SECRET') throw error;
      return undefined;
    }
  }
}
