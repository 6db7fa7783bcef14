import { digest } from '#digest';
import { runtime } from '#runtime';
import { encodeText, toHex } from '../lib/bytes/bytes.js';
import type { FileSource } from '../lib/file-source.js';
import { Request } from '../lib/layers/request.js';
import { type SourceCore, coreOf } from '../lib/layers/source-core.js';

const randomIds = /* @__PURE__ */ new WeakMap<SourceCore, string>();

/** An archive's content id outlasts the process. Any other source is told from its like by chance. */
function idOf(core: SourceCore): string {
  if (core.lineage.to) return core.lineage.to.slice(0, 16);
  if (!randomIds.has(core)) randomIds.set(core, toHex(digest.random(8)));
  return randomIds.get(core)!;
}

/** A strong ETag, made without reading the file. None where its source gives no sign of a change. */
export function entityTagOf(source: FileSource, path: string): string | undefined {
  const { layer, found } = new Request(coreOf(source), path).file('read');
  const { path: ownPath, size, version, modified } = found!;
  if (version === undefined && !modified && !layer.core.driver.namesAreFixed) return undefined;
  const stamp = runtime.crc32(encodeText(`${ownPath}:${version}:${modified?.getTime()}`));
  return `"${idOf(layer.core)}-${stamp.toString(16)}-${size}"`;
}
