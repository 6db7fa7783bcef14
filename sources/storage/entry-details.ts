import type { EntryDetails } from '../../lib/plugins/archive-format.js';
import { fileAt, readFailure } from '../../lib/services/stored-entry.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import type { ReadOptions } from '../../lib/streams/virtual-stream.js';
import type { StorageSource } from './storage-source.js';

/** `StorageSource.details`. */
export async function detailsOf(
  source: StorageSource,
  path: string,
  options: ReadOptions & { hash?: boolean },
): Promise<Omit<EntryDetails, 'hash'> & { hash?: string }> {
  const file = fileAt(source, path).found!;
  const { archive } = source;
  try {
    const { size, storedSize, filters, chain } = archive.index.describe(file);
    const details = { size, storedSize, filters, ...(chain && { chain }) };
    if (options.hash === false) return details;
    const recorded = await archive.index.hashOf?.(file, options);
    return { ...details, hash: recorded ?? (await hashStream(archive.open(file), options)) };
  } catch (error) {
    throw readFailure(source, path, archive.blame(error, file), options.signal);
  }
}
