import { type FileSource, StorageSource } from '../../index.js';

/** What `list` and `info` tell of one file. */
export interface FileFacts {
  path: string;
  size: number;
  /** The name of the layer that serves it. */
  source: string;
  /** This and `filters` only where the source is itself an archive. */
  storedSize?: number;
  filters?: string[];
}

/** Reads no contents. */
export async function factsOf(source: FileSource, paths: readonly string[]): Promise<FileFacts[]> {
  const facts: FileFacts[] = [];
  for (const path of paths) {
    // A loose file can be gone by now.
    const entry = source.stat(path);
    if (!entry) continue;
    const details = source instanceof StorageSource ? await source.details(path, { hash: false }) : undefined;
    facts.push({
      path,
      size: entry.size,
      source: entry.source.name,
      storedSize: details?.storedSize,
      filters: details?.filters,
    });
  }
  return facts;
}

/** `deflate+aes`, or `none`. */
export function formatChain(filters: readonly string[]): string {
  return filters.join('+') || 'none';
}
