import { createHash } from 'node:crypto';
import { type CommonOptions, StorageSource, toReadableStream } from '../../index.js';
import { addTo } from './chains.js';
import type { FileRow } from './protocol.js';
import type { Work } from './work.js';

async function hashOf({ open }: Work, path: string, signal: AbortSignal | undefined): Promise<string> {
  const origin = open.originOf(path)!;
  if (origin.source instanceof StorageSource)
    return (await origin.source.details(origin.path, { signal })).hash;
  const hash = createHash('sha256');
  for await (const chunk of toReadableStream(open.source.open(`/${path}`))) {
    signal?.throwIfAborted();
    hash.update(chunk);
  }
  return hash.digest('hex');
}

/** The groups of files with equal contents. Only files that share their size with another are read. */
export async function findDuplicates(work: Work, { signal, onProgress }: CommonOptions): Promise<string[][]> {
  const bySize = new Map<number, FileRow[]>();
  for (const row of work.listing.files) if (row[1] > 0) addTo(bySize, row[1], row);
  const candidates = [...bySize.values()].filter((rows) => rows.length > 1).flat();
  const total = candidates.reduce((sum, [, size]) => sum + size, 0);
  const byHash = new Map<string, string[]>();
  let loaded = 0;
  for (const [index, [path, size]] of candidates.entries()) {
    // Recorded hashes come without any waiting, which would keep a cancellation from being heard.
    if (index % 500 === 0) await new Promise(setImmediate);
    signal?.throwIfAborted();
    addTo(byHash, await hashOf(work, path, signal), path);
    onProgress?.({ loaded: (loaded += size), total, path });
  }
  return [...byHash.values()].filter((paths) => paths.length > 1);
}
