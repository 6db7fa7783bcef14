// What the library knows of a source beyond its public members.
import type { FileSource } from '../file-source.js';
import { listFolders } from '../layers/layer-stack.js';
import type { Place } from '../layers/layer.js';
import { coreOf } from '../layers/core-of.js';
import { Request } from '../layers/request.js';
import { formatPath } from '../paths/path.js';

export { isFileSource } from '../layers/core-of.js';

/** As in `"Base" (base.jpak)`, for messages. */
export const labelOf = (source: FileSource): string => coreOf(source).label;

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

/** Records whether the source can tell its names, or reads files by name only. */
export function declareListable(source: FileSource, listable: boolean): void {
  coreOf(source).listable = listable;
}

/** The paths of its deletion marks, in name order. */
export function deletionsOf(source: FileSource): string[] {
  const marksIn = (folder: readonly Place[]): string[] =>
    listFolders(folder, true).flatMap(({ place: { type, path }, folders }) =>
      type === 'directory' ? marksIn(folders) : type === 'deleted' ? formatPath(path) : [],
    );
  return marksIn(new Request(coreOf(source), '').folder());
}

/** How often the source has reported a change, if it promises to report each. */
export function changeCountOf(source: FileSource): number | undefined {
  const { driver, changes } = coreOf(source);
  return driver.namesAreFixed ? changes : undefined;
}

/** Whether anyone watches it, or a `Vfs` that it is mounted in. */
export const isWatched = (source: FileSource): boolean => coreOf(source).isWatched;

/** Throws `ERR_VFS_CLOSED` once `close` has been called. */
export const assertOpen = (source: FileSource): void => coreOf(source).assertOpen();
