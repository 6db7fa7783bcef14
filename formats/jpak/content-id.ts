import { digest } from '#digest';
import { encodeText } from '../../lib/bytes/bytes.js';
import { fold } from '../../lib/paths/fold.js';
import { compareText, folderOf } from '../../lib/paths/path.js';
import { byteString } from './byte-string.js';

/** A file with the SHA-256 of its contents, or without one, a folder. */
export interface Content {
  path: string;
  hash: string | undefined;
}

const LINES_PER_UPDATE = 1024;

/** One id for a tree of files, whatever holds it and however it is compressed, encrypted or ordered. */
export async function contentIdOf(contents: readonly Content[]): Promise<string> {
  // Other folders follow from their files, and may have several spellings.
  const filled = new Set([...new Set(contents.map(({ path }) => folderOf(path)))].map(fold));
  const lines = contents
    .filter(({ path, hash }) => hash !== undefined || !filled.has(fold(path)))
    .map((content) => ({ content, key: byteString(content.path) }))
    .sort((a, b) => compareText(a.key, b.key));
  const hasher = await digest.createSha256();
  for (let first = 0; first < lines.length; first += LINES_PER_UPDATE) {
    const some = lines.slice(first, first + LINES_PER_UPDATE);
    hasher.update(encodeText(some.map(({ content }) => `${content.path}\0${content.hash ?? ''}\0`).join('')));
  }
  return hasher.finish();
}
