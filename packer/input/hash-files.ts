import { StoredEntry } from '../../lib/services/stored-entry.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import type { ReadOptions } from '../../lib/streams/virtual-stream.js';
import type { Item } from './inventory.js';

/** The SHA-256 of each file among the items. Those whose hash is not on record are read, as one batch. */
export async function hashFiles(
  items: readonly Item[],
  options: ReadOptions,
  onHashed?: (file: Item, bytes: number) => void,
): Promise<Map<Item, string>> {
  const hashes = new Map<Item, string>();
  const note = (file: Item, hash: string): void => {
    hashes.set(file, hash);
    if (file.cached) file.cached.hash = hash;
    onHashed?.(file, file.size);
  };
  const unknown: Item[] = [];
  for (const file of items.filter(({ type }) => type === 'file')) {
    const hash = await file.knownHash(options);
    if (hash === undefined) unknown.push(file);
    else note(file, hash);
  }
  const read = async (file: Item, reading: ReadOptions): Promise<void> =>
    note(file, await hashStream(file.open(), reading));
  await StoredEntry.visitAll(unknown, (file) => file.stored, read, options);
  return hashes;
}
