import { createHash } from 'node:crypto';
import {
  type CommonOptions,
  HardDiskSource,
  type OpenProject,
  StorageSource,
  toReadableStream,
} from '../../index.js';
import { batchSlice } from '../../lib/tasks/time-slice.js';
import { addTo } from './chains.js';
import type { Work } from './work.js';

const LARGEST_READ_WHOLE = 2 ** 20;

interface File {
  path: string;
  size: number;
}

async function hashOf(
  open: OpenProject,
  { path, size }: File,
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
export function findDuplicates(work: Work, { signal, onProgress }: CommonOptions): Promise<string[][]> {
  const bySize = new Map<number, File[]>();
  for (const file of work.catalogue.files.values()) if (file.size > 0) addTo(bySize, file.size, file);
  const candidates = [...bySize.values()].filter((files) => files.length > 1).flat();
  const total = candidates.reduce((sum, { size }) => sum + size, 0);
  return work.reading(async (open) => {
    const byHash = new Map<string, string[]>();
    let loaded = 0;
    for (const file of candidates) {
      while (batchSlice.isSpent()) await batchSlice.renewal;
      signal?.throwIfAborted();
      addTo(byHash, await hashOf(open, file, signal), file.path);
      onProgress?.({ loaded: (loaded += file.size), total, path: file.path });
    }
    return [...byHash.values()].filter((paths) => paths.length > 1);
  });
}
