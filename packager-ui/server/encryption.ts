// What counts as encrypted, for the Packager and the command line alike.
import { type FileSource, FilteredSource, Vfs } from '../../index.js';
import { isEncrypted } from '../../packer/shipping/plain-copies.js';

/** The sources that one is directly made of. */
export function innerSources(source: FileSource): readonly FileSource[] {
  if (source instanceof Vfs) return source.sources;
  return source instanceof FilteredSource ? [source.inner] : [];
}

/** The first encrypted source at any depth. What is made from its files should be encrypted too. */
export function encryptedSourceIn(source: FileSource): FileSource | undefined {
  return isEncrypted(source) ? source : innerSources(source).map(encryptedSourceIn).find(Boolean);
}
