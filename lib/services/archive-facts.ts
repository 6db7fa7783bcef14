// What the source of an archive needs beyond its public members. Unlike source-facts.ts, it is in a page's first download.
import type { FileSource } from '../file-source.js';
import { listFolders } from '../layers/layer-stack.js';
import type { Place } from '../layers/layer.js';
import { coreOf } from '../layers/core-of.js';
import { Request } from '../layers/request.js';
import { formatPath } from '../paths/path.js';

/** As in `"Base" (base.jpak)`, for messages. */
export const labelOf = (source: FileSource): string => coreOf(source).label;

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
