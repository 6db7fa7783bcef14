import type { EntryDetails, StorageSource } from '../../index.js';
import { addTo, chosenChain } from './chains.js';

/** How a file lies in an archive. A .jpak records its `chain`; other formats have a `method` of their own. */
export interface Stored {
  storedSize: number;
  chain?: string;
  method?: string;
  /** The same for files that share their stored bytes. */
  share?: string;
}

const known = new WeakMap<StorageSource, Promise<Map<string, Stored>>>();

function storedOf(details: Omit<EntryDetails, 'hash'>): Stored {
  const { storedSize, filters } = details;
  const chain = chosenChain(details);
  return chain
    ? { storedSize, chain: JSON.stringify(chain) }
    : { storedSize, method: filters.join(' → ') || 'none' };
}

async function measure(archive: StorageSource): Promise<Map<string, Stored>> {
  const files = new Map<string, Stored>();
  const alike = new Map<string, string[]>();
  for (const path of archive.info.listable ? archive.getFiles('', { recurse: true }) : []) {
    const details = await archive.details(path, { hash: false });
    const stored = storedOf(details);
    files.set(path, stored);
    if (stored.chain && details.size > 0)
      addTo(alike, `${details.size} ${stored.storedSize} ${stored.chain}`, path);
  }
  // A .jpak stores equal files once. Damaged hashes are for Verify to report, and must not keep it from opening.
  for (const [index, paths] of [...alike.values()].entries()) {
    const byHash = new Map<string, string[]>();
    for (const path of paths.length > 1 ? paths : []) {
      const details = await archive.details(path).catch(() => undefined);
      if (details) addTo(byHash, details.hash, path);
    }
    for (const [hash, copies] of byHash) {
      if (copies.length > 1) copies.forEach((path) => (files.get(path)!.share = hash.slice(0, 12) + index));
    }
  }
  return files;
}

/** How each file of an archive is stored, by its path as the archive gives it. */
export function storedIn(archive: StorageSource): Promise<Map<string, Stored>> {
  if (!known.has(archive)) known.set(archive, measure(archive));
  return known.get(archive)!;
}
