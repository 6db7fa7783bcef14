import { type OpenStorageOptions, Vfs, openStorage } from 'jade-vfs';
import type { ReleaseFacts } from './release-facts.js';

/** A game that is one archive. It needs none of the code for XML. */
export async function openArchive(
  { url }: ReleaseFacts,
  layer: OpenStorageOptions,
  options: OpenStorageOptions,
): Promise<Vfs> {
  const vfs = new Vfs({ name: options.name });
  vfs.mount(await openStorage(url, { ...options, ...layer }));
  return vfs;
}
