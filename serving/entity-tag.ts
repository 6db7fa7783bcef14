import { digest } from '#digest';
import { runtime } from '#runtime';
import { encodeText, toHex } from '../lib/bytes/bytes.js';
import type { FileSource } from '../lib/file-source.js';
import { changeCountOf } from '../lib/services/source-facts.js';
import { lineageOf } from '../sources/patches/lineage.js';
import { fileAt } from '../lib/services/stored-entry.js';

const randomIds = /* @__PURE__ */ new WeakMap<FileSource, string>();

/** An archive's content id outlasts the process. Any other source is told from its like by chance. */
function idOf(source: FileSource): string {
  const { contentId } = lineageOf(source);
  if (contentId) return contentId.slice(0, 16);
  if (!randomIds.has(source)) randomIds.set(source, toHex(digest.random(8)));
  return randomIds.get(source)!;
}

/** A strong ETag, made without reading the file. None where its source gives no sign of a change. */
export function entityTagOf(source: FileSource, path: string): string | undefined {
  const { holder, found } = fileAt(source, path);
  const { path: ownPath, size, version = changeCountOf(holder), modified } = found!;
  if (version === undefined && !modified) return undefined;
  const stamp = runtime.crc32(encodeText(`${ownPath}:${version}:${modified?.getTime()}`));
  return `"${idOf(holder)}-${stamp.toString(16)}-${size}"`;
}
