import { createHash } from 'node:crypto';
import {
  type CommonOptions,
  HardDiskSource,
  type OpenProject,
  StorageSource,
  toReadableStream,
} from '../../index.js';
import { addTo } from './chains.js';
import type { FileRow } from './protocol.js';
import type { Work } from './work.js';

const LARGEST_READ_WHOLE = 2 ** 20;
const TURN_EVERY_MS = 10;

async function hashOf(
  open: OpenProject,
  [path, size]: FileRow,
  signal: AbortSignal | undefined,
): Promise<string> {
  const origin = open.originOf(path)!;
  if (origin.source instanceof StorageSource)
    return (await origin.source.details(origin.path, { signal })).hash;
  const hash = createHash('sha256');
  // Most assets are small, and for those a stream costs many times what the hash does.
  if (size <= LARGEST_READ_WHOLE && origin.source instanceof HardDiskSource) {
    return hash.update(open.source.readFileSync(`/${path}`)).digest('hex');
  }
  for await (const chunk of toReadableStream(open.source.open(`/${path}`))) {
    signal?.throwIfAborted();
    hash.update(chunk);
  }
  return hash.digest('hex');
}

/** The groups of files with equal contents. Only files that share their size with another are read. */
export async function findDuplicates(
  { open, listing }: Work,
  { signal, onProgress }: CommonOptions,
): Promise<string[][]> {
  const bySize = new Map<number, FileRow[]>();
  for (const row of listing.files) if (row[1] > 0) addTo(bySize, row[1], row);
  const candidates = [...bySize.values()].filter((rows) => rows.length > 1).flat();
  const total = candidates.reduce((sum, [, size]) => sum + size, 0);
  const byHash = new Map<string, string[]>();
  let loaded = 0;
  let turnAt = 0;
  for (const row of candidates) {
    const [path, size] = row;
    // Nothing here waits by itself, and other calls must be heard meanwhile.
    if (Date.now() > turnAt) {
      await new Promise(setImmediate);
      turnAt = Date.now() + TURN_EVERY_MS;
    }
    signal?.throwIfAborted();
    addTo(byHash, await hashOf(open, row, signal), path);
    onProgress?.({ loaded: (loaded += size), total, path });
  }
  return [...byHash.values()].filter((paths) => paths.length > 1);
}
