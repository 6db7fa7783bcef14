// A plugin may bring its own copy of the package. Copies find a source's `SourceCore` under a registered symbol.
import { VfsError } from '../errors.js';
import type { FileSource } from '../file-source.js';
import type { SourceCore } from './source-core.js';

const PREFIX = 'jade-vfs.core';

/**
 * Copies of one version use each other's `SourceCore`, `Layer` and `Mount` as their own. Raise the number with any
 * change to those that an earlier copy does not have, and have `coreOf` make up for it.
 */
export const CORE = Symbol.for(`${PREFIX}.2`);

/** The first release's symbol has no number. Its cores lack `changes`, and its sources declare no capabilities. */
export const FIRST_CORE = Symbol.for(PREFIX);

const hasSomeCore = (value: unknown): boolean =>
  Object.getOwnPropertySymbols(Object(value)).some((symbol) => Symbol.keyFor(symbol)?.startsWith(PREFIX));

/** Unlike `instanceof`, also true for a source from another copy of the package. */
export const isFileSource = (value: unknown): value is FileSource =>
  FIRST_CORE in Object(value) || hasSomeCore(value);

/** The inside of a source, or a clear error for anything else. */
export function coreOf(source: FileSource): SourceCore {
  const cores = source as unknown as Record<symbol, SourceCore> | undefined;
  const core = cores?.[CORE] ?? cores?.[FIRST_CORE];
  if (core) return core;
  if (hasSomeCore(source)) {
    const message = 'This source is built on a later release of jade-vfs. Update jade-vfs to use it.';
    throw new VfsError('ERR_VFS_UNSUPPORTED', message);
  }
  const hint =
    typeof (source as unknown as Promise<unknown>)?.then === 'function' ? ' It is a promise: await it.' : '';
  throw new VfsError('EINVAL', `This is not a FileSource.${hint}`);
}
