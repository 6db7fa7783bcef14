import {
  type Bytes,
  type FileData,
  type FileSource,
  type Filter,
  VfsError,
  type Warning,
  toText,
} from '../index.js';
import { asBytes, copy } from '../lib/bytes/bytes.js';
import { PROTECTIONS, checkOptions } from '../lib/check-options.js';
import { codeOf, explain, quote } from '../lib/errors.js';
import { catchUpWith } from '../lib/services/shared-files.js';
import { assertOpen } from '../lib/services/source-facts.js';
import { closed, readAndClose } from '../lib/streams/virtual-stream.js';
import type { Backup } from './backups.js';
import { SlotCodec } from './slot-codec.js';
import { type SlotFiles, checkSize, isBlob } from './slot-files.js';
import { type Slot, SlotFolder, type SlotPlace } from './slot-folder.js';
import { checkName } from './slot-names.js';
import { SlotStore, isDamage, isFull } from './slot-store.js';
import { SlotTurns } from './slot-turns.js';

/** For `openSaves`. */
export interface SavesOptions {
  /** The source's folder that holds the slots. Default: its root. */
  dir?: string;
  /** How many earlier versions of each slot are kept. Default: 3. */
  backups?: number;
  /** Compress or encrypt slots, and their exports. */
  filters?: readonly Filter[];
  /** The most that a slot may take, saved or imported. Default: 256 MiB. At most 2 GiB. */
  maxBytes?: number;
  /** Told of what fails after `saveNow` has returned, and of backups that cannot be made. Default: `console.warn`. */
  onWarning?: (warning: Warning) => void;
}

/** What `load` gives. */
export interface LoadedSlot {
  files: Record<string, Bytes>;
  savedAt: Date;
  /** The slot was damaged, and this is its newest whole backup. */
  recovered: boolean;
}

const noSuchSlot = (): VfsError => new VfsError('ENOENT', 'There is no such slot.');

/**
 * Named slots of files, each saved whole or not at all. Changes of a slot take effect in call order. Reads do not wait
 * for them.
 */
export class Saves {
  readonly #source: FileSource;
  readonly #codec: SlotCodec;
  readonly #folder: SlotFolder;
  readonly #store: SlotStore;
  readonly #turns: SlotTurns;
  #isClosed = false;

  /** @internal */
  constructor(source: FileSource, codec: SlotCodec, folder: SlotFolder, store: SlotStore) {
    [this.#source, this.#codec, this.#folder, this.#store] = [source, codec, folder, store];
    this.#turns = new SlotTurns(source);
  }

  /** Replaces all the slot's files. It takes them at once, and resolves when they are durable. */
  save(name: string, files: SlotFiles): Promise<void> {
    return this.#call('save', name, (place) => this.#replace(place, this.#codec.encode(files)));
  }

  /**
   * `save` for `process.on('exit')` and `pagehide`. On a disk it is done on return, and in a page it is committed to
   * the browser. It waits for no lock, and wins over this object's pending changes of the slot.
   */
  saveNow(name: string, files: SlotFiles<FileData>): void {
    const place = this.#placeOf(name);
    try {
      if (this.#turns.isBeingRenamed(place))
        throw new VfsError('EBUSY', 'It is being renamed. Await that first.');
      const landing = this.#store.replaceAtOnce(place, this.#codec.encodeAtOnce(files));
      this.#turns.overtake(place);
      void this.#turns.inOrder([place], () => landing);
    } catch (error) {
      throw explain(error, `Cannot save the slot ${quote(name)}`);
    }
  }

  /** `undefined` if there is no such slot. A damaged one is set aside, and its newest whole backup takes its place. */
  load(name: string): Promise<LoadedSlot | undefined> {
    return this.#call('load', name, async (place) => {
      const slot = await this.#store.read(place);
      // A change that is pending does both, and this call may come from inside it.
      if (slot && this.#source.writable && !this.#turns.isBusy(place)) {
        if (slot.recovered) await this.#repair(place);
        // A game that saves only as it ends has had no time for this.
        else if (this.#store.backupCount > 0) await this.#store.prune(place, 'quietly');
      }
      return slot && { files: slot.files, savedAt: slot.savedAt, recovered: slot.recovered };
    });
  }

  /** One file of a slot, without reading the others. `undefined` if either is missing. */
  readFile(name: string, file: string): Promise<Bytes | undefined>;
  readFile(name: string, file: string, encoding: 'utf8'): Promise<string | undefined>;
  readFile(name: string, file: string, encoding?: 'utf8'): Promise<Bytes | string | undefined> {
    return this.#call('read', name, async (place) => {
      const bytes = await this.#readOne(place, file);
      return bytes && encoding ? toText(bytes) : bytes;
    });
  }

  /**
   * Saves what `change` makes of the slot's files, while no other process or tab changes the slot. It gets `undefined`
   * for a new slot, and returns that to save nothing. It must not await another change of the same slot.
   */
  async update(
    name: string,
    change: (
      files: Record<string, Bytes> | undefined,
    ) => SlotFiles | undefined | Promise<SlotFiles | undefined>,
  ): Promise<void> {
    let own: { error: unknown } | undefined;
    const ask = async (files: Record<string, Bytes> | undefined): Promise<SlotFiles | undefined> => {
      try {
        return await change(files);
      } catch (error) {
        own = { error };
        return undefined;
      }
    };
    await this.#call('update', name, (place) =>
      this.#change([place], async (isOvertaken) => {
        const files = await ask((await this.#store.read(place))?.files);
        if (files !== undefined)
          await this.#store.replace(place, await this.#codec.encode(files), isOvertaken);
      }),
    );
    if (own) throw own.error;
  }

  /** The slots, the newest first. It reads none of them. */
  async list(): Promise<Slot[]> {
    this.#assertOpen();
    return this.#folder.list();
  }

  /** Moves a slot with its backups. Fails with `EEXIST` if the name is taken. */
  rename(name: string, newName: string): Promise<void> {
    return this.#call('rename', name, (from) => {
      const to = this.#placeOf(newName);
      return this.#change([from, to], async () => {
        if (!this.#source.exists(from.file)) throw noSuchSlot();
        if (from.lock === to.lock) return;
        if (this.#source.exists(to.file))
          throw new VfsError('EEXIST', `There is a slot ${quote(newName)} already.`);
        await this.#store.move(from, to);
      });
    });
  }

  /** Removes a slot with its backups, if it is there. Conflicted copies stay. */
  remove(name: string): Promise<void> {
    return this.#call('remove', name, (place) =>
      this.#turns.inOrder([place], (isOvertaken) => {
        const remove = (): Promise<void> => this.#store.remove(place, isOvertaken);
        // A lock takes room, and this is how a player makes some.
        return this.#turns
          .locked([place], remove)
          .catch((error) => (isFull(error) ? remove() : Promise.reject(error)));
      }),
    );
  }

  /** The slot's earlier versions, the newest first. */
  listBackups(name: string): Promise<Backup[]> {
    return this.#call('list the backups of', name, async (place) => {
      const backups = await this.#store.backupsOf(place).catchUp();
      const surplus = backups.surplus(this.#store.backupCount).map(({ id }) => id);
      return backups
        .list()
        .flatMap(({ id, savedAt, setAside }) => (surplus.includes(id) ? [] : { id, savedAt, setAside }));
    });
  }

  /** Checks a backup and puts it in the slot's place. What was there becomes the newest backup. */
  restore(name: string, id: string): Promise<void> {
    return this.#call('restore', name, (place) =>
      this.#change([place], async (isOvertaken) => {
        const backup = (await this.#store.backupsOf(place).catchUp()).list().find((one) => one.id === id);
        if (!backup)
          throw new VfsError(
            'ENOENT',
            `It has no backup ${quote(String(id))}. Use an id from listBackups().`,
          );
        await this.#store.replace(place, (await this.#store.readFile(backup.path)).stored, isOvertaken);
      }),
    );
  }

  /** The slot as one file, checked, for a player to keep. */
  export(name: string): Promise<Blob> {
    return this.#call('export', name, async (place) => {
      const slot = await this.#store.read(place);
      if (!slot) throw noSuchSlot();
      return new Blob([slot.stored], { type: 'application/octet-stream' });
    });
  }

  /** Saves what `export` gave, once all of it has passed its checks. What it replaces becomes a backup. */
  import(name: string, data: Blob | ArrayBuffer | ArrayBufferView): Promise<void> {
    const check = async (): Promise<Bytes> => {
      const given = isBlob(data) ? data : asBytes(data);
      if (!given) throw new VfsError('EINVAL', 'An import takes a Blob, a File or bytes.');
      checkSize(isBlob(given) ? given.size : given.length, this.#codec.maxBytes);
      const bytes = isBlob(given) ? new Uint8Array(await given.arrayBuffer()) : copy(given);
      const { files, savedAt } = await this.#codec.decode(bytes);
      // Encoded anew, it has this folder's filters and salt.
      return this.#codec.encode(files, savedAt);
    };
    return this.#call('import', name, (place) => this.#replace(place, check()));
  }

  /** Waits for pending changes. The source stays open. */
  close(): Promise<void> {
    this.#isClosed = true;
    return this.#turns.idle();
  }

  #assertOpen(): void {
    if (this.#isClosed) throw closed('The Saves object');
  }

  #placeOf(name: string): SlotPlace {
    this.#assertOpen();
    return this.#folder.placeOf(checkName(name));
  }

  /** Starts `work` at once, and names the slot if it fails. */
  async #call<T>(verb: string, name: string, work: (place: SlotPlace) => Promise<T>): Promise<T> {
    const place = this.#placeOf(name);
    try {
      return await work(place);
    } catch (error) {
      throw explain(error, `Cannot ${verb} the slot ${quote(name)}`);
    }
  }

  #change(places: SlotPlace[], task: (isOvertaken: () => boolean) => Promise<void>): Promise<void> {
    return this.#turns.inOrder(places, (isOvertaken) => this.#turns.locked(places, () => task(isOvertaken)));
  }

  #replace(place: SlotPlace, encoding: Promise<Bytes>): Promise<void> {
    // Its failure is met when its turn comes.
    encoding.catch(() => {});
    return this.#turns.inOrder([place], async (isOvertaken) => {
      const bytes = await encoding;
      await this.#turns.locked([place], () => this.#store.replace(place, bytes, isOvertaken));
    });
  }

  /** It reads again under the lock, since another process may have saved meanwhile. */
  #repair(place: SlotPlace): Promise<void> {
    return this.#change([place], async (isOvertaken) => {
      const slot = await this.#store.read(place);
      if (slot?.recovered) await this.#store.replace(place, slot.stored, isOvertaken);
    }).catch((error) => this.#store.warn(place, 'is damaged, and its backup cannot take its place', error));
  }

  async #readOne(place: SlotPlace, file: string): Promise<Bytes | undefined> {
    await catchUpWith(this.#source, place.file);
    try {
      return readAndClose(this.#source.open(place.file), (stored) => this.#codec.decodeOne(stored, file));
    } catch (error) {
      if (!isDamage(error) && !['ENOENT', 'ERR_VFS_NOT_SYNC'].includes(codeOf(error) ?? '')) throw error;
      const files = (await this.#store.read(place))?.files;
      return files && Object.hasOwn(files, file) ? files[file] : undefined;
    }
  }
}

/** Opens the slots in a source. It loads all that saving needs, so that no later call uses the network. */
export async function openSaves(source: FileSource, options: SavesOptions = {}): Promise<Saves> {
  checkOptions(options, 'openSaves', PROTECTIONS);
  assertOpen(source);
  const { dir = '', backups = 3, filters = [], maxBytes = 2 ** 28 } = options;
  const { onWarning = ({ message }: Warning) => console.warn(message) } = options;
  if (!Number.isSafeInteger(backups) || backups < 0)
    throw new VfsError('EINVAL', 'The option "backups" must be a whole number, zero or more.');
  if (!(maxBytes > 0 && maxBytes <= 2 ** 31))
    throw new VfsError('EINVAL', 'The option "maxBytes" must be a number of bytes, up to 2 GiB.');
  if (source.stat(dir)?.type === 'file')
    throw new VfsError('ENOTDIR', `${quote(dir)} is a file, not a folder of slots.`);
  const codec = new SlotCodec(filters, maxBytes, source, dir);
  await codec.prepare();
  return new Saves(
    source,
    codec,
    new SlotFolder(source, dir),
    new SlotStore(source, codec, backups, onWarning),
  );
}
