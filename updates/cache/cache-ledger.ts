import { runtime } from '#runtime';
import { type Bytes, concat, encodeText, viewOf } from '../../lib/bytes/bytes.js';
import { codeOf } from '../../lib/errors.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';

/** Every item ends with the CRC-32 of its name and its bytes. */
const CHECKSUM_SIZE = 4;

/** A cache that has filled the quota frees an eighth of itself, up to this: a save made as the page closes cannot wait for room. */
const ROOM_FOR_SAVES = 16 * 2 ** 20;

/** Other files in the store are left alone. */
const OWN_NAME = /^[\da-f]{32}\..+\.jcache$/;

const checksumOf = (name: string, bytes: Uint8Array): number =>
  runtime.crc32(bytes, runtime.crc32(encodeText(name)));

/** Something in the store, with the length that `read` gives. */
export interface Item {
  name: string;
  length: number;
}

/** What a cache needs of a source. */
export interface CacheStore {
  list(): { name: string; type: string; size: number; modified?: Date | undefined }[];
  readFile(name: string): Promise<Bytes>;
  writeFile(name: string, bytes: Bytes): Promise<void>;
  remove(name: string): Promise<void>;
}

/** The checksummed items of a cache's store, kept within a number of bytes. */
export class CacheLedger {
  /** Name to stored size, least recently used first. */
  private readonly sizes = new Map<string, number>();
  private readonly protectedNames = new Set<string>();
  private readonly demoted = new Set<string>();
  private readonly changes = new SerialQueue();
  /** The writes under way, and the room that has been made for them. */
  private readonly writes = new Set<Promise<unknown>>();
  private reserved = 0;
  /** What it held when the store was first found full. */
  private fullAt: number | undefined;
  size = 0;

  constructor(
    private readonly store: CacheStore,
    readonly maxBytes: number,
  ) {
    this.takeStock();
  }

  /** The items whose names begin so, least recently used first. */
  list(prefix: string): Item[] {
    return [...this.sizes]
      .filter(([name]) => name.startsWith(prefix))
      .map(([name, size]) => ({ name, length: size - CHECKSUM_SIZE }));
  }

  has(name: string): boolean {
    return this.sizes.has(name);
  }

  /** Keeps an item from being evicted to make room for others. */
  protect(name: string): void {
    this.protectedNames.add(name);
  }

  /** Makes items the last to be evicted. Returns whether they all fit together with so many more bytes. */
  renew(names: readonly string[], more: number): boolean {
    let total = more;
    for (const name of new Set([...names, ...this.protectedNames])) {
      const size = this.sizes.get(name);
      if (size !== undefined) this.note(name, size);
      total += size ?? 0;
    }
    return total <= this.maxBytes;
  }

  /** Makes an item the first to be evicted. */
  demote(name: string): void {
    if (this.has(name)) this.demoted.add(name);
  }

  /** `undefined` for an item that is gone or damaged: the network can always stand in for it. */
  async read(name: string): Promise<Bytes | undefined> {
    if (!this.has(name)) return undefined;
    this.note(name, this.sizes.get(name)!);
    const stored = await this.store.readFile(name).catch(() => new Uint8Array());
    const bytes = stored.subarray(0, -CHECKSUM_SIZE);
    if (bytes.length > 0 && viewOf(stored).getUint32(bytes.length, true) === checksumOf(name, bytes))
      return bytes;
    await this.remove([name]).catch(() => {});
    return undefined;
  }

  /**
   * Resolves to whether there was room. An item `isVital` if others are useless without it. Some then make way for it
   * in a store that is full before `maxBytes`.
   */
  async write(name: string, parts: readonly Uint8Array[], isVital = false): Promise<boolean> {
    const stored = concat([...parts, new Uint8Array(CHECKSUM_SIZE)]);
    const length = stored.length - CHECKSUM_SIZE;
    viewOf(stored).setUint32(length, checksumOf(name, stored.subarray(0, length)), true);
    const before = this.size;
    try {
      return await this.put(name, stored);
    } catch (error) {
      if (codeOf(error) !== 'ENOSPC') throw error;
      this.fullAt ??= this.size;
      if (!isVital) throw error;
      // Writes that fail together count from the same size, so that one eviction serves them all.
      await this.shrinkTo(before - stored.length);
      return this.put(name, stored).catch(async (again) => {
        if (codeOf(again) !== 'ENOSPC' || !(await this.giveWay(stored.length))) throw again;
        return this.put(name, stored);
      });
    }
  }

  /** Evicts so many bytes, or all that it may. Resolves to whether there were any. */
  giveWay(bytes: number): Promise<boolean> {
    return this.evictInTurn(() => bytes);
  }

  /** For a store that has turned out to be full. One without a bound, such as a paused download's, keeps all. */
  async leaveRoom(): Promise<void> {
    const { fullAt = this.size } = this;
    if (this.maxBytes < Infinity) await this.shrinkTo(fullAt - Math.min(fullAt / 8, ROOM_FOR_SAVES));
  }

  /** Without names, removes all that is there when its turn comes. */
  remove(names?: readonly string[]): Promise<void> {
    return this.changes.run(async () => {
      await Promise.allSettled(this.writes);
      await this.evict(names ?? [...this.sizes.keys()]);
    });
  }

  /** Brings a store that an earlier, larger bound has filled within this one. */
  trim(): Promise<unknown> {
    return this.changes.run(() => this.makeRoom(0));
  }

  /** Learns what other tabs have stored and removed. */
  refresh(): Promise<void> {
    return this.changes.run(async () => {
      await Promise.allSettled(this.writes);
      this.takeStock();
    });
  }

  private takeStock(): void {
    const items = this.store.list().filter(({ name, type }) => type === 'file' && OWN_NAME.test(name));
    items.sort((a, b) => Number(a.modified ?? 0) - Number(b.modified ?? 0));
    const present = new Set(items.map(({ name }) => name));
    for (const name of this.sizes.keys()) if (!present.has(name)) this.strike(name);
    for (const { name, size } of items) if (this.sizes.get(name) !== size) this.note(name, size);
  }

  private shrinkTo(bound: number): Promise<boolean> {
    return this.evictInTurn(() => this.size - bound);
  }

  private evictInTurn(bytes: () => number): Promise<boolean> {
    return this.changes.run(async () => {
      await Promise.allSettled(this.writes);
      const { victims } = this.victimsFor(bytes());
      await this.evict(victims);
      return victims.length > 0;
    });
  }

  /** Room is made for one write at a time, and the writes themselves go side by side. */
  private async put(name: string, stored: Bytes): Promise<boolean> {
    const [writing] = await this.changes.run(async () => {
      if (!(await this.makeRoom(stored.length))) return [];
      this.reserved += stored.length;
      const write: Promise<void> = this.store
        .writeFile(name, stored)
        .then(() => this.note(name, stored.length))
        .finally(() => {
          this.reserved -= stored.length;
          this.writes.delete(write);
        });
      this.writes.add(write);
      return [write];
    });
    await writing;
    return writing !== undefined;
  }

  private async makeRoom(length: number): Promise<boolean> {
    if (this.size + this.reserved + length <= this.maxBytes) return true;
    await Promise.allSettled(this.writes);
    const { victims, isEnough } = this.victimsFor(this.size + length - this.maxBytes);
    if (isEnough) await this.evict(victims);
    return isEnough;
  }

  private victimsFor(bytes: number): { victims: string[]; isEnough: boolean } {
    const victims = new Set<string>();
    for (const names of [this.demoted, this.sizes.keys()]) {
      for (const name of names) {
        if (bytes <= 0) break;
        if (this.protectedNames.has(name) || victims.has(name)) continue;
        victims.add(name);
        bytes -= this.sizes.get(name)!;
      }
    }
    return { victims: [...victims], isEnough: bytes <= 0 };
  }

  private async evict(names: readonly string[]): Promise<void> {
    for (const name of names) this.strike(name);
    const removeOne = (name: string): Promise<unknown> =>
      this.store.remove(name).catch((error) => codeOf(error) === 'ENOENT' || Promise.reject(error));
    await Promise.all(names.map(removeOne));
  }

  private strike(name: string): void {
    this.size -= this.sizes.get(name) ?? 0;
    this.sizes.delete(name);
    this.demoted.delete(name);
  }

  private note(name: string, size: number): void {
    this.size += size - (this.sizes.get(name) ?? 0);
    this.sizes.delete(name);
    this.sizes.set(name, size);
  }
}
