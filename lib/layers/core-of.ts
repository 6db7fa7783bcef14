import { VfsError } from '../errors.js';
import type { FileSource } from '../file-source.js';
import type { SourceCore } from './source-core.js';

/** The key of a source's core. It is registered, since `import` and `require` may each load a build of the package. */
export const CORE = Symbol.for('jade-vfs.source');

/** Unlike `instanceof`, also true for a source from the other build. */
export const isFileSource = (value: unknown): value is FileSource => CORE in Object(value);

function hintFor(value: { then?: unknown; openFound?: unknown } | undefined): string {
  if (typeof value?.then === 'function') return ' It is a promise: await it.';
  if (typeof value?.openFound !== 'function') return '';
  return ' It may be built on another installed jade-vfs. A plugin must have jade-vfs as a peer dependency.';
}

/** The inside of a source, or a clear error for anything else. */
export function coreOf(source: FileSource): SourceCore {
  const core = (source as { [CORE]?: SourceCore } | undefined)?.[CORE];
  if (core) return core;
  throw new VfsError('EINVAL', `This is not a FileSource.${hintFor(source as object)}`);
}
