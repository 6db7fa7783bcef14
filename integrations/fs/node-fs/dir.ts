import { type Callback, withCallback } from './callbacks.js';

/** As `fs.Dir`, over a listing that is taken when it is opened. */
export class Dir<Item> {
  #items: Iterator<Item, undefined> | undefined;

  constructor(
    readonly path: string,
    items: Item[],
  ) {
    this.#items = items.values();
  }

  readSync(): Item | null {
    if (!this.#items)
      throw Object.assign(new Error('Directory handle was closed'), { code: 'ERR_DIR_CLOSED' });
    return this.#items.next().value ?? null;
  }

  closeSync(): void {
    this.readSync();
    this.#items = undefined;
  }

  read(callback?: Callback): Promise<Item | null> | void {
    const read = async (): Promise<Item | null> => this.readSync();
    return callback ? withCallback(read)(callback) : read();
  }

  close(callback?: Callback): Promise<void> | void {
    const close = async (): Promise<void> => this.closeSync();
    return callback ? withCallback(close)(callback) : close();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    try {
      for (let item; (item = this.readSync());) yield item;
    } finally {
      this.#items = undefined;
    }
  }
}
