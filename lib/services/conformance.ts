// All that `jade-vfs/testing` takes from the library beside the public API. It must call a source's protected
// methods itself, and judge the results by the library's own rules.
import { disk } from '#disk';
import type { FileSource } from '../file-source.js';
import type { Driver } from '../layers/driver.js';
import { coreOf } from '../layers/core-of.js';
import { cleanPath } from '../paths/path.js';
import type { VirtualStream } from '../streams/virtual-stream.js';

export { concat, copy, copyFileData, equalBytes } from '../bytes/bytes.js';
export { codeOf, messageOf, quote } from '../errors.js';
export { ROOT } from '../found.js';
export { resolveLimits } from '../limits.js';
export { fold } from '../paths/fold.js';
export { folderOf, joinPath, nameOf, partsOf } from '../paths/path.js';
export { hashStream } from '../streams/hash-stream.js';
export { closed, readNow, withOutput, withStream } from '../streams/virtual-stream.js';
export { assertOpen, labelOf } from './source-facts.js';
export { fileAt } from './stored-entry.js';
export type { Driver };

/** The protected methods of each innermost source. */
export function driversIn(source: FileSource): Driver[] {
  return coreOf(source)
    .family()
    .flatMap(({ mounts, driver }) => (mounts ? [] : [driver]));
}

/** What another thread would find at a path that a source gave. */
export const readFromDisk = (path: string): Uint8Array => disk.fs.readFileSync(path);

/** A file's stream as its source makes it, without the checks that `open` puts around it. */
export function openUnchecked(source: FileSource, path: string): VirtualStream {
  const { layer, found } = coreOf(source).stack.resolve(cleanPath(path))!;
  return layer.core.driver.openFound(found!);
}
