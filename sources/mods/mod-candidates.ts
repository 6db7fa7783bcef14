import { disk } from '#disk';
import { CACHE_FILE } from '../../formats/cache-names.js';
import { VfsError, explain, quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { stampOf } from '../../io/disk/file-stream.js';
import { absolutePath, unlessMissing } from '../../io/disk/file-system.js';
import { isLocation } from '../storage/open-storage.js';
import { LATER_VOLUME, MEANT_AS_ARCHIVE, PUT_ASIDE, sortNaturally } from './mod-names.js';
import { withoutOwnedParts } from './mod-parts.js';

/** Hidden files, unfinished downloads, and documents that happen to be ZIP files. */
const NEVER_MODS = [
  '.*',
  '*.{part,crdownload,download,tmp,bak,disabled}',
  '*.{docx,xlsx,pptx,odt,ods,odp,epub}',
  '*.asar.unpacked',
];

/** Something that may be a mod. */
export interface Candidate {
  name: string;
  path: string;
  isFolder: boolean;
  /** False for a file that is passed over in silence if it is no archive, such as a readme. */
  isMeant: boolean;
  isEmpty?: boolean;
  /** Why it is of no use to open it. */
  obstacle?: VfsError;
  /** For a mod that is not on a disk. */
  file?: File;
  /** Differs when an archive has been replaced. */
  stamp: string | File;
}

/** Why something that the folder lists is not there. */
function whyMissing(path: string): VfsError | undefined {
  if (disk.fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    return new VfsError('ENOENT', 'It is a link that leads nowhere.');
  return path.includes('\ufffd')
    ? new VfsError('EINVAL', 'Its name is not valid UTF-8. Rename it.')
    : undefined;
}

/** For one volume of several. */
export const splitArchive = (): VfsError =>
  new VfsError(
    'ERR_VFS_UNSUPPORTED',
    'It is one part of a split archive. Unpack the parts together into a folder.',
  );

function describe(path: string, isMeant: boolean): Candidate {
  const name = disk.path.basename(path);
  const unknown = { name, path, isFolder: false, isMeant: true, stamp: '' };
  try {
    // A link is followed wherever it leads, since that is how a modder installs a working copy.
    const stats = unlessMissing(() => disk.fs.statSync(path));
    if (!stats) return { ...unknown, obstacle: whyMissing(path) };
    const isFolder = stats.isDirectory();
    if (!isFolder && LATER_VOLUME.test(name)) return { ...unknown, obstacle: splitArchive() };
    return {
      name,
      path,
      isFolder,
      isMeant: isMeant || MEANT_AS_ARCHIVE.test(name),
      isEmpty: !isFolder && stats.size === 0,
      stamp: isFolder ? '' : stampOf(stats),
    };
  } catch {
    // Opening it reports why.
    return unknown;
  }
}

function describeItem(item: string | URL | File): Candidate {
  if (isLocation(item)) return describe(absolutePath(item), true);
  if (typeof item?.name !== 'string' || typeof item.arrayBuffer !== 'function')
    throw new VfsError('EINVAL', 'Each of "items" is a path or a File.');
  const { name } = item;
  const obstacle = LATER_VOLUME.test(name) ? splitArchive() : undefined;
  return { name, path: name, isFolder: false, isMeant: true, obstacle, file: item, stamp: item };
}

/** Whether a folder holds the cache of decoded archives, at any depth, and nothing else. */
function isCache(folder: string, never: Glob): boolean {
  try {
    const entries = disk.fs
      .readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !never.matches(name));
    return (
      entries.length > 0 &&
      entries.every((entry) => entry.isDirectory() || CACHE_FILE.test(entry.name)) &&
      entries.every((entry) => !entry.isDirectory() || isCache(disk.path.join(folder, entry.name), never))
    );
  } catch {
    // Opening it reports why.
    return false;
  }
}

function namesIn(folder: string): string[] {
  try {
    return unlessMissing(() => disk.fs.readdirSync(folder)) ?? [];
  } catch (error) {
    throw explain(error, `Cannot look for mods in ${quote(folder)}`, { path: folder });
  }
}

/** What lies in the folders, and the single `items`, in natural name order and with unique names. */
export function findCandidates(
  folders: readonly string[],
  items: readonly (string | URL | File)[],
  pattern: Glob | undefined,
): Candidate[] {
  const never = new Glob([...LITTER, ...NEVER_MODS]);
  const inFolder = (folder: string): Candidate[] =>
    withoutOwnedParts(namesIn(folder))
      .filter((name) => !never.matches(name) && !PUT_ASIDE.test(name) && (pattern?.matches(name) ?? true))
      .map((name) => describe(disk.path.join(folder, name), pattern !== undefined))
      .filter(({ name, path, isFolder }) => !(isFolder ? isCache(path, never) : CACHE_FILE.test(name)));
  const candidates = sortNaturally([...folders.flatMap(inFolder), ...items.map(describeItem)]);

  const taken = new Set<string>();
  for (const candidate of candidates) {
    const { name } = candidate;
    for (let number = 2; taken.has(fold(candidate.name)); number++) candidate.name = `${name} (${number})`;
    taken.add(fold(candidate.name));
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
