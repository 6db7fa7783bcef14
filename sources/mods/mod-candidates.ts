import { disk } from '#disk';
import { absolutePath } from '../../io/disk/file-system.js';
import { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { fold } from '../../lib/paths/fold.js';
import type { Glob } from '../../lib/paths/glob.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { isLocation } from '../storage/open-storage.js';
import { describePath } from './folders/disk-mod-folder.js';
import type { ModFolder } from './folders/mod-folder.js';
import { entriesIn } from './folders/replacing.js';
import { PUT_ASIDE, bareNameOf, isNeverMod, sortNaturally } from './mod-names.js';
import { withoutOwnedParts } from './mod-parts.js';

/** Something that may be a mod. */
export interface Candidate {
  /** Unique among the mods: the second `hd.zip` is `hd.zip (2)`. */
  name: string;
  fileName: string;
  path: string;
  isFolder: boolean;
  /** False for a file that is passed over in silence if it is no archive, such as a readme, unless it is named as one. */
  isMeant: boolean;
  isEmpty?: boolean;
  /** Why it is of no use to open it. */
  obstacle?: VfsError;
  /** Where it lies, unless it is one of `items`. */
  folder?: ModFolder;
  /** For a path among `items`: the Workshop item that it belongs to, and its own place, as `4711` and `4711/hd.zip`. */
  item?: { owner: string; place: string };
  /** One of these opens a mod that is not on a disk. */
  openFile?(): File | VirtualStream;
  openFolder?(name: string): FileSource;
  /** Differs when it has been replaced. A folder on a disk has none that tells. */
  stamp: unknown;
}

/** A mod that is given by itself, as a path or a `File`. */
export function describeItem(item: string | URL | File): Candidate {
  if (isLocation(item)) {
    const candidate = describePath(absolutePath(item), true);
    const { name, isFolder, path } = candidate;
    const parent = disk.path.basename(disk.path.dirname(path));
    // Steam and mod.io name an item's folder by its number, which outlasts the names of the files in it.
    const number = [isFolder ? name : '', parent].find((folder) => /^\d+$/.test(folder));
    return {
      ...candidate,
      item: { owner: number ?? `${parent}/${bareNameOf(candidate)}`, place: `${parent}/${name}` },
    };
  }
  if (typeof item?.name !== 'string' || typeof item.arrayBuffer !== 'function')
    throw new VfsError('EINVAL', 'A single mod is given as a path or a File.');
  const { name } = item;
  return {
    name,
    fileName: name,
    path: name,
    isFolder: false,
    isMeant: true,
    openFile: () => item,
    stamp: item,
  };
}

/** Whether what has this name in a mods folder is looked at. */
export const isLookedAt = (name: string, pattern: Glob | undefined): boolean =>
  !isNeverMod(name) && !PUT_ASIDE.test(name) && (pattern?.matches(name) ?? true);

function candidatesIn(folder: ModFolder, pattern: Glob | undefined): Candidate[] {
  const entries = entriesIn(folder);
  return withoutOwnedParts([...entries.keys()])
    .filter((name) => isLookedAt(name, pattern))
    .flatMap((name) => {
      const candidate = folder.describe(entries.get(name)!, pattern !== undefined);
      return candidate ? { ...candidate, name, fileName: name, folder } : [];
    });
}

/** What lies in the folders, and the single `items`, in natural name order and with unique names. */
export function findCandidates(
  folders: readonly ModFolder[],
  items: readonly (string | URL | File)[],
  pattern: Glob | undefined,
): Candidate[] {
  const inFolders = folders.flatMap((folder) => candidatesIn(folder, pattern));
  const candidates = sortNaturally([...inFolders, ...items.map(describeItem)]);
  /** By each name that is taken, the last number that a twin of it got. */
  const taken = new Map<string, number>();
  for (const candidate of candidates) {
    const key = fold(candidate.fileName);
    while (taken.has(fold(candidate.name))) {
      taken.set(key, taken.get(key)! + 1);
      candidate.name = `${candidate.fileName} (${taken.get(key)})`;
    }
    taken.set(fold(candidate.name), 1);
  }
  return candidates;
}

/** Files that nobody takes for a mod. */
export const NOTES =
  /^[^.]*$|\.(txt|md|pdf|url|html?|log|ini|cfg|conf|json|xml|toml|ya?ml|png|jpe?g|gif|webp)$/i;

/** What to tell a player of a file that is no archive, if it may have been meant as a mod or as part of one. */
export function adviceOnStray(
  { name, isEmpty }: Candidate,
  manifest: string | undefined,
): string | undefined {
  if (manifest !== undefined && fold(name) === fold(manifest))
    return 'is a manifest, so a mod was unpacked straight into the mods folder. Give that mod a folder of its own';
  return isEmpty || NOTES.test(name) ? undefined : 'is not loaded: a mod is a folder or an archive';
}
