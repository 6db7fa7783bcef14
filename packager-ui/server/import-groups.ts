import type { ImportResult } from '../../index.js';
import { folderOf, keyOf } from './listed-paths.js';
import type { ImportGroup } from './protocol.js';

type Names = readonly { path: string; key: string }[];

/** What the importers did, in the spelling of the listed names, and without what is left out. */
export function groupsOf(results: readonly ImportResult[], files: Names, folders: Names): ImportGroup[] {
  if (results.length === 0) return [];
  const spellings = new Map(files.map(({ key, path }) => [key, path]));
  const listed = new Set(['', ...folders.map(({ path }) => path)]);
  return results.map(({ rule, from, made, error }) => ({
    rule,
    from: from.filter(({ path }) => listed.has(folderOf(path))),
    made: made.flatMap(({ path }) => spellings.get(keyOf(path)) ?? []),
    failure: error?.message,
  }));
}

export const sourcesOf = ({ from }: ImportGroup): string[] => from.map(({ path }) => path);
