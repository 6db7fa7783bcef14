// What counts as encrypted, for the Packager and the command line alike.
import { type FileSource, FilteredSource, StorageSource, Vfs } from '../../index.js';

/** The sources that one is directly made of. */
export function innerSources(source: FileSource): readonly FileSource[] {
  if (source instanceof Vfs) return source.sources;
  return source instanceof FilteredSource ? [source.inner] : [];
}

/** Whether the source itself decrypts what it reads. */
export function isEncrypted(source: FileSource): boolean {
  if (source instanceof FilteredSource) return source.filters.some(({ id }) => id === 'aes');
  return source instanceof StorageSource && source.info.encrypted;
}

/** The first encrypted source at any depth. What is made from its files should be encrypted too. */
export function encryptedSourceIn(source: FileSource): FileSource | undefined {
  return isEncrypted(source) ? source : innerSources(source).map(encryptedSourceIn).find(Boolean);
}
