import { runtime } from '#runtime';
import { type Bytes, concat, encodeText, viewOf } from '../../lib/bytes/bytes.js';
import { codeOf } from '../../lib/errors.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';

/** Every item ends with the CRC-32 of its name and its bytes. */
const CHECKSUM_SIZE = 4;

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

/** The checksummed items of a cache's store, kept within a number of bytes. Changes are made one at a time. */
export class CacheLedger {
  /** Name to stored size, least recently used first. */
  private readonly sizes = new Map<string, number>();
  private readonly protectedNames = new Set<string>();
  private readonly demoted = new Set<string>();
  private readonly changes = new SerialQueue();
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
  write(name: string, parts: readonly Uint8Array[], isVital = false): Promise<boolean> {
    return this.changes.run(async () => {
      const stored = concat([...parts, new Uint8Array(CHECKSUM_SIZE)]);
      const length = stored.length - CHECKSUM_SIZE;
      viewOf(stored).setUint32(length, checksumOf(name, stored.subarray(0, length)), true);
      if (!(await this.makeRoom(stored.length))) return false;
      await this.store.writeFile(name, stored).catch(async (error) => {
        if (!isVital || codeOf(error) !== 'ENOSPC' || !(await this.makeRoom(stored.length, this.size)))
          throw error;
        await this.store.writeFile(name, stored);
      });
      this.note(name, stored.length);
      return true;
    });
  }

  /** Without names, removes all that is there when its turn comes. */
  remove(names?: readonly string[]): Promise<void> {
    return this.changes.run(async () => {
      for (const name of names ?? [...this.sizes.keys()]) await this.evict(name);
    });
  }

  /** Brings a store that an earlier, larger bound has filled within this one. */
  trim(): Promise<unknown> {
    return this.changes.run(() => this.makeRoom(0));
  }

  /** Learns what other tabs have stored and removed. */
  refresh(): Promise<void> {
    return this.changes.run(async () => this.takeStock());
  }

  private takeStock(): void {
    const items = this.store.list().filter(({ name, type }) => type === 'file' && OWN_NAME.test(name));
    items.sort((a, b) => Number(a.modified ?? 0) - Number(b.modified ?? 0));
    const present = new Set(items.map(({ name }) => name));
    for (const name of this.sizes.keys()) if (!present.has(name)) this.strike(name);
    for (const { name, size } of items) if (this.sizes.get(name) !== size) this.note(name, size);
  }

  private async makeRoom(length: number, bound = this.maxBytes): Promise<boolean> {
    const victims = new Set<string>();
    let excess = this.size + length - bound;
    for (const names of [this.demoted, this.sizes.keys()]) {
      for (const name of names) {
        if (excess <= 0) break;
        if (this.protectedNames.has(name) || victims.has(name)) continue;
        victims.add(name);
        excess -= this.sizes.get(name)!;
      }
    }
    if (excess > 0) return false;
    for (const name of victims) await this.evict(name);
    return true;
  }

  private async evict(name: string): Promise<void> {
    this.strike(name);
    await this.store.remove(name).catch((error) => codeOf(error) === 'ENOENT' || Promise.reject(error));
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
