// What the library knows of a source beyond its public members.
import type { FileSource } from '../file-source.js';
import { coreOf } from '../layers/core-of.js';

export { isFileSource } from '../layers/core-of.js';
export { labelOf } from './archive-facts.js';

/** The name, unless it is a default one. */
export const givenNameOf = (source: FileSource): string | undefined =>
  coreOf(source).hasDefaultName ? undefined : source.name;

/** Names a source that is not mounted yet, as if its constructor had. */
export function giveName(source: FileSource, name: string): void {
  Object.assign(coreOf(source), { name, hasDefaultName: false });
}

/** The source and all that are mounted in it, at any depth. */
export const familyOf = (source: FileSource): FileSource[] =>
  coreOf(source)
    .family()
    .map((core) => core.source);

/** For a `Vfs`, the sources that are mounted directly in it, winner first. */
export const mountedIn = (source: FileSource): FileSource[] | undefined =>
  coreOf(source).mounts?.map(({ core }) => core.source);

/** The `Type` under which a configuration has the source, if one has it. */
export const declaredTypeOf = (source: FileSource): string | undefined => coreOf(source).declaredType;

/** Records that a configuration has the source under this `Type`. */
export function declareType(source: FileSource, type: string): void {
  coreOf(source).declaredType = type;
}

/** The innermost sources that show in it, winner first, each once. */
export const holdersIn = (source: FileSource): FileSource[] => [
  ...new Set(coreOf(source).stack.layers.map((layer) => layer.core.source)),
];

/** How often the source has reported a change, if it promises to report each. */
export function changeCountOf(source: FileSource): number | undefined {
  const { driver, changes } = coreOf(source);
  return driver.namesAreFixed ? changes : undefined;
}

/** Whether anyone watches it, or a `Vfs` that it is mounted in. */
export const isWatched = (source: FileSource): boolean => coreOf(source).isWatched;

/** Throws `ERR_VFS_CLOSED` once `close` has been called. */
export const assertOpen = (source: FileSource): void => coreOf(source).assertOpen();
