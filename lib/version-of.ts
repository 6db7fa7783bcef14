import type { FileSource } from './file-source.js';
import { coreOf } from './layers/core-of.js';
import { Request } from './layers/request.js';

/**
 * A value that differs whenever the file's contents do, got without reading it. `undefined` for a missing file, and
 * where its source gives neither a version nor a time. A source that wraps another passes it on as `version`.
 */
export function versionOf(source: FileSource, path: string): string | number | undefined {
  const file = new Request(coreOf(source), path).current()?.found;
  if (file?.type !== 'file') return undefined;
  return file.version ?? (file.modified && `${file.size}:${file.modified.getTime()}`);
}
