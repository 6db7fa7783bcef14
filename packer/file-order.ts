// The order in which files lie in an archive. What is read together should lie together, and come in one request.
import { fold } from '../lib/paths/fold.js';
import { compareText, folderOf, formatPath, pathKey } from '../lib/paths/path.js';
import type { PackItem } from '../lib/plugins/archive-format.js';

const endingOf = (path: string): string => fold(/\.[^./]*$/.exec(path)?.[0] ?? '');

/** Each folder's own files by their ending, so that a game that picks `.ogg` does not fetch the `.mp3` in between. */
export function byFolderAndKind(items: readonly PackItem[]): PackItem[] {
  const others: PackItem[] = [];
  const folders = new Map<string, Map<string, PackItem[]>>([['', new Map()]]);
  const kindsIn = (folder: string): Map<string, PackItem[]> =>
    folders.get(folder) ?? folders.set(folder, new Map()).get(folder)!;
  for (const item of items) {
    if (item.type === 'directory') kindsIn(item.path);
    if (item.type !== 'file') {
      others.push(item);
      continue;
    }
    const [kinds, ending] = [kindsIn(folderOf(item.path)), endingOf(item.path)];
    (kinds.get(ending) ?? kinds.set(ending, []).get(ending)!).push(item);
  }
  const files = [...folders.values()].flatMap((kinds) =>
    [...kinds.keys()].sort(compareText).flatMap((ending) => kinds.get(ending)!),
  );
  return [...others, ...files];
}

/** Folders and marks first, then the files that `order` names, then the rest. */
export function arrange(
  items: PackItem[],
  order: readonly string[],
): { items: PackItem[]; unordered: string[] } {
  const ranks = new Map([...new Set([order].flat().map(pathKey))].map((key, rank) => [key, rank]));
  const ranked = items.map((item) => ({
    item,
    rank: item.type === 'file' ? (ranks.get(pathKey(formatPath(item.path))) ?? ranks.size) : -1,
  }));
  return {
    items: ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item),
    unordered: ranked.filter(({ rank }) => rank === ranks.size).map(({ item }) => formatPath(item.path)),
  };
}
